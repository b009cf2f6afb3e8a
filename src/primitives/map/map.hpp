#pragma once

#include "core/internal.hpp"
#include "primitives/kernel_family.hpp"
#include "primitives/operand.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern::primitives {

/// Runs the family's one snippet for every item of `shape`. With `source`, it only writes there the
/// text that it would compile. A launch that `continues` the one before does not count as another.
void map(const KernelFamily& family, runtime::Context& context, Operands operands, const Shape& shape,
         std::string* source = nullptr, bool continues = false);

/// Copies items of equal size between views on one device. `from` broadcasts, and must not overlap `to`.
void copy(const runtime::View& to, const runtime::View& from);

/// The view itself if it is contiguous, else a contiguous copy.
runtime::View contiguous(const runtime::View& view);
runtime::View duplicate(const runtime::View& view);

}  // namespace isokern::primitives
ISOKERN_INTERNAL_END
