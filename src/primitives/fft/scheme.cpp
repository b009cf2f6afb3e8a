#include "primitives/fft/scheme.hpp"

#include <algorithm>
#include <utility>

#include "device/fft/table.h"
#include "primitives/arithmetic.hpp"

namespace isokern::primitives::fft {
namespace {

// A shorter convolution would err more than a prime's plain sums do.
constexpr std::int64_t least_padded = 512;

// Takes them out of `n`.
std::vector<std::int64_t> take_radices(std::int64_t& n) {
  std::vector<std::int64_t> radices;
  const auto take = [&](std::int64_t radix) {
    for (; n % radix == 0; n /= radix)
      radices.insert(radix > IK_MOST_SMALL_RADIX ? radices.begin() : radices.end(), radix);
  };
  take(4);
  for (std::int64_t radix = 2; radix <= IK_MOST_RADIX; ++radix) take(radix);
  return radices;
}

std::vector<Stage> stages_for(const std::vector<std::int64_t>& radices, std::int64_t span,
                              std::int64_t& entries) {
  const auto reserve = [&](std::int64_t count) {
    return std::exchange(entries, entries + divide_up(count, IK_SLACK) * IK_SLACK);
  };
  std::vector<Stage> stages;
  for (const std::int64_t radix : radices) {
    stages.push_back({radix, span, reserve(span > 1 ? (radix - 1) * IK_TWIDDLE_PITCH(span) : 0),
                      reserve(radix % 2 * (radix / 2) * IK_ROOT_PITCH(radix))});
    span *= radix;
  }
  return stages;
}

Pass pass_over(std::span<const Stage> stages, std::int64_t length, std::int64_t parts = 1) {
  return {.stages = stages.data(),
          .stage_count = int(stages.size()),
          .length = length,
          .parts = parts,
          .span = stages.empty() ? 1 : stages[0].span,
          .radix = radix_of(stages),
          .written = length * parts};
}

void add_passes(std::vector<Pass>& passes, std::span<const Stage> stages, std::int64_t length,
                std::int64_t parts, const PassCost& cost, bool untangles = false) {
  const auto pass_for = [&](std::span<const Stage> run) {
    Pass pass = pass_over(run, length, parts);
    pass.untangles = untangles && pass.span * pass.radix == length;
    return pass;
  };
  for (const auto run : cheapest_runs(stages, [&](auto run) { return cost(pass_for(run)); }))
    passes.push_back(pass_for(run));
}

// The first stage of the whole transform, as a convolution.
std::vector<Pass> bluestein_passes(const Scheme& scheme, const PassCost& cost) {
  const std::int64_t count = scheme.length / scheme.rough;
  std::vector<Pass> passes, whole = {pass_over(scheme.padded_stages, scheme.padded * count)};
  whole[0].convolves = true;
  add_passes(passes, scheme.padded_stages, scheme.padded * count, 1, cost);
  const std::size_t turn = passes.size();
  add_passes(passes, scheme.padded_stages, scheme.padded, count, cost);
  passes[turn].factor = Factor::spectrum;
  if (cost(whole[0]) <= total_cost(passes, cost)) passes = whole;
  passes.front().factor = Factor::chirp;
  passes.back().dechirps = true;
  passes.back().written = scheme.length;
  return passes;
}

}  // namespace

Scheme::Scheme(std::int64_t points, Kind kind)
    : Outline{}, points(points), kind(kind), is_packed(is_real(kind) && points % 2 == 0) {
  rough = length = is_packed ? points / 2 : points;
  const std::vector<std::int64_t> radices = take_radices(rough);
  stages = stages_for(radices, rough, entries);
  if (rough > 1) {
    const std::int64_t least = std::max(least_padded, 2 * rough - 2);
    std::int64_t rest = padded = std::min(
        {power_above(least), 3 * power_above(divide_up(least, 3)), 5 * power_above(divide_up(least, 5))});
    padded_stages = stages_for(take_radices(rest), 1, entries);
    spectrum = std::exchange(entries, entries + padded);
    chirp = std::exchange(entries, entries + divide_up(rough, IK_SLACK) * IK_SLACK);
  }
  if (is_packed) mixing = std::exchange(entries, entries + IK_TWIDDLE_PITCH(length + 1));
  entries = (divide_up(entries, IK_SLACK) + 1) * IK_SLACK;
}

std::int64_t radix_of(std::span<const Stage> stages) {
  return stages.empty() ? 1 : stages.back().span * stages.back().radix / stages.front().span;
}

std::vector<std::span<const Stage>> cheapest_runs(std::span<const Stage> stages,
                                                  const std::function<double(std::span<const Stage>)>& cost) {
  // For each stage, the cost of all from there on, and how many the first run then takes.
  std::vector<std::pair<double, std::size_t>> best(stages.size() + 1, {impossible, 1});
  best.back().first = 0;
  for (std::size_t first = stages.size(); first-- > 0;) {
    for (std::size_t count = stages.size() - first; count > 0; --count) {
      const double total = cost(stages.subspan(first, count)) + best[first + count].first;
      if (total < best[first].first - 1e-9) best[first] = {total, count};
    }
  }
  std::vector<std::span<const Stage>> runs;
  for (std::size_t first = 0; first < stages.size(); first += best[first].second)
    runs.push_back(stages.subspan(first, best[first].second));
  return runs;
}

double total_cost(std::span<const Pass> passes, const PassCost& cost) {
  double total = 0;
  for (const Pass& pass : passes) total += cost(pass);
  return total;
}

std::vector<Pass> cheapest_passes(const Scheme& scheme, const PassCost& cost) {
  std::vector<Pass> passes = scheme.rough > 1 ? bluestein_passes(scheme, cost) : std::vector<Pass>();
  std::vector<Pass> fewer = passes;
  add_passes(passes, scheme.stages, scheme.length, 1, cost);
  if (passes.empty()) passes = {pass_over({}, 1)};
  if (scheme.kind == Kind::from_real && scheme.is_packed) {
    passes.push_back(pass_over({}, scheme.length + 1));
    passes.back().reading = Reading::untangled;
    add_passes(fewer, scheme.stages, scheme.length, 1, cost, true);
    if (!scheme.stages.empty() && total_cost(fewer, cost) <= total_cost(passes, cost)) passes = fewer;
  }
  Pass &first = passes.front(), &last = passes.back();
  first.is_first = last.is_last = true;
  if (scheme.kind == Kind::from_real) {
    first.reading = scheme.is_packed ? Reading::pairs : Reading::reals;
    last.writing = scheme.is_packed ? Writing::complex : Writing::half;
    last.written = scheme.points / 2 + 1;
  } else if (scheme.kind == Kind::to_real) {
    first.reading = scheme.is_packed ? Reading::tangled : Reading::mirrored;
    last.writing = scheme.is_packed ? Writing::pairs : Writing::reals;
    last.written = scheme.points;
  }
  return passes;
}

}  // namespace isokern::primitives::fft
