#include "graph/survey.hpp"

#include "graph/operation.hpp"
#include "graph/slow_axes.hpp"
#include "graph/unrolling.hpp"

namespace isokern::detail {
namespace {

constexpr std::int64_t most_cost = 1 << 20;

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

std::int64_t distinct_items(const Input& input) {
  if (!input.view) return input.storage->size;
  std::int64_t items = 1;
  for (std::size_t d = 0; d < input.view->rank(); ++d)
    items *= input.view->strides[d] ? input.view->shape[d] : 1;
  return items;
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
      const auto lines_up = [&] { return !input.view && input.storage->shape() == storage.shape(); };
      if (is_elementwise && storage.size >= fewest_slow_items && !node.slow_along) {
        node.slow_along =
            lines_up() ? below.slow_along : slow_axes(storage.context, storage.shape(), input.layout());
      }
      node.joins_columns |= below.joins_columns && lines_up();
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
