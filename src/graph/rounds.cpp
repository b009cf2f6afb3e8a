// In the order in which they were made, a loop's values repeat with some period. The loop is cut at the point
// of that period where the fewest bytes cross, which is between its rounds. That point depends only on the
// structure, so every pile of one loop is cut alike.
#include "graph/rounds.hpp"

#include <bit>
#include <cmath>

namespace isokern::detail {
namespace {

constexpr int fewest_rounds = 3;
constexpr int longest_irregular = 1024;
constexpr int values_in_a_kernel = 64;  // where several rounds can share one

// [begin, end) repeats every `period` values.
struct Run {
  int begin = 0, end = 0, period = 0;
  int length() const { return end - begin; }
};

class Trace {
 public:
  explicit Trace(std::span<Storage* const> roots) {
    const auto visit = [&](Storage* storage) {
      if (storage && !storage->is_ready() && std::exchange(storage->notes.walk, walk_) != walk_)
        values_.push_back(storage);
    };
    for (Storage* root : roots) visit(root);
    for (std::size_t k = 0; k < values_.size(); ++k) {  // NOLINT(modernize-loop-convert): it grows
      for (const Input& input : values_[k]->recipe().inputs) visit(input.storage.get());
      for (const Input* at = values_[k]->first_reader(); at; at = at->next) visit(at->reader);
    }
    std::sort(values_.begin(), values_.end(),
              [](const Storage* a, const Storage* b) { return a->notes.made_at < b->notes.made_at; });
    for (int k = 0; k < size(); ++k) {
      values_[k]->notes.slot = k;
      last_read_.push_back(k);
      for (const Input& input : values_[k]->recipe().inputs) {
        if (slot_of(input) >= 0) last_read_[slot_of(input)] = k;
      }
    }
    for (const Storage* root : roots)
      last_root_ = std::max(last_root_, root->is_ready() ? 0 : root->notes.slot);
  }

  void cut(bool to_the_last, Rounds& rounds) {
    std::vector<Run> runs;
    find_runs(0, size(), runs);
    int done = 0;
    for (const Run& run : runs) {
      int begin = run.begin + best_phase(run);
      if (begin > last_root_) break;
      const int step = run.period * rounds_in_a_kernel(run), last_step = to_the_last ? run.period : step;
      if (begin + last_step > run.end) continue;
      add_irregular(done, begin, rounds);
      for (const int length : {step, last_step}) {
        for (; begin + length <= run.end && begin <= last_root_; begin += length)
          add_round(begin, begin + length, length, rounds);
      }
      done = begin;
    }
    if (last_root_ - done > longest_irregular) add_irregular(done, last_root_, rounds);
  }

 private:
  int size() const { return int(values_.size()); }
  int slot_of(const Input& input) const {
    return input.storage && input.storage->notes.walk == walk_ ? input.storage->notes.slot : -1;
  }

  // Inputs match if they lie as far back, or are one value. The first round's are stored, and match any.
  bool repeats(int earlier, int later) const {
    const Storage &a = *values_[earlier], &b = *values_[later];
    if (a.notes.signatures[0] != b.notes.signatures[0] ||
        a.recipe().inputs.size() != b.recipe().inputs.size())
      return false;
    for (std::size_t k = 0; k < a.recipe().inputs.size(); ++k) {
      const Input &first = a.recipe().inputs[k], &second = b.recipe().inputs[k];
      const int from = slot_of(first), to = slot_of(second);
      if (bool(first.storage) != bool(second.storage)) return false;
      if (from != to && (from >= 0 ? to - from != later - earlier : to < 0)) return false;
    }
    return true;
  }

  // The longest through the middle of [begin, end), then those on either side.
  void find_runs(int begin, int end, std::vector<Run>& runs) const {
    const int length = end - begin, middle = begin + length / 2;
    if (length < 2 * fewest_rounds) return;
    Run best;
    for (int period = 1; period * fewest_rounds <= length && 4 * best.length() < 3 * length; ++period) {
      Run run{middle, middle + period, period};
      while (run.end < end && repeats(run.end - period, run.end)) ++run.end;
      while (run.begin > begin && repeats(run.begin - 1, run.begin - 1 + period)) --run.begin;
      if (run.length() >= fewest_rounds * period && run.length() > best.length() + period) best = run;
    }
    // A few like lines in a row are no loop.
    if (2 * best.length() < length && (best.length() < 8 * best.period || best.length() < values_in_a_kernel))
      return;
    find_runs(begin, best.begin, runs);
    runs.push_back(best);
    find_runs(best.end, end, runs);
  }

  int best_phase(const Run& run) const {
    // The round before the last whole one has all its readers, and so do those before it.
    const int start = run.begin + std::max(1, run.length() / run.period / 2) * run.period;
    std::vector<double> change(run.period + 1);
    for (int k = run.begin; k < start + run.period - 1; ++k) {
      const int first = std::max(k + 1, start), last = std::min(last_read_[k], start + run.period - 1);
      if (first > last) continue;
      const double weight = double(values_[k]->size * values_[k]->dtype.size()) + 256;
      change[first - start] += weight;
      change[last - start + 1] -= weight;
    }
    std::pair<double, std::uint32_t> least{HUGE_VAL, 0};
    int best = 0;
    double crossing = 0;
    for (int phase = 0; phase < run.period; ++phase) {
      crossing += change[phase];
      std::uint32_t following = 0;  // settles ties, wherever the trace begins
      for (int k = 0; k < 16; ++k)
        following = following * 31 + values_[start + (phase + k) % run.period]->notes.signatures[0];
      if (std::pair(crossing, following) < least) least = {crossing, following}, best = phase;
    }
    return best;
  }

  // Rounds that only work item by item share a kernel, which saves their trips through memory.
  int rounds_in_a_kernel(const Run& run) const {
    for (int k = run.begin + run.period; k < run.begin + 2 * run.period; ++k) {
      const Storage& value = *values_[k];
      const Recipe::Kind kind = value.recipe().kind;
      if (kind == Recipe::Kind::fold || kind == Recipe::Kind::join || kind == Recipe::Kind::gather ||
          value.is_named())
        return 1;
      for (const Input& input : value.recipe().inputs) {
        if (slot_of(input) >= run.begin && (input.view || input.storage->shape() != value.shape())) return 1;
      }
    }
    return int(std::bit_floor(unsigned(std::max(1, values_in_a_kernel / run.period))));
  }

  // A temporary is dropped as soon as its reader is made. What outlives that was a variable.
  bool was_variable(const Storage& value) const {
    const Input* reader = value.first_reader();
    return reader && !value.is_named() &&
           (reader->next || value.dropped_at > reader->reader->notes.made_at + 1);
  }

  // A loop whose branches follow no pattern runs statement by statement, which takes few kernels.
  void add_irregular(int begin, int end, Rounds& rounds) {
    for (int k = begin, length = end - begin; k + 1 < end && length > longest_irregular; ++k) {
      if (!was_variable(*values_[k]) || is_far_larger_than_inputs(*values_[k])) continue;
      if (StoragePtr alive = values_[k]->weak_from_this().lock()) rounds.push_back({std::move(alive)});
    }
    add_round(begin, end, 0, rounds);
  }

  // `step` is 0 for what lies between runs.
  void add_round(int begin, int end, int step, Rounds& rounds) {
    is_stored_.resize(end);
    std::vector<StoragePtr>& stored = rounds.emplace_back();
    for (int k = begin; k < end; ++k) {
      Storage& value = *values_[k];
      // A name that has outlived two rounds is an entry in a history. Others are the last round's
      // temporaries.
      const bool is_kept = value.is_named() && step && k + 2 * step < size();
      const bool is_like_last =
          step && k >= step && is_stored_[k - step] && value.is_named() && repeats(k - step, k);
      is_stored_[k] =
          is_kept || is_like_last || (last_read_[k] >= end && (step || !is_far_larger_than_inputs(value)));
      if (!is_stored_[k]) continue;
      value.notes.is_carried |= step > 0;
      if (StoragePtr alive = value.weak_from_this().lock()) stored.push_back(std::move(alive));
    }
    if (stored.empty()) rounds.pop_back();
  }

  bool is_far_larger_than_inputs(const Storage& value) const {
    if (value.size < 1 << 16) return false;
    std::int64_t basis = 0;
    SmallVector<const Storage*, 16> open = {&value};
    for (std::size_t k = 0; k < open.size() && k < values_in_a_kernel; ++k) {
      bool is_leaf = true;
      for (const Input& input : open[k]->recipe().inputs) {
        if (input.storage) open.push_back(input.storage.get()), is_leaf = false;
      }
      if (is_leaf) basis = std::max(basis, open[k]->size);
    }
    return value.size / 16 >= basis && basis > 0;
  }

  std::uint64_t walk_ = new_walk();
  std::vector<Storage*> values_;
  std::vector<int> last_read_;
  std::vector<bool> is_stored_;
  int last_root_ = 0;
};

}  // namespace

void find_rounds(std::span<Storage* const> roots, bool to_the_last, Rounds& rounds) {
  Trace(roots).cut(to_the_last, rounds);
}

}  // namespace isokern::detail
