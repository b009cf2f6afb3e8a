#pragma once

#include "core/internal.hpp"
#include "isokern/detail/small_vector.hpp"
#include "runtime/backend.hpp"
#include "runtime/tape.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern::runtime {

/// Runs a device's work in order. All work goes through one, and here this thread's tape takes it down.
class Queue {
 public:
  Queue(Context& context, QueueId id) : context_(context), id_(id) {}

  /// Does nothing if there are no groups.
  void launch(const Kernel& kernel, const LaunchShape& shape, std::span<const LaunchArgument> arguments);
  /// Within the device. The two ranges must not overlap.
  void copy(Buffer& to, std::size_t offset, const Buffer& from, std::size_t from_offset, std::size_t bytes);
  /// `from` may change once this returns.
  void upload(Buffer& to, std::size_t offset, const void* from, std::size_t bytes,
              std::span<const Varying> varying = {});
  /// Waits for the bytes.
  void download(void* to, const Buffer& from, std::size_t offset, std::size_t bytes);
  /// With page-locked memory, which must stay until the queue has passed this point.
  void start_upload(Buffer& to, std::size_t offset, const void* from, std::size_t bytes);
  void start_download(void* to, const Buffer& from, std::size_t offset, std::size_t bytes);

  /// Calls `work` with each buffer's memory, or null for a null buffer. It may queue more work and read
  /// results back. A replay calls it again with other memory, so it must own all else that it uses.
  template <class Work>
  void call(std::span<const Buffer* const> buffers, Work work) {
    if (Tape* tape = current_tape()) [[unlikely]]
      return tape->call(context_, buffers, std::move(work));
    const auto memories = memories_of(buffers);
    work(Memories(memories.data(), memories.size()));
  }

  std::unique_ptr<Marker> mark();
  /// What is queued here from now on runs after what `other` has so far. The pool knows only the main queue,
  /// so that must follow the side queue before a buffer that was used there is freed.
  void follow(Queue& other);

 private:
  Context& context_;
  QueueId id_;
};

}  // namespace isokern::runtime
ISOKERN_INTERNAL_END
