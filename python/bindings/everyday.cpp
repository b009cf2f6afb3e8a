// The rest of everyday NumPy. The package gives these NumPy's signatures, and passes every argument.
#include "define.hpp"
#include "isokern/isokern.hpp"

namespace isokern::python {
namespace {

using Integer = std::int64_t;
using MaybeArray = const std::optional<Array>&;
using MaybeValue = const std::optional<Argument>&;
using MaybeDType = std::optional<DType>;

template <class Result, class... Parameters>
void define_inner(nb::module_& module, const char* name, Result (*function)(Parameters...)) {
  define_function(module, name, function, (void(sizeof(std::decay_t<Parameters>)), nb::arg().none())...);
}

// `names` are in the order of the enum.
template <class Enum>
Enum named_mode(std::string_view given, std::initializer_list<std::string_view> names) {
  std::string known;
  for (const std::string_view& name : names) {
    if (name == given) return Enum(&name - names.begin());
    known += (known.empty() ? "'" : ", '") + std::string(name) + "'";
  }
  throw ValueError("mode must be one of " + known + ", not '" + std::string(given) + "'");
}

IndexMode index_mode(std::string_view name) { return named_mode<IndexMode>(name, {"raise", "wrap", "clip"}); }

Ufunc named_ufunc(std::string_view name) {
  if (const std::optional<Ufunc> found = find_ufunc(name)) return *found;
  throw TypeError(std::string(name) + " is not associative, so the tree cannot combine by it");
}

Array reduced_by_name(const Array& a, std::string_view name, const Axes& axes, MaybeDType dtype,
                      bool keepdims, MaybeValue initial, MaybeArray where) {
  const ReduceOptions options{axes, keepdims, dtype, where, initial};
  if (name == "mean") return mean_where(a, options);
  if (name == "nanmean") return nanmean(a, options);
  if (name == "nansum") return nansum(a, options);
  if (name == "nanprod") return nanprod(a, options);
  return reduce(named_ufunc(name), a, options);
}

Array variance_of(const Array& a, bool skips_nans, const Axes& axes, MaybeDType dtype, bool keepdims,
                  double ddof, MaybeArray where, MaybeValue mean) {
  return (skips_nans ? nanvar : var_where)(a, {axes, keepdims, dtype, where}, ddof, mean);
}

Array padded_along(const Array& a, Integer axis, const Shape& widths, std::string_view mode,
                   const Argument& before, const Argument& after, const std::optional<Shape>& lengths,
                   bool odd) {
  std::vector<std::pair<Integer, Integer>> each(a.ndim());
  each.at(axis) = {widths[0], widths[1]};
  PadOptions options{named_mode<PadMode>(mode, {"constant", "edge", "reflect", "symmetric", "wrap",
                                                "linear_ramp", "minimum", "maximum", "mean", "median"}),
                     {before, after},
                     {},
                     odd};
  if (lengths) options.stat_length = {(*lengths)[0], (*lengths)[1]};
  return pad(a, each, options);
}

Array raveled_index(ListOf<Array> indices, const Shape& shape, std::string_view names) {
  std::vector<IndexMode> modes;
  for (std::size_t start = 0; start <= names.size();) {
    const std::size_t end = std::min(names.find(',', start), names.size());
    modes.push_back(index_mode(names.substr(start, end - start)));
    start = end + 1;
  }
  return ravel_multi_index(indices, shape, modes);
}

void bind_statistics(nb::module_& module) {
  define_inner(module, "_reduce", reduced_by_name);
  define_inner(module, "_variance", variance_of);
  define_inner(
      module, "_is_associative", +[](std::string_view name) { return find_ufunc(name).has_value(); });
  define_inner(
      module, "_accumulate", +[](const Array& a, std::string_view name, Integer axis, MaybeDType dtype) {
        return accumulate(named_ufunc(name), a, axis, dtype);
      });
  define_inner(module, "_nanargmin", nanargmin);
  define_inner(module, "_nanargmax", nanargmax);
  define_inner(module, "_nancumsum", nancumsum);
  define_inner(module, "_nancumprod", nancumprod);
  define_inner(module, "_ptp", ptp);
  define_inner(
      module, "_average", +[](const Array& a, MaybeArray weights, const Axes& axes, bool keepdims) {
        const Average both = average(a, weights, axes, keepdims);
        return std::vector{both.average, both.sum_of_weights};
      });
  define_inner(
      module, "_cov",
      +[](const Array& rows, double ddof, MaybeArray counts, MaybeArray weights, MaybeDType dtype) {
        return cov(rows, {ddof, counts, weights, dtype});
      });
  define_inner(module, "_corrcoef", corrcoef);
}

void bind_numerics(nb::module_& module) {
  define_inner(
      module, "_slide", +[](const Array& a, const Array& v, std::string_view mode, bool convolves) {
        return (convolves ? convolve : correlate)(a, v, named_mode<Overlap>(mode, {"full", "same", "valid"}));
      });
  define_inner(
      module, "_interp",
      +[](const Array& x, const Array& xp, const Array& fp, MaybeValue left, MaybeValue right,
          std::optional<double> period) {
        return interp(x, xp, fp, {left, right, period});
      });
  define_inner(
      module, "_diff", +[](const Array& a, Integer n, Integer axis, MaybeArray before, MaybeArray after) {
        return diff_n(a, axis, {n, before, after});
      });
  define_inner(module, "_gradient", gradient);
  define_inner(module, "_trapezoid", trapezoid);
  define_inner(
      module, "_unwrap",
      +[](const Array& p, const Argument& period, Integer axis, std::optional<double> discont) {
        return unwrap(p, period.array() ? period.array()->scalar() : *period.scalar(), axis, discont);
      });
  define_inner(module, "_polyval", polyval);
  define_inner(module, "_sinc", sinc);
  define_inner(module, "_heaviside", heaviside);
  define_inner(
      module, "_select", +[](ListOf<Array> conditions, ListOf<Argument> choices, const Argument& otherwise) {
        return select(conditions, choices, otherwise);
      });
}

void bind_linalg(nb::module_& module) {
  define_inner(module, "_inner", inner);
  define_inner(module, "_cross", cross);
  define_inner(module, "_kron", kron);
  define_inner(module, "_trace", trace);
  define_inner(module, "_diag", diag);
  define_inner(module, "_matrix_power", matrix_power);
  define_inner(module, "_matrix_norm", matrix_norm);
}

void bind_rearranging(nb::module_& module) {
  define_inner(module, "_split", split);
  define_inner(module, "_array_split", array_split);
  define_inner(module, "_split_at", split_at);
  define_inner(
      module, "_atleast", +[](const Array& a, Integer rank) {
        return (rank == 1 ? atleast_1d : rank == 2 ? atleast_2d : atleast_3d)(a);
      });
  define_inner(module, "_rot90", rot90);
  define_inner(module, "_sliding_window_view", sliding_window_view);
  define_inner(module, "_dstack", dstack);
  define_inner(module, "_column_stack", column_stack);
  define_inner(module, "_append", append);
  define_inner(module, "_pad", padded_along);
  define_inner(
      module, "_take",
      +[](const Array& a, const Array& indices, std::optional<Integer> axis, std::string_view mode) {
        return take_with_mode(a, indices, axis, index_mode(mode));
      });
  define_inner(module, "_put_along_axis", put_along_axis);
  define_inner(module, "_unravel_index", unravel_index);
  define_inner(module, "_ravel_multi_index", raveled_index);
}

void bind_sets(nb::module_& module) {
  define_inner(module, "_lexsort", lexsort);
  define_inner(module, "_isin", isin);
  define_inner(module, "_digitize", digitize);
  define_inner(module, "_union1d", union1d);
  define_inner(module, "_intersect1d", intersect1d);
  define_inner(module, "_setdiff1d", setdiff1d);
  define_inner(module, "_setxor1d", setxor1d);
}

}  // namespace

void bind_everyday(nb::module_& module) {
  bind_statistics(module);
  bind_numerics(module);
  bind_linalg(module);
  bind_rearranging(module);
  bind_sets(module);
}

}  // namespace isokern::python
