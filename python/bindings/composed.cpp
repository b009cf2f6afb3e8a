// The functions that the core composes of others. The package gives them NumPy's signatures.
#include "define.hpp"
#include "isokern/isokern.hpp"

namespace isokern::python {
namespace {

Array searched(const Array& sorted, const Array& values, bool right) {
  return searchsorted(sorted, values, right ? Side::right : Side::left);
}

std::vector<Array> distinct(const Array& a, bool indices, bool inverse_indices, bool counts,
                            std::optional<std::int64_t> axis, bool equal_nan) {
  const UniqueItems all = unique_all(a, {indices, inverse_indices, counts, axis, equal_nan});
  return {all.values, all.indices, all.inverse_indices, all.counts};
}

}  // namespace

void bind_products(nb::module_& module);

void bind_composed(nb::module_& module) {
  const auto a = "a"_a, b = "b"_a, axis = "axis"_a, equal_nan = "equal_nan"_a;
  const auto any_axis = "axis"_a.none();
  define_function(module, "_allclose", allclose, a, b, "rtol"_a, "atol"_a, equal_nan);
  define_function(module, "_argwhere", argwhere, a);
  define_function(module, "_array_equal", array_equal, a, b, equal_nan);
  define_function(module, "_broadcast_arrays", broadcast_arrays, "arrays"_a);
  define_function(module, "_diagonal", diagonal, a, "offset"_a, "axis1"_a, "axis2"_a);
  define_function(
      module, "_fabs", +[](const Array& x) { return fabs(x); }, "x"_a);
  define_function(module, "_flatnonzero", flatnonzero, a);
  define_function(module, "_hstack", hstack, "arrays"_a);
  define_function(module, "_isclose", isclose, a, b, "rtol"_a, "atol"_a, equal_nan);
  define_function(module, "_meshgrid", meshgrid, "arrays"_a, "indexing"_a, "sparse"_a);
  define_function(module, "_nan_to_num", nan_to_num, "x"_a, "nan"_a, "posinf"_a.none(), "neginf"_a.none());
  define_function(module, "_outer", outer, a, b);
  define_function(module, "_repeat", repeat, a, "repeats"_a, any_axis);
  define_function(module, "_round", round, "x"_a, "decimals"_a);
  define_function(module, "_searchsorted", searched, a, "v"_a, "right"_a);
  define_function(module, "_tile", tile, a, "reps"_a);
  define_function(module, "_tril", tril, a, "k"_a);
  define_function(module, "_triu", triu, a, "k"_a);
  define_function(module, "_unique", distinct, a, "indices"_a, "inverse"_a, "counts"_a, any_axis, equal_nan);
  define_function(module, "_unstack", unstack, a, axis);
  define_function(module, "_vecdot", vecdot, a, b, axis);
  define_function(module, "_vstack", vstack, "arrays"_a);
  bind_products(module);
}

}  // namespace isokern::python
