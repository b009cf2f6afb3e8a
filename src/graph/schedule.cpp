#include "graph/schedule.hpp"

#include <bit>

#include "graph/operation.hpp"
#include "graph/positions.hpp"
#include "graph/reuse.hpp"
#include "graph/unrolling.hpp"

namespace isokern::detail {
namespace {

// Beyond these, a kernel's arguments and accumulator grow too large to take on another result.
constexpr std::size_t most_outputs = 16, busy_terms = 512;
constexpr int busy_arguments = 96;
constexpr std::int64_t fewest_items_in_columns = 1 << 15, most_computed_columns = 4, most_column_cost = 128;
constexpr std::size_t most_kernels_searched = 32;

bool has_room_for_result(const FusedKernel& kernel) {
  return !kernel.is_alone && kernel.outputs.size() < most_outputs && kernel.arguments <= busy_arguments &&
         kernel.terms.size() <= busy_terms;
}

// Piece by piece, a join of columns would pass over its result many times, and share no work between them.
// So would what is computed from one.
bool is_made_by_columns(const Node& node) {
  const Storage& storage = *node.storage;
  const Recipe& recipe = storage.recipe();
  if (storage.size < fewest_items_in_columns) return false;
  const std::int64_t columns = storage.shape().back();
  if (recipe.kind == Recipe::Kind::join) return node.joins_columns && columns <= std::int64_t(most_outputs);
  return recipe.kind == Recipe::Kind::operation && node.joins_columns && columns > 1 &&
         columns <= most_computed_columns && node.cost <= most_column_cost;
}

}  // namespace

Schedule::Schedule(Survey& survey, Kernels& kernels)
    : survey_(survey), kernels_(kernels), fuser_(survey), facts_(survey.nodes().size(), {}) {}

FusedKernel& Schedule::last_kernel(runtime::Context& context, const Shape& shape, FusedKernel::Kind kind) {
  return *kernels_.emplace_back(new_kernel(context, shape, kind));
}

FusedKernel& Schedule::kernel_for(const Storage& storage, int stage) {
  const Recipe& recipe = storage.recipe();
  const bool is_fold = needs_reduction(storage), is_join = recipe.kind == Recipe::Kind::join;
  const Shape& shape = is_fold ? recipe.inputs[0].layout().shape : storage.shape();
  const bool is_alone = is_fold && is_large_product(storage);
  for (std::size_t k = kernels_.size();
       !is_alone && k-- > 0 && k + most_kernels_searched >= kernels_.size();) {
    FusedKernel& kernel = *kernels_[k];
    const bool suits = is_fold ? kernel.kind == FusedKernel::Kind::reduce && kernel.along == recipe.along
                               : kernel.kind == FusedKernel::Kind::map && !is_join && !kernel.stores_join;
    if (suits && kernel.stage == stage && kernel.context == &storage.context && kernel.shape == shape &&
        has_room_for_result(kernel))
      return kernel;
  }
  FusedKernel& kernel =
      last_kernel(storage.context, shape, is_fold ? FusedKernel::Kind::reduce : FusedKernel::Kind::map);
  kernel.stage = stage;
  kernel.along = is_fold ? recipe.along : 0;
  kernel.stores_join = is_join;
  kernel.is_alone = is_alone;
  return kernel;
}

void Schedule::place_by_columns(Output output, int stage) {
  const Storage& storage = *output.storage;
  FusedKernel& kernel =
      last_kernel(storage.context, column_of(storage.layout, 0).shape, FusedKernel::Kind::map);
  kernel.stage = stage;
  const auto add_column = [&](int term) {
    ++output.column, ++kernel.arguments;
    output.term = term;
    kernel.outputs.push_back(output);
  };
  if (storage.recipe().kind != Recipe::Kind::join) {
    for (std::int64_t k = 0; k < storage.shape().back(); ++k)
      add_column(fuser_.write_part(kernel, storage, column_of(storage.layout, k)));
    return;
  }
  for (const Input& part : storage.recipe().inputs) {
    for (std::int64_t k = 0; k < part.layout().shape.back(); ++k)
      add_column(fuser_.want(kernel, {part.storage, part.dtype, part.converted_to,
                                      std::make_unique<Layout>(column_of(part.layout(), k))}));
  }
}

// A value is written out by the first kernel that wants it, if that one computes each item once anyway.
void Schedule::place_in_kernel(const Node& node, Uses uses, bool lasts) {
  Storage& storage = *node.storage;
  const Use* first = nullptr;
  bool is_alone = true;
  for (const Use& use : uses) {
    if (first && use.kernel->stage < first->kernel->stage) continue;
    is_alone = !first || use.kernel->stage > first->kernel->stage;
    first = &use;
  }
  const Recipe::Kind kind = storage.recipe().kind;
  // Another thread may be letting go of it, if it has no readers.
  Output output{.storage = storage.weak_from_this().lock(),
                .is_left_to_readers = lasts && !storage.is_named()};
  if (!output.storage) return;
  FusedKernel* kernel = first ? first->kernel : nullptr;
  if (is_made_by_columns(node)) return place_by_columns(std::move(output), first ? kernel->stage + 1 : 0);
  if (first && is_alone && kind == Recipe::Kind::fold &&
      (kernel->stores_folds || kernel->kind == FusedKernel::Kind::reduce) && spans_rows(storage, *first)) {
    fuser_.write_row_fold(storage, *first);
    output.term = first->term;
  } else if (first && is_alone && !kernel->stores_folds && first->place == 0 && kind != Recipe::Kind::fold &&
             kind != Recipe::Kind::join && kernel->kind != FusedKernel::Kind::inputs &&
             kernel->shape == storage.shape() && kernel->outputs.size() < most_outputs &&
             is_fast_in(node, *first) && fuser_.can_write(storage, *first)) {
    fuser_.write(storage, *first);
    output.term = first->term;
  } else {
    kernel = &kernel_for(storage, first ? kernel->stage + 1 : 0);
    output.term = fuser_.write_whole(*kernel, storage);
  }
  ++kernel->arguments;
  kernel->outputs.push_back(std::move(output));
}

// A loop's state shows when a value is computed for the second time, only to be built on by one that stays
// lazy: the next round would compute it a third time. From then on, its successors are known by their
// signature, and are stored the first time.
bool Schedule::is_loop_state(const Node& node, const Facts& facts, bool is_wanted_later) const {
  const Storage::Notes& notes = node.storage->notes;
  if (is_wanted_later && !node.is_expanding() &&
      std::find(carried_signatures_.begin(), carried_signatures_.end(), notes.signature()) !=
          carried_signatures_.end())
    return true;
  if (notes.runs == 0 || !facts.has_lasting_reader || is_free_to_make(node)) return false;
  if (node.is_expanding()) return facts.has_new_reader && notes.runs >= 2 && !node.storage->is_named();
  if (!node.storage->is_named()) return facts.has_new_reader;
  return facts.has_new_reader && notes.items_computed >= double(node.storage->size) &&
         fits_in_memory(*node.storage);
}

bool Schedule::try_to_fuse(const Node& node, Uses uses, double items_computed) {
  const Storage& storage = *node.storage;
  const bool is_fold = storage.recipe().kind == Recipe::Kind::fold;
  if ((!is_fold || can_unroll(storage)) && is_cheaper_to_recompute(node, uses, items_computed) &&
      std::all_of(uses.begin(), uses.end(), [&](const Use& use) { return fuser_.can_write(storage, use); })) {
    for (const Use& use : uses) fuser_.write(storage, use);
    return true;
  }
  if (!is_fold || uses.size() > 1 || !spans_rows(storage, uses[0])) return false;
  fuser_.write_row_fold(storage, uses[0]);
  return true;
}

void Schedule::decide(const Node& node) {
  Storage& storage = *node.storage;
  Facts& facts = facts_[storage.notes.slot];
  const SmallVector<Use, 8> found = fuser_.uses_of(storage);
  const Uses uses(found.data(), found.size());
  if (uses.empty() && !facts.is_target) return;  // a part of a join that is not wanted
  for (const Use& use : uses) facts.items_computed += double(use.where().positions.size());

  const bool is_wanted_later =
      !facts.is_let_go && (storage.is_named() || storage.notes.readers > node.readers);
  const bool lasts = is_wanted_later || facts.has_lasting_reader;
  facts.is_carried = !facts.is_let_go && is_loop_state(node, facts, is_wanted_later);
  facts.is_stored = facts.is_target || facts.is_carried ||
                    (lasts && (facts.has_new_reader || storage.is_named()) && has_wasted_enough(node)) ||
                    !try_to_fuse(node, uses, facts.items_computed);
  if (facts.is_stored) place_in_kernel(node, uses, lasts);
  for (const Input& input : storage.recipe().inputs) {
    if (!input.storage) continue;
    Facts& below = facts_[input.storage->notes.slot];
    below.has_new_reader |= storage.notes.runs == 0;
    below.has_lasting_reader |= lasts && !facts.is_stored;
  }
}

void Schedule::decide() {
  const std::span<Node> nodes = survey_.nodes();
  for (const Node& node : nodes) {
    const Storage::Notes& notes = node.storage->notes;
    if (!node.is_lazy && notes.is_carried && carried_signatures_.size() < 256)
      carried_signatures_.push_back(notes.signature());
  }
  for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
    if (node->is_lazy) decide(*node);
  }
  if (kernels_.size() > 1) {
    std::stable_sort(kernels_.begin(), kernels_.end(),
                     [](const auto& a, const auto& b) { return a->stage > b->stage; });
  }
  for (const FusedKernelPtr& kernel : kernels_) {
    for (const Term& term : kernel->terms) {
      if (term.storage) kernel->sources.push_back(term.storage->shared_from_this());
    }
  }
}

bool Schedule::has_uneven_rounds() const {
  struct Loop {
    std::uint32_t signature;
    std::uint64_t counts_seen;
  };
  static Loop loops[64];  // under the graph's lock
  constexpr int fewest_rounds = 3, most_counts = 2;
  if (carried_signatures_.empty() || survey_.lazy_count() <= fewest_rounds) return false;
  const std::uint32_t signature = carried_signatures_[0];
  const auto count = std::ranges::count_if(survey_.nodes(), [&](const Node& node) {
    return node.is_lazy && node.storage->notes.signature() == signature;
  });
  if (count < fewest_rounds) return false;
  Loop& loop = loops[signature % std::size(loops)];
  if (loop.signature != signature) loop = {signature, 0};
  loop.counts_seen |= std::uint64_t(1) << count % 64;
  return std::popcount(loop.counts_seen) > most_counts;
}

bool Schedule::must_yield() const {
  const std::span<Node> nodes = survey_.nodes();
  return std::any_of(nodes.begin(), nodes.end(),
                     [](const Node& node) { return node.storage->waiting_writers > 0; });
}

void Schedule::accept(bool counts) {
  for (const Node& node : survey_.nodes()) {
    Storage::Notes& notes = node.storage->notes;
    const Facts& facts = facts_[notes.slot];
    notes.is_carried |= facts.is_carried;
    notes.is_planned |= facts.is_stored;
    if (!counts) continue;
    notes.runs += node.is_lazy && facts.items_computed > 0;
    notes.items_computed += facts.items_computed;
  }
  for (const FusedKernelPtr& kernel : kernels_) {
    for (const StoragePtr& source : kernel->sources) ++source->holds;
    kernel->holds_sources = true;
  }
}

bool Schedule::stores_like(std::uint32_t signature) const {
  const std::span<Node> nodes = survey_.nodes();
  return std::any_of(nodes.begin(), nodes.end(), [&](const Node& node) {
    return facts_[node.storage->notes.slot].is_stored && node.storage->notes.signatures[0] == signature;
  });
}

}  // namespace isokern::detail
