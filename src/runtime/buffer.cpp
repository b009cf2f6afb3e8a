#include "runtime/buffer.hpp"

#include <cstring>
#include <utility>

#include "runtime/recorder.hpp"

namespace isokern::runtime {

Buffer::Buffer(Context& context, std::size_t bytes) : context_(context), bytes_(bytes) {
  context.backend();
  const HostSpan span(context, Phase::allocate, "allocate", bytes);
  block_ = context.pool.take(bytes);
  count(&Counters::allocations);
  count(&Counters::allocated_bytes, bytes);
}

Buffer::Buffer(Context& context, Memory memory, std::size_t bytes, std::shared_ptr<void> owner)
    : context_(context), block_{memory, 0}, bytes_(bytes), owner_(std::move(owner)) {}

Buffer::~Buffer() {
  drop_mirror();
  if (block_.bytes) {
    context_.pool.give(block_, exported_.load(std::memory_order_relaxed));
    return;
  }
  try {
    context_.synchronize();  // The owner may reuse its memory outside our queue.
  } catch (const std::exception&) {
    return;  // The device has failed, and its next use says so.
  }
}

void Buffer::upload(std::size_t offset, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  drop_mirror();
  const HostSpan span(context_, Phase::upload, "upload", bytes);
  context_.blaming_kernels([&] {
    Backend& backend = context_.backend();
    if (backend.info.is_gpu)
      return context_.staging.upload(backend, memory(), offset, static_cast<const char*>(from), bytes);
    backend.upload(memory(), offset, from, bytes);
    backend.synchronize();
  });
  count(&Counters::uploaded_bytes, bytes);
}

void Buffer::download(void* to, std::size_t offset, std::size_t bytes) const {
  if (bytes == 0) return;
  const HostSpan span(context_, Phase::download, "download", bytes);
  count(&Counters::downloaded_bytes, bytes);
  if (mirror_.host) {
    context_.synchronize();
    std::memcpy(to, static_cast<const char*>(mirror_.host) + offset, bytes);
    return;
  }
  context_.blaming_kernels([&] {
    Backend& backend = context_.backend();
    if (backend.info.is_gpu)
      return context_.staging.download(backend, static_cast<char*>(to), memory(), offset, bytes);
    backend.download(to, memory(), offset, bytes);
    backend.synchronize();
  });
}

void Buffer::copy_from(std::size_t offset, const Buffer& source, std::size_t source_offset,
                       std::size_t bytes) {
  if (bytes == 0) return;
  drop_mirror();
  if (&source.context_ == &context_) {
    const DeviceSpan span(context_, "copy");
    context_.backend().copy(memory(), offset, source.memory(), source_offset, bytes);
  } else if (context_.is_cpu()) {
    source.download(static_cast<char*>(memory()) + offset, source_offset, bytes);
  } else if (source.context_.is_cpu()) {
    upload(offset, static_cast<const char*>(source.memory()) + source_offset, bytes);
  } else {
    std::vector<char> piece(std::min<std::size_t>(bytes, 64 << 20));
    for (std::size_t done = 0; done < bytes; done += piece.size()) {
      source.download(piece.data(), source_offset + done, std::min(piece.size(), bytes - done));
      upload(offset + done, piece.data(), std::min(piece.size(), bytes - done));
    }
  }
}

const Memory* Buffer::make_mirror() {
  if (!context_.limits().writes_host_memory || bytes_ > Staging::slot_bytes) return nullptr;
  if (!mirror_.host) mirror_ = context_.staging.take_slot(context_.backend());
  return mirror_.host ? &mirror_.device : nullptr;
}

void Buffer::drop_mirror() {
  if (mirror_.host) context_.staging.give_slot(std::exchange(mirror_, {}));
}

}  // namespace isokern::runtime
