#include "graph/reuse.hpp"

#include "graph/launch.hpp"
#include "graph/slow_axes.hpp"
#include "graph/unrolling.hpp"

namespace isokern::detail {
namespace {

// Costs are in simple operations for each item.
constexpr double launch_cost = 1 << 15;  // in all: less than this is not worth a launch to save
constexpr int cost_of_storing = 100, cost_of_storing_draws = 400, small_cost = 16, cost_beside_rows = 64;
constexpr int most_stencil_loads = 24, most_uses = 16, most_expanding_uses = 40;
constexpr std::int64_t usual_unrolled = 16, tiny_unrolled = 4, most_masked_items = 1 << 13,
                       fewest_tiled_products = 1 << 22, shortest_long_row = 16;

// How often the use wants each item.
double repeats(const Use& use) {
  const Layout& positions = use.where().positions;
  double count = 1;
  for (std::size_t d = 0; d < positions.rank(); ++d)
    count *= positions.strides[d] == 0 ? double(positions.shape[d]) : 1;
  return count;
}

bool is_cheaper_to_expand_again(const Node& node, std::span<const Use> uses) {
  double passes = 0;
  for (const Use& use : uses) {
    if (repeats(use) > (node.storage->bytes() > 256 << 20 ? 32 : 8)) return false;
    passes += double(use.where().positions.size()) / repeats(use) / double(node.storage->size);
  }
  return uses.size() <= most_expanding_uses && passes <= 4.5;
}

// Only a CPU's maps take a join piece by piece. Its other kernels load all pieces under masks.
bool loads_under_masks(const Use& use) {
  return use.kernel->kind != FusedKernel::Kind::map && use.kernel->context->is_cpu();
}

// Storing it only for the speed of its reader must not take much more memory than its inputs do.
bool is_modest(const Node& node) {
  return node.storage->size / 2 <= node.basis && fits_in_memory(*node.storage);
}

// Only with its factors in memory does a matrix product run in tiles. Those can convert the items.
bool is_factor_on_cpu(const Recipe& recipe, const Use& use) {
  return use.kernel->is_alone && use.kernel->context->is_cpu() && recipe.kind != Recipe::Kind::copy &&
         repeats(use) > 1;
}

// Written out, a product loads two factors for each term. On a CPU, only a map along long rows makes up for
// that.
bool is_faster_in_tiles(const Node& node, std::span<const Use> uses) {
  const Storage& fold = *node.storage;
  const std::int64_t length = fold_length(fold.recipe());
  const auto has_long_rows = [](const Use& use) {
    return use.kernel->kind == FusedKernel::Kind::map && !use.kernel->shape.empty() &&
           use.kernel->shape.back() >= shortest_long_row;
  };
  return fold.context.is_cpu() && length > tiny_unrolled && fold.size * length >= fewest_tiled_products &&
         is_large_product(fold) && !std::ranges::all_of(uses, has_long_rows) && is_modest(node);
}

// It has no such vector loads for narrow items.
bool takes_join(const Node& node, const Use& use) {
  return !loads_under_masks(use) || node.storage->dtype.size() >= 4;
}

// Whether a reduction can make its results in a kernel over rows, and so fold its items once more.
bool can_take_rows(const FusedKernel& kernel) {
  return kernel.kind == FusedKernel::Kind::reduce && !kernel.is_alone &&
         double(kernel.places[0].positions.size()) > launch_cost &&
         std::ranges::all_of(kernel.outputs, [&](const Output& output) {
           const Term& term = kernel.terms[output.term];
           return term.kind == Term::Kind::fold && term.dtype.is_number();
         });
}

}  // namespace

// Masked loads reach far outside their arrays, and one from an unmapped page takes hundreds of cycles.
bool is_fast_in(const Node& node, const Use& use) {
  const bool is_masked = loads_under_masks(use) && node.seams > Node::most_seams &&
                         node.storage->size > most_masked_items && fits_in_memory(*node.storage);
  const bool is_halting = use.place == 0 &&
                          meets_slow_axes(use.kernel->shape, use.kernel->along, node.slow_along) &&
                          is_modest(node);
  return !is_masked && !is_halting;
}

bool spans_rows(const Storage& fold, const Use& use) {
  const FusedKernel& kernel = *use.kernel;
  const Recipe& recipe = fold.recipe();
  const std::int64_t length = fold_length(recipe);
  const bool suits = kernel.kind == FusedKernel::Kind::map ||
                     (kernel.along == recipe.along &&
                      (kernel.kind == FusedKernel::Kind::rows || (fold.size > 1 && can_take_rows(kernel))));
  if (!suits || use.needs_memory || use.where().is_part() || kernel.stores_join ||
      kernel.shape != recipe.inputs[0].layout().shape ||
      !can_fuse_rows(kernel, fold.size, length, recipe.inputs[0].converted_to))
    return false;
  // Rows that lie across the memory, as a transpose's do, would each read all its lines.
  const Layout& items = recipe.inputs[0].layout();
  const bool lies_across = std::abs(items.strides[std::bit_width(recipe.along) - 1]) > tiny_unrolled;
  if (lies_across && double(items.size()) > launch_cost) return false;
  if (kernel.has_choices && kernel.context->is_cpu() && items.size() > most_masked_items) return false;
  Layout rows = kernel.places[0].positions;
  for (std::size_t d = 0; d < rows.rank(); ++d) {
    const bool is_folded = recipe.along >> d & 1;
    if (rows.shape[d] > 1 && is_folded != (rows.strides[d] < length)) return false;
    rows.strides[d] = is_folded ? 0 : rows.strides[d] / length;
  }
  return same_items(rows, use.where().positions);
}

bool is_cheaper_to_recompute(const Node& node, std::span<const Use> uses, double items) {
  const Storage& storage = *node.storage;
  const Recipe& recipe = storage.recipe();
  const auto all_uses = [&](const auto& holds) { return std::all_of(uses.begin(), uses.end(), holds); };
  const double extra = items / double(std::max<std::int64_t>(storage.size, 1)) - 1;
  const bool is_once = extra <= 0.25;
  if (recipe.kind == Recipe::Kind::join && !all_uses([&](const Use& use) { return takes_join(node, use); }))
    return false;
  if (node.is_expanding()) return is_cheaper_to_expand_again(node, uses);
  if (std::ranges::any_of(uses, [&](const Use& use) { return is_factor_on_cpu(recipe, use); }) &&
      is_modest(node))
    return false;
  if (uses.size() > most_uses || !all_uses([&](const Use& use) { return is_fast_in(node, use); }))
    return false;
  if (recipe.kind == Recipe::Kind::fold) {
    const std::int64_t length = fold_length(recipe);
    if (is_faster_in_tiles(node, uses)) return false;
    if (is_once) return length <= usual_unrolled && node.cost <= 8 * cost_beside_rows;
    return length <= tiny_unrolled && extra < double(length) && node.cost <= cost_beside_rows / 2 &&
           storage.size * length > launch_cost;
  }
  if (is_once || is_free_to_make(node)) return true;
  if (node.cost <= small_cost &&
      (storage.size == 1 || extra * double(storage.size) * node.cost < launch_cost))
    return true;
  if (node.fold && node.cost <= cost_beside_rows + node.fold_cost &&
      all_uses([&](const Use& use) { return spans_rows(*node.fold, use); }))
    return true;
  if (!all_uses([](const Use& use) { return repeats(use) <= tiny_unrolled; }))
    return node.loads == 0 && node.cost <= small_cost / 2;
  if (extra * node.cost > (node.loads == 0 ? cost_of_storing_draws : cost_of_storing)) return false;
  // Within one kernel, neighbours' loads come from the cache.
  const bool in_one_kernel = all_uses([&](const Use& use) { return use.kernel == uses[0].kernel; });
  return in_one_kernel ? std::ssize(uses) * node.loads <= most_stencil_loads
                       : extra * node.loads <= extra + 2;
}

bool fits_in_memory(const Storage& storage) {
  const MemoryUsage memory = storage.context.pool.usage();
  return storage.bytes() + memory.in_use < memory.limit / 2 && storage.bytes() < memory.limit / 8;
}

bool has_wasted_enough(const Node& node) {
  const Storage::Notes& notes = node.storage->notes;
  if (notes.runs < (node.is_expanding() ? 4 : 2) || is_free_to_make(node)) return false;
  const double items = notes.items_computed + 256.0 * notes.runs;
  return items >= 2.0 * double(node.storage->size) && items * (node.cost + node.loads) > 0x1p22 &&
         fits_in_memory(*node.storage);
}

}  // namespace isokern::detail
