#pragma once

#include <atomic>
#include <functional>
#include <unordered_map>
#include <utility>

#include "core/internal.hpp"
#include "isokern/detail/small_vector.hpp"
#include "runtime/backend.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern::runtime {

class Context;
class Kernel;
class Plan;
struct Slot;

using Memories = std::span<const Memory>;
using HostWork = std::function<void(Memories)>;

/// Null for a null buffer.
detail::SmallVector<Memory, 16> memories_of(std::span<const Buffer* const> buffers);

/// While it lives, the work that its thread queues still runs, and is also taken down in a plan.
class Tape {
 public:
  Tape();
  Tape(const Tape&) = delete;
  ~Tape();

  /// Never 0, and never used again.
  std::uint64_t id() const { return id_; }
  Plan& plan() { return *plan_; }
  /// Ends the taping. Null if the work cannot be replayed. Throws what `refuse` threw, if that was caught.
  std::unique_ptr<Plan> finish();

  /// A buffer from before the tape. Each replay gives memory in its place. It must outlive the taping.
  Slot& bind(const Buffer& buffer);
  /// A buffer that never changes. The plan holds it.
  void keep(const std::shared_ptr<Buffer>& constant);
  /// Null for a buffer that is neither bound nor made on this tape.
  Slot* slot_of(const Buffer& buffer);
  Variable& add_variable(std::size_t bytes);

  /// This run is right, but a replay of it would not be.
  void spoil() { is_spoilt_ = true; }
  /// Throws ValueError: a recorded function cannot do `what`.
  [[noreturn]] void refuse(std::string_view what);

  /// Runs `work` off the tape. What follows a failure depends on values, so that spoils the tape.
  template <class Work>
  void aside(const Work& work) {
    const Pause pause(*this);
    const bool was_spoilt = std::exchange(is_spoilt_, true);
    work();
    is_spoilt_ = was_spoilt;
  }

  // For buffers and queues.
  Slot& add_scratch(const Buffer& buffer);
  void add_launch(Context& context, const Kernel& kernel, const LaunchShape& shape,
                  std::span<const LaunchArgument> arguments);
  void add_copy(const Buffer& to, std::size_t offset, const Buffer& from, std::size_t from_offset,
                std::size_t bytes);
  void upload(Buffer& to, std::size_t offset, const void* from, std::size_t bytes,
              std::span<const Varying> varying);
  void call(Context& context, std::span<const Buffer* const> buffers, HostWork work);

 private:
  struct Pause {
    explicit Pause(Tape& tape);
    ~Pause();
    Tape& tape;
  };
  void add_step(Context& context);
  void add_argument(const Buffer* buffer);

  std::uint64_t id_;
  std::unique_ptr<Plan> plan_;
  std::unordered_map<const Buffer*, Slot*> bound_;
  std::string refusal_;
  bool is_spoilt_ = false;
};

/// On all threads.
extern std::atomic<int> live_tapes;
Tape* tape_of_this_thread();

inline Tape* current_tape() {
  return live_tapes.load(std::memory_order_relaxed) ? tape_of_this_thread() : nullptr;
}

/// Comes before work that a replay could not repeat.
void refuse_if_taping(std::string_view what);
/// How often this thread has done such work.
std::uint64_t unrecordable_count();

}  // namespace isokern::runtime
ISOKERN_INTERNAL_END
