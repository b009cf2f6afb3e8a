#pragma once

#include <atomic>
#include <memory>

#include "core/internal.hpp"
#include "runtime/context.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern::runtime {

/// Bytes on a device, from its pool or borrowed from another library.
class Buffer {
 public:
  /// Throws MemoryError. The content is unspecified.
  Buffer(Context& context, std::size_t bytes);
  /// Memory that `owner` keeps alive.
  Buffer(Context& context, Memory memory, std::size_t bytes, std::shared_ptr<void> owner);
  ~Buffer();
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  Context& context() const { return context_; }
  const Memory& memory() const { return block_.memory; }
  std::size_t bytes() const { return bytes_; }
  /// For alignment: the address of the first byte, or 0 on OpenCL, which aligns every buffer.
  std::uintptr_t address() const {
    return context_.limits().has_addresses ? reinterpret_cast<std::uintptr_t>(memory()) : 0;
  }

  /// `from` may change once this returns.
  void upload(std::size_t offset, const void* from, std::size_t bytes) {
    context_.queue.upload(*this, offset, from, bytes);
  }
  /// Waits for the queue.
  void download(void* to, std::size_t offset, std::size_t bytes) const {
    context_.queue.download(to, *this, offset, bytes);
  }
  /// From any device. The two ranges must not overlap.
  void copy_from(std::size_t offset, const Buffer& source, std::size_t source_offset, std::size_t bytes);

  /// Host memory into which a kernel writes this small buffer's content too, which saves `download` a
  /// transfer. Null where there is none. Whoever changes a buffer calls `drop_mirror`, which also tells the
  /// tape.
  const Memory* make_mirror();
  const void* mirror() const { return mirror_.host; }
  void drop_mirror();
  /// A number that no other buffer has, and that is another after each change.
  std::uint64_t edition();

  /// Null unless it was made on that tape.
  Slot* slot_on(const Tape& tape) const { return tape_id_ == tape.id() ? slot_ : nullptr; }

  /// Other libraries get the address, so its next user must come after their work.
  void note_export() { exported_ = true; }

 private:
  Context& context_;
  Pool::Block block_;
  std::size_t bytes_;
  std::shared_ptr<void> owner_;
  HostMemory mirror_;
  Slot* slot_ = nullptr;
  std::uint64_t tape_id_ = 0;
  std::atomic<std::uint64_t> edition_{0};  // 0 until it is asked for
  std::atomic<bool> exported_{false};
};

using BufferPtr = std::shared_ptr<Buffer>;

/// A null pointer for a null buffer.
inline LaunchArgument argument_for(const Buffer* buffer) {
  static constexpr Memory none = nullptr;
  return {LaunchArgument::Kind::memory, buffer ? &buffer->memory() : &none, sizeof none, buffer};
}

}  // namespace isokern::runtime
ISOKERN_INTERNAL_END
