// What fuses and what is stored. No result depends on it.
#pragma once

#include "graph/fuser.hpp"

namespace isokern::detail {

/// In the order in which they run.
using Kernels = std::vector<FusedKernelPtr>;

/// Turns the lazy part of a graph into kernels, from the readers down to their inputs. Needs the graph's lock
/// for as long as it is used.
class Schedule {
 public:
  /// It adds to `kernels`, which the caller must free after the lock.
  Schedule(Survey& survey, Kernels& kernels);

  void store(const Storage& target) { facts_[target.notes.slot].is_target = true; }
  /// Says that its recipe will not be needed again, though it has a name.
  void let_go(const Storage& value) { facts_[value.notes.slot].is_let_go = true; }
  /// A kernel that runs last, and whose outputs the caller gives.
  FusedKernel& last_kernel(runtime::Context& context, const Shape& shape, FusedKernel::Kind kind);
  int want(FusedKernel& kernel, const Input& input) { return fuser_.want(kernel, input); }

  void decide();
  /// Whether it holds several rounds of a loop that has been read after ever other numbers of them. Each
  /// number would be a kernel of its own.
  bool has_uneven_rounds() const;
  /// Whether a writer waits for one of the sources, and should go first.
  bool must_yield() const;
  /// Notes in the graph that the kernels will run, and holds their sources. Unless it `counts`, what
  /// they compute without storing is not held against a later evaluation.
  void accept(bool counts = true);

  /// For the search for orphans.
  bool stores_like(std::uint32_t signature) const;

 private:
  struct Facts {
    bool is_target = false, is_let_go = false;
    bool has_new_reader = false;      ///< One that was never computed.
    bool has_lasting_reader = false;  ///< One that stays lazy, and outlives this evaluation.
    bool is_stored = false, is_carried = false;
    double items_computed = 0;
  };
  using Uses = std::span<const Use>;

  void decide(const Node& node);
  bool is_loop_state(const Node& node, const Facts& facts, bool is_wanted_later) const;
  bool try_to_fuse(const Node& node, Uses uses, double items_computed);
  void place_in_kernel(const Node& node, Uses uses, bool lasts);
  void place_by_columns(Output output, int stage);
  FusedKernel& kernel_for(const Storage& storage, int stage);

  Survey& survey_;
  Kernels& kernels_;
  Fuser fuser_;
  SmallVector<Facts, 16> facts_;
  SmallVector<std::uint32_t, 4> carried_signatures_;
};

}  // namespace isokern::detail
