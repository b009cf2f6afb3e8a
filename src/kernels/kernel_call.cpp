#include "kernels/kernel_call.hpp"

#include <cmath>

#include "core/text.hpp"
#include "graph/capture.hpp"
#include "graph/evaluate.hpp"
#include "graph/expression.hpp"
#include "graph/writes.hpp"
#include "kernels/shared_items.hpp"
#include "primitives/map/map.hpp"
#include "runtime/strict.hpp"

namespace isokern::detail {

using primitives::Operand;

runtime::Context& context_of(std::string_view kernel, ListOf<Argument> arguments,
                             std::optional<Device> given) {
  for (const Argument& argument : arguments) {
    if (!argument.array()) continue;
    const Device device = argument.array()->device();
    if (given && *given != device) {
      throw ValueError(cat("kernel '", kernel, "': its arguments are on different devices, ", given->name(),
                           " and ", device.name(), "; move one with to_device"));
    }
    given = device;
  }
  return given ? given->context() : Device().context();
}

bool accepts(DType declared, DType given) {
  if (declared == given) return true;
  if (declared.size() != given.size() || declared.lanes() != given.lanes()) return false;
  if (declared.kind() == DType::Kind::structure || given.kind() == DType::Kind::structure) {
    const auto same_place = [](const Field& a, const Field& b) {
      return a.offset == b.offset && a.count == b.count && accepts(a.dtype, b.dtype);
    };
    return std::equal(declared.fields().begin(), declared.fields().end(), given.fields().begin(),
                      given.fields().end(), same_place);
  }
  return declared.element().is_real() == given.element().is_real();
}

static Scalar scalar_for(std::string_view kernel, std::string_view parameter, DType declared,
                         const Argument& argument) {
  const auto about = [&] {
    return cat("kernel '", kernel, "': argument '", parameter, "' is a ", declared.c_name(), " scalar");
  };
  if (argument.array() && argument.array()->ndim() != 0) {
    throw TypeError(
        cat(about(), ", but an array of shape ", to_string(argument.array()->shape()), " was given"));
  }
  const Scalar value = argument.array() ? argument.array()->scalar() : *argument.scalar();
  if (!value.is_weak() && accepts(declared, value.dtype())) return {declared, value.data()};
  if (declared.element().is_integer() && value.dtype().is_real() &&
      std::trunc(value.as<double>()) != value.as<double>()) {
    throw TypeError(cat(about(), ", but ", to_string(value), " is not a whole number"));
  }
  try {
    return value.to(declared);
  } catch (const OverflowError& error) {
    throw OverflowError(cat(about(), ": ", error.what()));
  } catch (const TypeError& error) {
    throw TypeError(cat(about(), ": ", error.what()));
  }
}

BoundScalar bind_scalar(std::string_view kernel, std::string_view parameter, DType declared,
                        const Argument& argument) {
  runtime::Tape* const tape = runtime::current_tape();
  if (!tape || !argument.array() || argument.array()->ndim() != 0)
    return {scalar_for(kernel, parameter, declared, argument)};
  runtime::Variable& variable = tape->add_variable(declared.size());
  read_back({*argument.array()}, [&variable, declared, kernel = std::string(kernel),
                                  parameter = std::string(parameter)](auto items) {
    std::memcpy(variable.data(), scalar_for(kernel, parameter, declared, items[0]).data(), variable.size());
  });
  return {{declared, variable.data()}, &variable};
}

std::vector<KernelParameter> describe_parameters(const primitives::KernelFamily& family, Device device) {
  std::vector<KernelParameter> parameters;
  for (const codegen::Parameter& parameter : family.translation(device.context()).parameters) {
    parameters.push_back({parameter.name, parameter.dtype, parameter.is_array, parameter.used,
                          parameter.written, parameter.item_only});
  }
  return parameters;
}

std::vector<Array> run_journaled(const primitives::KernelFamily& family, ListOf<Argument> arguments,
                                 const CallOptions& options,
                                 const std::function<std::vector<Array>()>& work) {
  runtime::Context& context = context_of(family.name(), arguments, options.device);
  const auto& translation = family.translation(context);
  std::string text = family.text().preamble;
  for (const codegen::Snippet& snippet : family.text().snippets) text += snippet.text;
  journal::ForeignCall call(cat("kernel '", family.name(), "'"), text, translation.breach, context);
  for (std::size_t k = 0; k < std::min(arguments.size(), translation.parameters.size()); ++k) {
    const codegen::Parameter& parameter = translation.parameters[k];
    call.add(parameter.name, arguments[k], parameter.written);
  }
  if (const auto& range = options.range) call.add("range", Shape{range->start, range->stop, range->step});
  if (const auto& slice = options.slice)
    call.add("slice", Shape{slice->start.value_or(0), slice->stop.value_or(-1), slice->step});
  return call.run(work);
}

std::string with_arguments(const std::string& arguments, std::string_view more) {
  const std::size_t last = arguments.find_last_not_of(" \t\r\n");
  return cat(arguments, last == std::string::npos || arguments[last] == ',' ? "\n" : "\n, ", more);
}

KernelCall::KernelCall(const primitives::KernelFamily& family, ListOf<Argument> arguments,
                       const CallOptions& options, bool fuses, bool overlaps)
    : family_(family),
      arguments_(arguments),
      context_(context_of(family.name(), arguments, options.device)),
      parameters_(family.translation(context_).parameters),
      fuses_(fuses),
      overlaps_(overlaps) {
  runtime::check_strict(family.name(), family.translation(context_).breach);
  check_arguments();
  choose_range(options);
  for (std::size_t k = 0; k < parameters_.size(); ++k) {
    if (parameters_[k].item_only && !parameters_[k].written) note_read(handle_of(*arguments[k].array()));
  }
  SmallVector<std::size_t, 4> lazy;
  for (std::size_t k = 0; k < parameters_.size(); ++k) {
    const codegen::Parameter& parameter = parameters_[k];
    if (may_compute(k)) {
      lazy.push_back(k);
      operands_.push_back({});
    } else if (parameter.is_array) {
      operands_.push_back(parameter.used ? bind_array(k) : Operand{});
    } else if (arguments[k].scalar() && arguments[k].dtype() == parameter.dtype) {
      operands_.push_back(Operand::scalar(arguments[k].scalar()->data()));
    } else {
      const BoundScalar& bound =
          scalars_.emplace_front(bind_scalar(family.name(), parameter.name, parameter.dtype, arguments[k]));
      operands_.push_back(
          {.source = Operand::Source::scalar, .value = bound.value.data(), .variable = bound.variable});
    }
  }
  if (!lazy.empty()) bind_lazy_arrays({lazy.data(), lazy.size()});
  operands_.push_back(Operand::index(index_));
}

// Native math would change an expression's bits.
bool KernelCall::may_compute(std::size_t k) const {
  const codegen::Parameter& parameter = parameters_[k];
  if (!fuses_ || !parameter.item_only || !parameter.used || parameter.written) return false;
  if (parameter.dtype == float16) return false;  // Expressions hold it as a ushort.
  const Array& array = *arguments_[k].array();
  const bool converts =
      parameter.dtype == array.dtype() || (parameter.dtype.is_integer() && array.dtype().is_number());
  return array.is_lazy() && parameter.dtype.is_number() && converts &&
         family_.translation(context_).math == Math::same_bits;
}

// This comes after the outputs, which first store the lazy arrays that read them.
void KernelCall::bind_lazy_arrays(std::span<const std::size_t> lazy) {
  std::vector<Input> inputs;
  std::vector<std::size_t> parameters;
  for (const std::size_t k : lazy) {
    const Array& array = *arguments_[k].array();
    check_length(k);
    const std::optional<Layout> walk = walk_of(handle_of(array).layout);
    if (!walk || range_.count == 0) continue;
    inputs.push_back(input_of(view_of(array, array.dtype(), *walk), array.dtype()));
    parameters.push_back(k);
  }
  for (const std::size_t k : lazy) {
    if (std::ranges::find(parameters, k) == parameters.end())
      evaluate(*handle_of(*arguments_[k].array()).storage);
  }
  if (!inputs.empty()) fused_ = std::make_unique<FusedArguments>(context_, index_.shape, inputs, parameters);
  if (fused_ && fused_->is_empty()) fused_.reset();
  for (const std::size_t k : lazy) {
    if (!fused_ || !fused_->computes(k)) operands_[k] = bind_array(k);
  }
  if (!fused_) return;
  operands_.append(fused_->operands().data(), fused_->operands().size());
}

// An array's item for each `i`, if strides can express that.
std::optional<Layout> KernelCall::walk_of(const Layout& layout) const {
  if (keeps_shape_) return layout.reshaped(index_.shape);
  const std::optional<Layout> flat = layout.reshaped({layout.size()});
  if (!flat) return std::nullopt;
  const std::int64_t stride = flat->strides[0];
  return Layout{{range_.count}, {range_.step * stride}, flat->offset + range_.start * stride};
}

void KernelCall::check_arguments() {
  if (arguments_.size() != parameters_.size()) {
    std::string names;
    for (const codegen::Parameter& parameter : parameters_)
      names += cat(names.empty() ? "" : ", ", parameter.name);
    throw TypeError(cat("kernel '", family_.name(), "' takes ", parameters_.size(), " arguments (", names,
                        "), but ", arguments_.size(), " were given"));
  }
  for (std::size_t k = 0; k < parameters_.size(); ++k) {
    const codegen::Parameter& parameter = parameters_[k];
    if (!parameter.is_array) continue;
    const Array* array = arguments_[k].array();
    if (!array || !accepts(parameter.dtype, array->dtype())) {
      throw TypeError(cat("kernel '", family_.name(), "': argument '", parameter.name, "' is declared '",
                          parameter.dtype.c_name(), " *' (", parameter.dtype.name(), "), but ",
                          array ? cat("an array of ", array->dtype().name()) : "a scalar", " was given"));
    }
    if (!first_array_) first_array_ = array;
  }
}

void KernelCall::choose_range(const CallOptions& options) {
  if (options.range && options.slice)
    throw ValueError(cat("kernel '", family_.name(), "': give a range or a slice, not both"));
  if (!options.range && !first_array_)
    throw ValueError(cat("kernel '", family_.name(), "' has no array to take its length from: give a range"));
  range_ = options.range   ? progression(options.range->start, options.range->stop, options.range->step)
           : options.slice ? progression(*options.slice, first_array_->size())
                           : Progression{0, 1, first_array_->size()};
  // Strided views of several dimensions are walked in their own shape, if they agree on one.
  const Shape* shape = nullptr;
  bool fits = range_.start == 0 && range_.step == 1;
  for (std::size_t k = 0; k < parameters_.size() && fits; ++k) {
    if (!parameters_[k].item_only) continue;
    const Layout& layout = handle_of(*arguments_[k].array()).layout;
    if (!shape && layout.rank() > 1 && (!layout.is_contiguous() || may_compute(k))) shape = &layout.shape;
    fits = layout.size() == range_.count;
  }
  keeps_shape_ = fits && shape;
  index_ = keeps_shape_ ? Layout::contiguous(*shape) : Layout{{range_.count}, {range_.step}, range_.start};
}

void KernelCall::check_length(std::size_t k) const {
  const auto [low, high] = index_.bounds();
  if (range_.count == 0 || (low >= 0 && high <= arguments_[k].array()->size())) return;
  throw ValueError(cat("kernel '", family_.name(), "': argument '", parameters_[k].name, "' has ",
                       arguments_[k].array()->size(), " items, but it is too short for i from ", low, " to ",
                       high - 1));
}

bool KernelCall::overlaps_output(std::size_t k) const {
  const Handle& own = handle_of(*arguments_[k].array());
  for (std::size_t j = 0; j < parameters_.size(); ++j) {
    if (j == k || !parameters_[j].is_array || !parameters_[j].written) continue;
    const Handle& other = handle_of(*arguments_[j].array());
    if (!may_overlap(*own.storage, own.dtype, own.layout, *other.storage, other.dtype, other.layout))
      continue;
    const bool same_start = own.storage == other.storage && own.layout.offset == other.layout.offset &&
                            parameters_[j].dtype == parameters_[k].dtype;
    const bool same_order =
        same_items(own.layout, other.layout) || (own.layout.is_contiguous() && other.layout.is_contiguous());
    // One item under two names is well defined. So is whatever a kernel does through two plain pointers.
    const bool are_contiguous = own.layout.is_contiguous() && other.layout.is_contiguous();
    const bool are_same = are_same_items(*arguments_[k].array(), *arguments_[j].array());
    if (parameters_[k].item_only
            ? parameters_[j].item_only && same_start && (same_order || (are_same && parameters_[k].written))
            : parameters_[k].written && !parameters_[j].item_only && (are_contiguous || are_same))
      continue;
    if (!parameters_[k].written) return true;
    if (parameters_[j].used && may_share_items(*arguments_[k].array(), *arguments_[j].array())) {
      throw ValueError(cat("kernel '", family_.name(), "': the outputs '", parameters_[k].name, "' and '",
                           parameters_[j].name, "' overlap"));
    }
  }
  return false;
}

// Two names for the same items get one copy, or the second write back would undo the first.
runtime::View KernelCall::copy_of(std::size_t k, const runtime::View& original) {
  for (const auto& [j, copy] : shared_copies_) {
    if (!are_same_items(*arguments_[j].array(), *arguments_[k].array())) continue;
    runtime::View shared = original;
    shared.buffer = copy.buffer;
    shared.layout = Layout::contiguous(original.layout.shape);
    return shared;
  }
  return shared_copies_.emplace_back(k, primitives::duplicate(original)).second;
}

Operand KernelCall::bind_array(std::size_t k) {
  const codegen::Parameter& parameter = parameters_[k];
  const Array& array = *arguments_[k].array();
  const Handle& handle = handle_of(array);
  if (parameter.item_only) check_length(k);
  evaluate(*handle.storage);
  if (parameter.written) writable(array);
  exports_.add(*handle.storage);

  const bool needs_copy = overlaps_output(k);
  const Operand::Source source = parameter.item_only ? Operand::Source::item : Operand::Source::pointer;
  const bool walks_whole = range_.start == 0 && range_.step == 1 && handle.layout.shape == index_.shape;
  if (!needs_copy && (parameter.item_only ? walks_whole : handle.layout.is_contiguous())) {
    if (handle.storage->is_arriving())
      overlaps_&& parameter.item_only ? arriving_.push_back(&handle) : handle.storage->finish_arrival();
    return {source, handle.storage->buffer().get(), &handle.layout};
  }

  runtime::View& view = views_.emplace_front(readable(array));
  if (needs_copy || !parameter.item_only || !walk_of(view.layout)) {
    const runtime::View original =
        std::exchange(view, needs_copy ? primitives::duplicate(view) : copy_of(k, view));
    if (parameter.written) write_backs_.emplace_back(original, view);
  }
  view.layout = parameter.item_only ? *walk_of(view.layout) : *view.layout.reshaped({view.layout.size()});
  return {source, view.buffer.get(), &view.layout};
}

std::optional<Box> KernelCall::clear_of_arrivals() {
  if (arriving_.empty()) return {};
  Box box = Box::whole(shape());
  const bool is_known = std::all_of(arriving_.begin(), arriving_.end(), [&](const Handle* handle) {
    return handle->storage->exclude_arrival(handle->dtype, handle->layout, box);
  });
  // A part of the shape would have an `n` of its own.
  const codegen::KernelText& text = family_.text();
  std::string words = cat(text.preamble, " ", text.snippets[0].text);
  for (const std::string& option : text.options) words += " " + option;
  if (is_known && !box.empty() && !codegen::mentions(words, "n") && !codegen::mentions(words, "include"))
    return box;
  finish_arrivals(false);
  return {};
}

void KernelCall::finish_arrivals(bool last_axis_only) {
  for (const Handle* handle : arriving_) handle->storage->finish_arrival(last_axis_only);
}

void KernelCall::finish() {
  for (const auto& [original, result] : write_backs_) primitives::copy(original, result);
}

}  // namespace isokern::detail
