#include "graph/capture.hpp"

#include <numeric>

#include "graph/evaluate.hpp"
#include "graph/exports.hpp"
#include "graph/journal.hpp"
#include "graph/writes.hpp"
#include "runtime/plan.hpp"

namespace isokern::detail {

Capture::Source& Capture::add_source(const StoragePtr& storage) {
  const auto known = std::ranges::find(sources, storage, &Source::storage);
  if (known != sources.end()) return *known;
  if (storage->notes.tape == id()) spoil();  // It came back from another thread.
  aside([&] {
    evaluate(*storage);
    storage->finish_arrival();
    store_readers(*storage);
  });
  return sources.emplace_back(Source{storage, &bind(*storage->buffer())});
}

void Capture::note_use(const Array& array) {
  const Handle& handle = *array.handle();
  granule = std::lcm(granule, std::max<std::size_t>(handle.dtype.size(), 1));
  if (handle.maker == token) return;
  std::vector<Array>& captured = add_source(handle.owner).captured;
  if (std::ranges::none_of(captured, [&](const Array& known) { return known.handle() == array.handle(); }))
    captured.push_back(array);
}

const runtime::Variable& Capture::note_draw(const std::shared_ptr<GeneratorState>& generator,
                                            std::uint64_t number) {
  auto own = std::ranges::find(draws, generator, &Draws::generator);
  if (own == draws.end()) own = draws.insert(own, {generator});
  const std::uint64_t words[] = {generator->seed, number};
  runtime::Variable& variable = add_variable(sizeof words);
  std::memcpy(variable.data(), words, sizeof words);
  own->list.emplace_back(&variable, plan().steps.size());
  return variable;
}

void note_use_on_tape(const Array& array) {
  Capture* const capture = current_capture();
  if (Token* maker = array.handle()->maker.get(); maker && (!capture || maker != capture->token.get()))
    maker->is_used_elsewhere = true;
  if (capture) capture->note_use(array);
}

void read_back(ListOf<Array> arrays, std::function<void(std::span<const Scalar>)> use) {
  const journal::Quiet quiet;
  eval(arrays);
  if (!runtime::current_tape()) {
    std::vector<Scalar> items;
    for (const Array& array : arrays) items.push_back(array.scalar());
    return use(items);
  }
  std::vector<const runtime::Buffer*> buffers;
  std::vector<std::pair<DType, std::size_t>> places;
  ExportGuard exports;
  for (const Array& array : arrays) {
    const runtime::View view = readable(array);
    exports.add(*handle_of(array).storage);
    buffers.push_back(view.buffer.get());
    places.emplace_back(view.dtype, view.byte_offset());
  }
  runtime::Context& context = buffers[0]->context();
  context.queue.call(buffers, [&context, places, use = std::move(use)](runtime::Memories memories) {
    std::vector<Scalar> items;
    for (const auto& [dtype, offset] : places) {
      std::vector<char> bytes(dtype.size());
      runtime::Buffer(context, memories[items.size()], offset + bytes.size(), nullptr)
          .download(bytes.data(), offset, bytes.size());
      items.emplace_back(dtype, bytes.data());
    }
    use(items);
  });
}

}  // namespace isokern::detail
