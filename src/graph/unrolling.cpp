#include "graph/unrolling.hpp"

#include "graph/operation.hpp"
#include "graph/survey.hpp"

namespace isokern::detail {
namespace {

constexpr std::int64_t longest_unrolled = 32, longest_outer_fold = 16, longest_mapped_fold = 4;
constexpr std::int64_t fewest_mapped_folds = 1 << 16, fewest_thin_products = 1 << 15;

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

}  // namespace

bool can_unroll(const Storage& fold) {
  const std::int64_t length = fold_length(fold.recipe());
  const bool divides_parts = fold.recipe().fold.kind == Fold::Kind::mean && !fold.dtype.is_real();
  return length > 0 && length <= longest_unrolled && fold.dtype.is_number() && !divides_parts &&
         combining_operation(fold.recipe().fold.kind);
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

}  // namespace isokern::detail
