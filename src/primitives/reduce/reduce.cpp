#include "primitives/reduce/reduce.hpp"

#include "core/text.hpp"
#include "isokern/error.hpp"
#include "primitives/arithmetic.hpp"
#include "primitives/reduce/tuning.hpp"

namespace isokern::primitives {
namespace {

class Reduction {
 public:
  Reduction(const Reducer& reducer, runtime::Context& context, Operands operands, const Shape& shape,
            AxisMask along)
      : reducer_(reducer),
        context_(context),
        translation_(reducer.family.translation(context)),
        iteration_(context, translation_, operands, shape, along),
        kept_(iteration_.kept_rank()),
        rows_(iteration_.items(0, kept_)),
        length_(iteration_.items(kept_, iteration_.rank())),
        value_bytes_(reducer.spec.accumulator.size()),
        item_cost_(item_cost(translation_, operands)),
        loads_(std::ranges::count(operands, Operand::Source::item, &Operand::source)) {
    across_ = runs_across_rows();
    context.is_cpu() ? plan_for_cpu() : plan_for_gpu();
    iteration_.settle<ReduceSkeleton>(across_ ? kept_ - 1 : iteration_.rank() - 1, run_, tiling_,
                                      int(reducer.spec.results.size()));
    iteration_.set_n(length_);
  }

  std::string source(const codegen::Translation& translation, const codegen::Target& target) const {
    return reduce_source(translation, iteration_.form(), reducer_.spec, target);
  }

  void run(std::span<runtime::Buffer* const> results) {
    if (rows_ == 0) return;
    if (length_ == 0 && !reducer_.spec.has_neutral) {
      throw ValueError(cat(reducer_.family.name(),
                           ": there is nothing to reduce, and the operation has no neutral element"));
    }
    const auto write = [&](const auto& translation, const auto& target) {
      return source(translation, target);
    };
    kernel_ = reducer_.family.variant(context_, iteration_.key(), {"ik_reduce"}, write).data();
    for (runtime::Buffer* result : results) mirrored_ |= iteration_.add_result(*result);
    context_.is_cpu() ? run_on_cpu() : run_on_gpu();
  }

 private:
  bool runs_across_rows() const {
    const std::int64_t neighbours = iteration_.extent(kept_ - 1);
    if (neighbours < (context_.is_cpu() ? 8 : 2)) return false;
    if (context_.is_cpu() && length_ < tuning::cpu_short_row) return true;
    return has_close_rows();
  }

  bool has_close_rows() const {
    return iteration_.step_bytes(kept_ - 1) < iteration_.step_bytes(iteration_.rank() - 1);
  }

  void plan_for_cpu() {
    const std::size_t bytes = across_ ? tuning::cpu_band_bytes : tuning::cpu_leaf_bytes;
    run_ = int(std::min<std::int64_t>(
        1024, std::max(power_below(bytes / value_bytes_), value_bytes_ <= 128 ? 256L : 1L)));
    tiling_.bunch = across_ && gains_from_bunches_of_lines() ? tuning::cpu_bunch : 1;
  }

  // With operators that choose among fields, g++ makes no vectors of such a loop.
  bool gains_from_bunches_of_lines() const {
    const auto& [operators, constants] = reducer_.spec.shortcuts;
    return translation_.is_generated && rows_ * length_ >= tuning::cpu_bunched_items &&
           item_cost_ <= tuning::cpu_bunched_lines_cost && iteration_.largest_draw_group() == 1 &&
           !iteration_.gathers() && (!constants.empty() || std::ranges::count(operators, "") == 0);
  }

  void plan_for_gpu() {
    const runtime::Limits& limits = context_.limits();
    const std::size_t room =
        std::min(limits.local_bytes * 15 / 16,
                 std::max<std::size_t>(tuning::gpu_reduce_shared_bytes, 2 * value_bytes_));
    if (room < 2 * value_bytes_) {
      throw ValueError(cat(reducer_.family.name(), ": an accumulator of ", value_bytes_,
                           " bytes is too large for the local memory of ", context_.info().name));
    }
    const std::int64_t slots = power_below(room / value_bytes_);
    const int threads = value_bytes_ > 8 ? tuning::gpu_reduce_wide_threads : tuning::gpu_threads;
    tiling_.threads = int(std::min(slots, power_below(std::min<std::size_t>(threads, limits.group_threads))));
    tiling_.depth = int(std::min<std::int64_t>(slots / tiling_.threads, tuning::gpu_reduce_depth));

    // A thread's run is loaded in pieces, which must stay in the cache until it has them all.
    const std::size_t run_bytes = tuning::gpu_reduce_run_bytes / (iteration_.streams() > 1 ? 2 : 1);
    const std::int64_t wanted =
        power_below(run_bytes / std::max<std::size_t>(iteration_.largest_item_bytes(), across_ ? 4 : 1));
    run_ = int(std::clamp<std::int64_t>(wanted, across_ ? 8 : 4, tuning::gpu_reduce_longest_run));
    const std::size_t cost =
        translation_.snippet_costs[ReduceSpec::map] + translation_.snippet_costs[ReduceSpec::combine];
    run_ = int(std::clamp<std::int64_t>(
        power_below(tuning::gpu_reduce_run_loads / std::max<std::int64_t>(loads_, 1)), 4, run_));
    if (cost > tuning::heavy_cost / 2 || value_bytes_ > 64) run_ = 4;
    if (cost > tuning::heavy_cost || value_bytes_ > 256) run_ = 1;
    tiling_.partial_run = value_bytes_ > 4 ? std::min(run_, 4) : run_;  // Wide ones take many registers.
    fit_runs_to_lines();
    fit_runs_to_loads();
  }

  void fit_runs_to_lines() {
    const bool has_lines = iteration_.rank() > kept_ + 1;
    const bool is_short =
        rows_ >= tuning::gpu_reduce_many_rows && length_ < std::int64_t(tuning::gpu_reduce_few_runs) * run_;
    if (has_lines || is_short) {
      const std::int64_t line = iteration_.extent(iteration_.rank() - 1);
      const int whole = at_most(power_below(line & -line)), ragged = at_most(tuning::gpu_reduce_ragged_run);
      tiling_.ragged = whole < ragged && whole < length_;
      run_ = !tiling_.ragged                             ? whole
             : length_ <= tuning::gpu_reduce_longest_run ? at_most(power_above(length_))
                                                         : ragged;
    }
  }

  // The single loads of neighbouring threads should share lines of the cache. Wide nodes make short runs
  // dear.
  void fit_runs_to_loads() {
    if (across_ || length_ <= run_) return;
    const bool is_long = length_ >= tuning::gpu_reduce_long_row;
    if (!iteration_.runs_are_aligned(run_)) {
      const bool is_halved =
          is_long && (loads_ > 1 || (value_bytes_ <= 4 && rows_ >= tuning::gpu_reduce_many_rows));
      run_ = at_most(std::max<std::int64_t>(
          4, power_below(tuning::gpu_reduce_unaligned_bytes / iteration_.largest_item_bytes()) >> is_halved));
    }
    if (!is_long) return;
    if (const std::size_t bytes = iteration_.gathered_neighbour_bytes())
      run_ = at_most(std::max<std::int64_t>(4, power_below(tuning::gpu_reduce_unaligned_bytes / 2 / bytes)));
    if (const std::size_t skip = iteration_.largest_skip_bytes())
      run_ = at_most(power_below(tuning::gpu_reduce_skipping_bytes / std::max<std::size_t>(skip, 8)));
  }

  int at_most(std::int64_t items) const { return int(std::min<std::int64_t>(run_, items)); }

  void launch(const runtime::LaunchShape& shape, ReduceSkeleton::Numbers numbers,
              const ReduceSkeleton::Buffers& buffers) {
    numbers.rows = rows_;
    iteration_.launch(*kernel_, shape, numbers, buffers);
  }

  void run_on_cpu() {
    const std::int64_t width = iteration_.extent(kept_ - 1);
    const std::int64_t bands = across_ ? rows_ / width * divide_up(width, run_) : rows_;
    // Enough pieces to keep the threads even, but long ones, which keeps the partial results few.
    const auto spans_for = [&](int pieces_per_thread) {
      return divide_up(cpu_threads() * pieces_per_thread, bands);
    };
    std::int64_t span = power_above(std::max<std::int64_t>(run_, tuning::cpu_piece_cost / item_cost_));
    if (across_) {
      span = std::clamp(power_above(divide_up(length_, spans_for(tuning::cpu_bands_per_thread))),
                        tuning::cpu_shortest_band_span, tuning::cpu_longest_band_span);
    } else if (length_ > span) {
      span = std::max(span, power_below(length_ / spans_for(tuning::cpu_pieces_per_thread)));
    }
    // The few columns of an array share their lines of memory, which should be fetched once.
    const bool takes_turns = !across_ && width > 1 && has_close_rows();
    if (takes_turns) span = std::min(span, tuning::cpu_shared_span);
    const std::int64_t spans = std::max<std::int64_t>(1, divide_up(length_, span));

    std::optional<runtime::Buffer> partials;
    const runtime::Buffer* const both =
        spans > 1 ? &partials.emplace(context_, rows_ * spans * value_bytes_) : nullptr;
    const std::size_t cost = saturating_product(rows_ * length_, item_cost_);
    launch({.groups = {std::size_t(bands * spans), 1, 1}, .cost = cost},
           {.length = length_, .span = span, .spans = spans, .neighbours = takes_turns ? width : 1},
           {.next_partials = both});
    if (spans > 1) {
      launch({.groups = {std::size_t(rows_), 1, 1}, .cost = std::size_t(rows_ * spans * 8)},
             {.length = length_, .span = span, .spans = spans, .from_partials = 1}, {.partials = both});
    }
  }

  void run_on_gpu() {
    const std::int64_t slots = tiling_.threads * tiling_.depth;
    const std::int64_t band =
        across_ ? std::min<std::int64_t>({tuning::gpu_reduce_band, power_above(rows_), divide_up(slots, 32)})
                : 1;
    std::unique_ptr<runtime::Buffer> partials;
    for (std::int64_t length = length_, spans = 0; spans != 1; length = spans) {
      const int run = partials ? tiling_.partial_run : run_;
      const std::int64_t runs = divide_up(length, run), span = std::min(power_above(runs), slots / band);
      spans = std::max<std::int64_t>(1, divide_up(runs, span));
      auto next =
          spans > 1 ? std::make_unique<runtime::Buffer>(context_, rows_ * spans * value_bytes_) : nullptr;
      launch({.groups = {std::size_t(divide_up(rows_, slots / span) * spans), 1, 1},
              .threads = {std::size_t(tiling_.threads), 1, 1}},
             {.length = length,
              .span_shift = log2_of(span),
              .spans = spans,
              .from_partials = partials != nullptr,
              .mirrored = mirrored_},
             {.partials = partials.get(), .next_partials = next.get()});
      partials = std::move(next);
    }
  }

  const Reducer& reducer_;
  runtime::Context& context_;
  const codegen::Translation& translation_;
  Iteration iteration_;
  int kept_;
  std::int64_t rows_, length_;
  std::size_t value_bytes_;
  std::int64_t item_cost_, loads_;
  bool across_ = false, mirrored_ = false;
  int run_ = 1;
  ReduceSkeleton::Constants tiling_{.threads = 1, .depth = 1, .kept = kept_};
  const runtime::Kernel* kernel_ = nullptr;
};

}  // namespace

void reduce(const Reducer& reducer, runtime::Context& context, Operands operands, const Shape& shape,
            AxisMask along, std::span<runtime::Buffer* const> results, std::string* source) {
  Reduction reduction(reducer, context, operands, shape, along);
  if (source) {
    *source = reduction.source(reducer.family.translation(context), target_of(context));
  } else {
    reduction.run(results);
  }
}

}  // namespace isokern::primitives
