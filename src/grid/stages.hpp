// What all Runge-Kutta schemes share. One kernel reads a field's neighbours and writes its next values, so a
// field with a halo is written to a spare, and the two then trade their memory.
#pragma once

#include "isokern/grid/stepper.hpp"

namespace isokern::grid {

class Stages {
 public:
  /// What one rate updates: an unknown, or a first component of one.
  struct Part {
    Array y, next;            ///< `next` is where the new `y` goes.
    std::vector<Array> kept;  ///< The scheme's extra copies.
  };
  using Update = std::function<void(const Part&, const Array& rate, std::vector<Assignment>& updates)>;

  Stages(const Unknowns& unknowns, Stepper::Rates rates, int copies);

  /// Fills the halos, and calls `visit(part, rate)` for each part.
  void visit_rates(double time, const std::function<void(const Part&, const Array&)>& visit) const;
  /// A whole stage.
  void run(double time, const Update& update);
  /// For a replay, which leaves that to the host: the trades of so many stages.
  void trade(int stages);
  /// Tells the fields of the time, for their edges, and that their halos are out of date.
  void end_step(double time);

  const std::vector<Part>& unknowns() const { return whole_; }
  const std::vector<Field>& fields() const { return fields_; }
  /// The first field's, or this process alone.
  Communicator communicator() const;

  /// Whether the tape, if there is one, is the stepper's own.
  bool owns_tape = false;

 private:
  void store(std::vector<Assignment> updates);

  Stepper::Rates rates_;
  std::vector<Part> whole_, by_component_;
  std::vector<Field> fields_;
  std::vector<std::pair<Field, Field>> with_spares_;
  std::optional<int> turns_axis_;
  unsigned stages_run_ = 0;
};

}  // namespace isokern::grid
