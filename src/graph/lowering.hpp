#pragma once

#include <forward_list>

#include "graph/choices.hpp"
#include "graph/exports.hpp"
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
  struct SharedIndex {
    const Layout* positions;
    Value value;
  };

  Value lower(const Term& term);
  Value apply(const Operation& operation, Value first, Value second, Value third = no_value);
  /// `no_value` unless the term divides integers by a number above 1.
  Value divided_by_inverse(const Term& term);
  Value gather(const Term& term, const Place& place, Value position);
  bool counts_in_ints(std::int64_t count) const;
  Value cast(Value value, DType dtype);
  Value whole_number(std::uint64_t word, DType dtype);
  Value within(const Place& place);
  Value within(const Place& place, std::size_t axis);
  bool is_guarded(const Place& place) const { return place.is_part() && !box_; }
  Layout extended_positions(const Place& place) const;
  const Layout& positions_of(const Place& place);
  const Layout& keep(Layout layout) { return layouts_.emplace_front(std::move(layout)); }

  // In choices.cpp.
  using Merged = std::vector<std::pair<Pieces, Value>>;
  Value lower_choice(const Term& choice);
  Value merge(const Term& choice, const Pieces& pieces, Merged& merged);
  Value load_chosen(const Term& choice, const Pieces& loads);
  Value choose(const Term& choice, std::span<const Value>& values);
  template <class ValueOf>
  Value choose(const Term& choice, const Pieces& pieces, const ValueOf& value_of);

  const FusedKernel& kernel_;
  const Box* box_;
  SmallVector<Value, 32> values_;
  SmallVector<Touched, 8> touched_;
  SmallVector<Guard, 2> guards_;
  SmallVector<SharedIndex, 2> indices_;
  std::forward_list<Layout, Recycling<Layout>> layouts_;
  std::forward_list<std::uint64_t, Recycling<std::uint64_t>> words_;
  ExportGuard exports_;
};

}  // namespace isokern::detail
