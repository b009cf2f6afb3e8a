#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "isokern/options.hpp"

ISOKERN_API_BEGIN
namespace isokern {

namespace runtime {
class Context;
}

struct DeviceInfo {
  DeviceKind kind = DeviceKind::cpu;
  int index = 0;      ///< Among the devices of its kind.
  std::string name;   ///< What `device()` takes: "cpu", "cuda:0", "opencl:1".
  std::string model;  ///< "NVIDIA H200"
  std::string vendor;
  std::string platform;  ///< The OpenCL platform, "CUDA" or "native".
  std::string driver;    ///< The driver's version; on the CPU, the compiler.
  bool is_gpu = false;
  bool has_double = true;
  bool same_bits = true;
  std::string same_bits_gap;  ///< What the device lacks, when `same_bits` is false.
  std::size_t memory_bytes = 0;
  std::size_t local_memory_bytes = 0;
  std::size_t max_group_threads = 0;
  int compute_units = 1;
  int nvrtc_version = 0;  ///< On CUDA: 12090 for NVRTC 12.9.
};

/// The driver's objects behind a device, for libraries that work on isokern's memory.
struct NativeHandles {
  void* platform = nullptr;  ///< cl_platform_id
  void* device = nullptr;    ///< cl_device_id
  void* context = nullptr;   ///< cl_context or CUcontext
  void* queue = nullptr;     ///< cl_command_queue or CUstream
};

struct MemoryUsage {
  std::size_t in_use = 0;  ///< Bytes that arrays and scratch hold.
  std::size_t cached = 0;  ///< Bytes kept for reuse.
  std::size_t peak = 0;    ///< The most in use since `reset_peak_memory`.
  std::size_t limit = 0;
};

/// A cheap handle. Work given to a device runs in the order given.
class Device {
 public:
  /// The default device.
  Device();
  /// "cpu", "cuda", "cuda:1", "opencl", "opencl:1" or "opencl:nvidia" (part of a name, in any case).
  Device(std::string_view name);
  Device(const char* name) : Device(std::string_view(name)) {}
  Device(const std::string& name) : Device(std::string_view(name)) {}
  explicit Device(runtime::Context& context) : context_(&context) {}

  const DeviceInfo& info() const;
  DeviceKind kind() const { return info().kind; }
  const std::string& name() const { return info().name; }

  /// Waits for all work that was started. Lazy arrays have not started: see `eval`.
  void synchronize() const;

  MemoryUsage memory_usage() const;
  /// Caps the bytes in use and cached together. Past it, allocation throws MemoryError.
  void set_memory_limit(std::size_t bytes) const;
  /// Gives the cached blocks back to the system.
  void release_cached_memory() const;
  void reset_peak_memory() const;

  NativeHandles native_handles() const;
  runtime::Context& context() const { return *context_; }
  friend bool operator==(const Device&, const Device&) = default;

 private:
  runtime::Context* context_;
};

struct AbsentBackend {
  DeviceKind kind;
  std::string reason;
};

/// Every usable device: the CPU, then OpenCL's, then CUDA's.
std::vector<Device> devices();
/// The back ends with no device, each with what to install.
std::vector<AbsentBackend> absent_backends();
inline Device device(std::string_view name) { return {name}; }
/// The CUDA device whose memory holds this address, by the driver's word.
Device cuda_device_of(const void* pointer);
/// As set, else ISOKERN_DEVICE, else CUDA, else an OpenCL GPU, else the CPU.
Device default_device();
void set_default_device(Device device);
std::string_view to_string(DeviceKind kind);

/// Also looks for NVIDIA's Python packages in this folder, a `site-packages`. Call it before CUDA is used.
void add_package_folder(const std::string& folder);

/// The threads that CPU kernels use: as set, else ISOKERN_THREADS, else the cores this process may use.
int cpu_threads();
void set_cpu_threads(int count);

/// `check` is called now and then while the rounds of a long loop run. It may throw, which ends the call that
/// ran them and leaves every array valid. Python sets it, for Ctrl-C.
void set_interrupt_check(void (*check)());

std::string_view version();

}  // namespace isokern
ISOKERN_API_END
