#include "array/expression.hpp"

#include "array/evaluate.hpp"
#include "core/text.hpp"

namespace isokern::detail {
namespace {

// A lazy array keeps all that it reads alive.
constexpr std::size_t most_sources = 24;

// A lazy array that is used again and again is stored, once recomputing it has cost about a compile.
bool worth_storing(const Storage& storage, const Node& node) {
  const std::uint32_t runs = node.runs.load(std::memory_order_relaxed);
  if (runs < 2 || node.kind == Node::Kind::index) return false;
  const double wasted = double(runs) * node.size * (double(storage.whole.layout.size()) + 256);
  const MemoryUsage memory = storage.context.pool.usage();
  return wasted > 0x1p22 && storage.bytes() + memory.in_use < memory.limit / 2 &&
         storage.bytes() < memory.limit / 8;
}

}  // namespace

void Expression::place_on(runtime::Context& context) {
  if (context_ && context_ != &context) {
    throw ValueError(cat(name_, ": the arrays are on different devices, ", context_->info().name, " and ",
                         context.info().name, "; move one with to_device"));
  }
  context_ = &context;
}

void Expression::broadcast(const Shape& shape) {
  if (shape == recipe_.shape) return;
  try {
    recipe_.shape = recipe_.shape.empty() ? shape : broadcast_shapes(recipe_.shape, shape);
  } catch (const ValueError& error) {
    throw ValueError(cat(name_, ": ", error.what()));
  }
}

void Expression::add_source(const Source& source) {
  for (Source& known : recipe_.sources) {
    if (known.storage != source.storage) continue;
    if (std::int32_t(source.writes - known.writes) < 0) known.writes = source.writes;
    return;
  }
  recipe_.sources.push_back(source);
}

void Expression::note_own_write(const Storage& storage) {
  for (Source& source : recipe_.sources) source.writes += source.storage == &storage;
}

std::shared_ptr<Storage> Expression::table(const Array& array) {
  Storage& storage = *handle_of(array).storage;
  place_on(storage.context);
  evaluate(storage);
  add_source({&storage, storage.gate.writes()});
  return storage_of(array);
}

NodePtr Expression::operand(const Array& array) {
  const Handle& handle = handle_of(array);
  Storage& storage = *handle.storage;
  place_on(storage.context);
  broadcast(handle.layout.shape);
  if (!storage.is_ready()) {
    const Recipe recipe = storage.recipe();
    NodePtr node = recipe.node;
    if (node && (recipe.fold || handle.dtype != storage.whole.dtype || worth_storing(storage, *node) ||
                 !detail::is_current(recipe.sources)))
      node = nullptr;
    if (node && &handle != &storage.whole && !same_items(handle.layout, storage.whole.layout)) {
      // Parts of an expression over memory, such as a stencil's shifts, would each compute it again.
      const bool no_waste = recipe.sources.empty() || handle.layout.size() == storage.whole.layout.size();
      if (handle.layout.size() > storage.whole.layout.size() / 2)
        ++node->runs;  // Its copy will run in its place.
      node = no_waste ? viewed(node, recipe.shape, handle.layout) : nullptr;
    }
    if (node) {
      for (const Source& source : recipe.sources) add_source(source);
      const std::size_t size = node->size + 32 * recipe.sources.size();
      if (size > largest_size_) largest_ = &storage, largest_size_ = size;
      return node;
    }
  }
  return items_node(table(array), handle.dtype, handle.layout);
}

bool Expression::admits(const Node& root) {
  if (!largest_ || (recipe_.sources.size() <= most_sources && fits_one_kernel(root))) return true;
  evaluate(*largest_);
  return false;
}

std::optional<Array> Expression::finish(NodePtr root) {
  const DType dtype = root->dtype;
  return finish(std::move(root), {}, 0, dtype, recipe_.shape);
}

std::optional<Array> Expression::finish(NodePtr root, const Fold& fold, primitives::AxisMask along,
                                        DType dtype, const Shape& result_shape) {
  if (!context_) context_ = &Device().context();
  checked_size(result_shape, dtype.size());
  auto storage = std::make_shared<Storage>(*context_, dtype, Layout::contiguous(result_shape));
  recipe_.node = std::move(root);
  recipe_.fold = fold;
  recipe_.along = along;
  if (largest_) {
    const Hold hold(recipe_.sources);
    if (!is_current()) return {};
    Storage::set_recipe(storage, recipe_);
  } else {
    Storage::set_recipe(storage, recipe_);
  }
  const auto is_exported = [](const Source& source) { return source.storage->exported.load(); };
  if (std::any_of(recipe_.sources.begin(), recipe_.sources.end(), is_exported)) evaluate(*storage);
  return array_of(std::move(storage));
}

Array generated(runtime::Context& context, const Shape& shape, NodePtr leaf) {
  Expression expression("creation");
  expression.place_on(context);
  expression.broadcast(shape);
  return *expression.finish(std::move(leaf));
}

}  // namespace isokern::detail
