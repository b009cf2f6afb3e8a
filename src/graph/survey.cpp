#include "graph/survey.hpp"

#include "graph/operation.hpp"

namespace isokern::detail {
namespace {

constexpr std::int64_t longest_unrolled = 32, most_cost = 1 << 20;
constexpr std::int64_t shortest_transposed_side = 16, fewest_transposed_items = 1 << 21;
constexpr std::int64_t longest_short_line = 8, shortest_long_pass = 256,
                       fewest_items_in_short_lines = 1 << 16;
constexpr std::int64_t longest_mapped_fold = 4, longest_outer_fold = 16, fewest_mapped_folds = 1 << 16,
                       fewest_thin_products = 1 << 15;

// Not counting those that a broadcast repeats.
std::int64_t distinct_items(const Input& input) {
  if (!input.view) return input.storage->size;
  std::int64_t items = 1;
  for (std::size_t d = 0; d < input.view->rank(); ++d)
    items *= input.view->strides[d] ? input.view->shape[d] : 1;
  return items;
}

std::int64_t own_cost(const Storage& storage) {
  const Recipe& recipe = storage.recipe();
  switch (recipe.kind) {
    case Recipe::Kind::operation:
      return recipe.operation->cost * (recipe.inputs[0].converted_to.is_complex() ? 4L : 1L);
    case Recipe::Kind::draw: return recipe.draw->cost;
    case Recipe::Kind::gather: return 8;
    default: return 1;
  }
}

// Whether it folds products in which each factor's items take part at least so many times.
bool is_product(const Storage& fold, int uses) {
  static const Operation& multiply = operation("multiply");
  const Input& input = fold.recipe().inputs[0];
  return input.layout().rank() > 2 && input.storage->recipe().operation == &multiply &&
         std::ranges::all_of(input.storage->recipe().inputs, [&](const Input& factor) {
           return factor.storage && factor.layout().size() * uses <= input.storage->size;
         });
}

// Whether a lazy join makes its items along a folded axis, or they overlap as sliding windows do. A map reads
// both kinds where they lie. It looks through one operation, such as a product with weights.
bool has_loose_items(const Input& input, primitives::AxisMask along, bool looks_further) {
  if (!input.storage) return false;
  if (input.view) {
    const auto [first, end] = input.view->bounds();
    return distinct_items(input) >= 2 * (end - first);
  }
  const Recipe& recipe = input.storage->recipe();
  if (recipe.kind == Recipe::Kind::join) return along >> recipe.axis & 1;
  return looks_further && recipe.kind == Recipe::Kind::operation &&
         std::ranges::any_of(recipe.inputs, [&](const Input& operand) {
           return operand.storage && operand.layout().shape == input.storage->shape() &&
                  has_loose_items(operand, along, false);
         });
}

// Whether a few operations make it from operands of at most so many items.
bool is_made_from_fewer(const Input& input, std::int64_t items, int operations) {
  if (!input.storage || distinct_items(input) <= items) return true;
  const Recipe& recipe = input.storage->recipe();
  return operations > 0 && !input.view && recipe.kind == Recipe::Kind::operation &&
         std::ranges::all_of(recipe.inputs, [&](const Input& operand) {
           return is_made_from_fewer(operand, items, operations - 1);
         });
}

void add_seams(Node& node, std::int64_t count) {
  node.seams = std::int32_t(std::min(node.seams + count, most_cost));
}

}  // namespace

std::int64_t fold_length(const Shape& shape, primitives::AxisMask along) {
  std::int64_t length = 1;
  for (std::size_t d = 0; d < shape.size(); ++d) length *= along >> d & 1 ? shape[d] : 1;
  return length;
}

std::int64_t fold_length(const Recipe& recipe) {
  return fold_length(recipe.inputs[0].layout().shape, recipe.along);
}

bool can_unroll(const Storage& fold) {
  const std::int64_t length = fold_length(fold.recipe());
  const bool divides_parts = fold.recipe().fold.kind == Fold::Kind::mean && !fold.dtype.is_real();
  return length > 0 && length <= longest_unrolled && fold.dtype.is_number() && !divides_parts &&
         combining_operation(fold.recipe().fold.kind);
}

primitives::AxisMask slow_axes(const runtime::Context& context, const Shape& result, const Layout& operand) {
  const std::size_t rank = result.size();
  if (rank < 2 || result.back() < 2 ||
      fold_length(result, ~primitives::AxisMask()) < fewest_items_in_short_lines)
    return 0;
  const Layout all = operand.broadcast_to(result);
  const primitives::AxisMask last_two = primitives::AxisMask(3) << (rank - 2);
  if (result.back() <= longest_short_line)
    return context.is_cpu() && all.strides[rank - 2] != all.strides.back() * result.back() ? last_two : 0;
  if (std::abs(all.strides.back()) < shortest_transposed_side || operand.size() < fewest_transposed_items)
    return 0;
  for (std::size_t d = 0; d + 1 < rank; ++d) {
    if (all.strides[d] == 1 && result[d] >= shortest_transposed_side)
      return (primitives::AxisMask(1) << rank) - 1;
  }
  return 0;
}

bool meets_slow_axes(const Shape& shape, primitives::AxisMask along, primitives::AxisMask slow) {
  return slow && (along & slow) == slow && fold_length(shape, along) >= shortest_long_pass;
}

// A CPU's reductions are slow for thin products too, while a GPU's are not.
bool is_large_product(const Storage& fold) {
  if (fold.size >= 256 && is_product(fold, 4)) return true;
  return fold.context.is_cpu() && fold.recipe().inputs[0].layout().size() >= fewest_thin_products &&
         is_product(fold, 2);
}

// A CPU has a better way for small products.
bool needs_reduction(const Storage& storage) {
  const Recipe& recipe = storage.recipe();
  if (recipe.kind != Recipe::Kind::fold) return false;
  if (storage.size < fewest_mapped_folds || !can_unroll(storage) ||
      (storage.context.is_cpu() && is_product(storage, 2)))
    return true;
  const std::int64_t length = fold_length(recipe);
  if (length <= longest_mapped_fold || has_loose_items(recipe.inputs[0], recipe.along, true)) return false;
  return length > longest_outer_fold || is_product(storage, 2) ||
         !is_made_from_fewer(recipe.inputs[0], storage.size, 3);
}

void Survey::finish(Storage& storage) {
  Node node{&storage, !storage.is_ready(), 0, 0, 1, storage.size};
  if (node.is_lazy) {
    const Recipe& recipe = storage.recipe();
    std::int64_t cost = own_cost(storage), loads = 0, basis = 0;
    const bool is_elementwise = recipe.kind == Recipe::Kind::operation || recipe.kind == Recipe::Kind::copy;
    const Input* last = nullptr;
    for (const Input& input : recipe.inputs) {
      if (!input.storage) continue;
      Node& below = of(*input.storage);
      ++below.readers;
      if (last && last->storage == input.storage && !last->view && !input.view) continue;
      last = &input;
      const bool is_read = recipe.kind == Recipe::Kind::gather && &input == recipe.inputs.data();
      // Each item of a join is one input's.
      const auto add = [&](std::int64_t total, std::int64_t more) {
        return recipe.kind == Recipe::Kind::join ? std::max(total, more) : total + more;
      };
      cost = add(cost, is_read ? 0 : below.cost);
      loads = add(loads, is_read ? 1 : below.loads);
      basis = std::max(basis, std::min(below.basis, distinct_items(input)));
      // An input that is spread wider is stored, with its seams.
      const int spread = recipe.kind == Recipe::Kind::operation ? 2 : 5;
      if (!is_read && spread * input.storage->size > storage.size) add_seams(node, below.seams);
      if (is_elementwise && storage.size >= fewest_items_in_short_lines && !node.slow_along) {
        node.slow_along = !input.view && input.storage->shape() == storage.shape()
                              ? below.slow_along
                              : slow_axes(storage.context, storage.shape(), input.layout());
      }
      node.joins_columns |= below.joins_columns && !input.view && input.storage->shape() == storage.shape();
      if (!below.fold || below.fold->size != storage.size) continue;
      node.fold = below.fold;
      node.fold_cost = std::int32_t(std::min<std::int64_t>(node.fold_cost + below.fold_cost, most_cost));
    }
    if (recipe.kind == Recipe::Kind::join) {
      node.joins_columns = recipe.axis + 1U == storage.shape().size();
      add_seams(node, node.joins_columns ? most_cost : std::ssize(recipe.inputs) - 1);
    }
    if (recipe.kind == Recipe::Kind::fold) {
      const std::int64_t length = can_unroll(storage) ? fold_length(recipe) : 0;
      cost *= length;
      loads = length ? loads * length : 1;
      basis = length ? basis : 0;
      if (!length) node.seams = 0;
      node.fold = &storage;
      node.fold_cost = std::int32_t(std::min(cost, most_cost));
    }
    node.cost = std::int32_t(std::min(cost, most_cost));
    node.loads = std::int32_t(std::min(loads, most_cost));
    if (basis > 0) node.basis = basis;
    ++lazy_count_;
  }
  storage.notes.slot = int(nodes_.size());
  nodes_.push_back(node);
}

bool Survey::add(Storage& root) {
  struct Visit {
    Storage* storage;
    std::size_t next_input;
  };
  SmallVector<Visit, 16> path;
  const auto enter = [&](Storage& storage) {
    if (std::exchange(storage.notes.walk, walk_) != walk_) path.push_back({&storage, 0});
  };
  for (enter(root); !path.empty();) {
    Storage& storage = *path.back().storage;
    if (storage.notes.is_withdrawn) return false;
    const Inputs& inputs = storage.recipe().inputs;
    if (const std::size_t k = path.back().next_input++; k < inputs.size()) {
      if (inputs[k].storage) enter(*inputs[k].storage);
    } else {
      finish(storage);
      path.pop_back();
    }
  }
  return true;
}

}  // namespace isokern::detail
