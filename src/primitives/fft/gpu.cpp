// Writes and launches a GPU's kernel for each pass.
#include <bit>

#include "core/text.hpp"
#include "primitives/arithmetic.hpp"
#include "primitives/fft/gpu_plan.hpp"

namespace isokern::primitives::fft {
namespace {

using codegen::define, language::device_text;

struct PassSkeleton {
  ISOKERN_CONSTANTS(has_inner, is_huge);
  ISOKERN_NUMBERS(columns, inner, is_backward, scale);
  ISOKERN_BUFFERS(table, result);
};

std::string pass_settings(const Scheme& scheme, const Pass& pass) {
  return cat(define("IK_LENGTH", scheme.length), define("IK_ROUGH", scheme.rough),
             define("IK_PADDED", scheme.padded), define("IK_CHIRP", scheme.chirp),
             define("IK_SPECTRUM", scheme.spectrum), define("IK_MIXING", scheme.mixing),
             define("IK_PART_LENGTH", pass.length), define("IK_PARTS", pass.parts),
             define("IK_SPAN", pass.span), define("IK_RADIX", pass.radix), define("IK_WRITTEN", pass.written),
             define("IK_READING", int(pass.reading)), define("IK_FACTOR", int(pass.factor)),
             define("IK_CONVOLVES", pass.convolves), define("IK_DECHIRPS", pass.dechirps),
             define("IK_UNTANGLES", pass.untangles), define("IK_WRITING", int(pass.writing)),
             define("IK_IS_FIRST", pass.is_first), define("IK_IS_LAST", pass.is_last));
}

std::string tiling_settings(const GpuTiling& tiling, const GpuProblem& problem) {
  int block = 1;
  for (const Round& round : tiling.rounds) block = std::max(block, round.block);
  std::string text =
      cat(define("IK_THREADS", tiling.threads), define("IK_RESIDENT", tiling.resident),
          define("IK_WIDTH", tiling.width), define("IK_HELD", tiling.held),
          define("IK_STAGES_INPUT", tiling.stages_input), define("IK_STAGES_OUTPUT", tiling.stages_output),
          define("IK_SPLITS", tiling.splits), define("IK_PITCH", tiling.pitch), define("IK_GAP", tiling.gap),
          define("IK_SHARED_BYTES", std::int64_t(tiling.shared_bytes)),
          define("IK_ASKS_FOR_SHARED", tiling.shared_bytes > problem.limits.local_bytes),
          define("IK_PRIME_BLOCK", block));
  std::string later;
  for (std::size_t k = 0; k < tiling.rounds.size(); ++k) {
    const Round& round = tiling.rounds[k];
    const std::string suffix = cat("_r", k);
    text += cat(define("IK_RADIX" + suffix, round.radix), define("IK_SPAN" + suffix, round.span),
                define("IK_IS_ACROSS" + suffix, round.is_across),
                define("IK_BLOCKS" + suffix, round.block ? round.blocks() : 0), "#define IK_STAGES", suffix,
                "(X)");
    for (const Stage& stage : round.stages)
      text += cat(" X(", stage.radix, ", ", stage.span / round.stages[0].span, ", ", stage.span, ", ",
                  stage.twiddles, ", ", stage.roots, ")");
    text += "\n";
    if (k > 0) later += cat(" X(_r", k - 1, ", ", suffix, ", ", k, ")");
  }
  return cat(text, "#define IK_LATER_ROUNDS(X)", later, "\n#define IK_LAST(name) name##_r",
             tiling.rounds.size() - 1, "\n");
}

std::string round_text(std::size_t number) {
  std::string text = device_text("fft/gpu_round.h");
  for (std::size_t at = 0; (at = text.find("_rN", at)) != std::string::npos;)
    text.replace(at + 2, 1, cat(number));
  return text;
}

class GpuPlan final : public Plan {
 public:
  GpuPlan(std::int64_t points, Kind kind, DType real, Batch batch, const runtime::Limits& limits)
      : Plan(points, kind, real), problem_{limits, int(2 * real.size()), batch.inner} {
    passes = cheapest_passes(scheme, [&](const Pass& pass) { return gpu_cost(pass, problem_); });
    for (const Pass& pass : passes) {
      const GpuTiling& tiling = tilings_.emplace_back(tiling_for_gpu(pass, problem_));
      settings_.push_back(pass_settings(scheme, pass) + tiling_settings(tiling, problem_));
    }
  }

  void launch(std::size_t number, const Request& request) const override {
    const runtime::View& view = request.source.view;
    const Operand operands[] = {Operand::item(view), {}};
    const std::string item = view.dtype.name();
    const auto text = [&] {
      return language::KernelText{.arguments = cat("const ", language::code_name(view.dtype), " *x"),
                                  .snippets = {{"item", "return x[i];"}},
                                  .language = Language::opencl,
                                  .is_generated = true};
    };
    launch(number, request,
           request.source.computed ? *request.source.computed : Computed{item, text, operands});
  }

 private:
  void launch(std::size_t number, const Request& request, const Computed& items) const {
    runtime::Context& context = request.context;
    const Pass& pass = passes[number];
    const GpuTiling& tiling = tilings_[number];
    const auto [outer, inner] = request.batch;
    const std::int64_t columns =
        outer * inner * (pairs_columns(pass) ? pass.span / 2 + 1 : pass.parts * pass.columns());
    const std::shared_ptr<KernelFamily> family = family_for(items, settings_[number]);
    Iteration iteration(context, family->translation(context), items.operands,
                        request.source.view.layout.shape, AxisMask(1) << request.axis);
    iteration.settle<PassSkeleton>(
        iteration.rank() - (inner > 1 ? 2 : 1), pass.reading == Reading::pairs ? 2 : 1,
        {inner > 1, std::max({columns, scheme.entries, pass.length * pass.parts}) >= 1 << 30});
    const auto write = [&](const codegen::Translation& translation, const codegen::Target& target) {
      std::string text = cat(
          settings_[number], define("IK_IS_DOUBLE", real == float64),
          define("IK_READS_REALS", request.source.view.dtype == real), "typedef ", language::code_name(real),
          " ik_real;\n", item_text(translation, iteration.form(), request.source.view.dtype),
          device_text("fft/table.h"), device_text("fft/gpu_numbers.h"), device_text("fft/butterflies.h"),
          device_text("fft/gpu_ends.h"), device_text("fft/gpu_tile.h"));
      for (std::size_t k = 0; k < tiling.rounds.size(); ++k) text += round_text(k);
      return codegen::assemble(translation, iteration.form(), target, text + device_text("fft/gpu.h"));
    };
    iteration.launch(
        family->variant(context, iteration.key(), {"ik_fft"}, write)[0],
        {.groups = {std::size_t(divide_up(columns, tiling.width / (pairs_columns(pass) ? 2 : 1))), 1, 1},
         .threads = {std::size_t(tiling.threads), 1, 1},
         .shared_bytes = tiling.shared_bytes > problem_.limits.local_bytes ? tiling.shared_bytes : 0},
        PassSkeleton::Numbers{columns, inner, is_backward(scheme.kind),
                              real == float32 ? std::bit_cast<std::int32_t>(float(request.scale))
                                              : std::bit_cast<std::int64_t>(request.scale)},
        PassSkeleton::Buffers{request.table.get(), request.result.buffer.get()});
  }

  GpuProblem problem_;
  std::vector<GpuTiling> tilings_;
  std::vector<std::string> settings_;
};

}  // namespace

std::shared_ptr<Plan> plan_for_gpu(std::int64_t points, Kind kind, DType real, Batch batch,
                                   const runtime::Limits& limits) {
  return std::make_shared<GpuPlan>(points, kind, real, batch, limits);
}

}  // namespace isokern::primitives::fft
