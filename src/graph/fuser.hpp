// Writes recipes into kernels' terms. The schedule decides which.
#pragma once

#include "graph/fused.hpp"
#include "graph/survey.hpp"

namespace isokern::detail {

/// A kernel's wish for a node's items. Its term loads them, unless the node's recipe is written in its stead.
struct Use {
  FusedKernel* kernel;
  int place, term;
  bool needs_memory;  ///< For a gather, or as another dtype.
  int next;           ///< The node's next use, or -1.

  const Place& where() const { return kernel->places[place]; }
};

class Fuser {
 public:
  explicit Fuser(Survey& survey) : survey_(survey), first_use_(survey.nodes().size(), -1) {}

  /// The term for an input that broadcasts to the kernel's shape.
  int want(FusedKernel& kernel, const Input& input);
  /// The term for all of a node's items, in a kernel of its shape or, for a fold, of its input's.
  int write_whole(FusedKernel& kernel, const Storage& storage);
  /// The same for a slice of an elementwise node, in a kernel of the slice's shape.
  int write_part(FusedKernel& kernel, const Storage& storage, const Layout& positions);

  SmallVector<Use, 8> uses_of(const Storage& storage) const;

  /// Whether strides can express what the recipe reads for this use, and the kernel has room for it.
  bool can_write(const Storage& storage, const Use& use);
  /// Replaces the use's load by the recipe. A fold is unrolled.
  void write(const Storage& storage, const Use& use);
  /// Replaces it by a fold along the kernel's rows.
  void write_row_fold(const Storage& storage, const Use& use);

 private:
  /// The place of each input, or of each item of an unrolled fold: -1 for a number, and for a part of a join
  /// that is not wanted. False if one has no layout.
  bool input_places(const Storage& storage, FusedKernel& kernel, int place, SmallVector<int, 4>& places);
  bool join_places(const Storage& storage, FusedKernel& kernel, int place, SmallVector<int, 4>& places);
  bool fold_places(const Storage& storage, FusedKernel& kernel, int place, SmallVector<int, 4>& places);

  int want(FusedKernel& kernel, const Input& input, int place);
  int want_items(FusedKernel& kernel, Storage& storage, DType dtype, int place);
  int load(FusedKernel& kernel, Storage& storage, DType dtype, int place, bool needs_memory);
  Term recipe_term(const Storage& storage, FusedKernel& kernel, int place);
  Term unrolled(const Storage& storage, FusedKernel& kernel, std::span<const int> places);
  Term fold_term(const Storage& storage, FusedKernel& kernel);

  Survey& survey_;
  SmallVector<int, 16> first_use_;
  SmallVector<Use, 16> uses_;
};

}  // namespace isokern::detail
