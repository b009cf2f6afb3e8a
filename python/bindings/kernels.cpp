#include "kernels.hpp"

#include "isokern/scatter.hpp"

namespace isokern::python {
namespace {

Range to_range(nb::handle object) try {
  if (!PyRange_Check(object.ptr()) && !PySlice_Check(object.ptr()))
    refuse("range must be a range, or a slice with a stop", object);
  return {to_optional_integer(object.attr("start")).value_or(0), to_integer(object.attr("stop")),
          to_optional_integer(object.attr("step")).value_or(1)};
} catch (...) {
  blame(object);
}

}  // namespace

std::vector<std::string> to_options(nb::handle options) try {
  if (options.is_none()) return {};
  const nb::object words = nb::isinstance<nb::str>(options)
                               ? nb::module_::import_("shlex").attr("split")(options)
                               : nb::borrow(options);
  std::vector<std::string> list;
  for (const nb::handle word : words) {
    if (!nb::isinstance<nb::str>(word)) refuse("an option must be a string", word);
    list.push_back(to_text(word));
  }
  return list;
} catch (...) {
  blame(options);
}

Math to_math(const std::string& name) {
  if (name == "same_bits") return Math::same_bits;
  if (name == "native") return Math::native;
  throw ValueError("math must be 'same_bits' or 'native', not '" + name + "'");
}

Language to_language(nb::handle name) {
  if (name.is_none()) return Language::detect;
  const std::string text = nb::str(name).c_str();
  if (text == "opencl") return Language::opencl;
  if (text == "cuda") return Language::cuda;
  throw ValueError("language must be 'opencl', 'cuda' or None, not '" + text + "'");
}

nb::dict operator_texts(nb::handle dtype, const nb::dict& given) {
  for (const auto [name, text] : given) {
    if (nb::isinstance<nb::str>(text)) continue;
    return nb::cast<nb::dict>(
        nb::module_::import_("isokern._translator.operators").attr("as_texts")(dtype, given));
  }
  return given;
}

Argument to_kernel_argument(nb::handle object) {
  if (const Array* array = array_in(object)) return *array;
  if (const std::optional<Scalar> scalar = scalar_in(object)) return *scalar;
  if (nb::isinstance<Accumulator>(object)) return nb::cast<const Accumulator&>(object).bins();
  refuse("a kernel takes numbers and isokern arrays (see asarray)", object);
}

Call::Call(const nb::args& given, nb::handle range, nb::handle slice, nb::handle device) {
  arguments.reserve(given.size());
  for (const nb::handle argument : given) arguments.push_back(to_kernel_argument(argument));
  if (!range.is_none()) options.range = to_range(range);
  if (!slice.is_none()) options.slice = to_slice(slice);
  options.device = to_optional_device(device);
}

nb::list from_parameters(std::vector<KernelParameter> parameters) {
  nb::list list;
  for (KernelParameter& parameter : parameters) list.append(std::move(parameter));
  return list;
}

void bind_kernels(nb::module_& module) {
  nb::class_<KernelParameter>(module, "KernelParameter", "One declared argument of a kernel.")
      .def_ro("name", &KernelParameter::name)
      .def_prop_ro("dtype", [](const KernelParameter& parameter) { return from_dtype(parameter.dtype); })
      .def_ro("is_array", &KernelParameter::is_array)
      .def_ro("is_used", &KernelParameter::is_used)
      .def_ro("is_written", &KernelParameter::is_written);

  using Text = const std::string&;
  nb::class_<ElementwiseKernel> elementwise(module, "ElementwiseKernel",
                                            "Statements that run for each index `i` of `n`. It compiles at "
                                            "its first call, for its arrays' device.");
  elementwise.def(
      "__init__",
      [](ElementwiseKernel* self, Text arguments, Text operation, Text preamble, Text name,
         nb::handle options, Text math, nb::handle language) {
        new (self) ElementwiseKernel({arguments, operation, preamble, name, to_options(options),
                                      to_math(math), to_language(language)});
      },
      "arguments"_a, "operation"_a, "preamble"_a = "", nb::kw_only(), "name"_a = "elementwise",
      "options"_a = nb::none(), "math"_a = "same_bits", "language"_a = nb::none());
  bind_calls(elementwise, "Run over the first array's items, a `slice` of them, or a `range` of indices.");

  nb::class_<ReductionKernel> reduction(
      module, "ReductionKernel",
      "Combines `map_expr` over `i` by the tree, with `reduce_expr` in `a` and `b`.");
  reduction.def(
      "__init__",
      [](ReductionKernel* self, nb::handle dtype, nb::handle neutral, nb::handle reduce_expr,
         nb::handle map_expr, Text arguments, Text preamble, Text name, nb::handle options, Text math,
         nb::handle language) {
        const DType item = to_dtype(dtype);
        nb::dict given;
        given["neutral"] = neutral, given["reduce_expr"] = reduce_expr, given["map_expr"] = map_expr;
        given["arguments"] = arguments, given["preamble"] = preamble;
        const auto text = [texts = operator_texts(dtype, given)](const char* key) {
          return to_text(texts[key]);
        };
        new (self) ReductionKernel({item, text("neutral"), text("reduce_expr"), text("map_expr"),
                                    text("arguments"), text("preamble"), name, to_options(options),
                                    to_math(math), to_language(language)});
      },
      "dtype"_a, "neutral"_a = "", "reduce_expr"_a = "", "map_expr"_a = "", "arguments"_a = "",
      "preamble"_a = "", nb::kw_only(), "name"_a = "reduction", "options"_a = nb::none(),
      "math"_a = "same_bits", "language"_a = nb::none());
  bind_calls(reduction, "The result, as a 0-d array.");
}

}  // namespace isokern::python
