#include "graph/picking.hpp"

#include "graph/capture.hpp"
#include "graph/expression.hpp"
#include "graph/journal.hpp"
#include "graph/writes.hpp"

namespace isokern::detail {
namespace {

constexpr std::int64_t fewest_table_items = 1 << 18, fewest_items_for_each_pick = 16;
constexpr int most_operations = 8;

// A copy of the elementwise recipes under a table, which the graph can no longer change.
struct Branch {
  Input input;
  std::optional<Recipe> recipe;  // Without its inputs. None where the items are gathered.
  std::vector<Branch> branches;
};

Branch leaf_of(const Input& input) {
  return {{input.storage, input.dtype, input.converted_to,
           input.view ? std::make_unique<Layout>(*input.view) : nullptr, input.number}};
}

// Needs the graph's lock. False if a large value would be stored only for this, or if the table is a loop's
// state, whose predecessor has no name.
bool grow(Branch& branch, std::int64_t table_items, int& operations_left) {
  const Storage* const storage = branch.input.storage.get();
  if (!storage || storage->size * fewest_items_for_each_pick <= table_items) return true;
  if (storage->is_ready()) return storage->is_named();
  const Recipe& recipe = storage->recipe();
  if (recipe.kind == Recipe::Kind::fold) return true;
  if ((recipe.kind != Recipe::Kind::operation && recipe.kind != Recipe::Kind::copy) ||
      branch.input.dtype != storage->dtype || storage->notes.is_withdrawn ||
      storage->notes.tape != current_tape_id() || --operations_left < 0)
    return false;
  branch.recipe = {.kind = recipe.kind, .operation = recipe.operation};
  return std::ranges::all_of(recipe.inputs, [&](const Input& input) {
    return grow(branch.branches.emplace_back(leaf_of(input)), table_items, operations_left);
  });
}

Array whole(const char* name, const Argument& x, const Argument& y) {
  return lazy_operation(operation(name), {{&x, &y}}, {{int64, int64}}, int64);
}

// Where the items with these numbers in C order lie under the layout.
Array positions_under(const Layout& layout, const Array& numbers) {
  if (layout.is_contiguous()) return layout.offset ? whole("add", numbers, layout.offset) : numbers;
  Argument sum = layout.offset;
  std::int64_t inner = 1;
  for (std::size_t d = layout.rank(); d-- > 0; inner *= layout.shape[d]) {
    if (layout.strides[d] == 0 || layout.shape[d] == 1) continue;
    Array index = inner > 1 ? whole("floor_divide", numbers, inner) : numbers;
    if (d > 0) index = whole("remainder", index, layout.shape[d]);
    sum = whole("add", sum, layout.strides[d] == 1 ? index : whole("multiply", index, layout.strides[d]));
  }
  return sum.array() ? *sum.array() : lazy_number(numbers.device().context(), sum.scalar()->to(int64));
}

Array picked(Branch& branch, const Array& positions) {
  const Storage& storage = *branch.input.storage;
  const DType dtype = branch.input.dtype;
  Recipe recipe = std::move(branch.recipe).value_or(Recipe{.kind = Recipe::Kind::gather});
  if (recipe.kind == Recipe::Kind::gather) {
    recipe.inputs.push_back({branch.input.storage, dtype, dtype});
    recipe.inputs.push_back(input_of(positions, int64));
  }
  for (Branch& below : branch.branches) {
    if (!below.input.storage) {
      recipe.inputs.push_back(std::move(below.input));
      continue;
    }
    const Layout layout = below.input.layout().broadcast_to(storage.shape());
    recipe.inputs.push_back(
        input_of(picked(below, positions_under(layout, positions)), below.input.converted_to));
  }
  return make_lazy(storage.context, dtype, positions.shape(), std::move(recipe));
}

}  // namespace

Array lazy_pick(const Array& table, const Array& positions) {
  const Handle& handle = handle_of(table);
  const std::int64_t items = handle.storage->size;
  // The journal's entries may not depend on what happens to be stored.
  if (!table.is_lazy() || items < fewest_table_items ||
      positions.size() > items / fewest_items_for_each_pick || journal::is_open())
    return lazy_gather(table, positions);
  Branch root{{handle.owner, handle.dtype, handle.dtype}};
  int operations_left = most_operations;
  const WriteWatch watch;
  std::unique_lock lock(graph_lock());
  const bool is_elementwise = grow(root, items, operations_left) && root.recipe;
  lock.unlock();
  if (!is_elementwise) return lazy_gather(table, positions);
  // The table keeps its value when another thread changes its inputs, but new readers of those would not.
  Array few = picked(root, positions);
  return watch.has_seen_a_write() ? lazy_gather(table, positions) : few;
}

}  // namespace isokern::detail
