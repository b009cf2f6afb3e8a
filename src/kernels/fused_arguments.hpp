// Lazy arrays that a user's kernel computes item by item, instead of loading them.
#pragma once

#include "core/lru_cache.hpp"
#include "graph/evaluate.hpp"
#include "graph/lowering.hpp"
#include "primitives/kernel_family.hpp"

namespace isokern::detail {

class FusedArguments {
 public:
  /// Each input has the kernel's shape, and is for one of `parameters`. The graph may decide to store some.
  FusedArguments(runtime::Context& context, const Shape& shape, std::span<const Input> inputs,
                 std::span<const std::size_t> parameters);

  bool is_empty() const { return computed_.empty(); }
  bool computes(std::size_t parameter) const;
  /// They follow the kernel's own.
  const primitives::OperandList& operands() const { return lowering_.steps.operands; }
  std::string key() const;
  primitives::KernelFamily added_to(const primitives::KernelFamily& family) const;

 private:
  FusedInputs inputs_;
  Lowering lowering_;
  std::vector<std::pair<std::size_t, Value>> computed_;
};

/// A kernel, and what it becomes for each set of expressions. `Kernel` is a family, or one with a `spec`.
template <class Kernel>
class Fusing {
 public:
  template <class Make>
  explicit Fusing(const Make& make) : plain(make()) {}

  /// `fused` may be null. The result must not outlive this object.
  std::shared_ptr<const Kernel> with(const FusedArguments* fused) const {
    if (!fused) return {std::shared_ptr<void>(), &plain};
    return variants_.get(fused->key(), [&] {
      if constexpr (requires { plain.spec; }) {
        return std::shared_ptr<Kernel>(new Kernel{fused->added_to(plain.family), plain.spec});
      } else {
        return std::shared_ptr<Kernel>(new Kernel(fused->added_to(plain)));
      }
    });
  }

  const Kernel plain;

 private:
  mutable LruCache<Kernel> variants_{64};
};

}  // namespace isokern::detail
