#pragma once

#include <functional>

#include "isokern/grid/field.hpp"

ISOKERN_API_BEGIN
namespace isokern::grid {

enum class Scheme {
  rk54,     ///< Carpenter and Kennedy's five stages of order 4, with one extra copy of the state.
  rk3,      ///< Williamson's three stages of order 3, with one extra copy.
  rk4,      ///< The classical four stages, with two extra copies.
  ssp_rk3,  ///< Shu and Osher's strong-stability-preserving three stages, with one extra copy.
};

/// Fields, and beside them small arrays that every rank holds whole.
struct Unknowns {
  Unknowns(std::initializer_list<Array> arrays) : arrays(arrays) {}
  Unknowns(std::vector<Array> arrays) : arrays(std::move(arrays)) {}
  Unknowns(const std::vector<Field>& fields) : arrays(fields.begin(), fields.end()) {}
  std::vector<Array> arrays;
};

/// Advances unknowns in time. A stage's rates and updates are one kernel, for up to eight fields of one
/// shape. For that, a field with a halo takes one more copy.
class Stepper {
 public:
  /// The time derivatives as expressions over the unknowns, which hold the stage's values with their halos
  /// filled. It gives one array for each unknown, or else one for each first component of each field.
  using Rates = std::function<std::vector<Array>(double time)>;

  Stepper(const Unknowns& fields, Rates rates, Scheme scheme = Scheme::rk54);

  /// From `time` to `time + dt`. It leaves the halos out of date. Collective.
  void step(double time, double dt);

  /// A number that changes whenever the rates would be other expressions. Nothing where that cannot be told.
  using Version = std::function<std::optional<std::uint64_t>()>;
  /// Lets steps of one `dt` on one rank replay their launches, without a call of the rates. Those must not
  /// use the time, and may vary only by the items of arrays, or with `version`.
  void allow_replay(Version version = [] { return 0; });

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// Dormand and Prince's pair of orders 5 and 4, with seven extra copies of the state. A step's estimated
/// error must be below `atol + rtol * abs(y)` in every item. The steps are the same on any ranks.
class AdaptiveStepper {
 public:
  AdaptiveStepper(const Unknowns& fields, Stepper::Rates rates, double rtol = 1e-6, double atol = 1e-9);

  /// One step of at most `dt`, whose length it gives. If none is short enough, it throws ConvergenceError and
  /// leaves the unknowns as they were. Collective.
  double step(double time, double dt);
  /// Up to `end` exactly. It gives the time after each step. The first try is `dt`, or else `next_dt()`, or
  /// else a hundredth of the way. Collective.
  std::vector<double> advance(double start, double end, std::optional<double> dt = {});

  /// What the last step suggests for the next. 0 before any.
  double next_dt() const;
  /// Tries that were too long, so far.
  std::int64_t rejected() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace isokern::grid
ISOKERN_API_END
