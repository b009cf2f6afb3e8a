#pragma once

#include <functional>

#include "isokern/array.hpp"

ISOKERN_API_BEGIN
namespace isokern::grid {

/// An elementwise function of some real arrays, with its partial derivatives, which are taken symbolically.
class Formula {
 public:
  using Function = std::function<Array(const std::vector<Array>& variables)>;

  /// Calls `function` once, on stand-ins. It may combine them with each other and with numbers.
  Formula(const Function& function, std::size_t variables, DType dtype = float64, Device device = {});

  /// Lazy expressions, which fuse into what uses them.
  Array value(ListOf<Array> at) const;
  Array derivative(std::size_t variable, ListOf<Array> at) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace isokern::grid
ISOKERN_API_END
