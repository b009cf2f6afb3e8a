#include "primitives/sort/sort.hpp"

#include <numeric>
#include <utility>

#include "core/text.hpp"
#include "primitives/arithmetic.hpp"
#include "primitives/map/map.hpp"
#include "primitives/scan/scan.hpp"
#include "primitives/sort/tuning.hpp"

namespace isokern::primitives {
namespace {

using runtime::Buffer;
using runtime::View;

constexpr std::int64_t radix = 256;
// A tile's published word has 30 bits for a position, which the last tile's padding may exceed.
constexpr std::int64_t longest_one_pass_row = (1 << 30) - (1 << 16);

DType word_of(std::size_t bytes) { return DType::from_id(uint8.id() + log2_of(std::int64_t(bytes))); }

// Keys and values are unsigned words. Their parameters are listed in device/sort/keys.h.
struct SortSkeleton {
  // With `rows_only` the entries are `ik_sort_rows` and a GPU's `ik_merge`, not `ik_survey`, `ik_prepare` and
  // `ik_scatter`. A compute unit should hold `resident` groups at once, and a group reads `look` earlier
  // tiles at a time.
  ISOKERN_CONSTANTS(threads, depth, resident, look, wide_keys, real_keys, carries, rows_only, one_pass);
  ISOKERN_NUMBERS(rows, length, spans, span, shift, slots);
  ISOKERN_BUFFERS(survey, shares, scratch);
};

const KernelFamily& sorter(DType key, DType value) {
  static auto* const families = new LruCache<KernelFamily>(16);  // Room for all, so none is ever dropped.
  const std::string arguments =
      cat("const ", key.c_name(), " *keys, ", key.c_name(), " *sorted_keys, const ", value.c_name(),
          " *values, ", value.c_name(), " *sorted_values, ulong flip, int writes_keys, int numbers");
  return *families->get(
      arguments, [&] { return std::make_shared<KernelFamily>("sort", codegen::KernelText{arguments}); });
}

void counts_to_starts(const View& counts) {
  static const auto* const scanner = new Scanner{{"sort offsets",
                                                  {.arguments = "long *counts",
                                                   .snippets = {{"input", "counts[i]"},
                                                                {"combine", "a + b", false},
                                                                {"neutral", "0", false},
                                                                {"output", "counts[i] = prev_item"}}}},
                                                 {.item = int64, .node = int64, .has_neutral = true}};
  const Operand operands[] = {Operand::item(counts), {}};
  scan(*scanner, counts.context(), operands, counts.layout.shape, ~AxisMask());
}

// The shifts of the fewest digits that cover these bits.
Shape covering_digits(std::uint64_t bits) {
  Shape shifts;
  for (; bits; bits &= ~(std::uint64_t(radix - 1) << shifts.back())) shifts.push_back(std::countr_zero(bits));
  return shifts;
}

class Sort {
 public:
  explicit Sort(SortJob job)
      : context_(job.keys.context()),
        shape_(job.keys.layout.shape),
        length_(shape_[shape_.size() - 1]),
        items_(job.keys.layout.size()),
        rows_(length_ ? items_ / length_ : 0),
        wants_keys_(job.wants_keys),
        numbers_(job.numbers),
        key_dtype_(job.keys.dtype) {
    const std::size_t key_bytes = key_dtype_.size();
    const std::uint64_t sign = std::uint64_t(1) << (8 * key_bytes - 1);
    flip_ = (key_dtype_.kind() == DType::Kind::signed_int ? sign : 0) ^ (job.descending ? 2 * sign - 1 : 0);
    descending_ = job.descending;
    spec_ = {
        .wide_keys = key_bytes == 8, .real_keys = key_dtype_.is_real(), .carries = job.values || job.numbers};
    merges_ = !context_.is_cpu() && rows_ == 1 && length_ > longest_short_row() &&
              length_ <= tuning::gpu_sort_merged_items;
    spec_.rows_only = merges_ || length_ <= longest_short_row();
    spec_.one_pass = !spec_.rows_only && rows_ == 1 && length_ <= longest_one_pass_row &&
                     context_.limits().groups_may_wait;
    value_dtype_ = job.values                                              ? job.values->dtype
                   : numbers_ && (spec_.rows_only || length_ > UINT32_MAX) ? int64
                                                                           : uint32;
    spec_ = tiled(context_.limits().nvidia);
    from_ = {std::move(job.keys), job.values ? std::move(*job.values) : View()};
  }

  SortResult run() {
    if (merges_) return sort_by_merging();
    if (items_ == 0 || spec_.rows_only) {
      prepare_target(wants_keys_);
      if (items_ > 0) sort_short_rows();
      return std::move(to_);
    }
    if (runtime::current_tape()) return sort_in_one_step();
    spec_.one_pass ? sort_in_sweeps() : sort_by_counting();
    return std::move(from_);
  }

 private:
  using Numbers = SortSkeleton::Numbers;
  enum Entry { survey, prepare, scatter, finish, sample };
  enum RowsEntry { sort_rows, merge };

  std::int64_t longest_short_row() const {
    if (context_.is_cpu())
      return 2 * rows_ < cpu_threads() ? tuning::cpu_sort_lone_row_items : tuning::cpu_sort_row_items;
    const std::size_t slot_bytes = key_dtype_.size() == 8 ? 10 : 8;
    return std::min<std::int64_t>(tuning::gpu_sort_row_slots,
                                  power_below(context_.limits().local_bytes / slot_bytes));
  }

  SortSkeleton::Constants tiled(bool has_shuffles) const {
    auto with = [constants = spec_](int threads, int depth, int resident = 1, int look = 1) mutable {
      constants.threads = threads, constants.depth = depth, constants.resident = resident,
      constants.look = look;
      return constants;
    };
    if (context_.is_cpu()) return with(1, tuning::cpu_sort_row_items);
    const runtime::Limits& limits = context_.limits();
    const bool lone = !has_shuffles && !spec_.rows_only;
    const int threads = int(std::min<std::size_t>(lone ? tuning::gpu_sort_lone_threads : tuning::gpu_threads,
                                                  limits.group_threads));
    if (spec_.rows_only)
      return with(int(power_below(threads)), int(longest_short_row() / power_below(threads)));
    const std::size_t counters = (lone ? 2 * threads : threads / 8) * radix, others = 16 * radix;
    const std::size_t room =
        std::min<std::size_t>(tuning::gpu_sort_tile_bytes, limits.local_bytes - counters - others);
    const std::size_t item_bytes = key_dtype_.size() + (spec_.carries ? value_dtype_.size() : 0);
    const std::size_t registers =
        divide_up(key_dtype_.size(), 4) + (spec_.carries ? divide_up(value_dtype_.size(), 4) : 0);
    const std::size_t deepest = lone ? tuning::gpu_sort_lone_depth : tuning::gpu_sort_depth / registers;
    return with(threads, int(std::min(deepest, room / item_bytes / threads)), tuning::gpu_sort_resident,
                tuning::gpu_sort_look);
  }

  void prepare_target(bool with_keys) {
    writes_keys_ = with_keys;
    if (with_keys && !to_.keys.buffer) to_.keys = View::allocate(context_, key_dtype_, shape_);
    if (spec_.carries && !to_.values.buffer) to_.values = View::allocate(context_, value_dtype_, shape_);
  }

  // The last pass's source is the next one's target, if no array refers to it.
  void finish_pass() {
    std::swap(from_, to_);
    numbers_ = false;
    for (View* spare : {&to_.keys, &to_.values}) {
      if (spare->buffer.use_count() > 1) *spare = {};
      if (spare->buffer) spare->buffer->drop_mirror();
    }
  }

  void launch(int entry, std::int64_t groups, const Numbers& numbers,
              const SortSkeleton::Buffers& buffers = {}) {
    // What this launch does not use still needs an address.
    const auto pointer = [&](const View& view) { return Operand::pointer(view.buffer ? view : from_.keys); };
    const Operand operands[] = {pointer(from_.keys),
                                pointer(to_.keys),
                                spec_.carries ? pointer(from_.values) : Operand(),
                                spec_.carries ? pointer(to_.values) : Operand(),
                                Operand::scalar(&flip_),
                                Operand::scalar(&writes_keys_),
                                Operand::scalar(&numbers_),
                                {}};
    const DType key = word_of(key_dtype_.size()), value = word_of(value_dtype_.size());
    const KernelFamily& family = sorter(key, value);
    Iteration iteration(context_, family.translation(context_), operands, {});
    iteration.settle<SortSkeleton>(0, 1, spec_);
    const auto write = [&](const codegen::Translation& translation, const codegen::Target& target) {
      const auto constants =
          std::bit_cast<std::array<int, sizeof spec_ / sizeof(int)>>(tiled(target.has_shuffles()));
      codegen::Form form = iteration.form();
      form.constants = constants;
      const char* skeleton = !target.has_threads() ? "sort/cpu.h"
                             : spec_.rows_only     ? "sort/gpu_rows.h"
                                                   : "sort/gpu.h";
      return codegen::assemble(
          translation, form, target,
          cat("typedef ", codegen::code_name(key), " ik_key;\ntypedef ", spec_.wide_keys ? "ulong" : "uint",
              " ik_order;\ntypedef ", codegen::code_name(value), " ik_value;\n",
              codegen::device_text("sort/keys.h"),
              target.has_threads()
                  ? ""
                  : cat(codegen::device_text("sort/cpu_network.h"), codegen::device_text("sort/cpu_passes.h"),
                        codegen::device_text("sort/cpu_alone.h")),
              codegen::device_text(skeleton)));
    };
    const auto& kernels =
        spec_.rows_only && context_.is_cpu()
            ? family.variant(context_, iteration.key(), {"ik_sort_rows"}, write)
        : spec_.rows_only ? family.variant(context_, iteration.key(), {"ik_sort_rows", "ik_merge"}, write)
        : context_.is_cpu()
            ? family.variant(context_, iteration.key(),
                             {"ik_survey", "ik_prepare", "ik_scatter", "ik_finish", "ik_sample"}, write)
            : family.variant(context_, iteration.key(), {"ik_survey", "ik_prepare", "ik_scatter"}, write);
    iteration.launch(kernels[entry],
                     {.groups = {std::size_t(groups), 1, 1},
                      .threads = {std::size_t(spec_.threads), 1, 1},
                      .cost = saturating_product(items_, spec_.rows_only ? 32 : 4)},
                     numbers, buffers);
  }

  std::int64_t tile() const { return spec_.threads * spec_.depth; }

  void sort_short_rows() {
    if (!context_.is_cpu()) {
      const std::int64_t padded = std::max<std::int64_t>(8, power_above(length_));
      return launch(sort_rows, divide_up(rows_, tile() / padded),
                    {.rows = rows_,
                     .length = length_,
                     .span = tile() / padded,
                     .shift = log2_of(padded),
                     .slots = items_});
    }
    const std::int64_t span = divide_up(rows_, tuning::cpu_sort_spans_per_thread * cpu_threads());
    const std::int64_t groups = divide_up(rows_, span), slots = 64 * divide_up(length_ + 32, 64);
    const Buffer scratch(
        context_, groups * slots * (8 + 2 * key_dtype_.size() + (spec_.carries ? value_dtype_.size() : 0)));
    launch(sort_rows, groups, {.rows = rows_, .length = length_, .span = span, .slots = slots},
           {.scratch = &scratch});
  }

  // A row of middling length would wait for the radix sort's many launches.
  SortResult sort_by_merging() {
    const std::int64_t piece = tile() / 2, pieces = divide_up(length_, piece);
    const Numbers numbers{
        .rows = pieces, .length = piece, .span = 1, .shift = log2_of(piece), .slots = items_};
    prepare_target(true);
    launch(sort_rows, pieces, numbers);
    from_ = std::exchange(to_, {});
    prepare_target(wants_keys_);
    launch(merge, divide_up(items_, spec_.threads), numbers);
    return std::move(to_);
  }

  std::int64_t survey_span() const {
    const std::int64_t groups = context_.is_cpu() ? tuning::cpu_sort_spans_per_thread * cpu_threads()
                                                  : 16 * context_.limits().compute_units;
    return divide_up(items_, groups * 4096) * 4096;
  }

  // Runs `before(shift)` and a pass for each digit. With none, one pass still copies.
  template <class Before>
  void run_passes(Shape shifts, std::int64_t spans, std::int64_t span, const Buffer* starts,
                  const Buffer& shares, const Before& before) {
    if (shifts.empty()) shifts.push_back(0);
    for (std::size_t pass = 0; pass < shifts.size(); ++pass) {
      const Numbers numbers = {
          .rows = rows_, .length = length_, .spans = spans, .span = span, .shift = shifts[pass]};
      prepare_target(wants_keys_ || pass + 1 < shifts.size());
      before(numbers);
      launch(scatter, rows_ * spans, numbers, {.survey = starts, .shares = &shares});
      finish_pass();
    }
  }

  void sort_in_sweeps() {
    std::vector<std::uint32_t> counts(key_dtype_.size() * radix);
    const std::int64_t tiles = divide_up(length_, tile()), span = survey_span();
    Buffer starts(context_, 4 * counts.size());
    const Buffer words(context_, 4 * radix * tiles);
    const auto clear = [&](const Buffer& buffer, std::int64_t lines) {
      launch(prepare, divide_up(lines, 16), {.spans = lines, .span = 16 * radix}, {.shares = &buffer});
    };
    clear(starts, std::int64_t(key_dtype_.size()));
    launch(survey, divide_up(length_, span), {.rows = 1, .length = length_, .span = span},
           {.survey = &starts});
    starts.download(counts.data(), 0, starts.bytes());
    Shape shifts;
    for (auto place = counts.begin(); place != counts.end(); place += radix) {
      if (*std::max_element(place, place + radix) < length_)
        shifts.push_back((place - counts.begin()) / radix * 8);
      std::uint32_t start = 0;
      for (std::uint32_t& count : std::span(place, radix)) start += std::exchange(count, start);
    }
    starts.upload(0, counts.data(), starts.bytes());
    run_passes(shifts, tiles, tile(), &starts, words, [&](const Numbers&) { clear(words, tiles); });
  }

  // The passes depend on the keys, so a replay must choose them again.
  SortResult sort_in_one_step() {
    prepare_target(wants_keys_);
    std::array<View, 4> views = {from_.keys, from_.values, to_.keys, to_.values};
    std::array<const Buffer*, 4> buffers{};
    for (std::size_t k = 0; k < views.size(); ++k) buffers[k] = std::exchange(views[k].buffer, nullptr).get();
    const SortJob settings{.numbers = numbers_ != 0, .descending = descending_, .wants_keys = wants_keys_};
    context_.queue.call(buffers, [&context = context_, views, settings](runtime::Memories memories) {
      std::array<View, 4> all = views;
      for (std::size_t k = 0; k < all.size(); ++k) {
        if (memories[k])
          all[k].buffer =
              std::make_shared<Buffer>(context, memories[k], all[k].byte_offset() + all[k].bytes(), nullptr);
      }
      const auto& [keys, values, sorted_keys, sorted_values] = all;
      SortJob job = settings;
      job.keys = keys;
      if (values.buffer) job.values = values;
      const SortResult result = sort(std::move(job));
      if (sorted_keys.buffer) copy(sorted_keys, result.keys);
      if (sorted_values.buffer) copy(sorted_values, result.values);
    });
    return std::move(to_);
  }

  // The bits in which keys differ.
  std::uint64_t varying_bits() {
    const std::int64_t span = survey_span();
    std::vector<std::uint64_t> found(divide_up(items_, span));
    const Buffer buffer(context_, 8 * found.size());
    launch(survey, std::int64_t(found.size()), {.rows = 1, .length = items_, .span = span},
           {.survey = &buffer});
    buffer.download(found.data(), 0, buffer.bytes());
    return std::reduce(found.begin(), found.end(), std::uint64_t(), std::bit_or());
  }

  // On the CPU: whether no digit's share is too much for one thread.
  bool buckets_are_even(const View& starts, std::int64_t spans) const {
    const auto* const start = static_cast<const std::int64_t*>(starts.buffer->memory());
    for (std::int64_t bucket = 0; bucket < rows_ * radix; ++bucket) {
      const std::int64_t end = bucket + 1 < rows_ * radix ? start[(bucket + 1) * spans] : items_;
      if (end - start[bucket * spans] > items_ / cpu_threads() / 2) return false;
    }
    return true;
  }

  void sort_by_counting() {
    const std::int64_t span =
        context_.is_cpu()
            ? std::clamp(divide_up(items_, tuning::cpu_sort_spans_per_thread * cpu_threads()),
                         tuning::cpu_sort_shortest_span, tuning::cpu_sort_longest_span)
            : tile() * std::clamp<std::int64_t>(items_ / tile() / (16 * context_.limits().compute_units), 1,
                                                tuning::gpu_sort_span_tiles);
    const std::int64_t spans = divide_up(length_, span);
    const View counts = View::allocate(context_, int64, {rows_ * radix * spans});
    std::optional<Buffer> splitters;
    const auto count = [&](const Numbers& numbers) {
      launch(prepare, rows_ * spans, numbers,
             {.survey = splitters ? &*splitters : nullptr, .shares = counts.buffer.get()});
      counts_to_starts(counts);
    };
    const auto rehearse = [&] { counts_to_starts(counts); };
    const runtime::Lookahead lookahead(rehearse);
    const std::uint64_t bits = varying_bits();
    const Shape shifts = covering_digits(bits);
    // In a short row the launches count most, and in a long one the passes over memory.
    const bool is_short = length_ <= tuning::cpu_sort_row_items;
    const bool wants_buckets = shifts.size() > (is_short ? 3 : 4);
    if (context_.is_cpu() &&
        (wants_buckets || (shifts.size() > 1 && length_ >= tuning::cpu_sort_bucketed_row))) {
      const Numbers highest = {.rows = rows_,
                               .length = length_,
                               .spans = spans,
                               .span = span,
                               .shift = int(std::bit_width(bits)) - 8};
      count(highest);
      const bool is_even = buckets_are_even(counts, spans);
      if (!is_even && wants_buckets) {
        launch(sample, rows_, highest, {.survey = &splitters.emplace(context_, rows_ * radix * sizeof bits)});
        count(highest);
      }
      if (is_even || splitters) {
        for (const Entry entry : {scatter, finish}) {
          prepare_target(true);
          launch(entry, rows_ * (entry == scatter ? spans : radix), highest,
                 {.survey = splitters ? &*splitters : nullptr, .shares = counts.buffer.get()});
          finish_pass();
        }
        return;
      }
    }
    run_passes(shifts, spans, span, nullptr, *counts.buffer, count);
  }

  runtime::Context& context_;
  Shape shape_;
  std::int64_t length_, items_, rows_;
  bool wants_keys_, descending_ = false, merges_ = false;
  std::int32_t numbers_, writes_keys_ = 1;
  std::uint64_t flip_ = 0;
  DType key_dtype_, value_dtype_;
  SortSkeleton::Constants spec_{};
  SortResult from_, to_;
};

}  // namespace

SortResult sort(SortJob job) { return Sort(std::move(job)).run(); }

}  // namespace isokern::primitives
