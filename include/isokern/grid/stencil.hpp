// Stencils read a field's halo as it is: call `exchange_halos` after changing the field. A stale halo
// gives a warning, and in strict mode an error.
#pragma once

#include "isokern/grid/field.hpp"
#include "isokern/kernel.hpp"

ISOKERN_API_BEGIN
namespace isokern::detail {

/// The order 2, as a default argument. While it lives, a stale halo is blamed on the caller's line.
class DefaultOrder {
 public:
  DefaultOrder(const char* file, int line);
  DefaultOrder(const DefaultOrder&) = delete;
  ~DefaultOrder();
  operator int() const { return 2; }
};

}  // namespace isokern::detail

// A further parameter or overload would break programs that take these functions' addresses.
#define ISOKERN_ORDER_2 detail::DefaultOrder(__builtin_FILE(), __builtin_LINE())

namespace isokern::grid {

/// Centred differences of order 2, 4, 6 or 8. They are lazy expressions. A field needs a halo of half the
/// order, but none along an axis with a single point, which contributes nothing. They also take an expression
/// over fields, or a gradient. What then lacks a wide enough halo is copied and exchanged, so that is
/// collective.
Array derivative(const Field& field, int axis, int order = ISOKERN_ORDER_2);
Array second_derivative(const Field& field, int axis, int order = ISOKERN_ORDER_2);
/// Entries for axes that the grid lacks hold no array.
std::array<Array, 3> gradient(const Field& field, int order = ISOKERN_ORDER_2);
/// Its first axis has a component for each of the grid's.
Array divergence(const Field& field, int order = ISOKERN_ORDER_2);
Array laplacian(const Field& field, int order = ISOKERN_ORDER_2);

#undef ISOKERN_ORDER_2

/// Those differences multiply the wave `exp(ikx)` by `i` times the first of these, and by the second.
double derivative_eigenvalue(double k, double spacing, int order = 2);
double second_derivative_eigenvalue(double k, double spacing, int order = 2);

/// An elementwise kernel over a rank's points, in whose text `f[dx, dy, dz]` is a neighbour in the field `f`.
/// The offsets, one for each axis, are whole numbers written out, so that each call is checked against the
/// halo.
class StencilKernel {
 public:
  /// A field, an array of the same shape, or a scalar.
  class Operand : public Argument {
   public:
    using Argument::Argument;
    Operand(const Field& field) : Argument(Array(field)), field(field) {}
    Operand(const Argument& argument) : Argument(argument) {}
    std::optional<Field> field;
  };

  explicit StencilKernel(ElementwiseKernel::Definition definition);
  StencilKernel(std::string arguments, std::string operation, std::string preamble = "")
      : StencilKernel(ElementwiseKernel::Definition{std::move(arguments), std::move(operation),
                                                    std::move(preamble), "stencil"}) {}

  void run(ListOf<Operand> operands) const;
  template <class... Operands>
  void operator()(const Operands&... operands) const {
    run({Operand(operands)...});
  }

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace isokern::grid

namespace isokern {
/// A gradient times a factor, with its components along a new first axis.
Array operator*(const Argument& factor, const std::array<Array, 3>& gradient);
inline Array operator*(const std::array<Array, 3>& gradient, const Argument& factor) {
  return factor * gradient;
}
}  // namespace isokern
ISOKERN_API_END
