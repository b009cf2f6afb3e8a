// Lowers the choices among the pieces of a join.
#include "graph/choices.hpp"

#include "graph/lowering.hpp"

namespace isokern::detail {
namespace {

bool is_computed(const Term& term) {
  return term.kind == Term::Kind::operation || term.kind == Term::Kind::cast;
}

void list_pieces(const FusedKernel& kernel, const Term& choice, Pieces& pieces) {
  for (const int input : {choice.inputs[0], choice.inputs[1]}) {
    const int term = kernel.uncopied(input);
    kernel.terms[term].kind == Term::Kind::choice ? list_pieces(kernel, kernel.terms[term], pieces)
                                                  : pieces.push_back(term);
  }
}

bool are_alike(const FusedKernel& kernel, const Term& a, const Term& b) {
  if (a.kind != b.kind || a.dtype != b.dtype || a.operation != b.operation || a.storage != b.storage ||
      a.origin != b.origin)
    return false;
  if (!is_computed(a)) return true;
  const auto have_one_dtype = [&](int x, int y) {
    return x < 0 || kernel.terms[x].dtype == kernel.terms[y].dtype;
  };
  const bool is_users = a.operation && a.operation->preamble;
  // A chosen divisor would be no number, which the host could invert.
  return !is_users && !a.divides_integers() && std::ranges::equal(a.inputs, b.inputs, have_one_dtype);
}

bool are_alike(const FusedKernel& kernel, const Pieces& pieces) {
  return std::ranges::all_of(
      pieces, [&](int piece) { return are_alike(kernel, kernel.terms[pieces[0]], kernel.terms[piece]); });
}

}  // namespace

bool computes_apart(const FusedKernel& kernel, const Term& choice) {
  Pieces pieces;
  list_pieces(kernel, choice, pieces);
  const auto operates = [&](int piece) {
    while (kernel.terms[piece].kind == Term::Kind::cast) piece = kernel.terms[piece].inputs[0];
    return kernel.terms[piece].kind == Term::Kind::operation;
  };
  return std::ranges::any_of(pieces, operates) && !are_alike(kernel, pieces);
}

// It takes one of `values` for each piece, from the front.
Value Lowering::choose(const Term& choice, std::span<const Value>& values) {
  static const Operation& where = operation("where");
  Value sides[2];
  for (int k = 0; k < 2; ++k) {
    const Term& side = kernel_.terms[kernel_.uncopied(choice.inputs[k])];
    sides[k] =
        side.kind == Term::Kind::choice ? choose(side, values) : std::exchange(values, values.subspan(1))[0];
  }
  if (sides[0] == sides[1]) return sides[0];
  return apply(where, sides[0], sides[1], within(kernel_.places[choice.place], choice.axis));
}

template <class ValueOf>
Value Lowering::choose(const Term& choice, const Pieces& pieces, const ValueOf& value_of) {
  SmallVector<Value, 8> values;
  for (const int piece : pieces) values.push_back(value_of(piece));
  std::span<const Value> left(values.data(), values.size());
  return choose(choice, left);
}

// Loads that differ only by an offset share one index.
Value Lowering::load_chosen(const Term& choice, const Pieces& loads) {
  static const Operation& add = operation("add");
  const Term& first = kernel_.terms[loads[0]];
  const DType word =
      counts_in_ints(std::int64_t(first.storage->bytes() / first.dtype.size())) ? uint32 : int64;
  SmallVector<std::int64_t, 8> offsets;
  const Value index = choose(choice, loads, [&](int load) {
    Layout positions = extended_positions(kernel_.places[kernel_.terms[load].place]);
    offsets.push_back(std::exchange(positions.offset, 0));
    for (const SharedIndex& known : indices_) {
      if (*known.positions == positions && steps[known.value].dtype == word) return known.value;
    }
    const Layout& kept = keep(std::move(positions));
    const Value value =
        steps.add({.dtype = int64, .code = Step::Code::item}, primitives::Operand::index(kept));
    indices_.push_back({&kept, word == int64 ? value : cast(value, word)});
    return indices_.back().value;
  });
  const std::int64_t* next = offsets.data();
  const Value offset = choose(choice, loads, [&](int) { return whole_number(*next++, word); });
  return gather(first, kernel_.places[0], apply(add, index, offset));
}

// What all pieces do alike is done once, to chosen operands. So a roll is one load from a chosen position.
Value Lowering::merge(const Term& choice, const Pieces& pieces, Merged& merged) {
  const auto apart = [&] { return choose(choice, pieces, [&](int piece) { return add(piece); }); };
  const Term& first = kernel_.terms[pieces[0]];
  if (!are_alike(kernel_, pieces)) return apart();
  if (first.kind == Term::Kind::number && first.origin) return add(pieces[0]);
  if (first.kind == Term::Kind::items) {
    std::int64_t covered = 0;
    for (const int piece : pieces) covered += kernel_.places[kernel_.terms[piece].place].positions.size();
    if (covered != kernel_.places[0].positions.size()) return apart();
  } else if (!is_computed(first)) {
    return apart();
  }
  for (const auto& [known, value] : merged) {
    if (known == pieces) return value;
  }
  Step step{.operation = first.operation,
            .dtype = first.dtype,
            .code = first.operation ? Step::Code::operation : Step::Code::cast};
  for (int k = 0; k < 3 && first.inputs[k] >= 0; ++k) {
    Pieces inputs;
    for (const int piece : pieces) inputs.push_back(kernel_.uncopied(kernel_.terms[piece].inputs[k]));
    step.inputs[k] = merge(choice, inputs, merged);
  }
  return merged.emplace_back(pieces, is_computed(first) ? steps.add(step) : load_chosen(choice, pieces))
      .second;
}

Value Lowering::lower_choice(const Term& choice) {
  if (box_) {
    const Place& place = kernel_.places[choice.place];
    const std::int64_t past_low = box_->low[choice.axis] - place.low[choice.axis];
    return add(choice.inputs[past_low >= 0 && past_low < place.positions.shape[choice.axis] ? 0 : 1]);
  }
  Pieces pieces;
  list_pieces(kernel_, choice, pieces);
  // A CPU's vectors need consecutive positions.
  if (kernel_.context->is_cpu()) return choose(choice, pieces, [&](int piece) { return add(piece); });
  Merged merged;
  return merge(choice, pieces, merged);
}

}  // namespace isokern::detail
