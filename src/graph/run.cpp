// Runs one fused kernel, whole or box by box.
#include "graph/run.hpp"

#include "core/text.hpp"
#include "graph/bounds.hpp"
#include "graph/launch.hpp"
#include "graph/lowering.hpp"
#include "graph/orphans.hpp"
#include "graph/overlap.hpp"
#include "runtime/lookahead.hpp"

namespace isokern::detail {
namespace {

using Buffers = std::span<runtime::Buffer* const>;

constexpr std::size_t most_boxes = 128;
constexpr double cost_of_many_choices = 32, choices_worth_a_launch = 1 << 27;

primitives::Operands closed(Steps& steps) {
  steps.operands.push_back({});  // Expressions do not use `i`.
  return {steps.operands.data(), steps.operands.size()};
}

// The fewest boxes in each of which every choice is settled. None if they are too many.
std::vector<Box> boxes_of(const FusedKernel& kernel) {
  std::vector<Box> boxes = {Box::whole(kernel.shape)};
  for (const Term& term : kernel.terms) {
    if (term.kind != Term::Kind::choice) continue;
    const Place& place = kernel.places[term.place];
    for (std::size_t d = 0; d < place.low.size(); ++d) {
      for (const std::int64_t cut : {place.low[d], place.low[d] + place.positions.shape[d]}) {
        for (std::size_t k = boxes.size(); k-- > 0;) {
          if (cut <= boxes[k].low[d] || cut >= boxes[k].high[d]) continue;
          boxes.push_back(boxes[k]);
          boxes[k].high[d] = boxes.back().low[d] = cut;
        }
      }
    }
    if (boxes.size() > most_boxes) return {};
  }
  return boxes;
}

void run_around_arrivals(const FusedKernel& kernel, Lowering& lowering, const Box& middle) {
  lowering.prepare(/*waits=*/false);
  map_around(
      kernel.shape, middle, closed(lowering.steps),
      [&](primitives::Operands operands, const Shape& shape) {
        launch_map(lowering.steps, *kernel.context, operands, shape, false);
      },
      [&](bool last_axis_only) { lowering.finish_arrivals(last_axis_only); });
}

// Without boxes each item goes through all choices, and may compute all that they choose from. A mere join
// also loses its wide moves.
double cost_of_choosing(const FusedKernel& kernel) {
  double cost = kernel.stores_join ? cost_of_many_choices : 0;
  for (const Term& term : kernel.terms) {
    if (term.kind == Term::Kind::choice) cost += computes_apart(kernel, term) ? cost_of_many_choices : 1;
  }
  return cost * double(checked_size(kernel.shape, 1));
}

// Within a box every load is a plain one. A CPU needs that for its vectors. On a GPU it must be worth the
// launches.
std::vector<Box> boxes_to_run(const FusedKernel& kernel) {
  if (!kernel.has_choices || kernel.kind != FusedKernel::Kind::map) return {};
  if (kernel.context->is_cpu()) return boxes_of(kernel);
  const double launches_saved = cost_of_choosing(kernel) / choices_worth_a_launch;
  if (launches_saved < 2) return {};
  std::vector<Box> boxes = boxes_of(kernel);
  if (double(boxes.size()) > launches_saved) boxes.clear();
  return boxes;
}

bool try_to_run_in_boxes(const FusedKernel& kernel, Buffers buffers) {
  const std::vector<Box> boxes = boxes_to_run(kernel);
  for (const Box& box : boxes) {
    Lowering lowering(kernel, &box);
    lowering.add_outputs(buffers);
    lowering.prepare();
    launch_map(lowering.steps, *kernel.context, closed(lowering.steps), box.extents(),
               kernel.context->is_cpu() && &box != boxes.data());
  }
  return !boxes.empty();
}

void launch(const FusedKernel& kernel, Buffers buffers) {
  if (try_to_run_in_boxes(kernel, buffers)) return;
  Lowering lowering(kernel);
  lowering.add_outputs(buffers);
  Steps& steps = lowering.steps;
  if (kernel.kind == FusedKernel::Kind::map) {
    if (const std::optional<Box> middle = lowering.clear_of_arrivals())
      return run_around_arrivals(kernel, lowering, *middle);
    lowering.prepare();
    return launch_map(steps, *kernel.context, closed(steps), kernel.shape, false);
  }
  lowering.prepare();
  if (kernel.kind == FusedKernel::Kind::rows)
    return launch_rows(steps, *kernel.context, closed(steps), kernel.shape, kernel.along,
                       kernel.stores_folds);
  SmallVector<runtime::Buffer*, 4> results;
  for (std::size_t k = 0; k < buffers.size(); ++k) {
    if (kernel.terms[kernel.outputs[k].term].kind == Term::Kind::fold) results.push_back(buffers[k]);
  }
  launch_reduce(steps, *kernel.context, closed(steps), kernel.shape, kernel.along,
                {results.data(), results.size()});
}

void rehearse(const FusedKernel& kernel) {
  SmallVector<runtime::Buffer*, 4> buffers;
  for (const Output& output : kernel.outputs) {
    const Storage& storage = *output.storage;
    buffers.push_back(output.target ? storage.buffer().get()
                                    : runtime::Lookahead::rehearsal()->stand_in(storage.context, &storage));
  }
  launch(kernel, {buffers.data(), buffers.size()});
}

void run_one(FusedKernel& kernel) {
  SmallVector<runtime::Buffer*, 4> buffers;
  for (Output& output : kernel.outputs) {
    if (output.column > 0) {
      buffers.push_back(buffers.back());
      continue;
    }
    output.buffer = output.target
                        ? output.storage->buffer()
                        : std::make_shared<runtime::Buffer>(*kernel.context, output.storage->bytes());
    buffers.push_back(output.buffer.get());
  }
  launch(kernel, {buffers.data(), buffers.size()});
  for (Output& output : kernel.outputs) {
    if (output.target || output.column > 0) continue;
    std::unique_lock lock(graph_lock());
    keep_bounds(*output.storage, *output.buffer);
    const Inputs inputs = output.storage->set_buffer(output.buffer);
    if (output.is_left_to_readers) note_orphan(*output.storage);
    lock.unlock();
  }
}

}  // namespace

void run(std::span<FusedKernelPtr> kernels) {
  const auto rehearse_the_rest = [&] {
    for (const FusedKernelPtr& kernel : kernels.subspan(kernels[0]->has_choices ? 0 : 1)) rehearse(*kernel);
  };
  const runtime::Lookahead lookahead(rehearse_the_rest);
  for (; !kernels.empty(); kernels = kernels.subspan(1)) {
    run_one(*kernels[0]);
    kernels[0].reset();
  }
}

std::string describe(const FusedKernel& kernel) {
  Shape axes;
  for (std::size_t axis = 0; axis < kernel.shape.size(); ++axis) {
    if (kernel.along >> axis & 1) axes.push_back(std::int64_t(axis));
  }
  Lowering lowering(kernel);
  lowering.add_outputs(std::vector<runtime::Buffer*>(kernel.outputs.size()));
  const std::string work =
      kernel.kind == FusedKernel::Kind::map
          ? "map over "
          : cat(kernel.kind == FusedKernel::Kind::rows && !kernel.stores_folds ? "map, and " : "",
                "reduce axes ", to_string(axes), " of ");
  return cat(kernel.context->info().name, ": ", work, to_string(kernel.shape), "\n",
             describe(lowering.steps, kernel.kind));
}

}  // namespace isokern::detail
