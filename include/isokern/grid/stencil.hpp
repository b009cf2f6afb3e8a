// Stencils read a field's halo as it is: call `exchange_halos` after changing the field.
#pragma once

#include "isokern/grid/field.hpp"
#include "isokern/kernel.hpp"

ISOKERN_API_BEGIN
namespace isokern::grid {

/// Centred differences of order 2, 4, 6 or 8, which need a halo of half the order. They are lazy
/// expressions. An axis with a single point contributes nothing, and needs no halo.
Array derivative(const Field& field, int axis, int order = 2);
Array second_derivative(const Field& field, int axis, int order = 2);
std::array<Array, 3> gradient(const Field& field, int order = 2);
/// Of a field whose first axis has three components.
Array divergence(const Field& field, int order = 2);
Array laplacian(const Field& field, int order = 2);

/// Those differences multiply the wave `exp(ikx)` by `i` times the first of these, and by the second.
double derivative_eigenvalue(double k, double spacing, int order = 2);
double second_derivative_eigenvalue(double k, double spacing, int order = 2);

/// An elementwise kernel over a rank's points, in whose text `f[dx, dy, dz]` is a neighbour in the field `f`.
/// The offsets are whole numbers written out, so that each call is checked against the halo.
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
ISOKERN_API_END
