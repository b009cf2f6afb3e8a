#include "isokern/program.hpp"

#include "kernels.hpp"

namespace isokern::python {
namespace {

ProgramArgument to_program_argument(nb::handle object) {
  if (const Array* array = array_in(object)) return Argument(*array);
  if (object.is_none()) return nullptr;
  if (nb::isinstance<RawArray>(object)) return nb::cast<RawArray>(object);
  if (nb::isinstance<LocalMemory>(object)) return nb::cast<LocalMemory>(object);
  if (!PyBytes_Check(object.ptr())) return to_kernel_argument(object);
  const HostBytes bytes(object);
  const auto* first = static_cast<const std::byte*>(bytes.data());
  return RawValue{{first, first + bytes.size()}};
}

Shape shape_or_none(nb::handle object) { return object.is_none() ? Shape() : to_shape(object); }

void launch_kernel(const ProgramKernel& kernel, const nb::args& given, nb::handle global_size,
                   nb::handle local_size, nb::handle offset, nb::handle grid, nb::handle block,
                   std::size_t shared_bytes, nb::handle device) {
  const bool is_grid = !block.is_none();
  if (is_grid ? !global_size.is_none() || !local_size.is_none() : global_size.is_none() || !grid.is_none())
    throw TypeError("kernel '" + kernel.name() +
                    "': give global_size and perhaps local_size, or grid and block");
  Launch launch = is_grid ? Launch::grid(shape_or_none(grid), to_shape(block))
                          : Launch{to_shape(global_size), shape_or_none(local_size)};
  launch.offset = shape_or_none(offset);
  launch.shared_bytes = shared_bytes;
  launch.device = to_optional_device(device);
  std::vector<ProgramArgument> arguments;
  arguments.reserve(given.size());
  for (const nb::handle argument : given) arguments.push_back(to_program_argument(argument));
  released([&] { kernel.run(launch, arguments); });
}

void bind_arguments(nb::module_& module) {
  nb::class_<LocalMemory>(module, "LocalMemory", "The argument for a `__local` pointer.")
      .def(nb::init<std::size_t>(), "size"_a)
      .def_ro("size", &LocalMemory::bytes, "In bytes.");
  nb::class_<RawArray>(module, "RawArray", "An array's bytes, for a pointer of any type.")
      .def(nb::init<Array>(), "array"_a);
  nb::class_<ProgramParameter>(module, "ProgramParameter", "One declared argument of a Program's kernel.")
      .def_ro("name", &ProgramParameter::name)
      .def_prop_ro("kind",
                   [](const ProgramParameter& parameter) {
                     using Kind = ProgramParameter::Kind;
                     return parameter.kind == Kind::array   ? "array"
                            : parameter.kind == Kind::value ? "value"
                                                            : "local";
                   })
      .def_prop_ro("dtype",
                   [](const ProgramParameter& parameter) -> nb::object {
                     return parameter.dtype ? from_dtype(*parameter.dtype) : nb::none();
                   })
      .def_ro("is_const", &ProgramParameter::is_const);
}

}  // namespace

void bind_program(nb::module_& module) {
  bind_arguments(module);
  nb::class_<ProgramKernel>(module, "ProgramKernel", "One kernel of a Program.")
      .def_prop_ro("name", &ProgramKernel::name)
      .def(
          "parameters",
          [](const ProgramKernel& kernel, nb::handle device) {
            nb::list list;
            for (ProgramParameter& parameter : kernel.parameters(to_device(device)))
              list.append(std::move(parameter));
            return list;
          },
          "device"_a = nb::none(), "The declared arguments, in order.")
      .def("__call__", launch_kernel, "args"_a, "global_size"_a = nb::none(), "local_size"_a = nb::none(),
           "offset"_a = nb::none(), "grid"_a = nb::none(), "block"_a = nb::none(), "shared_bytes"_a = 0,
           "device"_a = nb::none(), "Queue the kernel, with OpenCL's sizes or with CUDA's grid and block.");

  nb::class_<Program>(module, "Program", "Whole kernels in OpenCL C or CUDA C. Either runs on every device.")
      .def(
          "__init__",
          [](Program* self, const std::string& source, nb::handle options, const std::string& math,
             nb::handle language) {
            const Program::Definition definition{source, to_options(options), to_math(math),
                                                 to_language(language)};
            released([&] { new (self) Program(definition); });
          },
          "source"_a, "options"_a = nb::none(), nb::kw_only(), "math"_a = "same_bits",
          "language"_a = nb::none())
      .def_prop_ro(
          "kernel_names",
          [](const Program& program) {
            nb::list names;
            for (const std::string& name : program.kernel_names()) names.append(name);
            return names;
          },
          "In the order of the text.")
      .def(
          "kernel", [](const Program& program, const std::string& name) { return program.kernel(name); },
          "name"_a, "The kernel of this name.")
      .def(
          "get_global",
          [](const Program& program, const std::string& name, nb::handle device) {
            const Device place = to_device(device);
            return wrap(released([&] { return program.get_global(name, place); }));
          },
          "name"_a, "device"_a = nb::none(),
          "A `__device__` or `__constant__` variable, as an array to read and write.")
      .def(
          "build",
          [](const Program& program, nb::handle device) {
            const Device place = to_device(device);
            released([&] { program.build(place); });
            return nb::find(program);
          },
          "device"_a = nb::none(), "Compile now, so that errors come now. Returns the program.")
      .def(
          "source",
          [](const Program& program, nb::handle device) { return program.source(to_device(device)); },
          "device"_a = nb::none(), "The text that the device's compiler is given.");
}

}  // namespace isokern::python
