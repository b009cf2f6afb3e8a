#pragma once

#include "primitives/product/matrices.hpp"

namespace isokern::primitives {

struct ProductSkeleton {
  /// `dots` exist on the CPU alone.
  enum Method { tiles, direct, dots };
  /// A GPU's thread has `own_rows` by `own_columns` cells. A factor's `raw_run` is how many items can be
  /// moved at once as they lie, and 0 if they must be converted.
  ISOKERN_CONSTANTS(method, is_chain, is_short, uses_tensor_cores, threads, resident, tile_rows, tile_columns,
                    own_rows, own_columns, chunk, stages, turns, near, far, kept, swapped, value_bytes,
                    is_integer, is_complex, result_is_dense, left_runs_inward, left_is_dense, left_raw_run,
                    right_runs_inward, right_is_dense, right_raw_run);
  /// Each of the `spans` has `cells` results of its own.
  ISOKERN_NUMBERS(rows, columns, length, left_step, right_step, result_down, result_across, tile_rows,
                  tile_columns, tiles_down, tiles_across, span, spans, cells, tiles, scratch_bytes);
  ISOKERN_BUFFERS(results, scratch);
};

/// What the skeleton computes in. Integers wrap, so they are unsigned.
DType product_value(DType dtype, bool is_cpu);

std::string product_source(const codegen::Translation& translation, const codegen::Form& form,
                           const ProductSkeleton::Constants& constants, DType dtype,
                           const codegen::Target& target);

}  // namespace isokern::primitives
