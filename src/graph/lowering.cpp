#include "graph/lowering.hpp"

#include <bit>

#include "graph/positions.hpp"
#include "runtime/lookahead.hpp"

namespace isokern::detail {

using primitives::Operand;
using Code = Step::Code;

namespace {

// Only a rehearsal meets a storage before it is ready.
const runtime::Buffer* buffer_of(const Storage& storage) {
  if (storage.is_ready()) [[likely]]
    return storage.buffer().get();
  runtime::Lookahead* const ahead = runtime::Lookahead::rehearsal();
  return ahead ? ahead->stand_in(storage.context, &storage) : nullptr;
}

const runtime::Variable* variable_after(const char* draw_key) {
  const runtime::Variable* variable = nullptr;
  std::memcpy(&variable, draw_key + codegen::draw_key_words * sizeof(std::uint64_t), sizeof(void*));
  return variable;
}

}  // namespace

Lowering::Lowering(const FusedKernel& kernel, const Box* box)
    : kernel_(kernel), box_(box), values_(kernel.terms.size(), no_value) {}

// A part's positions go on past its box, where nothing may be loaded from them.
Layout Lowering::extended_positions(const Place& place) const {
  Layout whole{kernel_.shape, place.positions.strides, place.positions.offset};
  for (std::size_t d = 0; d < place.low.size(); ++d) {
    // One item thick, it may take any stride. g++ has no vector load under a mask from an address that stays.
    if (!box_ && place.positions.shape[d] == 1) whole.strides[d] = kernel_.places[0].positions.strides[d];
    whole.offset -= place.low[d] * whole.strides[d];
  }
  return whole;
}

const Layout& Lowering::positions_of(const Place& place) {
  if (!box_ && !place.is_part()) return place.positions;
  return keep(box_ ? extended_positions(place).narrowed(*box_) : extended_positions(place));
}

// A GPU takes two instructions for each operation on 64 bits.
bool Lowering::counts_in_ints(std::int64_t count) const {
  return !kernel_.context->is_cpu() && count <= INT32_MAX;
}

Value Lowering::cast(Value value, DType dtype) {
  return steps.add({.dtype = dtype, .inputs = {value, no_value, no_value}, .code = Code::cast});
}

Value Lowering::within(const Place& place, std::size_t axis) {
  static const Operation& less = operation("less");
  const std::int64_t low = place.low[axis], &count = place.positions.shape[axis];
  for (const Guard& known : guards_) {
    if (known.axis == axis && known.low == low && known.count == count) return known.value;
  }
  Layout along{kernel_.shape, Shape(kernel_.shape.size(), 0), -low};
  along.strides[axis] = 1;
  const Value index = steps.add({.dtype = int64, .code = Code::item}, Operand::index(keep(along)));
  const DType word = counts_in_ints(kernel_.shape[axis]) ? uint32 : uint64;
  const Value past_low = cast(index, word);
  const Value limit = steps.add({.dtype = word, .code = Code::scalar}, Operand::scalar(&count));
  guards_.push_back({axis, low, count,
                     steps.add({&less, bool_, {past_low, limit, no_value}, no_value, {}, Code::operation})});
  return guards_.back().value;
}

Value Lowering::within(const Place& place) {
  static const Operation& both = operation("logical_and");
  Value all = no_value;
  for (std::size_t axis = 0; axis < place.low.size(); ++axis) {
    if (place.positions.shape[axis] == kernel_.shape[axis]) continue;
    const Value guard = within(place, axis);
    all = all == no_value ? guard : apply(both, all, guard);
  }
  return all;
}

Value Lowering::whole_number(std::uint64_t word, DType dtype) {
  return steps.add({.dtype = dtype, .code = Code::scalar}, Operand::scalar(&words_.emplace_front(word)));
}

Value Lowering::gather(const Term& term, const Place& place, Value position) {
  const Layout& memory = keep(Layout::contiguous({std::int64_t(term.storage->bytes() / term.dtype.size())}));
  touched_.push_back({term.storage, term.dtype, &memory});
  return steps.add({.dtype = term.dtype,
                    .inputs = {position, is_guarded(place) ? within(place) : no_value, no_value},
                    .code = Code::gather},
                   {Operand::Source::pointer, buffer_of(*term.storage), &memory});
}

Value Lowering::apply(const Operation& operation, Value first, Value second, Value third) {
  return steps.add({&operation, steps[first].dtype, {first, second, third}, no_value, {}, Code::operation});
}

// No device divides integers fast, so the host inverts a divisor that all items share.
Value Lowering::divided_by_inverse(const Term& term) {
  static const Operation &rest = operation("remainder"), &by_inverse = operation("quotient_by_inverse"),
                         &multiply = operation("multiply"), &subtract = operation("subtract"),
                         &low_bits = operation("bitwise_and"), &shift = operation("bitwise_right_shift");
  if (!term.divides_integers()) return no_value;
  const Term& number = kernel_.terms[kernel_.uncopied(term.inputs[1])];
  if (number.kind != Term::Kind::number) return no_value;
  const Scalar scalar(number.dtype, &kernel_.bytes[number.bytes]);
  if (scalar.as<double>() < 2) return no_value;
  const auto divisor = scalar.as<std::uint64_t>();
  const int bits = std::bit_width(divisor - 1);
  const unsigned __int128 excess = (static_cast<unsigned __int128>(1) << bits) - divisor;
  const auto argument = [&](std::uint64_t word) { return whole_number(word, term.dtype); };
  const Value dividend = add(term.inputs[0]);
  if (excess == 0)
    return term.operation == &rest ? apply(low_bits, dividend, argument(divisor - 1))
                                   : apply(shift, dividend, argument(bits));
  const Value inverse = argument(std::uint64_t((excess << 8 * term.dtype.size()) / divisor) + 1);
  const Value whole = apply(by_inverse, dividend, inverse, argument(bits - 1));
  if (term.operation != &rest) return whole;
  return apply(subtract, dividend, apply(multiply, whole, add(term.inputs[1])));
}

Value Lowering::lower(const Term& term) {
  const Place& place = kernel_.places[term.place];
  const Step item{.dtype = term.dtype, .code = Code::item};
  switch (term.kind) {
    case Term::Kind::items: {
      const Layout& positions = positions_of(place);
      if (is_guarded(place))
        return gather(term, place,
                      steps.add({.dtype = int64, .code = Code::item}, Operand::index(positions)));
      touched_.push_back({term.storage, term.dtype, &positions});
      return steps.add(item, {Operand::Source::item, buffer_of(*term.storage), &positions});
    }
    case Term::Kind::number:
      return steps.add({.dtype = term.dtype, .code = Code::scalar},
                       Operand::scalar(&kernel_.bytes[term.bytes]));
    case Term::Kind::index: return steps.add(item, Operand::index(positions_of(place)));
    case Term::Kind::draw:
      return steps.add(
          item, {Operand::Source::draw, nullptr, &positions_of(place), &kernel_.bytes[term.bytes], term.draw,
                 variable_after(&kernel_.bytes[term.bytes])});
    case Term::Kind::gather: return gather(term, place, add(term.inputs[0]));
    case Term::Kind::choice: return lower_choice(term);
    default:
      if (const Value value = divided_by_inverse(term); value != no_value) return value;
  }
  Step step{.operation = term.operation,
            .dtype = term.dtype,
            .fold = term.fold,
            .code = term.kind == Term::Kind::fold ? Code::fold
                    : term.operation              ? Code::operation
                                                  : Code::cast};
  for (int k = 0; k < 3; ++k) step.inputs[k] = term.inputs[k] < 0 ? no_value : add(term.inputs[k]);
  return step.code == Code::cast && steps[step.inputs[0]].dtype == step.dtype ? step.inputs[0]
                                                                              : steps.add(step);
}

Value Lowering::add(int term) {
  if (values_[term] == no_value) {
    const Value value = lower(kernel_.terms[term]);
    values_[term] = value;
  }
  return values_[term];
}

void Lowering::add_outputs(std::span<runtime::Buffer* const> buffers) {
  for (std::size_t k = 0; k < buffers.size(); ++k) {
    const Output& output = kernel_.outputs[k];
    const Value value = add(output.term);
    if (kernel_.kind == FusedKernel::Kind::reduce && kernel_.terms[output.term].kind == Term::Kind::fold)
      continue;
    const Layout& whole = output.target          ? output.target->layout
                          : kernel_.stores_folds ? keep(numbers_among(kernel_.shape, ~kernel_.along))
                          : output.column < 0    ? output.storage->layout
                                                 : keep(column_of(output.storage->layout, output.column));
    const Layout& layout = box_ ? keep(whole.narrowed(*box_)) : whole;
    if (output.target) touched_.push_back({output.storage.get(), output.target->dtype, &layout});
    steps.add({.dtype = steps[value].dtype, .inputs = {value, no_value, no_value}, .code = Code::store},
              {Operand::Source::item, buffers[k], &layout});
  }
}

void Lowering::prepare(bool waits) {
  steps.check_dtypes(*kernel_.context);
  if (runtime::Lookahead::rehearsal()) return;
  for (const Touched& touched : touched_) {
    exports_.add(*touched.storage);
    if (waits) touched.storage->finish_arrival();
  }
}

void Lowering::finish_arrivals(bool last_axis_only) const {
  if (runtime::Lookahead::rehearsal()) return;
  for (const Touched& touched : touched_) touched.storage->finish_arrival(last_axis_only);
}

std::optional<Box> Lowering::clear_of_arrivals() const {
  std::optional<Box> box;
  for (const Touched& touched : touched_) {
    if (!touched.storage->is_arriving()) continue;
    if (!box) box = Box::whole(kernel_.shape);
    if (!touched.storage->exclude_arrival(touched.dtype, *touched.layout, *box)) return std::nullopt;
  }
  return box && box->empty() ? std::nullopt : box;
}

}  // namespace isokern::detail
