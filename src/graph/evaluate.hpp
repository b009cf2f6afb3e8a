#pragma once

#include "core/internal.hpp"
#include "graph/schedule.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern::detail {

/// Gives lazy storages their buffers, with as few kernels as their shapes allow.
void evaluate(std::span<Storage* const> storages);
void evaluate(const std::vector<StoragePtr>& storages);

inline void evaluate(Storage& storage) {
  Storage* const pointer = &storage;
  if (!storage.is_ready()) evaluate({&pointer, 1});
}

/// `eval` for an operation's first pass over its inputs. With the pass that must follow, that is one use.
void preview(ListOf<Array> arrays);

/// Evaluates the array if it is lazy, and waits for items that are on their way.
runtime::View readable(const Array& array);

/// A loop that reads nothing back runs when this many operations have piled up.
inline constexpr std::uint32_t longest_backlog = 4096;
void work_off_backlog(Storage& newest);

/// If the graph under these is a loop's, runs its whole rounds.
void run_rounds(std::span<Storage* const> roots, bool to_the_last = false);
/// Whether a schedule is large enough that the graph should be searched for rounds first.
bool may_have_rounds(const Survey& survey, const Kernels& kernels);

/// Call before an array is made outside the graph: see orphans.hpp.
void free_overdue_orphans(DType dtype, std::int64_t size);
/// Those that are left behind, or all. False if there were none.
bool free_orphans(bool all = false);

/// Returns once `done()` holds. For waits that are rare, and may last as long as a compile.
void pause_for_turn(int turn);
template <class Done>
void wait_until(const Done& done) {
  for (int turn = 0; !done(); ++turn) pause_for_turn(turn);
}

/// Lazy values as the inputs of another algorithm's kernel. What must run before that has run once this is
/// made, and writers to what it reads wait until it is gone. So its thread must not write meanwhile.
class FusedInputs {
 public:
  /// They broadcast to `shape`. The algorithm takes the items in C order `along` some axes.
  FusedInputs(runtime::Context& context, const Shape& shape, std::span<const Input> inputs,
              primitives::AxisMask along = 0);
  const FusedKernel& kernel() const { return *kernel_; }
  int term(std::size_t input) const { return terms_[input]; }

 private:
  FusedKernelPtr kernel_;
  SmallVector<int, 4> terms_;
};

}  // namespace isokern::detail
ISOKERN_INTERNAL_END
