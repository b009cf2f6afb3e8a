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

/// Advances fields in time. A stage's rates and updates are one kernel, for up to eight fields of one shape.
/// For that, a field with a halo takes one more copy.
class Stepper {
 public:
  /// The time derivatives as expressions over the fields, which hold the stage's values with their halos
  /// filled. It gives one array for each field, or else one for each first component of each field.
  using Rates = std::function<std::vector<Array>(double time)>;

  Stepper(std::vector<Field> fields, Rates rates, Scheme scheme = Scheme::rk54);

  /// From `time` to `time + dt`. It leaves the halos out of date. Collective.
  void step(double time, double dt);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace isokern::grid
ISOKERN_API_END
