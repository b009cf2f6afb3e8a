// Chooses between the two ways to fill the lanes, and cuts the passes. Costs are cycles for a vector of
// points.
#include "primitives/fft/cpu_plan.hpp"

#include <cmath>

#include "core/files.hpp"
#include "device/fft/table.h"
#include "isokern/device.hpp"
#include "primitives/arithmetic.hpp"
#include "primitives/fft/tuning.hpp"
#include "runtime/thread_pool.hpp"

namespace isokern::primitives::fft {
namespace {

double stage_cycles(const Pass& pass) {
  double cycles = 0;
  for (const Stage& stage : stages_of(pass)) cycles += 2 + 0.5 * double(stage.radix);
  return pass.convolves ? 2 * cycles : cycles;
}

std::vector<std::uint16_t> digit_reversal(const Pass& pass) {
  std::vector<std::uint16_t> order = {0};
  for (const Stage& stage : stages_of(pass)) {
    std::vector<std::uint16_t> next;
    for (const std::size_t place : order) {
      for (std::size_t q = 0; q < std::size_t(stage.radix); ++q)
        next.push_back(std::uint16_t(q * order.size() + place));
    }
    order = std::move(next);
  }
  return order;
}

std::int64_t stretch_of(const Pass& pass) { return pass.span > 1 ? pass.span : pass.columns(); }

struct Way {
  std::int64_t vector_bytes, item_bytes;  // both of complex items
  Batch batch;
  bool lanes_take_rows, bands_run_inward, stays_in_cache;

  std::int64_t lanes() const { return vector_bytes / item_bytes; }
  std::int64_t neighbours(const Pass& pass) const {
    return !lanes_take_rows ? stretch_of(pass) : bands_run_inward ? batch.inner : batch.outer;
  }

  double move_cycles(const Pass& pass, bool points_are_neighbours) const {
    const double consecutive = 4, transposed = 8, scattered = 4 + 2.5 * double(lanes());
    if (lanes_take_rows && bands_run_inward) return consecutive;
    if (batch.inner > 1) return scattered + (!lanes_take_rows && points_are_neighbours ? transposed : 0);
    if (!points_are_neighbours || pass.radix == 1) return lanes_take_rows ? scattered : consecutive;
    return transposed * double(divide_up(2 * pass.radix, lanes()) * lanes()) / double(2 * pass.radix);
  }

  double operator()(const Pass& pass) const {
    const std::int64_t bytes = pass.radix * vector_bytes * (1 + pass.convolves);
    if (bytes > tuning::cpu_fft_largest_tile || (pass.untangles && pass.span > 1)) return impossible;
    const double idle = double(divide_up(neighbours(pass), lanes()) * lanes()) / double(neighbours(pass));
    const double spill = 3 * std::max(0.0, std::log2(double(bytes) / tuning::cpu_fft_near_tile));
    const double cycles = move_cycles(pass, lanes_take_rows && pass.columns() == 1) +
                          move_cycles(pass, pass.span == 1) + stage_cycles(pass) + spill +
                          (stays_in_cache ? 0 : tuning::cpu_fft_trip_cycles);
    return (cycles * idle + tuning::cpu_fft_tile_cycles / double(pass.radix * width(pass)) +
            1e-4 * double(pass.radix)) *
           double(pass.length * pass.parts);
  }

  int width(const Pass& pass) const {
    const std::int64_t bytes = pass.radix * vector_bytes * (1 + pass.convolves);
    const bool jumps = !stays_in_cache && (!lanes_take_rows || bands_run_inward);
    const std::int64_t wanted =
        std::max(jumps ? tuning::cpu_fft_run_bytes / vector_bytes : 1, tuning::cpu_fft_near_tile / 2 / bytes);
    const std::int64_t vectors = divide_up(neighbours(pass), lanes());
    const std::int64_t most =
        std::min({wanted, tuning::cpu_fft_largest_tile / bytes, std::int64_t(widest_tile)});
    return int(divide_up(vectors, divide_up(vectors, std::max<std::int64_t>(most, 1))));
  }
};

}  // namespace

const Engine& cpu_engine() {
#ifdef __x86_64__
  static const Engine& engine = []() -> const Engine& {
    std::string most;
#ifdef ISOKERN_TEST_HOOKS
    most = setting("ISOKERN_TEST_VECTOR_BYTES");
#endif
    if (most == "16" || !__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
      return plain_engine;
    const bool is_wide =
        most != "32" && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq");
    return is_wide ? avx512_engine : avx2_engine;
  }();
  return engine;
#else
  return plain_engine;
#endif
}

std::size_t row_cost(const Pass& pass) {
  return std::size_t(double(pass.length * pass.parts) * (1 + stage_cycles(pass) / 8));
}

CpuTiling tiling_for_cpu(const Scheme& scheme, std::int64_t item_bytes, Batch batch) {
  const std::int64_t vector_bytes = 2 * cpu_engine().vector_bytes, rows = batch.outer * batch.inner;
  const std::int64_t longest = std::max(scheme.length + 1, scheme.length / scheme.rough * scheme.padded);
  const bool is_small = rows * longest * item_bytes <= tuning::cpu_fft_cached_bytes;
  const bool may_chain = longest * item_bytes <= tuning::cpu_fft_cached_bytes &&
                         (rows >= 4 * cpu_threads() || rows % cpu_threads() == 0 ||
                          !runtime::is_worth_threads(2 * rows * longest));
  CpuTiling best;
  Way chosen{};
  double least = impossible;
  for (const Way& way : {Way{vector_bytes, item_bytes, batch, false, false, is_small || may_chain},
                         Way{vector_bytes, item_bytes, batch, true, false, is_small},
                         Way{vector_bytes, item_bytes, batch, true, true, is_small}}) {
    if (way.bands_run_inward && batch.inner == 1) continue;
    std::vector<Pass> passes = cheapest_passes(scheme, way);
    // Every way makes the first trip through memory.
    const double trip =
        way.stays_in_cache && !is_small ? tuning::cpu_fft_trip_cycles * double(scheme.length) : 0;
    const double cost = total_cost(passes, way) + trip;
    if (cost < least) least = cost, chosen = way, best.passes = std::move(passes);
  }
  best.lanes_take_rows = chosen.lanes_take_rows;
  best.bands_run_inward = chosen.bands_run_inward;
  best.chains = !chosen.lanes_take_rows && may_chain && best.passes.size() > 1;
  best.row_bytes = best.chains ? divide_up(longest * item_bytes, 4096) * 4096 + 1024 : 0;
  for (const Pass& pass : best.passes) {
    const int width = chosen.width(pass);
    const std::int64_t stretch = stretch_of(pass), most = chosen.lanes_take_rows ? 1 : width * chosen.lanes();
    best.tiles.push_back(
        {digit_reversal(pass), width, pass.parts * pass.columns() / stretch * divide_up(stretch, most)});
    const std::int64_t points = 2 * width * (pass.radix + 1) + chosen.lanes();
    best.tile_bytes = std::max<std::size_t>(best.tile_bytes, points * vector_bytes);
  }
  return best;
}

}  // namespace isokern::primitives::fft
