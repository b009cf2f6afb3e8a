#pragma once

#include "primitives/iteration.hpp"
#include "primitives/kernel_family.hpp"
#include "primitives/scan/skeleton.hpp"

namespace isokern::primitives {

struct Scanner {
  KernelFamily family;
  ScanSpec spec;
};

/// Scans the axes `along` of `shape` by the tree, once for each index of the other axes. The input may be
/// evaluated more than once, and must not read what another item's output writes. All scratch is taken
/// before any output is written. With `source`, it only writes there the text that it would compile.
void scan(const Scanner& scanner, runtime::Context& context, Operands operands, const Shape& shape,
          AxisMask along, std::string* source = nullptr);

}  // namespace isokern::primitives
