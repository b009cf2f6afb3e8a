#include "primitives/fft/gpu_plan.hpp"

#include <algorithm>
#include <cmath>

#include "device/fft/table.h"
#include "isokern/error.hpp"
#include "primitives/arithmetic.hpp"
#include "primitives/fft/tuning.hpp"

namespace isokern::primitives::fft {
namespace {

constexpr int bank_row_bytes = 128, sector_bytes = 32, warp = 32, no_gap = 1 << 30;

std::vector<Round> rounds_for(const Pass& pass, const GpuProblem& problem) {
  const auto cost = [&](std::span<const Stage> run) {
    const std::int64_t radix = radix_of(run);
    if (run.size() == 1) return 1 + 1e-4 * double(std::min<std::int64_t>(radix * radix, 256));
    // Larger rounds pay only where they save a trade, and the pass has little else to do.
    const bool may_be_large = pass.radix > 32 && !pass.untangles;
    if (run[0].radix > IK_MOST_SMALL_RADIX ||
        radix > (may_be_large ? tuning::gpu_fft_largest_round(problem.item_bytes) : tuning::gpu_fft_points))
      return impossible;
    return 1 + 1e-4 * double(radix * radix) + (radix > tuning::gpu_fft_points ? 0.6 : 0);
  };
  std::vector<Round> rounds;
  for (const auto run : cheapest_runs(stages_of(pass), cost)) {
    Round& round = rounds.emplace_back(Round{run, int(radix_of(run)), int(run[0].span / pass.span)});
    const std::int64_t pairs = round.radix / 2 + 1, most = tuning::gpu_fft_block_bytes / problem.item_bytes;
    if (run[0].radix > IK_MOST_SMALL_RADIX) round.block = int(divide_up(pairs, divide_up(pairs, most)));
  }
  int block = 0;
  for (const Round& round : rounds) block = std::max(block, round.block);
  for (Round& round : rounds) round.block = round.block ? block : 0;
  if (rounds.empty()) rounds.push_back({{}, 1, 1});
  return rounds;
}

// Chooses the width and the threads that leave the fewest of them idle.
void share_work(GpuTiling& tiling, const Pass& pass, const GpuProblem& problem, int least, int most,
                int step) {
  int largest = 0;
  for (const Round& round : tiling.rounds) largest = std::max(largest, round.outputs());
  const int most_threads = int(std::min<std::size_t>(problem.limits.group_threads, 1024));
  const int wanted = pass.radix == 1 ? 4 : std::max(largest, tuning::gpu_fft_points);
  double best = impossible;
  for (int width = least; width <= most; width += step) {
    for (int threads = std::min(warp, most_threads); threads <= most_threads; threads += warp) {
      int held = 0;
      double slots = 0;
      for (const Round& round : tiling.rounds) {
        const std::int64_t work = width * pass.radix / round.radix * round.blocks(),
                           own = divide_up(work, threads);
        held = std::max(held, int(own) * round.outputs());
        slots += double(own * threads + divide_up(work, warp) * warp) / double(2 * work);
      }
      const int registers = held * problem.item_bytes / 4 + tuning::gpu_fft_other_registers;
      if (registers > 200 || registers * threads > tuning::gpu_registers) continue;
      const double cost = slots / double(tiling.rounds.size()) +
                          0.25 * std::max(0.0, std::log2(double(held) / wanted)) +
                          0.1 * std::max(0.0, std::log2(double(wanted) / held)) +
                          0.04 * std::abs(std::log2(threads / double(tuning::gpu_fft_threads)));
      if (cost < best) best = cost, tiling.width = width, tiling.threads = threads, tiling.held = held;
    }
  }
}

// All but the places in shared memory. It has no threads if nothing fits.
GpuTiling rough_tiling(const Pass& pass, const GpuProblem& problem) {
  GpuTiling tiling{rounds_for(pass, problem)};
  const bool reads_across = problem.inner > 1 || pass.columns() > 1;
  const bool writes_across = problem.inner > 1 || pass.span > 1 || pass.radix == 1;
  for (Round& round : tiling.rounds) round.is_across = reads_across;
  if (tiling.rounds.size() > 1) tiling.rounds.back().is_across = writes_across;
  for (Round& round : tiling.rounds) round.is_across = round.is_across || round.block;
  const auto is_scattered = [&](const Round& round, bool is_across) {
    return round.block ||
           (!is_across && pass.radix > 1 && pass.radix / round.radix * problem.item_bytes < sector_bytes);
  };
  tiling.stages_input = is_scattered(tiling.rounds.front(), reads_across);
  tiling.stages_output = is_scattered(tiling.rounds.back(), writes_across) || pass.untangles;

  const auto fitting = [&](std::size_t bytes, int cell_bytes) {
    return int(bytes / cell_bytes / (pass.radix + pass.radix / 16 + 2));
  };
  const bool may_split =
      !tiling.stages_input && !tiling.stages_output && std::ranges::none_of(tiling.rounds, &Round::block);
  const std::size_t shared = problem.limits.most_local_bytes() - 64;
  const int most = fitting(shared, problem.item_bytes / (may_split ? 2 : 1));
  // A double fills the banks' width by itself, so splitting costs little, and leaves more cache for the
  // twiddles.
  const int whole = fitting(problem.item_bytes == 16 ? std::min(shared, tuning::gpu_fft_roomy_bytes) : shared,
                            problem.item_bytes);
  const std::int64_t column_bytes = pass.radix * problem.item_bytes;
  const int usual = std::clamp(int(tuning::gpu_fft_tile_bytes / column_bytes), 1, std::max(most, 1));
  if (reads_across) {
    // A run of columns fills a cache line, or two if rows start anywhere within one.
    const bool is_ragged =
        pairs_columns(pass) || (problem.inner > 1 && problem.inner * problem.item_bytes % sector_bytes != 0);
    int width = (is_ragged ? 256 : 128) / problem.item_bytes;
    while (width * problem.item_bytes > 64 && std::size_t(width * column_bytes) > tuning::gpu_fft_roomy_bytes)
      width /= 2;
    width = std::min<int>(width, power_above(problem.inner * pass.columns()));
    for (; width > pairs_columns(pass) && !tiling.threads; width /= 2) {
      if (width <= most)
        share_work(tiling, pass, problem, width, std::max(width, usual),
                   std::max<int>(width, power_below(usual / 16)));
    }
  } else if (most > 0) {
    const std::int64_t step = power_below(usual / 32);
    share_work(tiling, pass, problem, int(step), usual, int(step));
  }
  tiling.splits = may_split && tiling.width > whole;
  return tiling;
}

int bank_conflicts(const GpuTiling& tiling, const Pass& pass, std::int64_t inner, int cell_bytes) {
  const int lanes = bank_row_bytes / cell_bytes;
  int conflicts = 0;
  const auto add = [&](const Round& round, bool is_output) {
    const int count = int(pass.radix) / round.radix;
    for (int first = 0; first < std::min(4 * warp, count * tiling.width); first += lanes) {
      int uses[warp] = {};
      for (int work = first; work < std::min(first + lanes, count * tiling.width); ++work) {
        const int column = round.is_across ? work % tiling.width : work / count,
                  j = round.is_across ? work / tiling.width : work % count;
        const int point = is_output ? j / round.span * round.span * round.radix + j % round.span : j;
        ++uses[(column * tiling.pitch + point + point / tiling.gap) % lanes];
      }
      conflicts += std::ranges::max(uses);
    }
  };
  const Round &first = tiling.rounds.front(), &last = tiling.rounds.back();
  if (tiling.stages_input) add({{}, 1, 1, inner > 1 || pass.columns() > 1}, true);
  for (const Round& round : tiling.rounds) {
    if (&round != &first || tiling.stages_input || pass.convolves) add(round, false);
    if (&round != &last || tiling.stages_output || pass.convolves) add(round, true);
  }
  if (tiling.stages_output) add({{}, 1, 1, inner > 1 || pass.span > 1}, false);
  return conflicts;
}

int resident_groups(const GpuTiling& tiling, const Pass& pass, const GpuProblem& problem) {
  const int points = tiling.held + 2 * tiling.rounds[0].block, words = points * problem.item_bytes / 4;
  const auto groups = [&](int registers) {
    return tuning::gpu_registers / (std::max(64, registers) * tiling.threads);
  };
  // These keep more in flight than their points.
  const bool is_busy = pass.reading == Reading::tangled || (tiling.stages_input && !tiling.rounds[0].block);
  const int by_registers = is_busy && groups(3 * words) >= 2 ? groups(3 * words) : groups(2 * words);
  return std::clamp(std::min(by_registers, int(problem.limits.most_local_bytes() / tiling.shared_bytes)), 1,
                    16);
}

}  // namespace

double gpu_cost(const Pass& pass, const GpuProblem& problem) {
  if (pass.radix > 1 << 15) return impossible;
  const GpuTiling tiling = rough_tiling(pass, problem);
  if (!tiling.threads) return impossible;
  const std::int64_t tile_bytes = tiling.width * pass.radix * problem.item_bytes,
                     run_bytes =
                         std::int64_t(tiling.width) * problem.item_bytes / (pairs_columns(pass) ? 2 : 1);
  const bool is_narrow = tiling.width < problem.inner * pass.columns();
  const double waste = !is_narrow || run_bytes >= 128 ? 0 : run_bytes >= 64 ? 0.1 : run_bytes >= 32 ? 0.5 : 3;
  const double trips = 1 + waste * (pairs_columns(pass) ? 2 : 1) + (tile_bytes > 100 << 10 ? 0.35 : 0) +
                       0.03 * double(tiling.rounds.size()) + 1e-5 * double(pass.radix);
  return trips * double(pass.length * pass.parts);
}

GpuTiling tiling_for_gpu(const Pass& pass, const GpuProblem& problem) {
  GpuTiling best = rough_tiling(pass, problem);
  if (!best.threads) throw DeviceError("fft: the device has too little local memory");
  const int cell_bytes = problem.item_bytes / (best.splits ? 2 : 1), radix = int(pass.radix);
  const bool has_prime = std::ranges::any_of(best.rounds, &Round::block);
  const bool shares = best.rounds.size() > 1 || best.stages_input || best.stages_output;
  int fewest = INT32_MAX;
  GpuTiling tried = best;
  for (const int gap : {no_gap, best.rounds[0].radix, 16, 32}) {
    if (gap < 8 || (has_prime && gap != no_gap)) continue;
    tried.gap = gap;
    for (int extra = 0; extra < bank_row_bytes / cell_bytes; ++extra) {
      tried.pitch = radix + (radix - 1) / gap + extra;
      tried.shared_bytes = std::size_t(shares ? tried.pitch * tried.width : 1) * cell_bytes;
      if (tried.shared_bytes > problem.limits.most_local_bytes() - 64 || extra > std::max(1, radix / 4))
        break;
      const int conflicts = bank_conflicts(tried, pass, problem.inner, cell_bytes);
      if (conflicts < fewest) fewest = conflicts, best = tried;
    }
  }
  best.resident = resident_groups(best, pass, problem);
  return best;
}

}  // namespace isokern::primitives::fft
