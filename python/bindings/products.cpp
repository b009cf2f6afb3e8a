// Products with a choice of order. The package gives them NumPy's signatures.
#include "define.hpp"
#include "isokern/linalg.hpp"

namespace isokern::python {
namespace {

ProductOrder order_of(bool chains) { return chains ? ProductOrder::fma : ProductOrder::tree; }

template <Array (*product)(const Array&, const Array&, ProductOrder)>
Array in_order(const Array& a, const Array& b, bool chains) {
  return product(a, b, order_of(chains));
}

Array contracted(const Array& a, const Array& b, const Shape& a_axes, const Shape& b_axes, bool chains) {
  return tensordot(a, b, a_axes, b_axes, order_of(chains));
}

Array by_subscripts(std::string_view subscripts, ListOf<Array> operands, bool chains) {
  return einsum(subscripts, operands, order_of(chains));
}

}  // namespace

void bind_products(nb::module_& module) {
  const auto a = "a"_a, b = "b"_a, chains = "chains"_a;
  define_function(module, "vdot", vdot, a, b, "The sum of `conj(a) * b` over all items.");
  define_function(module, "_dot", in_order<dot_by>, a, b, chains);
  define_function(module, "_matmul", in_order<matmul_by>, a, b, chains);
  define_function(module, "_tensordot", contracted, a, b, "a_axes"_a, "b_axes"_a, chains);
  define_function(module, "_einsum", by_subscripts, "subscripts"_a, "operands"_a, chains);
}

}  // namespace isokern::python
