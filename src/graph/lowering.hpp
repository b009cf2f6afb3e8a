#pragma once

#include <forward_list>

#include "graph/exports.hpp"
#include "graph/fused.hpp"
#include "graph/steps.hpp"

namespace isokern::detail {

/// Turns a kernel's terms into steps and operands. The kernel must outlive it.
class Lowering {
 public:
  /// With a box, the steps are for that part of the kernel's shape, in which no choice may change.
  explicit Lowering(const FusedKernel& kernel, const Box* box = nullptr);

  Value add(int term);
  /// Adds the outputs. `buffers` has one for each.
  void add_outputs(std::span<runtime::Buffer* const> buffers);

  /// Orders the launch with other libraries' work. It waits for items that are on their way, if `waits`.
  void prepare(bool waits = true);
  void finish_arrivals(bool last_axis_only) const;
  /// The part of the kernel's shape that touches no items that are on their way, if there are any.
  std::optional<Box> clear_of_arrivals() const;

  Steps steps;

 private:
  struct Touched {
    Storage* storage;
    DType dtype;
    const Layout* layout;
  };
  struct Guard {
    std::size_t axis;
    std::int64_t low, count;
    Value value;
  };

  Value lower(const Term& term);
  Value apply(const Operation& operation, Value first, Value second, Value third = no_value);
  /// `no_value` unless the term divides integers by a number above 1.
  Value divided_by_inverse(const Term& term);
  Value gather(const Term& term, const Place& place, Value position);
  const Term& uncopied(int term) const;
  const Term* common_source(const Term& term, std::int64_t& covered) const;
  Value chosen_position(const Term& term);
  Value choose(const Place& place, Value inside, Value outside);
  bool counts_in_ints(std::int64_t count) const;
  Value cast(Value value, DType dtype);
  Value within(const Place& place);
  bool is_guarded(const Place& place) const { return place.is_part() && !box_; }
  const Layout& positions_of(const Place& place);
  const Layout& keep(Layout layout) { return layouts_.emplace_front(std::move(layout)); }

  const FusedKernel& kernel_;
  const Box* box_;
  SmallVector<Value, 32> values_;
  SmallVector<Touched, 8> touched_;
  SmallVector<Guard, 2> guards_;
  std::forward_list<Layout> layouts_;
  std::forward_list<std::uint64_t> words_;
  ExportGuard exports_;
};

}  // namespace isokern::detail
