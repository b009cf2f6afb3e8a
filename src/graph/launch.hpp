// Hands a list of steps to the primitive that runs it.
#pragma once

#include "graph/fused.hpp"
#include "graph/steps.hpp"

namespace isokern::detail {

/// `operands` are the steps', then an unused one for `i`. A launch that `continues` the one before does not
/// count.
void launch_map(const Steps& steps, runtime::Context& context, primitives::Operands operands,
                const Shape& shape, bool continues);
/// Each of `results` gets one fold's values.
void launch_reduce(const Steps& steps, runtime::Context& context, primitives::Operands operands,
                   const Shape& shape, primitives::AxisMask along, std::span<runtime::Buffer* const> results);
/// A map whose steps use folds along the last axes. If it `stores_folds`, each row has one item of each
/// result.
void launch_rows(const Steps& steps, runtime::Context& context, primitives::Operands operands,
                 const Shape& shape, primitives::AxisMask along, bool stores_folds);

/// Whether a kernel of this many rows is better off with one more fold along them than with that fold stored.
bool can_fuse_rows(const FusedKernel& kernel, std::int64_t rows, std::int64_t length, DType item);

/// For `explain`.
std::string describe(const Steps& steps, FusedKernel::Kind kind);

}  // namespace isokern::detail
