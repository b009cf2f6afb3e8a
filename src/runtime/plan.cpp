#include "runtime/plan.hpp"

#include <forward_list>
#include <map>

#include "runtime/recorder.hpp"

namespace isokern::runtime {
namespace {

constexpr std::size_t fewest_steps_in_a_graph = 3;
// With more, a copy is cheaper than telling a graph of each use's new address.
constexpr std::size_t most_uses_in_place = 16;

// Scratch past this comes from the pool for each run. A graph gains more from addresses that stay.
std::size_t bytes_to_keep(const Context& context) { return context.limits().has_graphs ? 64 << 20 : 1 << 20; }

void patch(const Step& step) {
  for (const auto& [place, variable] : step.patches) std::ranges::copy(*variable, place);
}

void copy_within(Context& context, Memory to, std::size_t offset, Memory from, std::size_t from_offset,
                 std::size_t bytes) {
  const DeviceSpan span(context, "copy", QueueId::main);
  context.backend().copy(QueueId::main, to, offset, from, from_offset, bytes);
}

void run_step(const Step& step) {
  patch(step);
  if (step.kernel) return step.context->queue.launch(*step.kernel, step.shape, step.arguments);
  detail::SmallVector<Memory, 16> memories;
  for (const LaunchArgument& argument : step.arguments)
    memories.push_back(*static_cast<const Memory*>(argument.data));
  if (step.work) return step.work({memories.data(), memories.size()});
  copy_within(*step.context, memories[0], step.to_offset, memories[1], step.from_offset, step.bytes);
}

}  // namespace

std::vector<Plan::Block> Plan::share_scratch() {
  std::vector<Block> blocks;
  std::vector<std::vector<std::size_t>> freed_after(steps.size());
  std::multimap<std::pair<Context*, std::size_t>, std::size_t> free;
  std::vector<Slot*> scratch;
  for (Slot& slot : slots) {
    if (slot.kind == Slot::Kind::scratch && slot.uses > 0) scratch.push_back(&slot);
  }
  std::ranges::stable_sort(scratch, {}, &Slot::first_step);
  std::size_t step = 0;
  for (Slot* slot : scratch) {
    for (; step < slot->first_step; ++step) {
      for (const std::size_t k : freed_after[step])
        free.emplace(std::pair(blocks[k].context, blocks[k].bytes), k);
    }
    const auto fit = free.lower_bound({slot->context, slot->bytes});
    std::size_t k = blocks.size();
    if (fit != free.end() && fit->first.first == slot->context &&
        fit->first.second <= 2 * slot->bytes + 256) {
      k = free.extract(fit).mapped();
    } else {
      blocks.push_back({slot->context, slot->bytes});
    }
    blocks[k].tenants.push_back(slot);
    freed_after[slot->last_step].push_back(k);
  }
  return blocks;
}

void Plan::arrange() {
  std::size_t kept_bytes = 0;
  const auto try_to_keep = [&](const Block& block) {
    if (kept_bytes + block.bytes > bytes_to_keep(*block.context)) return false;
    kept_bytes += block.bytes;
    blocks_to_keep_.push_back(block);
    return true;
  };
  std::vector<Block> blocks = share_scratch();
  std::ranges::stable_sort(blocks, {}, &Block::bytes);
  for (const Block& block : blocks) {
    if (!try_to_keep(block)) blocks_of_a_run_.push_back(block);
  }
  for (Slot& slot : slots) {
    if (slot.kind < Slot::Kind::given) continue;
    const bool stages = slot.may_stage && slot.context->limits().has_graphs &&
                        slot.uses > most_uses_in_place && slot.bytes > 0;
    (stages && try_to_keep({slot.context, slot.bytes, {&slot}}) ? staged_ : direct_).push_back(&slot);
  }
  cut_into_stretches();
  held_bytes_ = kept_bytes + steps.size() * 1024;
  for (const BufferPtr& constant : kept) held_bytes_ += constant->bytes();
}

void Plan::cut_into_stretches() {
  for (std::size_t begin = 0, end = 0; begin < steps.size(); begin = end) {
    const Step& first = steps[end++];
    while (!first.work && end < steps.size() && !steps[end].work && steps[end].context == first.context)
      ++end;
    stretches_.push_back(
        {begin, end, first.context->limits().has_graphs && end - begin >= fewest_steps_in_a_graph});
  }
}

void Plan::make_graph(Stretch& stretch) {
  Stretch made{stretch.begin, stretch.end, true};
  std::unordered_map<const Slot*, std::size_t> movers;
  const auto watch = [&](const Slot* slot) {
    movers[slot] = made.movers.size();
    made.movers.push_back({slot, slot->memory});
  };
  std::ranges::for_each(direct_, watch);
  for (const Block& block : blocks_of_a_run_) std::ranges::for_each(block.tenants, watch);
  std::vector<const Command*> commands;
  for (std::size_t k = 0; k < stretch.end - stretch.begin; ++k) {
    const Step& step = steps[stretch.begin + k];
    commands.push_back(&step);
    made.launches += step.kernel && !step.shape.continues;
    if (!step.patches.empty()) made.varying.push_back(k);
    for (const Slot* slot : step.slots) {
      if (const auto found = movers.find(slot); found != movers.end())
        made.movers[found->second].commands.push_back(k);
    }
  }
  std::erase_if(made.movers, [](const Stretch::Mover& mover) { return mover.commands.empty(); });
  made.graph = steps[stretch.begin].context->backend().make_graph(std::move(commands));
  stretch = std::move(made);
}

void Plan::run_graph(Stretch& stretch) {
  // What a failure leaves in `stale` is updated by the next run.
  std::vector<std::size_t>& stale = stretch.stale;
  stale.insert(stale.end(), stretch.varying.begin(), stretch.varying.end());
  for (Stretch::Mover& mover : stretch.movers) {
    if (mover.known == mover.slot->memory) continue;
    stale.insert(stale.end(), mover.commands.begin(), mover.commands.end());
    mover.known = mover.slot->memory;
  }
  std::ranges::sort(stale);
  stale.erase(std::unique(stale.begin(), stale.end()), stale.end());
  Context& context = *steps[stretch.begin].context;
  context.backend();
  context.blaming_kernels([&] {
    for (; !stale.empty(); stale.pop_back()) {
      patch(steps[stretch.begin + stale.back()]);
      stretch.graph->update(stale.back());
    }
    stretch.graph->launch();
  });
  context.note_launch("a replay");
  count(&Counters::launches, stretch.launches);
}

void Plan::run_steps() {
  for (Stretch& stretch : stretches_) {
    if (stretch.graph && !profiling()) {  // A profile times each launch.
      run_graph(stretch);
      begun_ = stretch.end;
    }
    while (begun_ < stretch.end) run_step(steps[begun_++]);
  }
}

void Plan::copy_staged_back(bool with_results) {
  for (const Slot* slot : staged_) {
    if (slot->kind == Slot::Kind::result ? with_results : slot->is_written)
      copy_within(*slot->context, slot->given, 0, slot->memory, 0, slot->bytes);
  }
}

void Plan::run() {
  begun_ = 0;
  for (; !blocks_to_keep_.empty(); blocks_to_keep_.pop_back()) {
    const Block& block = blocks_to_keep_.back();
    kept.push_back(std::make_shared<Buffer>(*block.context, block.bytes));
    for (Slot* slot : block.tenants) slot->memory = kept.back()->memory();
  }
  std::forward_list<Buffer> scratch;  // Freed in reverse, so that the pool hands out the same again.
  for (const Block& block : blocks_of_a_run_) {
    scratch.emplace_front(*block.context, block.bytes);
    for (Slot* slot : block.tenants) slot->memory = scratch.front().memory();
  }
  for (Slot* slot : direct_) slot->memory = slot->given;
  for (Stretch& stretch : stretches_) {
    if (stretch.wants_graph && !stretch.graph) make_graph(stretch);
  }
  for (const Slot* slot : staged_) {
    if (slot->kind == Slot::Kind::given)
      copy_within(*slot->context, slot->memory, 0, slot->given, 0, slot->bytes);
  }
  try {
    run_steps();
  } catch (...) {
    copy_staged_back(false);
    throw;
  }
  copy_staged_back(true);
}

}  // namespace isokern::runtime
