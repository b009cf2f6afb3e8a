// Scans, selection and sorts. isokern/_sorting.py gives the sorts NumPy's signatures.
#include "isokern/scan.hpp"
#include "isokern/selection.hpp"
#include "isokern/sort.hpp"
#include "kernels.hpp"

namespace isokern::python {
namespace {

using Text = const std::string&;

void bind_cumulative(nb::module_& module, ArrayClass& type, const char* name, decltype(cumsum)* function,
                     const char* doc) {
  const auto body = [function](nb::handle a, nb::handle axis, nb::handle dtype, nb::handle out) {
    const Array* target = array_in(out);
    const Array array = to_array(a, target);
    const std::optional<std::int64_t> along = to_optional_integer(axis);
    const std::optional<DType> accumulator = to_optional_dtype(dtype);
    if (!target) return deliver(released([&] { return function(array, along, accumulator, {}); }), out);
    released([&] { function(array, along, accumulator, *target); });
    return nb::borrow(out);
  };
  module.def(name, body, "a"_a, "axis"_a = nb::none(), "dtype"_a = nb::none(), "out"_a = nb::none(), doc);
  type.def(name, body, "axis"_a = nb::none(), "dtype"_a = nb::none(), "out"_a = nb::none(), doc);
}

void bind_selection(nb::module_& module, ArrayClass& type) {
  const auto indices = [](nb::handle a) {
    const Array array = to_array(a);
    return wrap(released([&] { return nonzero(array); }));
  };
  const char* doc = "For each axis, the indices of the items that are not zero.";
  module.def("nonzero", indices, "a"_a, doc);
  type.def("nonzero", indices, doc);
  module.def(
      "copy_if",
      [](nb::handle a, nb::handle condition) {
        const Array array = to_array(a, array_in(condition)), mask = to_array(condition, &array);
        return computed([&] { return copy_if(array, mask); });
      },
      "a"_a, "condition"_a, "The items where the condition, which broadcasts, is not zero.");
  module.def(
      "partition",
      [](nb::handle a, nb::handle condition) {
        const Array array = to_array(a, array_in(condition)), mask = to_array(condition, &array);
        if (mask.dtype() != bool_) {
          throw TypeError("partition takes a condition of bools, not " + mask.dtype().name() +
                          "; for NumPy's partition around an index, use sort");
        }
        const Partition parts = released([&] { return partition(array, mask); });
        return wrap({parts.selected, parts.rejected});
      },
      "a"_a, "condition"_a, "The items where the condition holds, and the others, both in order.");
  module.def(
      "unique_consecutive",
      [](nb::handle a) {
        const Array array = to_array(a);
        return computed([&] { return unique_consecutive(array); });
      },
      "a"_a, "The first of each run of equal neighbours. All NaNs count as equal.");
}

void bind_sorts(nb::module_& module) {
  for (const auto& [name, function] : {std::pair{"_sort", &sort}, {"_argsort", &argsort}}) {
    module.def(
        name,
        [function = function](const Array& a, nb::handle axis, bool descending) {
          const std::optional<std::int64_t> along = to_optional_integer(axis);
          return computed([&] { return function(a, along, descending); });
        },
        "a"_a, "axis"_a.none(), "descending"_a);
  }
  module.def(
      "sort_with_indices",
      [](nb::handle a, nb::handle axis, bool descending) {
        const Array array = to_array(a);
        const std::optional<std::int64_t> along = to_optional_integer(axis);
        const SortedWithIndices sorted =
            released([&] { return sort_with_indices(array, along, descending); });
        return wrap({sorted.values, sorted.indices});
      },
      "a"_a, "axis"_a.none() = -1, nb::kw_only(), "descending"_a = false,
      "`sort` and `argsort` at the cost of one.");
  module.def(
      "sort_by_key",
      [](nb::handle keys, const nb::args& values, nb::handle axis, bool descending) {
        const Array array = to_array(keys, values.size() ? array_in(values[0]) : nullptr);
        std::vector<Array> carried;
        for (const nb::handle value : values) carried.push_back(to_array(value, &array));
        const std::optional<std::int64_t> along = to_optional_integer(axis);
        SortedByKey sorted = released([&] { return sort_by_key(array, carried, along, descending); });
        sorted.values.insert(sorted.values.begin(), sorted.keys);
        return wrap(sorted.values);
      },
      "keys"_a, "values"_a, "axis"_a.none() = -1, "descending"_a = false,
      "The sorted keys, and then each of `values` in their order. The sort is stable.");
}

template <class Kernel>
void bind_parameters(nb::class_<Kernel>& type) {
  type.def(
      "parameters",
      [](const Kernel& kernel, nb::handle device) {
        return from_parameters(kernel.parameters(to_device(device)));
      },
      "device"_a = nb::none(), "The declared arguments, in order.");
}

template <class Method>
void bind_scan_call(nb::class_<ScanKernel>& type, const char* name, Method method, const char* doc) {
  type.def(
      name,
      [method](const ScanKernel& kernel, const nb::args& given, nb::handle size, nb::handle device) {
        const Call call(given, nb::none(), nb::none(), device);
        const ScanOptions options{to_optional_integer(size), call.options.device};
        return released([&] { return (kernel.*method)(call.arguments, options); });
      },
      "args"_a, "size"_a = nb::none(), "device"_a = nb::none(), doc);
}

void bind_scan_kernel(nb::module_& module) {
  nb::class_<ScanKernel> type(
      module, "ScanKernel",
      "Combines `input_expr` by the tree, with `scan_expr` in `a` and `b`, and runs "
      "`output_statement` with `item`, `prev_item`, `last_item` and `N` for each `i`.");
  type.def(
      "__init__",
      [](ScanKernel* self, nb::handle dtype, Text arguments, nb::handle input_expr, nb::handle scan_expr,
         nb::handle neutral, Text output_statement, Text preamble, nb::handle is_segment_start_expr,
         Text name, nb::handle options, Text math, nb::handle language) {
        const DType item = to_dtype(dtype);
        nb::dict given;
        given["neutral"] = neutral, given["scan_expr"] = scan_expr, given["input_expr"] = input_expr;
        given["is_segment_start_expr"] = is_segment_start_expr, given["output_statement"] = output_statement;
        given["arguments"] = arguments, given["preamble"] = preamble;
        const auto text = [texts = operator_texts(dtype, given)](const char* key) {
          return to_text(texts[key]);
        };
        new (self)
            ScanKernel({item, text("arguments"), text("input_expr"), text("scan_expr"), text("neutral"),
                        text("output_statement"), text("preamble"), text("is_segment_start_expr"), name,
                        to_options(options), to_math(math), to_language(language)});
      },
      "dtype"_a, "arguments"_a = "", "input_expr"_a = "", "scan_expr"_a = "", "neutral"_a = "",
      "output_statement"_a = "", "preamble"_a = "", nb::kw_only(), "is_segment_start_expr"_a = "",
      "name"_a = "scan", "options"_a = nb::none(), "math"_a = "same_bits", "language"_a = nb::none());
  bind_scan_call(type, "__call__", &ScanKernel::run,
                 "Run over the first array's items, or the first `size`.");
  bind_scan_call(type, "source", &ScanKernel::source,
                 "The text that this call would give to the device's compiler.");
  bind_parameters(type);
}

std::vector<std::string> to_names(nb::handle names) try {
  if (nb::isinstance<nb::str>(names)) return {to_text(names)};
  std::vector<std::string> list;
  for (const nb::handle name : names) {
    if (!nb::isinstance<nb::str>(name)) refuse("sorted must hold the names of arguments", name);
    list.push_back(to_text(name));
  }
  return list;
} catch (...) {
  blame(names);
}

void bind_radix_sort(nb::module_& module) {
  nb::class_<RadixSort> type(module, "RadixSort",
                             "Sorts the arguments named in `sorted` by `key_expr`, stably.");
  type.def(
      "__init__",
      [](RadixSort* self, nb::handle key_dtype, Text arguments, Text key_expr, nb::handle sorted,
         Text preamble, bool descending, Text name, nb::handle options, Text math, nb::handle language) {
        new (self) RadixSort({to_dtype(key_dtype), arguments, key_expr, to_names(sorted), preamble,
                              descending, name, to_options(options), to_math(math), to_language(language)});
      },
      "key_dtype"_a, "arguments"_a, "key_expr"_a, "sorted"_a, "preamble"_a = "", nb::kw_only(),
      "descending"_a = false, "name"_a = "radix_sort", "options"_a = nb::none(), "math"_a = "same_bits",
      "language"_a = nb::none());
  type.def(
      "__call__",
      [](const RadixSort& kernel, const nb::args& given) {
        const Call call(given, nb::none(), nb::none(), nb::none());
        return wrap(released([&] { return kernel.run(call.arguments); }));
      },
      "args"_a, "New one-dimensional arrays, in the order of `sorted`.");
  bind_parameters(type);
}

}  // namespace

void bind_scan_sort(nb::module_& module, ArrayClass& array) {
  bind_cumulative(module, array, "cumsum", cumsum,
                  "Running sums along an axis, or of all items, by the tree.");
  bind_cumulative(module, array, "cumprod", cumprod,
                  "Running products along an axis, or of all items, by the tree.");
  bind_selection(module, array);
  bind_sorts(module);
  bind_scan_kernel(module);
  bind_radix_sort(module);
}

}  // namespace isokern::python
