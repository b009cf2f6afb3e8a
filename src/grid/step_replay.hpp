#pragma once

#include "grid/stages.hpp"
#include "isokern/detail/recordings.hpp"

namespace isokern::grid {

/// Runs a step plainly until it has shown that a recording would do, and then replays that.
class StepReplay {
 public:
  void run(Stages& stages, int stage_count, double dt, const std::function<void()>& step);

  Stepper::Version version;  ///< Without one, nothing is recorded.

 private:
  struct Known {
    std::optional<std::uint64_t> version;
    double dt = 0;
    int plain_steps = 0, recorded_in_a_row = 0;
    bool is_refused = false;
    std::unique_ptr<detail::Recordings> recordings;
  } known_;
  int trades_ = 0;
};

}  // namespace isokern::grid
