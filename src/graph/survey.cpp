#include "graph/survey.hpp"

#include "graph/operation.hpp"

namespace isokern::detail {
namespace {

constexpr std::int64_t longest_unrolled = 32, most_cost = 1 << 20;
constexpr std::int64_t longest_mapped_fold = 4, fewest_mapped_folds = 1 << 16;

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

bool is_large_product(const Storage& fold) { return fold.size >= 256 && is_product(fold, 4); }

// A CPU has a better way for small products.
bool needs_reduction(const Storage& storage) {
  if (storage.recipe().kind != Recipe::Kind::fold) return false;
  return storage.size < fewest_mapped_folds || fold_length(storage.recipe()) > longest_mapped_fold ||
         !can_unroll(storage) || (storage.context.is_cpu() && is_product(storage, 2));
}

void Survey::finish(Storage& storage) {
  Node node{&storage, !storage.is_ready(), 0, 0, 1, storage.size};
  if (node.is_lazy) {
    const Recipe& recipe = storage.recipe();
    std::int64_t cost = own_cost(storage), loads = 0, basis = 0;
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
      // An input that is spread much wider is stored, with its seams.
      if (!is_read && 4 * input.storage->size >= storage.size) add_seams(node, below.seams);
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
