#include "runtime/queue.hpp"

#include <cstring>

#include "runtime/buffer.hpp"
#include "runtime/kernel_cache.hpp"
#include "runtime/recorder.hpp"
#include "runtime/strict.hpp"

namespace isokern::runtime {

void Queue::launch(const Kernel& kernel, const LaunchShape& shape,
                   std::span<const LaunchArgument> arguments) {
  if (shape.groups[0] == 0 || shape.groups[1] == 0 || shape.groups[2] == 0) return;
  check_strict(context_);
  if (Tape* tape = current_tape()) [[unlikely]] {
    tape->add_launch(context_, kernel, shape, arguments);
    return tape->aside([&] { launch(kernel, shape, arguments); });
  }
  context_.backend();
  const DeviceSpan span(context_, kernel.name(), id_);
  count(&Counters::launches, !shape.continues);
  if (context_.is_cpu()) return kernel.function().launch(id_, shape, arguments);
  context_.blaming_kernels([&] { kernel.function().launch(id_, shape, arguments); });
  context_.note_launch(kernel.name());
}

void Queue::copy(Buffer& to, std::size_t offset, const Buffer& from, std::size_t from_offset,
                 std::size_t bytes) {
  if (bytes == 0) return;
  to.drop_mirror();
  if (Tape* tape = current_tape()) tape->add_copy(to, offset, from, from_offset, bytes);
  const DeviceSpan span(context_, "copy", id_);
  context_.backend().copy(id_, to.memory(), offset, from.memory(), from_offset, bytes);
}

void Queue::upload(Buffer& to, std::size_t offset, const void* from, std::size_t bytes,
                   std::span<const Varying> varying) {
  if (bytes == 0) return;
  to.drop_mirror();
  if (Tape* tape = current_tape()) return tape->upload(to, offset, from, bytes, varying);
  const HostSpan span(context_, Phase::upload, "upload", bytes);
  context_.blaming_kernels([&] {
    Backend& backend = context_.backend();
    if (backend.info.is_gpu)
      return context_.staging.upload(backend, id_, to.memory(), offset, static_cast<const char*>(from),
                                     bytes);
    backend.upload(id_, to.memory(), offset, from, bytes);
    backend.synchronize();
  });
  count(&Counters::uploaded_bytes, bytes);
}

void Queue::download(void* to, const Buffer& from, std::size_t offset, std::size_t bytes) {
  if (bytes == 0) return;
  refuse_if_taping(
      "read an array's values to the host, or make a shape that depends on them: return the array, or choose "
      "with where()");
  const HostSpan span(context_, Phase::download, "download", bytes);
  count(&Counters::downloaded_bytes, bytes);
  if (const void* mirror = from.mirror()) {
    context_.synchronize();
    std::memcpy(to, static_cast<const char*>(mirror) + offset, bytes);
    return;
  }
  context_.blaming_kernels([&] {
    Backend& backend = context_.backend();
    if (backend.info.is_gpu)
      return context_.staging.download(backend, id_, static_cast<char*>(to), from.memory(), offset, bytes);
    backend.download(id_, to, from.memory(), offset, bytes);
    backend.synchronize();
  });
}

void Queue::start_upload(Buffer& to, std::size_t offset, const void* from, std::size_t bytes) {
  refuse_if_taping("exchange data with other ranks");
  to.drop_mirror();
  context_.backend().upload(id_, to.memory(), offset, from, bytes);
}

void Queue::start_download(void* to, const Buffer& from, std::size_t offset, std::size_t bytes) {
  refuse_if_taping("exchange data with other ranks");
  context_.backend().download(id_, to, from.memory(), offset, bytes);
}

std::unique_ptr<Marker> Queue::mark() { return context_.backend().mark(id_); }

void Queue::follow(Queue& other) { context_.backend().follow(id_, *other.mark()); }

}  // namespace isokern::runtime
