#pragma once

#include <forward_list>

#include "graph/exports.hpp"
#include "graph/journal.hpp"
#include "graph/storage.hpp"
#include "isokern/kernel.hpp"
#include "kernels/fused_arguments.hpp"

namespace isokern::detail {

/// The device of the arrays among the arguments, else the one given, else the default.
runtime::Context& context_of(std::string_view kernel, ListOf<Argument> arguments,
                             std::optional<Device> given);

/// Whether an array of `given` items may be passed for a parameter of `declared` ones.
bool accepts(DType declared, DType given);

struct BoundScalar {
  Scalar value;
  const runtime::Variable* variable = nullptr;  ///< For an array, while a function is recorded.
};

/// A scalar, or an array of one item, as a parameter's dtype. Errors name the kernel and the parameter.
BoundScalar bind_scalar(std::string_view kernel, std::string_view parameter, DType declared,
                        const Argument& argument);

std::vector<KernelParameter> describe_parameters(const primitives::KernelFamily& family, Device device);

/// While the journal is open: notes a call around `work`, which makes it and returns its new arrays.
std::vector<Array> run_journaled(const primitives::KernelFamily& family, ListOf<Argument> arguments,
                                 const CallOptions& options, const std::function<std::vector<Array>()>& work);

/// A list of arguments with more at its end. The first may be empty, or end in a comma.
std::string with_arguments(const std::string& arguments, std::string_view more);

/// Checks one call of a user's kernel, and turns its arguments into operands. Views that the kernel cannot
/// take as they are, and inputs that an output overlaps, go through copies.
class KernelCall {
 public:
  KernelCall(const primitives::KernelFamily& family, ListOf<Argument> arguments, const CallOptions& options,
             bool fuses = false, bool overlaps = false);

  runtime::Context& context() const { return context_; }
  primitives::Operands operands() const { return {operands_.data(), operands_.size()}; }
  /// If the call `fuses`, the arguments that the kernel must compute, or null for none.
  const FusedArguments* fused() const { return fused_.get(); }
  /// Its items, in C order, are the values of `i`.
  const Shape& shape() const { return index_.shape; }
  /// If the call `overlaps`, it has not waited for items that are on their way. This is the part of its shape
  /// that needs none of them. If there is no such part, it waits.
  std::optional<Box> clear_of_arrivals();
  void finish_arrivals(bool last_axis_only);
  /// After the launch: copies results back to the views that needed it.
  void finish();

 private:
  void check_arguments();
  void choose_range(const CallOptions& options);
  bool may_compute(std::size_t k) const;
  void bind_lazy_arrays(std::span<const std::size_t> lazy);
  std::optional<Layout> walk_of(const Layout& layout) const;
  primitives::Operand bind_array(std::size_t k);
  bool overlaps_output(std::size_t k) const;
  runtime::View copy_of(std::size_t k, const runtime::View& original);
  void check_length(std::size_t k) const;

  const primitives::KernelFamily& family_;
  ListOf<Argument> arguments_;
  runtime::Context& context_;
  const std::vector<codegen::Parameter>& parameters_;
  const Array* first_array_ = nullptr;
  Progression range_;
  bool fuses_, overlaps_, keeps_shape_ = false;
  Layout index_;
  primitives::OperandList operands_;
  ExportGuard exports_;
  SmallVector<const Handle*, 8> arriving_;
  // Operands point into these.
  std::unique_ptr<FusedArguments> fused_;
  std::forward_list<BoundScalar> scalars_;
  std::forward_list<runtime::View> views_;
  std::vector<std::pair<runtime::View, runtime::View>> write_backs_;
  std::vector<std::pair<std::size_t, runtime::View>> shared_copies_;  ///< By argument.
};

/// From any kind of kernel's public definition.
template <class Definition>
codegen::KernelText text_of(const Definition& definition, std::vector<codegen::Snippet> snippets,
                            std::vector<DType> dtypes = {}) {
  return {definition.arguments, definition.preamble, std::move(snippets), definition.options,
          std::move(dtypes),    definition.math,     definition.language};
}

}  // namespace isokern::detail
