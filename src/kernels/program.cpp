#include "isokern/program.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "graph/evaluate.hpp"
#include "graph/exports.hpp"
#include "graph/journal.hpp"
#include "graph/writes.hpp"
#include "kernels/kernel_call.hpp"
#include "kernels/program_state.hpp"
#include "kernels/shared_items.hpp"
#include "primitives/map/map.hpp"
#include "primitives/program/program.hpp"
#include "runtime/strict.hpp"

namespace isokern {

namespace {

using ParameterKind = language::WholeParameter::Kind;

const language::WholeKernel& find_kernel(const primitives::Program& program, runtime::Context& context,
                                         const std::string& name) {
  for (const language::WholeKernel& kernel : program.kernels(context)) {
    if (kernel.name == name) return kernel;
  }
  throw ValueError(cat("the program has no kernel named '", name, "' on ", context.info().name));
}

const Array* array_in(const ProgramArgument& argument) {
  if (const auto* raw = std::get_if<RawArray>(&argument.value())) return &raw->array;
  const auto* plain = std::get_if<Argument>(&argument.value());
  return plain ? plain->array() : nullptr;
}

std::string describe(const ProgramArgument& argument) {
  if (const Array* array = array_in(argument)) return cat("an array of ", array->dtype().name());
  if (const auto* raw = std::get_if<RawValue>(&argument.value()))
    return cat("a value of ", raw->bytes.size(), " bytes");
  if (std::holds_alternative<LocalMemory>(argument.value())) return "local memory";
  return std::holds_alternative<Argument>(argument.value()) ? "a scalar" : "a null pointer";
}

// Kernels often take an array of floats four at a time, or complex numbers as pairs.
bool points_at(DType declared, DType given) {
  const DType lane = declared.name().starts_with("packed_") ? declared.fields()[0].dtype : declared.element();
  return detail::accepts(declared, given) || (lane != declared && detail::accepts(lane, given));
}

detail::journal::ForeignCall journaled_call(const language::WholeKernel& kernel, std::string_view source,
                                            const runtime::Context& context, const Launch& launch,
                                            ListOf<ProgramArgument> arguments) {
  detail::journal::ForeignCall call(cat("kernel '", kernel.name, "'"), source, kernel.breach, context);
  for (std::size_t k = 0; k < std::min(arguments.size(), kernel.parameters.size()); ++k) {
    const language::WholeParameter& parameter = kernel.parameters[k];
    const auto* raw = std::get_if<RawValue>(&arguments[k].value());
    if (const Array* array = array_in(arguments[k])) {
      const bool is_written = parameter.kind == ParameterKind::array && parameter.written;
      call.add(parameter.name, *array, is_written, parameter.dtype);
    } else if (const auto* plain = std::get_if<Argument>(&arguments[k].value())) {
      call.add(parameter.name, *plain);
    } else if (raw && parameter.dtype && raw->bytes.size() == parameter.dtype->size()) {
      call.add(parameter.name, Scalar(*parameter.dtype, raw->bytes.data()));
    }
  }
  call.add("global size", launch.global);
  call.add("local size", launch.local);
  call.add("offset", launch.offset);
  return call;
}

class ProgramCall {
 public:
  ProgramCall(const language::WholeKernel& kernel, ListOf<ProgramArgument> arguments) : kernel_(kernel) {
    if (arguments.size() != kernel.parameters.size()) {
      std::string names;
      for (const language::WholeParameter& parameter : kernel.parameters)
        names += cat(names.empty() ? "" : ", ", parameter.name);
      throw TypeError(cat("kernel '", kernel.name, "' takes ", kernel.parameters.size(), " arguments (",
                          names, "), but ", arguments.size(), " were given"));
    }
    operands.reserve(arguments.size());
    for (std::size_t k = 0; k < arguments.size(); ++k)
      operands.push_back(bind(kernel.parameters[k], arguments[k]));
    make_copies();
  }

  const runtime::View& written(const Array& array) {
    const runtime::View& view = views_.emplace_front(detail::writable(array));
    exports_.add(*detail::handle_of(array).storage);
    return view;
  }

  void finish() {
    for (const auto& [original, result] : write_backs_) primitives::copy(original, result);
  }

  std::vector<primitives::ProgramOperand> operands;

 private:
  [[noreturn]] void refuse(const language::WholeParameter& parameter, std::string_view wanted,
                           const ProgramArgument& argument) const {
    throw TypeError(cat("kernel '", kernel_.name, "': argument '", parameter.name, "' ", wanted, ", but ",
                        describe(argument), " was given"));
  }

  primitives::ProgramOperand bind(const language::WholeParameter& parameter,
                                  const ProgramArgument& argument) {
    if (parameter.kind == ParameterKind::array) return bind_array(parameter, argument);
    if (parameter.kind == ParameterKind::local) {
      const auto* local = std::get_if<LocalMemory>(&argument.value());
      if (!local) refuse(parameter, "is __local and takes a LocalMemory", argument);
      return {.bytes = local->bytes};
    }
    const DType dtype = parameter.dtype.value_or(DType());
    if (const auto* raw = std::get_if<RawValue>(&argument.value());
        raw && raw->bytes.size() == dtype.size()) {
      return {.value = raw->bytes.data(), .bytes = dtype.size()};
    }
    const auto* plain = std::get_if<Argument>(&argument.value());
    if (!plain) refuse(parameter, cat("is a ", dtype.c_name(), " of ", dtype.size(), " bytes"), argument);
    const detail::BoundScalar& bound =
        scalars_.emplace_front(detail::bind_scalar(kernel_.name, parameter.name, dtype, *plain));
    primitives::ProgramOperand operand{.value = bound.value.data(), .bytes = dtype.size()};
    if (bound.variable) operand.varying.push_back({0, bound.variable});
    return operand;
  }

  primitives::ProgramOperand bind_array(const language::WholeParameter& parameter,
                                        const ProgramArgument& argument) {
    if (std::holds_alternative<std::nullptr_t>(argument.value())) return {};
    const Array* array = array_in(argument);
    if (!array) refuse(parameter, "is a pointer", argument);
    const DType declared = parameter.dtype.value_or(array->dtype());
    if (!std::holds_alternative<RawArray>(argument.value()) && !points_at(declared, array->dtype())) {
      refuse(parameter, cat("is declared '", declared.c_name(), " *' (", declared.name(), ")"), argument);
    }
    const bool is_output = !parameter.is_const || parameter.written;
    runtime::View& view =
        views_.emplace_front(is_output ? detail::writable(*array) : detail::readable(*array));
    exports_.add(*detail::handle_of(*array).storage);
    const bool is_aligned = (view.buffer->address() + view.byte_offset()) % declared.alignment() == 0;
    arrays_.push_back({&parameter, array, &view, !view.layout.is_contiguous() || !is_aligned});
    return {.view = &view};
  }

  // Kernels take plain pointers, so other views go through copies. Two names for the same items share one.
  void make_copies() {
    for (BoundArray& own : arrays_) {
      const auto is_twin = [&](const BoundArray& other) {
        return detail::are_same_items(*own.array, *other.array);
      };
      if (!own.needs_copy) continue;
      const auto is_apart = [&](const BoundArray& other) {
        return is_twin(other) || !detail::may_share_items(*own.array, *other.array);
      };
      const runtime::View original = *own.view, copy = primitives::duplicate(original);
      bool is_output = false, is_written = false;
      for (BoundArray& twin : arrays_) {
        if (!is_twin(twin)) continue;
        twin.view->buffer = copy.buffer;
        twin.view->layout = Layout::contiguous(twin.view->layout.shape);
        twin.needs_copy = false;
        is_output |= !twin.parameter->is_const;
        is_written |= twin.parameter->written;
      }
      for (const BoundArray& other : arrays_) {
        if (is_apart(other)) continue;
        is_output = false;
        if (is_written && other.parameter->written) {
          throw ValueError(
              cat("kernel '", kernel_.name, "': the outputs '", own.parameter->name, "' and '",
                  other.parameter->name, "' overlap, and '", own.parameter->name,
                  "' is strided or unaligned, so it goes through a copy: pass contiguous arrays"));
        }
      }
      if (is_output || is_written) write_backs_.emplace_back(original, copy);
    }
  }

  struct BoundArray {
    const language::WholeParameter* parameter;
    const Array* array;
    runtime::View* view;
    bool needs_copy;
  };

  const language::WholeKernel& kernel_;
  detail::ExportGuard exports_;
  // Operands point into these.
  std::forward_list<detail::BoundScalar> scalars_;
  std::forward_list<runtime::View> views_;
  std::vector<BoundArray> arrays_;
  std::vector<std::pair<runtime::View, runtime::View>> write_backs_;
};

}  // namespace

Launch Launch::grid(const Shape& grid, const Shape& block, std::size_t shared_bytes) {
  Launch launch{.shared_bytes = shared_bytes};
  for (std::size_t d = 0; d < std::max(grid.size(), block.size()); ++d) {
    const std::int64_t blocks = d < grid.size() ? grid[d] : 1, threads = d < block.size() ? block[d] : 1;
    std::int64_t items = 0;
    if (blocks < 0 || threads < 1 || __builtin_mul_overflow(blocks, threads, &items)) {
      throw ValueError(
          cat("cannot launch a grid of ", to_string(grid), " blocks of ", to_string(block), " threads"));
    }
    launch.global.push_back(items);
    launch.local.push_back(threads);
  }
  return launch;
}

std::vector<ProgramParameter> ProgramKernel::parameters(Device device) const {
  std::vector<ProgramParameter> parameters;
  for (const language::WholeParameter& parameter :
       find_kernel(state_->program(), device.context(), name_).parameters) {
    parameters.push_back(
        {parameter.name, ProgramParameter::Kind(parameter.kind), parameter.dtype, parameter.is_const});
  }
  return parameters;
}

void ProgramKernel::run(const Launch& launch, ListOf<ProgramArgument> arguments) const {
  std::vector<Argument> arrays;
  for (const ProgramArgument& argument : arguments) {
    if (const Array* array = array_in(argument)) arrays.emplace_back(*array);
  }
  runtime::Context& context = detail::context_of(name_, arrays, launch.device);
  const primitives::Program& program = state_->program();
  const language::WholeKernel& kernel = find_kernel(program, context, name_);
  runtime::check_strict(name_, kernel.breach);
  if (detail::journal::is_open()) [[unlikely]] {
    journaled_call(kernel, state_->program().text().source, context, launch, arguments).run([&] {
      return run(launch, arguments), std::vector<Array>();
    });
    return;
  }
  ProgramCall call(kernel, arguments);
  const Array globals = state_->globals(program, context);
  program.launch(context, kernel, {launch.global, launch.local, launch.offset, launch.shared_bytes},
                 call.operands, globals.handle() ? call.written(globals).buffer.get() : nullptr);
  call.finish();
}

Program::Program(Definition definition)
    : state_(new detail::ProgramState({std::move(definition.source), std::move(definition.options),
                                       definition.math, definition.language})) {}

Array Program::get_global(std::string_view name, Device device) const {
  return state_->global(name, device.context());
}

const std::vector<std::string>& Program::kernel_names() const { return state_->names; }

ProgramKernel Program::kernel(std::string_view name) const {
  std::string names;
  for (const std::string& known : state_->names) {
    if (known == name) return {state_, known};
    names += cat(names.empty() ? "" : ", ", known);
  }
  throw ValueError(
      cat("the program has no kernel named '", name, "': it has ", names.empty() ? "none" : names));
}

const Program& Program::build(Device device) const {
  state_->program().build(device.context());
  return *this;
}

std::string Program::source(Device device) const { return state_->program().source(device.context()); }

}  // namespace isokern
