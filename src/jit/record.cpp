// Runs a function on a tape, and works out what a replay needs to know.
#include "jit/recording.hpp"

namespace isokern::detail {
namespace {

Array twin_of(const Array& array) { return view_of(array, array.dtype(), handle_of(array).layout); }

}  // namespace

void Recording::note_sources(const Capture& capture, const JitCall& call) {
  for (const Capture::Source& found : capture.sources) {
    Source& source = sources_.emplace_back(Source{found.slot});
    for (const Array& array : found.captured) source.captured.emplace_back(array.handle());
    std::int64_t low = INT64_MAX, high = 0;
    for (int k = int(call.arrays.size()); k-- > 0;) {
      const Handle& handle = *call.arrays[k].handle();
      if (handle.owner != found.storage) continue;
      source.argument = k;
      source.offset = byte_offset_of(handle);
      const auto [first, end] = handle.layout.bounds();
      low = std::min(low, first * std::int64_t(handle.dtype.size()));
      high = std::max(high, end * std::int64_t(handle.dtype.size()));
      found.slot->may_stage |= handle.layout.is_contiguous() &&
                               handle.layout.size() * handle.dtype.size() == found.slot->bytes &&
                               found.captured.empty();
    }
    source.leaves_stale = found.storage->is_watched && found.storage->origin->is_stale();
    source.address = found.storage->buffer()->address();
    // Lazy readers may get a copy of the whole storage, which reaches past the arguments.
    source.may_shift = found.captured.empty() && found.storage->context.limits().has_addresses &&
                       found.slot->copied_from >= std::size_t(low) &&
                       found.slot->copied_to <= std::size_t(high);
  }
  for (const Capture::Draws& found : capture.draws)
    draws_.push_back({found.generator, found.generator->engine, found.list});
  granule_ = std::int64_t(capture.granule);
}

void Recording::note_results(Capture& capture, std::span<const Array> arrays) {
  std::vector<const Storage*> storages;
  storages.reserve(capture.sources.size());
  for (const Capture::Source& source : capture.sources) storages.push_back(source.storage.get());
  for (const Array& array : arrays) {
    if (!array.handle()) {
      results_.push_back({-1});
      continue;
    }
    const Handle& handle = *array.handle();
    const auto place = std::ranges::find(storages, handle.storage) - storages.begin();
    results_.push_back({int(place), handle.dtype, handle.layout});
    if (place < std::ssize(storages)) continue;
    storages.push_back(handle.storage);
    runtime::Slot* const slot = handle.storage->buffer()->slot_on(capture);
    if (!slot) return capture.spoil();  // Another thread has computed it.
    slot->kind = runtime::Slot::Kind::result;
    slot->may_stage = true;
    products_.push_back({slot, handle.storage->dtype, handle.storage->layout});
    const std::lock_guard lock(graph_lock());
    handle.storage->notes.tape = 0;
  }
}

Recording::Attempt Recording::make(const JitCall& call, JitFunction& function) {
  eval(call.arrays);
  const auto recording = std::make_shared<Recording>();
  Capture capture;
  // The function gets arrays of its own over the same items. Any other that it uses, it has captured.
  std::vector<Array> given;
  for (const Array& array : call.arrays) {
    const Handle& handle = *array.handle();
    capture.add_source(handle.owner);
    given.emplace_back(make_recycled<Handle>(handle.owner, handle.dtype, handle.layout));
    capture.note_use(given.back());
  }
  Attempt attempt{function.run(std::move(given))};
  std::vector<Array> results;
  std::ranges::copy_if(attempt.outcome.arrays, std::back_inserter(results),
                       [](const Array& array) { return array.handle() != nullptr; });
  eval(results);
  results.clear();
  recording->note_sources(capture, call);
  recording->note_results(capture, attempt.outcome.arrays);
  if (capture.token->is_used_elsewhere) capture.spoil();
  recording->plan_ = capture.finish();

  for (Array& array : attempt.outcome.arrays) {
    if (array.handle()) array = twin_of(array);
  }
  if (capture.token.use_count() > 1) function.collect_garbage();
  attempt.has_leaked = capture.token.use_count() > 1;
  std::vector<Bound> bound;
  for (const Capture::Source& source : capture.sources) bound.push_back({source.storage});
  if (!recording->plan_ || attempt.has_leaked || recording->writes_shared_memory(bound) ||
      function.has_changed_surroundings(call))
    return attempt;

  recording->plan_->arrange();
  recording->key_ = call.key.view();
  recording->surroundings_ = call.surroundings.view();
  recording->frame_ = attempt.outcome.frame;
  attempt.recording = recording;
  return attempt;
}

}  // namespace isokern::detail
