#include "runtime/buffer.hpp"

#include <utility>

#include "runtime/plan.hpp"
#include "runtime/recorder.hpp"

namespace isokern::runtime {

Buffer::Buffer(Context& context, std::size_t bytes) : context_(context), bytes_(bytes) {
  context.backend();
  const HostSpan span(context, Phase::allocate, "allocate", bytes);
  block_ = context.pool.take(bytes);
  if (Tape* tape = current_tape()) [[unlikely]]
    slot_ = &tape->add_scratch(*this), tape_id_ = tape->id();
  count(&Counters::allocations);
  count(&Counters::allocated_bytes, bytes);
}

Buffer::Buffer(Context& context, Memory memory, std::size_t bytes, std::shared_ptr<void> owner)
    : context_(context), block_{memory, 0}, bytes_(bytes), owner_(std::move(owner)) {}

Buffer::~Buffer() {
  if (mirror_.host) context_.staging.give_slot(mirror_);
  if (block_.bytes) {
    context_.pool.give(block_, exported_.load(std::memory_order_relaxed));
    return;
  }
  if (!block_.memory) return;
  try {
    context_.synchronize();  // The owner may reuse its memory outside our queue.
  } catch (const std::exception&) {
    return;  // The device has failed, and its next use says so.
  }
}

void Buffer::copy_from(std::size_t offset, const Buffer& source, std::size_t source_offset,
                       std::size_t bytes) {
  if (bytes == 0) return;
  if (&source.context_ == &context_) return context_.queue.copy(*this, offset, source, source_offset, bytes);
  refuse_if_taping("move an array to another device");
  if (context_.is_cpu()) {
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
  if (!context_.limits().writes_host_memory || bytes_ > Staging::slot_bytes || current_tape()) return nullptr;
  if (!mirror_.host) mirror_ = context_.staging.take_slot(context_.backend());
  return mirror_.host ? &mirror_.device : nullptr;
}

std::uint64_t Buffer::edition() {
  static std::atomic<std::uint64_t> last{0};
  const std::uint64_t known = edition_;
  return known ? known : edition_ = ++last;
}

void Buffer::drop_mirror() {
  edition_.store(0, std::memory_order_relaxed);
  if (Tape* tape = current_tape()) [[unlikely]] {
    if (Slot* slot = tape->slot_of(*this)) slot->is_written = true;
  }
  if (mirror_.host) context_.staging.give_slot(std::exchange(mirror_, {}));
}

}  // namespace isokern::runtime
