// Shares a transform's tiles among the CPU's threads. Only an expression that feeds it is ever compiled.
#include <bit>

#include "core/text.hpp"
#include "primitives/arithmetic.hpp"
#include "primitives/fft/cpu_plan.hpp"
#include "primitives/fft/tables.hpp"
#include "primitives/fft/tuning.hpp"
#include "runtime/host_launch.hpp"

namespace isokern::primitives::fft {
namespace {

struct FetchSkeleton {
  ISOKERN_CONSTANTS(runs_along);
  ISOKERN_NUMBERS(run, pass, scale);
  ISOKERN_BUFFERS(plan, table, result);
};

char* thread_scratch(std::size_t bytes) {
  struct alignas(64) CacheLine {
    char bytes[64];
  };
  thread_local std::vector<CacheLine> lines;
  if (lines.size() * sizeof(CacheLine) < bytes) lines = std::vector<CacheLine>(bytes / sizeof(CacheLine) + 1);
  return lines[0].bytes;
}

// All the rows on one side of a pass. Strides are in bytes.
struct Side {
  char* first;
  std::int64_t outer, point, inner;
  Fetch fetch = nullptr;
  const void* arguments = nullptr;
  std::int64_t ahead = 0;
};

struct Work {
  std::size_t pass;
  Side from;
  char* result;
  const void* table;
  double scale;
};

class CpuPlan final : public Plan {
 public:
  CpuPlan(std::int64_t points, Kind kind, DType real, Batch batch)
      : Plan(points, kind, real),
        batch_(batch),
        real_bytes_(std::int64_t(real.size())),
        tiling_(tiling_for_cpu(scheme, 2 * real_bytes_, batch)),
        is_far_(batch.outer * batch.inner * scheme.length * 2 * real_bytes_ > tuning::cpu_fft_cached_bytes) {
    passes = tiling_.passes;
    chains = tiling_.chains;
  }

  void launch(std::size_t pass, const Request& request) const override {
    if (request.source.computed) return launch_fetching(pass, request);
    const runtime::View& view = request.source.view;
    const auto bytes = std::int64_t(view.dtype.size());
    const Shape strides =
        view.layout.reshaped({batch_.outer, view.layout.shape[request.axis], batch_.inner})->strides;
    request.context.queue.call(
        {{view.buffer.get(), request.result.buffer.get(), request.table.get()}},
        [self = shared_from_this(), this, &context = request.context, pass, scale = request.scale,
         offset = view.byte_offset(),
         side = Side{nullptr, strides[0] * bytes, strides[1] * bytes, strides[2] * bytes}](
            runtime::Memories memories) {
          Work work{pass, side, static_cast<char*>(memories[1]), memories[2], scale};
          work.from.first = static_cast<char*>(memories[0]) + offset;
          runtime::HostLaunch(context, "fft")
              .run(pieces(pass), cost(pass),
                   [&](std::int64_t begin, std::int64_t end) { run(work, begin, end); });
        });
  }

  void run_here(std::vector<std::complex<double>>& row) const {
    const std::vector<double> table = host_table(scheme);
    std::vector<std::complex<double>> other(row.size());
    for (std::size_t pass = chains ? passes.size() - 1 : 0; pass < passes.size(); ++pass, row.swap(other)) {
      const Work work{pass, contiguous(row.data(), scheme.length, sizeof row[0]),
                      reinterpret_cast<char*>(other.data()), table.data(), 1};
      const runtime::StandardFloatMode mode;
      run(work, 0, pieces(pass));
    }
  }

 private:
  Side contiguous(void* first, std::int64_t points, std::int64_t bytes) const {
    return {static_cast<char*>(first), points * batch_.inner * bytes, batch_.inner * bytes, bytes};
  }

  std::int64_t band_rows(std::size_t pass) const {
    return tiling_.lanes_take_rows ? tiling_.tiles[pass].width * cpu_engine().vector_bytes / real_bytes_ : 1;
  }

  std::int64_t pieces(std::size_t pass) const {
    if (chains) return batch_.outer * batch_.inner;
    const std::int64_t bands = tiling_.bands_run_inward
                                   ? batch_.outer * divide_up(batch_.inner, band_rows(pass))
                                   : batch_.inner * divide_up(batch_.outer, band_rows(pass));
    return bands * tiling_.tiles[pass].count;
  }

  std::size_t cost(std::size_t pass) const {
    std::size_t row = 0;
    for (std::size_t k = chains ? 0 : pass; k <= pass; ++k) row += row_cost(passes[k]);
    return saturating_product(row, batch_.outer * batch_.inner);
  }

  // The next band where that stays in a cache until its turn, and else the same columns a few points on.
  Side prefetching(Side side, std::size_t pass, std::int64_t step) const {
    const std::int64_t band = side.outer * (tiling_.bands_run_inward ? 1 : band_rows(pass));
    const bool is_near = batch_.outer > 1 && std::abs(band) <= tuning::cpu_fft_prefetched_band;
    if (is_far_)
      side.ahead =
          is_near ? band : tuning::cpu_fft_points_ahead * std::max(step * side.point, std::int64_t(64));
    return side;
  }

  Rows rows_at(const Side& side, std::int64_t outer, std::int64_t inner) const {
    return {.first = side.fetch ? nullptr : side.first + outer * side.outer + inner * side.inner,
            .row_bytes = tiling_.bands_run_inward ? side.inner : side.outer,
            .point_bytes = side.point,
            .ahead = side.ahead,
            .fetch = side.fetch,
            .arguments = side.arguments,
            .first_row = outer * batch_.inner + inner,
            .row_step = tiling_.bands_run_inward ? 1 : batch_.inner};
  }

  void run_tiles(const Work& work, std::size_t pass, const Rows& from, const Rows& to, std::int64_t rows,
                 std::int64_t first, std::int64_t last, char* scratch) const {
    const CpuTiling::Tiles& tiles = tiling_.tiles[pass];
    const Job job{&passes[pass],      &scheme,
                  tiles.order.data(), tiling_.lanes_take_rows,
                  tiles.width,        is_backward(scheme.kind),
                  work.table,         work.scale};
    (real == float32 ? cpu_engine().for_floats : cpu_engine().for_doubles)(job, from, to, rows, first, last,
                                                                           scratch);
  }

  void run_chain(const Work& work, Rows from, const Rows& result, char* scratch) const {
    for (std::size_t pass = 0; pass < passes.size(); ++pass) {
      const Rows to = pass == work.pass ? result
                                        : Rows{scratch + tiling_.tile_bytes + pass % 2 * tiling_.row_bytes, 0,
                                               2 * real_bytes_};
      run_tiles(work, pass, from, to, 1, 0, tiling_.tiles[pass].count, scratch);
      from = to;
    }
  }

  // Pieces that follow each other lie side by side in memory.
  void run(const Work& work, std::int64_t begin, std::int64_t end) const {
    char* const scratch = thread_scratch(tiling_.tile_bytes + 2 * tiling_.row_bytes);
    const Pass& pass = passes[work.pass];
    const bool writes_reals = pass.writing == Writing::pairs || pass.writing == Writing::reals;
    const Pass& first = passes[chains ? 0 : work.pass];
    const Side source =
        prefetching(work.from, work.pass, first.columns() * (first.reading == Reading::pairs ? 2 : 1));
    const Side to =
        prefetching(contiguous(work.result, pass.written, writes_reals ? real_bytes_ : 2 * real_bytes_),
                    work.pass, pass.span * (pass.writing == Writing::pairs ? 2 : 1));
    const std::int64_t rows = band_rows(work.pass), tiles = chains ? 1 : tiling_.tiles[work.pass].count;
    const bool inward = tiling_.bands_run_inward;
    const std::int64_t abreast = inward ? divide_up(batch_.inner, rows) : batch_.inner;
    std::int64_t across = begin % abreast, tile = begin / abreast % tiles, down = begin / abreast / tiles;
    for (std::int64_t piece = begin, taken; piece < end; piece += taken) {
      const std::int64_t inner = inward ? across * rows : across, outer = inward ? down : down * rows;
      const Rows from = rows_at(source, outer, inner), result = rows_at(to, outer, inner);
      taken = abreast == 1 ? std::min(tiles - tile, end - piece) : 1;
      chains ? run_chain(work, from, result, scratch)
             : run_tiles(work, work.pass, from, result,
                         std::min(rows, inward ? batch_.inner - inner : batch_.outer - outer), tile,
                         tile + taken, scratch);
      if (++across == abreast) across = 0, tile += taken;
      if (tile == tiles) tile = 0, ++down;
    }
  }

  // What device/fft/cpu_fetch.h calls.
  static bool run_fetching(const FetchSkeleton::Numbers& numbers, const CpuPlan& plan, const void* table,
                           char* result, Fetch fetch, const void* arguments, long begin, long end) try {
    Side from = plan.contiguous(nullptr, plan.scheme.points,
                                plan.real_bytes_ * (plan.scheme.kind == Kind::from_real ? 1 : 2));
    from.fetch = fetch, from.arguments = arguments;
    plan.run({std::size_t(numbers.pass), from, result, table, std::bit_cast<double>(numbers.scale)}, begin,
             end);
    return true;
  } catch (const std::bad_alloc&) {
    return false;
  }

  void launch_fetching(std::size_t pass, const Request& request) const {
    runtime::Context& context = request.context;
    const std::shared_ptr<KernelFamily> family = family_for(*request.source.computed, {});
    Iteration iteration(context, family->translation(context), request.source.computed->operands,
                        request.source.view.layout.shape, AxisMask(1) << request.axis);
    const bool runs_along = batch_.inner == 1;
    iteration.settle<FetchSkeleton>(iteration.rank() - (runs_along ? 1 : 2), 1, {runs_along});
    const auto write = [&](const codegen::Translation& translation, const codegen::Target& target) {
      return codegen::assemble(translation, iteration.form(), target,
                               item_text(translation, iteration.form(), request.source.view.dtype) +
                                   language::device_text("fft/cpu_fetch.h"));
    };
    const auto self = std::const_pointer_cast<Plan>(shared_from_this());
    const auto plan = std::make_shared<runtime::Buffer>(context, static_cast<CpuPlan*>(self.get()), 0, self);
    if (runtime::Tape* tape = runtime::current_tape()) tape->keep(plan);
    iteration.launch(family->variant(context, iteration.key(), {"ik_fft"}, write)[0],
                     {.groups = {std::size_t(pieces(pass)), 1, 1}, .cost = cost(pass)},
                     FetchSkeleton::Numbers{reinterpret_cast<std::int64_t>(&run_fetching), std::int64_t(pass),
                                            std::bit_cast<std::int64_t>(request.scale)},
                     FetchSkeleton::Buffers{plan.get(), request.table.get(), request.result.buffer.get()});
  }

  Batch batch_;
  std::int64_t real_bytes_;
  CpuTiling tiling_;
  bool is_far_;
};

}  // namespace

std::shared_ptr<Plan> plan_for_cpu(std::int64_t points, Kind kind, DType real, Batch batch) {
  return std::make_shared<CpuPlan>(points, kind, real, batch);
}

void transform_on_host(std::vector<std::complex<double>>& row) {
  CpuPlan(std::int64_t(row.size()), Kind::forward, float64, {1, 1}).run_here(row);
}

}  // namespace isokern::primitives::fft
