// What the bindings of kernels from text share.
#pragma once

#include "bindings.hpp"
#include "isokern/kernel.hpp"

namespace isokern::python {

/// A list of options, or one string of them.
std::vector<std::string> to_options(nb::handle options);
Math to_math(const std::string& name);
Language to_language(nb::handle name);

/// A kernel's texts by name, of which the operators and the neutral element may come as Python's own.
nb::dict operator_texts(nb::handle dtype, const nb::dict& given);

/// An array or a scalar. A host array is refused, since the kernel's writes to it would be lost.
Argument to_kernel_argument(nb::handle object);

/// The arguments of one call, and its `range`, `slice` and `device`.
struct Call {
  Call(const nb::args& given, nb::handle range, nb::handle slice, nb::handle device);
  std::vector<Argument> arguments;
  CallOptions options;
};

nb::list from_parameters(std::vector<KernelParameter> parameters);

/// Adds `__call__`, `source` and `parameters`.
template <class Kernel>
void bind_calls(nb::class_<Kernel>& type, const char* doc) {
  type.def(
      "__call__",
      [](const Kernel& kernel, const nb::args& given, nb::handle range, nb::handle slice, nb::handle device) {
        const Call call(given, range, slice, device);
        return released(call.arguments.empty() ? nullptr : call.arguments[0].array(),
                        [&] { return kernel.run(call.arguments, call.options); });
      },
      "args"_a, "range"_a = nb::none(), "slice"_a = nb::none(), "device"_a = nb::none(), doc);
  type.def(
      "source",
      [](const Kernel& kernel, const nb::args& given, nb::handle range, nb::handle slice, nb::handle device) {
        const Call call(given, range, slice, device);
        return released([&] { return kernel.source(call.arguments, call.options); });
      },
      "args"_a, "range"_a = nb::none(), "slice"_a = nb::none(), "device"_a = nb::none(),
      "The text that this call would give to the device's compiler.");
  type.def(
      "parameters",
      [](const Kernel& kernel, nb::handle device) {
        return from_parameters(kernel.parameters(to_device(device)));
      },
      "device"_a = nb::none(), "The declared arguments, in order.");
}

}  // namespace isokern::python
