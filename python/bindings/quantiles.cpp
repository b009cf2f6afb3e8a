// isokern/_quantiles.py gives these NumPy's signatures.
#include "isokern/quantiles.hpp"

#include "define.hpp"

namespace isokern::python {

void bind_quantiles(nb::module_& module) {
  const auto a = "a"_a, keepdims = "keepdims"_a;
  const auto axis = "axis"_a.none();
  define_function(module, "_median", median, a, axis, keepdims);
  define_function(module, "_nanmedian", nanmedian, a, axis, keepdims);
  define_function(module, "_argpartition", argpartition, a, "kth"_a, axis);
  module.def(
      "_quantile",
      [](const Array& items, nb::handle given, bool is_one, nb::handle along, bool keeps, nb::handle name,
         bool skips_nan) {
        std::vector<double> q;
        for (const nb::handle one : given) q.push_back(from_python<double>(one, nullptr));
        const Axes axes = from_python<Axes>(along, nullptr);
        const std::string method = to_text(name);
        const auto of = [&](const auto& at) {
          return skips_nan ? nanquantile(items, at, axes, keeps, method)
                           : quantile(items, at, axes, keeps, method);
        };
        return wrap(released([&] { return is_one ? of(q.at(0)) : of(q); }));
      },
      a, "q"_a, "is_one"_a, axis, keepdims, "method"_a, "skips_nan"_a);
}

}  // namespace isokern::python
