#pragma once

#include "primitives/iteration.hpp"
#include "primitives/kernel_family.hpp"
#include "primitives/reduce/skeleton.hpp"

namespace isokern::primitives {

struct Reducer {
  KernelFamily family;
  ReduceSpec spec;
};

/// Reduces the axes `along` of `shape` by the tree. Each of `results` gets one item for each index of the
/// other axes, in C order. With `source`, it only writes there the text that it would compile.
void reduce(const Reducer& reducer, runtime::Context& context, Operands operands, const Shape& shape,
            AxisMask along, std::span<runtime::Buffer* const> results, std::string* source = nullptr);

}  // namespace isokern::primitives
