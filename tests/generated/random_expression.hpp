// Random expressions over special values of every dtype.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "isokern/isokern.hpp"
#include "support/dice.hpp"

namespace generated {

namespace ik = isokern;

inline constexpr std::int64_t items = 331;  // Several vectors, and a ragged end.

/// With all NaNs made one.
std::string bytes_of(const ik::Array& array);

/// Three arrays of each dtype, on the CPU. Most items are values at which something changes.
std::vector<ik::Array> special_inputs(support::Dice& dice);

/// Each step makes one more value from the inputs and the values before it.
struct Step {
  std::string name;
  std::function<ik::Array(const ik::Array&, const ik::Array&, const ik::Array&)> apply;
  std::array<std::size_t, 3> operands;

  ik::Array operator()(const std::vector<ik::Array>& values) const {
    return apply(values[operands[0]], values[operands[1]], values[operands[2]]);
  }
};
using Steps = std::vector<Step>;

/// One for each function.
Steps all_steps();
Steps random_steps(support::Dice& dice, std::vector<ik::Array> inputs, std::size_t count);

}  // namespace generated
