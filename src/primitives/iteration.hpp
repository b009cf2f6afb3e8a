#pragma once

#include <array>
#include <cstring>
#include <string_view>

#include "primitives/operand.hpp"
#include "runtime/kernel_cache.hpp"

namespace isokern::primitives {

/// Bit d stands for axis d.
using AxisMask = std::uint64_t;

/// 0 where the operand is broadcast, or has no place.
std::int64_t stride_along(const Operand& operand, const Shape& shape, std::size_t axis);

/// How one launch walks its operands: the fewest dimensions that describe them all, the form of the
/// kernel that suits them, and its arguments.
class Iteration {
 public:
  /// For a map: the items in whatever order suits the first written operand.
  Iteration(runtime::Context& context, const codegen::Translation& translation, Operands operands,
            const Shape& shape);
  /// In two groups of at least one dimension, each in C order: the other axes, then those of `along`.
  Iteration(runtime::Context& context, const codegen::Translation& translation, Operands operands,
            const Shape& shape, AxisMask along);

  int rank() const { return form_.rank; }
  /// The dimensions in the first group.
  int kept_rank() const { return kept_rank_; }
  std::int64_t extent(int d) const { return extents_[d]; }
  std::int64_t stride(std::size_t operand, int d) const { return strides_[d * operands_.size() + operand]; }
  /// The product of the extents [first, last).
  std::int64_t items(int first, int last) const;
  bool gathers() const;
  /// The largest item that it gathers, if an index is consecutive along the last dimension, as in a join.
  /// Else 0.
  std::size_t gathered_neighbour_bytes() const;
  /// Whether a written operand skips items along the last dimension.
  bool stores_skip() const;
  /// The bytes of cache lines and sectors that one step along `d` costs, over all operands. Where it gathers,
  /// indices are taken for positions, but weigh less than arrays of them.
  std::int64_t step_bytes(int d) const;
  /// Whether some operand jumps along the last dimension but is consecutive along the one before.
  bool transposes() const;
  /// How many distinct streams through memory there are. A stencil's shifts of one array count once.
  int streams() const;
  std::size_t largest_item_bytes() const { return largest_item_; }
  /// Leaving out the operands that stay the same along the last dimension.
  std::size_t largest_moving_item_bytes() const;
  /// The longest step along the last dimension, among the operands that skip items there.
  std::size_t largest_skip_bytes() const;
  /// How many operands are written, if in their order they are all the columns of one contiguous array. Else
  /// 0.
  int interleaved_results() const;
  int largest_draw_group() const { return largest_group_; }
  /// Whether every operand that is consecutive along the last dimension can move `run` items at once.
  bool runs_are_aligned(int run) const;

  /// For the CPU, whose vectors run along the last dimension: moves the one before the last `past` to the
  /// end.
  void turn(int past);
  /// For the CPU: small strides along the last `dimensions`, 1 to 3, become constants, so that vectors are
  /// loaded whole and shuffled. No operand is then copied a tile at a time.
  void state_strides(int dimensions) { stated_ = dimensions; }

  /// Fixes the form. `Skeleton` is as in codegen/names.hpp.
  template <class Skeleton>
  void settle(int fast, int run, const typename Skeleton::Constants& constants, int results = 0) {
    form_.names = {Skeleton::Constants::names, Skeleton::Numbers::names, {}, results};
    if constexpr (requires { Skeleton::Buffers::names; }) form_.names.buffers = Skeleton::Buffers::names;
    constants_.resize(sizeof constants / sizeof(int));
    std::memcpy(constants_.data(), &constants, sizeof constants);
    number_count_ = sizeof(typename Skeleton::Numbers) / sizeof(std::int64_t);
    if constexpr (requires { Skeleton::allows_int_sizes; })
      form_.has_int_sizes = !context_.is_cpu() && fits_ints();
    settle(fast, run);
  }
  const codegen::Form& form() const { return form_; }
  /// Equal for two iterations of one kernel exactly when their source texts would be.
  std::string_view key() const { return {key_.data(), key_.size()}; }

  /// What kernel text sees as `n`.
  void set_n(std::int64_t n) { values_[number_count_] = n; }
  /// Gives the skeleton its next result. True if that has a mirror, which the kernel must write too.
  bool add_result(runtime::Buffer& result);

  /// Buffers that the launch does not use are null.
  template <class Numbers, class... Buffers>
  void launch(const runtime::Kernel& kernel, const runtime::LaunchShape& shape, const Numbers& numbers,
              const Buffers&... buffers) {
    std::memcpy(values_.data(), &numbers, sizeof numbers);
    std::array<const runtime::Buffer*, (0 + ... + sizeof buffers) / sizeof(void*)> list{};
    (std::memcpy(list.data(), &buffers, sizeof buffers), ...);
    submit(kernel, shape, list);
  }

 private:
  std::size_t item_bytes(std::size_t operand) const;
  bool is_written(std::size_t operand) const;
  bool is_aligned(std::size_t operand, int run) const;
  bool is_transposed(std::size_t operand) const;
  bool fits_ints() const;
  void survey();
  void add_axis(const Shape& shape, std::size_t axis, std::size_t group_start);
  void close_group(std::size_t group_start, bool innermost);
  void bind(std::size_t operand, bool share_buffers);
  void pack_scalars();
  void settle(int fast, int run);
  void submit(const runtime::Kernel& kernel, const runtime::LaunchShape& shape,
              std::span<const runtime::Buffer* const> extra_buffers);

  runtime::Context& context_;
  const codegen::Translation& translation_;
  Operands operands_;
  Shape extents_;
  int kept_rank_ = 0, largest_group_ = 1, stated_ = 0;
  std::size_t largest_item_ = 1, value_bytes_ = 0, number_count_ = 0;
  std::vector<runtime::Varying> varying_;
  detail::SmallVector<int, 16> constants_;
  detail::SmallVector<runtime::LaunchArgument, 8> results_;
  detail::SmallVector<std::int64_t, 48> strides_;
  detail::SmallVector<codegen::Binding, 12> bindings_;
  detail::SmallVector<const runtime::Buffer*, 12> buffers_;
  detail::SmallVector<std::int64_t, 64> values_;
  detail::SmallVector<std::int8_t, 32> known_strides_;
  detail::SmallVector<char, 256> key_;
  codegen::Form form_;
};

}  // namespace isokern::primitives
