#include "array/evaluate.hpp"

#include <unordered_map>
#include <unordered_set>

#include "array/lowering.hpp"
#include "core/text.hpp"
#include "primitives/map.hpp"

namespace isokern {
namespace detail {
namespace {

// Beyond these, a kernel's arguments and accumulator grow too large.
constexpr std::size_t most_maps = 16, most_folds = 16, most_batched_arguments = 160;

struct Job {
  Storage* storage;
  Recipe recipe;
  runtime::View result;
  NodePtr extra;  // a fold's index or divisor
};

// Equal for jobs that can share a kernel.
std::string batch_key(const Job& job) {
  return cat(job.storage->context.info().name, to_string(job.recipe.shape), job.recipe.along,
             job.recipe.fold ? "r" : "m");
}

// Calls `run` for each set of jobs that share a kernel.
template <class Run>
void for_each_batch(std::span<Storage* const> storages, const Run& run) {
  if (storages.size() == 1) {
    Job job{storages[0], storages[0]->recipe()};
    if (job.recipe.node) run(std::span(&job, 1));
    return;
  }
  struct Batch {
    std::vector<Job> jobs;
    std::size_t arguments = 0;
  };
  std::vector<Batch> batches;
  std::unordered_map<std::string, std::size_t> open;
  std::unordered_set<const Storage*> seen;
  for (Storage* storage : storages) {
    Job job{storage, storage->recipe()};
    if (!job.recipe.node || !seen.insert(storage).second) continue;
    const std::size_t arguments = job.recipe.node->arguments;
    std::size_t& at = open.try_emplace(batch_key(job), batches.size()).first->second;
    if (at == batches.size() || batches[at].jobs.size() == (job.recipe.fold ? most_folds : most_maps) ||
        batches[at].arguments + arguments > most_batched_arguments) {
      at = batches.size();
      batches.emplace_back();
    }
    batches[at].arguments += arguments;
    batches[at].jobs.push_back(std::move(job));
  }
  for (Batch& batch : batches) run(std::span(batch.jobs));
}

// Each item's C-order number among the reduced axes.
Layout reduced_positions(const Recipe& recipe, std::int64_t& count) {
  Layout layout{recipe.shape, Shape(recipe.shape.size(), 0)};
  count = 1;
  for (std::size_t axis = recipe.shape.size(); axis-- > 0;) {
    if (!(recipe.along >> axis & 1)) continue;
    layout.strides[axis] = count;
    count *= recipe.shape[axis];
  }
  return layout;
}

void lower(std::span<Job> jobs, Lowering& lowering) {
  for (Job& job : jobs) {
    const Recipe& recipe = job.recipe;
    const Lowering::Value value = lowering.add(*recipe.node);
    job.result.dtype = job.storage->whole.dtype;
    job.result.layout = job.storage->whole.layout;
    if (!recipe.fold) {
      lowering.store(value, job.result);
      continue;
    }
    Lowering::Value index = Lowering::none, divisor = Lowering::none;
    std::int64_t count = 0;
    if (recipe.fold.needs_index()) {
      const NodePtr positions = index_node(reduced_positions(recipe, count));
      job.extra = cast_node(positions, count <= INT32_MAX ? int32 : int64);
      index = lowering.add(*job.extra);
    } else if (recipe.fold.needs_divisor()) {
      reduced_positions(recipe, count);
      job.extra = scalar_node(Scalar(std::max(double(count) - recipe.fold.ddof, 0.0)).to(recipe.node->dtype));
      divisor = lowering.add(*job.extra);
    }
    lowering.fold(recipe.fold.kind, value, index, divisor, job.result.dtype);
  }
}

// False, with nothing done, if another thread has come to one of them first.
bool try_to_run(std::span<Job> jobs) {
  Sources sources;
  for (const Job& job : jobs) sources.append(job.recipe.sources.data(), job.recipe.sources.size());
  const Hold hold(sources);
  for (const Job& job : jobs) {
    if (!job.storage->has_recipe(*job.recipe.node)) return false;
  }
  runtime::Context& context = jobs[0].storage->context;
  SmallVector<runtime::Buffer*, 4> buffers;
  for (Job& job : jobs) {
    job.result.buffer = std::make_shared<runtime::Buffer>(context, job.storage->bytes());
    buffers.push_back(job.result.buffer.get());
  }
  const Recipe& first = jobs[0].recipe;
  Lowering lowering;
  lower(jobs, lowering);
  if (first.fold) {
    lowering.run_reduce(context, first.shape, first.along, {buffers.data(), buffers.size()});
  } else {
    lowering.run_map(context, first.shape);
  }
  for (Job& job : jobs) job.storage->set_buffer(std::move(job.result.buffer));
  return true;
}

void run(std::span<Job> jobs) {
  if (try_to_run(jobs)) return;
  for (const Job& job : jobs) evaluate(*job.storage);
}

SmallVector<Storage*, 8> storages_of(ListOf<Array> arrays) {
  SmallVector<Storage*, 8> storages;
  for (const Array& array : arrays) storages.push_back(handle_of(array).storage);
  return storages;
}

}  // namespace

void evaluate(std::span<Storage* const> storages) { for_each_batch(storages, run); }

}  // namespace detail

void eval(ListOf<Array> arrays) {
  const auto storages = detail::storages_of(arrays);
  detail::evaluate({storages.data(), storages.size()});
}

std::string explain(ListOf<Array> arrays) {
  const auto storages = detail::storages_of(arrays);
  std::string out;
  int number = 0;
  detail::for_each_batch({storages.data(), storages.size()}, [&](std::span<detail::Job> jobs) {
    const detail::Recipe& first = jobs[0].recipe;
    Shape axes;
    for (std::size_t axis = 0; axis < first.shape.size(); ++axis) {
      if (first.along >> axis & 1) axes.push_back(std::int64_t(axis));
    }
    detail::Lowering lowering(/*counts_as_run=*/false);
    detail::lower(jobs, lowering);
    out += cat("kernel ", ++number, " on ", jobs[0].storage->context.info().name, ": ",
               first.fold ? cat("reduce axes ", to_string(axes), " of ") : "map over ",
               to_string(first.shape), "\n", lowering.describe());
  });
  return out.empty() ? "no kernels: the values are already computed\n" : out;
}

}  // namespace isokern
