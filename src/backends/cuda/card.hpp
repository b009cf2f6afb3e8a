// What the parts of the CUDA back end share.
#pragma once

#include <unistd.h>

#include <atomic>
#include <mutex>

#include "backends/cuda/driver.hpp"
#include "core/text.hpp"
#include "isokern/detail/small_vector.hpp"
#include "isokern/error.hpp"
#include "runtime/backend.hpp"

namespace isokern::cuda {

inline Driver api;
inline pid_t owning_process = 0;

// Destructors must leave the driver alone in a forked child.
inline bool driver_usable() { return getpid() == owning_process; }

inline void check(int status, const char* action) {
  if (status == 0) [[likely]]
    return;
  const char* reason = nullptr;
  api.cuGetErrorString(status, &reason);
  const std::string message =
      cat("CUDA failed to ", action, ": ", reason ? reason : "unknown error", " (", status, ")");
  if (status == out_of_memory) throw MemoryError(message);
  throw DeviceError(message);
}

inline Address address_of(runtime::Memory memory, std::size_t offset = 0) {
  return reinterpret_cast<Address>(memory) + offset;
}

struct Card {
  Handle context = nullptr, stream = nullptr;
  std::size_t usual_shared_bytes = 0, most_shared_bytes = 0, most_depth = 0;
  mutable std::atomic<Handle> side_stream{nullptr};
  mutable std::once_flag side_made;

  // These two need the context to be current.
  Handle stream_of(runtime::QueueId id) const {
    if (id == runtime::QueueId::main) return stream;
    std::call_once(side_made, [&] {
      Handle made = nullptr;
      check(api.cuStreamCreate(&made, stream_non_blocking), "create a stream");
      side_stream = made;
    });
    return side_stream;
  }
  int finish() const {
    const int status = side_stream ? api.cuStreamSynchronize(side_stream) : 0;
    return status ? status : api.cuStreamSynchronize(stream);
  }
};

// Makes our context current, and afterwards puts back what was: other libraries take their GPU from it.
class Scope {
 public:
  explicit Scope(const Card& card) {
    api.cuCtxGetCurrent(&previous_);
    switched_ = previous_ != card.context;
    if (switched_) api.cuCtxSetCurrent(card.context);
  }
  Scope(const Scope&) = delete;
  ~Scope() {
    if (switched_) api.cuCtxSetCurrent(previous_);
  }

 private:
  Handle previous_ = nullptr;
  bool switched_;
};

class CudaFunction final : public runtime::Function {
 public:
  CudaFunction(const Card& card, Handle handle)
      : card_(card), handle_(handle), static_bytes_(attribute(static_shared)) {
    if (const std::size_t threads = attribute(kernel_threads)) most_threads = threads;
  }

  void launch(runtime::QueueId id, const runtime::LaunchShape& shape,
              std::span<const runtime::LaunchArgument> arguments) override {
    detail::SmallVector<void*, 32> pointers;
    for (const runtime::LaunchArgument& argument : arguments)
      pointers.push_back(const_cast<void*>(argument.data));
    const auto &groups = shape.groups, &threads = shape.threads;
    if (groups[0] > INT32_MAX || groups[1] > UINT16_MAX || groups[2] > UINT16_MAX) {
      throw ValueError(cat("CUDA cannot launch ", groups[0], " x ", groups[1], " x ", groups[2],
                           " groups: its limit is 2147483647 x 65535 x 65535"));
    }
    const Scope scope(card_);
    if (static_bytes_ + shape.shared_bytes > card_.usual_shared_bytes) [[unlikely]]
      ask_for_shared_memory(shape.shared_bytes);
    const int status =
        api.cuLaunchKernel(handle_, groups[0], groups[1], groups[2], threads[0], threads[1], threads[2],
                           shape.shared_bytes, card_.stream_of(id), pointers.data(), nullptr);
    if (status != 0) [[unlikely]]
      check_group(shape, {SIZE_MAX, SIZE_MAX, card_.most_depth});
    check(status, "launch a kernel");
  }

  Handle handle() const { return handle_; }

 private:
  std::size_t attribute(int which) const {
    int value = 0;
    api.cuFuncGetAttribute(&value, which, handle_);
    return value;
  }

  // It asks for all there is, so that threads which launch with different sizes do not undo each other.
  void ask_for_shared_memory(std::size_t dynamic_bytes) {
    check_local_memory(static_bytes_ + dynamic_bytes, card_.most_shared_bytes);
    std::call_once(asked_, [&] {
      check(api.cuFuncSetAttribute(handle_, max_dynamic_shared, int(card_.most_shared_bytes - static_bytes_)),
            "reserve shared memory");
    });
  }

  const Card& card_;
  Handle handle_;
  std::size_t static_bytes_;
  std::once_flag asked_;
};

std::unique_ptr<runtime::Graph> make_cuda_graph(const Card& card,
                                                std::vector<const runtime::Command*> commands);

}  // namespace isokern::cuda
