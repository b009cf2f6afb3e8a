#include "primitives/scan/scan.hpp"

#include "core/text.hpp"
#include "isokern/error.hpp"
#include "primitives/arithmetic.hpp"
#include "primitives/scan/tuning.hpp"

namespace isokern::primitives {
namespace {

using runtime::Buffer;

class Scan {
 public:
  Scan(const Scanner& scanner, runtime::Context& context, Operands operands, const Shape& shape,
       AxisMask along)
      : scanner_(scanner),
        context_(context),
        translation_(scanner.family.translation(context)),
        iteration_(context, translation_, operands, shape, along),
        kept_(iteration_.kept_rank()),
        rows_(iteration_.items(0, kept_)),
        length_(iteration_.items(kept_, iteration_.rank())),
        value_bytes_(scanner.spec.node.size()),
        item_cost_(item_cost(translation_, operands)),
        needs_last_(codegen::mentions(translation_.snippets[ScanSpec::output], "last_item")),
        across_(runs_across_rows()) {
    context.is_cpu() ? plan_for_cpu() : plan_for_gpu();
    iteration_.settle<ScanSkeleton>(across_ ? kept_ - 1 : iteration_.rank() - 1, run_, tiling_);
    iteration_.set_n(length_);
  }

  std::string source(const codegen::Translation& translation, const codegen::Target& target) const {
    return scan_source(translation, iteration_.form(), scanner_.spec, tiling_, target);
  }

  void run() {
    if (rows_ == 0 || length_ == 0) return;
    const auto write = [&](const auto& translation, const auto& target) {
      return source(translation, target);
    };
    const KernelFamily& family = scanner_.family;
    kernels_ = tiling_.one_pass
                   ? family.variant(context_, iteration_.key(), {"ik_scan", "ik_clear"}, write).data()
                   : family.variant(context_, iteration_.key(), {"ik_scan"}, write).data();
    if (needs_last_) last_item_.emplace(context_, value_bytes_);
    if (context_.is_cpu()) return run_on_cpu();
    tiling_.one_pass ? run_in_one_pass() : run_in_passes(length_, nullptr);
  }

 private:
  bool runs_across_rows() const {
    if (iteration_.extent(kept_ - 1) < (context_.is_cpu() ? 4 : 2)) return false;
    if (context_.is_cpu() && length_ < tuning::cpu_short_row) return true;
    return iteration_.step_bytes(kept_ - 1) < iteration_.step_bytes(iteration_.rank() - 1);
  }

  void plan_for_cpu() {
    const std::size_t bytes = across_ ? tuning::cpu_scan_band_bytes : tuning::cpu_scan_leaf_bytes;
    const std::int64_t least = across_ || value_bytes_ > 128 ? 1 : 256;
    run_ = int(std::clamp<std::int64_t>(power_below(bytes / value_bytes_), least, 1024));
  }

  void plan_for_gpu() {
    const runtime::Limits& limits = context_.limits();
    const std::size_t room = std::min<std::size_t>(
        limits.local_bytes * 15 / 16, std::max<std::size_t>(tuning::gpu_scan_tile_bytes, 2 * value_bytes_));
    if (room < 2 * value_bytes_) {
      throw ValueError(cat(scanner_.family.name(), ": items of ", value_bytes_,
                           " bytes are too large for the local memory of ", context_.info().name));
    }
    const std::int64_t cells = power_below(room / value_bytes_);
    const std::size_t widest = std::max(iteration_.largest_item_bytes(), value_bytes_);
    const bool heavy = translation_.cost > tuning::heavy_cost / 2;
    run_ = int(std::max<std::int64_t>(power_below(tuning::gpu_scan_run_bytes / widest),
                                      iteration_.largest_draw_group()));
    if (across_ || !context_.info().is_gpu) run_ = 4;
    if (heavy || value_bytes_ > 32) run_ = 1;
    const std::int64_t slots =
        std::min<std::int64_t>(cells / run_, heavy ? tuning::gpu_threads : tuning::gpu_scan_slots);
    tiling_.one_row = !across_ && (rows_ == 1 || 2 * length_ > slots * run_);
    tiling_.one_pass = tiling_.one_row && limits.groups_may_wait && !needs_last_ &&
                       value_bytes_ <= tuning::gpu_scan_one_pass_value_bytes;
    const std::size_t threads = tiling_.one_pass ? tuning::gpu_scan_one_pass_threads : tuning::gpu_threads;
    tiling_.threads = int(std::min(slots, power_below(std::min(threads, limits.group_threads))));
    tiling_.depth = int(slots / tiling_.threads);
    tiling_.slot_shift = log2_of(slots);
    if (widest <= 8 && item_cost_ < 32)
      tiling_.resident = tiling_.one_pass ? tuning::gpu_scan_one_pass_resident : tuning::gpu_scan_resident;
  }

  std::int64_t slots() const { return tiling_.threads * tiling_.depth; }

  enum Entry { scanning, clearing };

  void launch(Entry entry, std::int64_t groups, ScanSkeleton::Numbers numbers, const Buffer* totals,
              const Buffer* above, std::size_t cost = SIZE_MAX) {
    const ScanSkeleton::Buffers buffers{totals, above, last_item_ ? &*last_item_ : nullptr};
    numbers.rows = rows_;
    iteration_.launch(kernels_[entry],
                      {.groups = {std::size_t(groups), 1, 1},
                       .threads = {std::size_t(tiling_.threads), 1, 1},
                       .cost = cost},
                      numbers, buffers);
  }

  void run_on_cpu() {
    const std::int64_t width = iteration_.extent(kept_ - 1), threads = cpu_threads();
    const std::int64_t bands = across_ ? rows_ / width * divide_up(width, run_) : rows_;
    // Spans cost a second reading of the input, so rows are cut only when the threads need more pieces.
    std::int64_t span = std::max<std::int64_t>(run_, power_above(length_));
    if (threads > 1 && bands < 2 * threads) {
      const std::int64_t shortest =
          std::max<std::int64_t>(1024, 4 * tuning::cpu_piece_cost / item_cost_ / (across_ ? width : 1));
      span = power_below(
          std::max(shortest, length_ / divide_up(threads * tuning::cpu_pieces_per_thread, bands)));
    }
    if (across_) span = std::min(span, tuning::cpu_longest_band_span);
    const std::int64_t spans = divide_up(length_, span);
    const std::size_t cost = saturating_product(rows_ * length_, item_cost_);
    std::optional<Buffer> above;
    const auto pass = [&](ScanPhase phase, std::int64_t groups, bool of_totals) {
      launch(scanning, groups,
             {.length = length_, .spans = spans, .span = span, .phase = int(phase), .of_totals = of_totals},
             nullptr, above ? &*above : nullptr, of_totals ? rows_ * spans * 8 : cost);
    };
    if (spans > 1) {
      above.emplace(context_, rows_ * spans * value_bytes_);
      pass(ScanPhase::totals, bands * spans, false);
      pass(ScanPhase::output, rows_, true);
    }
    if (needs_last_) pass(ScanPhase::last_item, 1, false);
    pass(ScanPhase::output, bands * spans, false);
  }

  void run_in_one_pass() {
    const std::int64_t spans = divide_up(length_, slots() * run_);
    const std::int64_t words = rows_ * (spans + spans / 31) * divide_up(std::int64_t(value_bytes_), 4);
    const Buffer nodes(context_, 8 * words);
    if (spans > 1) launch(clearing, divide_up(words, tiling_.threads), {.length = words}, nullptr, &nodes);
    launch(scanning, rows_ * spans,
           {.length = length_,
            .spans = spans,
            .ahead = tuning::gpu_scan_prefetch_groups * context_.limits().compute_units},
           nullptr, &nodes);
  }

  // Scans the input or, in place, the `totals` of the level below.
  void run_in_passes(std::int64_t length, const Buffer* totals) {
    // Narrower bands keep spans long, and so the totals few.
    const std::int64_t widest =
        std::min<std::int64_t>(tuning::gpu_reduce_band, divide_up(slots() * run_, 256));
    const std::int64_t band = across_ ? std::min(widest, power_above(rows_)) : 1;
    const std::int64_t runs =
        tiling_.one_row ? slots()
                        : std::min(power_above(divide_up(length, run_)), std::max(slots() / band, 1L));
    const std::int64_t spans = divide_up(length, runs * run_),
                       groups = divide_up(rows_, slots() / runs) * spans;
    std::optional<Buffer> above;
    const auto pass = [&](ScanPhase phase, std::int64_t count) {
      launch(scanning, count,
             {.length = length,
              .spans = spans,
              .span_shift = log2_of(runs),
              .phase = int(phase),
              .of_totals = totals != nullptr},
             totals, above ? &*above : nullptr);
    };
    if (spans > 1) {
      const std::int64_t full_spans = length / (runs * run_);
      above.emplace(context_, rows_ * full_spans * value_bytes_);
      pass(ScanPhase::totals, groups);
      if (full_spans > 1) run_in_passes(full_spans, &*above);
    }
    if (needs_last_ && !totals) pass(ScanPhase::last_item, 1);
    pass(ScanPhase::output, groups);
  }

  const Scanner& scanner_;
  runtime::Context& context_;
  const codegen::Translation& translation_;
  Iteration iteration_;
  int kept_;
  std::int64_t rows_, length_;
  std::size_t value_bytes_;
  std::int64_t item_cost_;
  bool needs_last_, across_;
  int run_ = 1;
  ScanSkeleton::Constants tiling_{.threads = 1, .depth = 1, .kept = kept_, .resident = 1};
  const runtime::Kernel* kernels_ = nullptr;
  std::optional<Buffer> last_item_;
};

}  // namespace

void scan(const Scanner& scanner, runtime::Context& context, Operands operands, const Shape& shape,
          AxisMask along, std::string* source) {
  Scan job(scanner, context, operands, shape, along);
  if (source) {
    *source = job.source(scanner.family.translation(context), target_of(context));
  } else {
    job.run();
  }
}

}  // namespace isokern::primitives
