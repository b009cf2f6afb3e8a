// Runs a recording on a later call's arrays.
#include "graph/evaluate.hpp"
#include "graph/exports.hpp"
#include "graph/writes.hpp"
#include "jit/recording.hpp"

namespace isokern::detail {
namespace {

// Numbers that were taken from a generator, all at once.
struct Taken {
  std::shared_ptr<GeneratorState> generator;
  std::uint64_t first, count;

  // Unless another thread has drawn since.
  void keep_only(std::uint64_t used) const {
    std::uint64_t end = first + count;
    std::atomic_ref(generator->draws).compare_exchange_strong(end, first + used);
  }
};

}  // namespace

bool Recording::is_outdated() const {
  const auto has_lost_array = [](const Source& source) {
    return std::ranges::any_of(source.captured, [](const auto& array) { return array.expired(); });
  };
  return std::ranges::any_of(sources_, has_lost_array) ||
         std::ranges::any_of(draws_, [](const Draws& draws) { return draws.generator.expired(); });
}

// Imported memory may lie under two storages, and the graph orders such work by their addresses.
bool Recording::writes_shared_memory(std::span<const Bound> bound) const {
  for (std::size_t k = 0; k < bound.size(); ++k) {
    const Storage& own = *bound[k].storage;
    if (!own.exported || !sources_[k].slot->is_written) continue;
    for (const Bound& other : bound) {
      if (other.storage.get() != &own && may_overlap(own, own.dtype, own.layout, *other.storage,
                                                     other.storage->dtype, other.storage->layout))
        return true;
    }
  }
  return false;
}

bool Recording::try_to_bind(const JitCall& call, std::vector<Bound>& bound) const {
  for (const Source& source : sources_) {
    Bound& own = bound.emplace_back();
    if (source.argument >= 0) {
      const Handle& handle = *call.arrays[source.argument].handle();
      own = {handle.owner, byte_offset_of(handle) - source.offset};
    }
    for (const auto& array : source.captured) {
      const std::shared_ptr<const Handle> handle = array.lock();
      if (!handle || (own.storage && own.storage != handle->owner)) return false;
      own.storage = handle->owner;
    }
    // The key tells which arguments share a storage, and they come first.
    for (std::size_t k = 0; source.argument < 0 && sources_[k].argument >= 0; ++k) {
      if (bound[k].storage == own.storage) return false;
    }
    const runtime::Buffer& buffer = *own.storage->buffer();
    const bool reads_past = source.slot->copied_to > buffer.bytes();
    if (source.may_shift ? own.shift % granule_ != 0 : own.shift != 0 || reads_past) return false;
    if ((buffer.address() - source.address) % std::uintptr_t(granule_ & -granule_) != 0) return false;
    if (source.slot->is_written && own.storage->read_only) return false;
  }
  return !writes_shared_memory(bound);
}

bool Recording::try_to_run(std::span<const Bound> bound) {
  const std::lock_guard lock(running_);
  for (std::size_t k = 0; k < bound.size(); ++k) {
    runtime::Slot& slot = *(k < sources_.size() ? sources_[k].slot : products_[k - sources_.size()].slot);
    slot.given = static_cast<char*>(bound[k].storage->buffer()->memory()) + bound[k].shift;
  }
  std::vector<Taken> taken;
  for (const Draws& draws : draws_) {
    std::shared_ptr<GeneratorState> generator = draws.generator.lock();
    const std::uint64_t count = draws.list.size();
    if (!generator || generator->engine != draws.engine ||
        std::atomic_ref(generator->draws).load() + count > GeneratorState::draw_limit) {
      for (const Taken& earlier : taken) earlier.keep_only(0);
      return false;
    }
    std::uint64_t words[] = {generator->seed, std::atomic_ref(generator->draws).fetch_add(count)};
    taken.push_back({std::move(generator), words[1], count});
    for (const auto& [variable, steps_before] : draws.list) {
      std::memcpy(variable->data(), words, sizeof words);
      ++words[1];
    }
  }
  try {
    plan_->run();
  } catch (...) {
    for (std::size_t k = 0; k < taken.size(); ++k)
      taken[k].keep_only(std::ranges::count_if(
          draws_[k].list, [&](const auto& draw) { return draw.second < plan_->steps_begun(); }));
    throw;
  }
  return true;
}

std::optional<JitOutcome> Recording::replay(const JitCall& call) {
  eval(call.arrays);
  std::vector<Bound> bound;
  bound.reserve(sources_.size() + products_.size());
  if (!try_to_bind(call, bound)) return std::nullopt;
  for (const Product& product : products_) {
    free_overdue_orphans(product.dtype, product.layout.size());
    runtime::Context& context = *product.slot->context;
    bound.push_back({make_recycled<Storage>(context, product.dtype, product.layout)});
    bound.back().storage->start_with(std::make_shared<runtime::Buffer>(context, product.slot->bytes));
  }
  ExportGuard exports;
  for (std::size_t k = 0; k < sources_.size(); ++k) {
    Storage& storage = *bound[k].storage;
    storage.finish_arrival();
    if (sources_[k].slot->is_written) release_readers(storage);
    exports.add(storage);
  }
  if (!try_to_run(bound)) return std::nullopt;
  for (std::size_t k = 0; k < sources_.size(); ++k) {
    if (bound[k].storage->is_watched && sources_[k].slot->is_written)
      bound[k].storage->origin->set_stale(sources_[k].leaves_stale);
  }

  JitOutcome outcome{std::vector<Array>(results_.size()), frame_};
  for (std::size_t k = 0; k < results_.size(); ++k) {
    if (results_[k].storage < 0) continue;
    const auto& [storage, shift] = bound[results_[k].storage];
    auto handle = std::make_shared<Handle>(storage, results_[k].dtype, results_[k].layout);
    if (shift) handle->layout.offset += shift / std::int64_t(handle->dtype.size());
    outcome.arrays[k] = Array(std::move(handle));
  }
  return outcome;
}

}  // namespace isokern::detail
