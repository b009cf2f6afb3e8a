#pragma once

#include "codegen/scan_sort.hpp"
#include "primitives/iteration.hpp"
#include "primitives/kernel_family.hpp"

namespace isokern::primitives {

/// Tests set this to run the one-pass scan and sort on an OpenCL device that is known to allow them.
inline bool groups_may_wait_on_opencl = false;

/// Whether a group may wait for one that started before it. OpenCL does not promise that.
inline bool groups_may_wait(const runtime::Context& context) {
  return context.info().kind == DeviceKind::cuda || (groups_may_wait_on_opencl && !context.is_cpu());
}

struct Scanner {
  KernelFamily family;
  codegen::ScanSpec spec;
};

/// Scans the axes `along` of `shape` by the tree, once for each index of the other axes. The input may be
/// evaluated more than once, and must not read what another item's output writes. All scratch is taken
/// before any output is written. With `source`, it only writes there the text that it would compile.
void scan(const Scanner& scanner, runtime::Context& context, Operands operands, const Shape& shape,
          AxisMask along, std::string* source = nullptr);

}  // namespace isokern::primitives
