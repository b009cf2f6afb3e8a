// What a back end does for one device. It moves bytes and runs finished text; it knows no algorithms.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/internal.hpp"
#include "isokern/device.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern::runtime {

/// A device address on the CPU and CUDA, a `cl_mem` on OpenCL.
using Memory = void*;

class Buffer;

struct Limits {
  int compute_units = 1;
  std::size_t group_threads = 1024;
  std::size_t local_bytes = 0;
  std::size_t argument_bytes = 1024;
  std::size_t allocation_bytes = 0;
  bool nvidia = false;
  std::size_t local_bytes_on_request = 0;  ///< What a launch may ask for, where that is more.

  /// A group may wait for one that started before it. OpenCL does not promise that.
  bool groups_may_wait = false;
  bool has_addresses = true;        ///< A Memory is an address, not a handle.
  bool writes_host_memory = false;  ///< Kernels can write page-locked memory, which saves a transfer.
  bool has_graphs = false;

  std::size_t most_local_bytes() const { return std::max(local_bytes, local_bytes_on_request); }
};

struct Source {
  std::string text;
  Math math = Math::same_bits;
  /// On the CPU, signed overflow wraps. Loops over `x[row * width + i]` vectorise only without that.
  bool wraps = true;
};

/// Bytes that the host works out anew for each replay, such as a draw's number.
using Variable = std::vector<char>;
/// Where a variable lies in a value.
struct Varying {
  std::size_t offset;
  const Variable* variable;
};

struct LaunchArgument {
  enum class Kind : std::uint8_t { memory, value, local };
  Kind kind;
  const void* data;                ///< Points at the Memory or at the value; null for `local`.
  std::size_t size = 0;            ///< Bytes of the value or of the local memory.
  const Buffer* buffer = nullptr;  ///< Whose Memory it is.
  const std::vector<Varying>* varying = nullptr;
};

struct LaunchShape {
  std::array<std::size_t, 3> groups = {1, 1, 1};
  std::array<std::size_t, 3> threads = {1, 1, 1};  ///< In each group. The CPU ignores it.
  int dimensions = 1;
  std::size_t shared_bytes = 0;  ///< CUDA's dynamic shared memory.
  /// About how many simple operations the whole launch takes. The CPU runs small ones on the caller's thread.
  std::size_t cost = SIZE_MAX;
  bool continues = false;  ///< It is a further part of the launch before.
};

/// A device has two in-order queues. Most programs never open the second.
enum class QueueId : std::uint8_t { main, side };

class Function {
 public:
  virtual ~Function() = default;
  /// Queues the kernel. On the CPU it runs IK_ENTRY over the product of `groups`, and has ended on return.
  /// `local` arguments exist on OpenCL alone.
  virtual void launch(QueueId queue, const LaunchShape& shape, std::span<const LaunchArgument> arguments) = 0;

  /// The largest group that the driver vouches for: a kernel with many registers allows less than its device.
  std::size_t most_threads = SIZE_MAX;

 protected:
  /// For a launch that the driver refuses: these throw ValueError if the limit is why.
  void check_group(const LaunchShape& shape, const std::array<std::size_t, 3>& most_along) const;
  static void check_local_memory(std::size_t bytes, std::size_t most_bytes);
};

class Module {
 public:
  virtual ~Module() = default;
  /// Valid while the module lives.
  virtual std::unique_ptr<Function> function(const std::string& name) = 0;
};

/// A launch or, with no function, a copy to the first argument from the second.
struct Command {
  Function* function = nullptr;
  LaunchShape shape;
  std::vector<LaunchArgument> arguments;
  std::size_t to_offset = 0, from_offset = 0, bytes = 0;
};

/// Commands that the driver has prepared to run in turn. They must outlive it.
class Graph {
 public:
  virtual ~Graph() = default;
  /// Reads what that command's arguments point at again. Earlier launches keep what they had.
  virtual void update(std::size_t command) = 0;
  /// On the main queue.
  virtual void launch() = 0;
};

/// A point in one of the device's queues.
class Marker {
 public:
  virtual ~Marker() = default;
  virtual void wait() = 0;
  virtual bool done() = 0;
  /// Waits for both.
  virtual double seconds_since(Marker& earlier) = 0;
};

/// Page-locked host memory that a kernel can write.
struct HostMemory {
  void* host = nullptr;
  Memory device = nullptr;  ///< Null where kernels cannot reach it.
};

/// May be called from any thread. The rest of the library goes through `Queue`.
class Backend {
 public:
  virtual ~Backend() = default;

  /// Null when the device is out of memory.
  virtual Memory allocate(std::size_t bytes) = 0;
  virtual void release(Memory memory, std::size_t bytes) = 0;
  /// Page-locked memory that lives as long as the process.
  virtual HostMemory allocate_host(std::size_t bytes) = 0;

  /// Queued: the host memory must stay as it is until the queue has passed this point.
  virtual void upload(QueueId queue, Memory to, std::size_t offset, const void* from, std::size_t bytes) = 0;
  virtual void download(QueueId queue, void* to, Memory from, std::size_t offset, std::size_t bytes) = 0;
  virtual void copy(QueueId queue, Memory to, std::size_t to_offset, Memory from, std::size_t from_offset,
                    std::size_t bytes) = 0;

  /// The CPU is a device even with no compiler. `compile` then throws DeviceError.
  virtual bool can_compile() const { return true; }
  /// Everything but the source that decides what `compile` returns.
  virtual std::string compiler_identity() = 0;
  /// Makes `info.same_bits` final, where that takes a trial of the compiler.
  virtual void try_compiler() {}
  /// Throws CompileError with the compiler's log.
  virtual std::string compile(const Source& source) = 0;
  virtual std::unique_ptr<Module> load(const std::string& binary, const Source& source) = 0;

  virtual std::unique_ptr<Marker> mark(QueueId queue) = 0;
  /// What is queued from now on runs after that point.
  virtual void follow(QueueId queue, Marker& marker) = 0;
  /// Waits for both queues.
  virtual void synchronize() = 0;
  /// Where `limits.has_graphs`.
  virtual std::unique_ptr<Graph> make_graph(std::vector<const Command*> /*commands*/) { return nullptr; }

  /// The driver's own objects, for libraries that work on our memory.
  virtual NativeHandles native() = 0;
  /// What is queued from now on runs after what other libraries have queued on the device so far. `stream`,
  /// unless 0, is a CUDA stream of theirs, and need not outlive the call.
  virtual void follow_others(std::uintptr_t /*stream*/) {}
  /// What other libraries queue from now on, on `stream` or any other, runs after what is queued so far.
  virtual void precede_others(std::uintptr_t /*stream*/) { synchronize(); }
  /// Whether the driver says that this address is in the device's memory.
  virtual bool holds(const void* /*pointer*/) { return false; }

  DeviceInfo info;
  Limits limits;
};

/// The devices of one kind, and why any is absent. A null one cannot be used, but takes up its number.
struct Discovery {
  std::vector<std::unique_ptr<Backend>> devices;
  std::string absence;
};

/// Defined by the back ends.
Discovery discover_cpu();
Discovery discover_opencl();
Discovery discover_cuda();

}  // namespace isokern::runtime
ISOKERN_INTERNAL_END
