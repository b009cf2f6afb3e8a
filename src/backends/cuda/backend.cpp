#include <unistd.h>

#include <mutex>

#include "backends/cuda/driver.hpp"
#include "backends/cuda/nvrtc.hpp"
#include "core/shared_library.hpp"
#include "isokern/detail/small_vector.hpp"

namespace isokern::cuda {
namespace {

using runtime::Memory;

Driver api;
pid_t owning_process = 0;

// Destructors must leave the driver alone in a forked child.
bool driver_usable() { return getpid() == owning_process; }

void check(int status, const char* action) {
  if (status == 0) [[likely]]
    return;
  const char* reason = nullptr;
  api.cuGetErrorString(status, &reason);
  const std::string message =
      cat("CUDA failed to ", action, ": ", reason ? reason : "unknown error", " (", status, ")");
  if (status == out_of_memory) throw MemoryError(message);
  throw DeviceError(message);
}

Address address_of(Memory memory, std::size_t offset = 0) {
  return reinterpret_cast<Address>(memory) + offset;
}

struct Queue {
  Handle context = nullptr, stream = nullptr;
  std::size_t usual_shared_bytes = 0, most_shared_bytes = 0, most_depth = 0;
};

// Makes our context current, and afterwards puts back what was: other libraries take their GPU from it.
class Scope {
 public:
  explicit Scope(const Queue& queue) {
    api.cuCtxGetCurrent(&previous_);
    switched_ = previous_ != queue.context;
    if (switched_) api.cuCtxSetCurrent(queue.context);
  }
  Scope(const Scope&) = delete;
  ~Scope() {
    if (switched_) api.cuCtxSetCurrent(previous_);
  }

 private:
  Handle previous_ = nullptr;
  bool switched_;
};

class CudaEvent final : public runtime::Marker {
 public:
  explicit CudaEvent(const Queue& queue) : queue_(queue) {
    const Scope scope(queue);
    check(api.cuEventCreate(&handle_, 0), "create an event");
    check(api.cuEventRecord(handle_, queue.stream), "record an event");
  }
  ~CudaEvent() override {
    if (!driver_usable()) return;
    const Scope scope(queue_);
    api.cuEventDestroy_v2(handle_);
  }
  void wait() override {
    const Scope scope(queue_);
    check(api.cuEventSynchronize(handle_), "finish its work");
  }
  bool done() override {
    const Scope scope(queue_);
    return api.cuEventQuery(handle_) != not_ready;
  }
  double seconds_since(Marker& earlier) override {
    earlier.wait();
    wait();
    const Scope scope(queue_);
    float milliseconds = 0;
    check(api.cuEventElapsedTime(&milliseconds, static_cast<CudaEvent&>(earlier).handle_, handle_),
          "read a timer");
    return 1e-3 * milliseconds;
  }

 private:
  const Queue& queue_;
  Handle handle_ = nullptr;
};

class CudaFunction final : public runtime::Function {
 public:
  CudaFunction(const Queue& queue, Handle handle)
      : queue_(queue), handle_(handle), static_bytes_(attribute(static_shared)) {
    if (const std::size_t threads = attribute(kernel_threads)) most_threads = threads;
  }

  void launch(const runtime::LaunchShape& shape,
              std::span<const runtime::LaunchArgument> arguments) override {
    detail::SmallVector<void*, 32> pointers;
    for (const runtime::LaunchArgument& argument : arguments)
      pointers.push_back(const_cast<void*>(argument.data));
    const auto &groups = shape.groups, &threads = shape.threads;
    if (groups[0] > INT32_MAX || groups[1] > UINT16_MAX || groups[2] > UINT16_MAX) {
      throw ValueError(cat("CUDA cannot launch ", groups[0], " x ", groups[1], " x ", groups[2],
                           " groups: its limit is 2147483647 x 65535 x 65535"));
    }
    const Scope scope(queue_);
    if (static_bytes_ + shape.shared_bytes > queue_.usual_shared_bytes) [[unlikely]]
      ask_for_shared_memory(shape.shared_bytes);
    const int status =
        api.cuLaunchKernel(handle_, groups[0], groups[1], groups[2], threads[0], threads[1], threads[2],
                           shape.shared_bytes, queue_.stream, pointers.data(), nullptr);
    if (status != 0) [[unlikely]]
      check_group(shape, {SIZE_MAX, SIZE_MAX, queue_.most_depth});
    check(status, "launch a kernel");
  }

 private:
  std::size_t attribute(int which) const {
    int value = 0;
    api.cuFuncGetAttribute(&value, which, handle_);
    return value;
  }

  // It asks for all there is, so that threads which launch with different sizes do not undo each other.
  void ask_for_shared_memory(std::size_t dynamic_bytes) {
    check_local_memory(static_bytes_ + dynamic_bytes, queue_.most_shared_bytes);
    std::call_once(asked_, [&] {
      check(
          api.cuFuncSetAttribute(handle_, max_dynamic_shared, int(queue_.most_shared_bytes - static_bytes_)),
          "reserve shared memory");
    });
  }

  const Queue& queue_;
  Handle handle_;
  std::size_t static_bytes_;
  std::once_flag asked_;
};

class CudaModule final : public runtime::Module {
 public:
  CudaModule(const Queue& queue, const std::string& binary) : queue_(queue) {
    const Scope scope(queue_);
    check(api.cuModuleLoadData(&handle_, binary.c_str()), "load a kernel");
  }
  ~CudaModule() override {
    if (!driver_usable()) return;
    const Scope scope(queue_);
    api.cuStreamSynchronize(queue_.stream);
    api.cuModuleUnload(handle_);
  }

  std::unique_ptr<runtime::Function> function(const std::string& name) override {
    const Scope scope(queue_);
    Handle function = nullptr;
    const int status = api.cuModuleGetFunction(&function, handle_, name.c_str());
    if (status == not_found) throw ValueError(cat("the program has no kernel named '", name, "'"));
    check(status, "load a kernel");
    return std::make_unique<CudaFunction>(queue_, function);
  }

 private:
  const Queue& queue_;
  Handle handle_ = nullptr;
};

class CudaBackend final : public runtime::Backend {
 public:
  CudaBackend(int ordinal, int driver_version)
      : ordinal_(ordinal),
        device_(device_at(ordinal)),
        nvrtc_(
            Nvrtc::fitting(driver_version, 10 * attribute(capability_major) + attribute(capability_minor))) {
    char model[256] = "";
    api.cuDeviceGetName(model, sizeof model, device_);
    api.cuDeviceTotalMem_v2(&info.memory_bytes, device_);
    info.model = model;
    info.vendor = "NVIDIA";
    info.platform = "CUDA";
    info.driver = version_text(driver_version);
    info.nvrtc_version = nvrtc_.version();
    info.is_gpu = true;
    limits = {.compute_units = attribute(multiprocessors),
              .group_threads = std::size_t(attribute(max_block_threads)),
              .local_bytes = std::size_t(attribute(max_shared_bytes)),
              .argument_bytes = 4096,
              .allocation_bytes = info.memory_bytes,
              .nvidia = true,
              .groups_may_wait = true,
              .writes_host_memory = true};
    limits.local_bytes_on_request = attribute(max_shared_on_request);
    queue_.usual_shared_bytes = limits.local_bytes;
    queue_.most_shared_bytes = limits.most_local_bytes();
    queue_.most_depth = attribute(max_block_depth);
  }

  Memory allocate(std::size_t bytes) override {
    const Scope scope(queue());
    Address address = 0;
    const int status = api.cuMemAlloc_v2(&address, bytes);
    if (status == out_of_memory) return nullptr;
    check(status, "allocate");
    return reinterpret_cast<Memory>(address);
  }

  void release(Memory memory, std::size_t) override {
    if (!driver_usable()) return;
    const Scope scope(queue_);
    api.cuStreamSynchronize(queue_.stream);
    api.cuMemFree_v2(address_of(memory));
  }

  runtime::HostMemory allocate_host(std::size_t bytes) override {
    const Scope scope(queue());
    void* host = nullptr;
    Address address = 0;
    check(api.cuMemHostAlloc(&host, bytes, host_mapped), "allocate page-locked memory");
    api.cuMemHostGetDevicePointer_v2(&address, host, 0);
    return {host, reinterpret_cast<Memory>(address)};
  }

  void upload(Memory to, std::size_t offset, const void* from, std::size_t bytes) override {
    const Scope scope(queue());
    check(api.cuMemcpyHtoDAsync_v2(address_of(to, offset), from, bytes, queue_.stream), "upload");
  }
  void download(void* to, Memory from, std::size_t offset, std::size_t bytes) override {
    const Scope scope(queue());
    check(api.cuMemcpyDtoHAsync_v2(to, address_of(from, offset), bytes, queue_.stream), "download");
  }
  void copy(Memory to, std::size_t to_offset, Memory from, std::size_t from_offset,
            std::size_t bytes) override {
    const Scope scope(queue());
    check(api.cuMemcpyDtoDAsync_v2(address_of(to, to_offset), address_of(from, from_offset), bytes,
                                   queue_.stream),
          "copy");
  }

  std::string compiler_identity() override { return nvrtc_.identity(); }
  std::string compile(const runtime::Source& source) override { return nvrtc_.compile(source); }
  std::unique_ptr<runtime::Module> load(const std::string& binary, const runtime::Source&) override {
    return std::make_unique<CudaModule>(queue(), binary);
  }

  std::unique_ptr<runtime::Marker> mark() override { return std::make_unique<CudaEvent>(queue()); }
  void synchronize() override {
    const Scope scope(queue());
    check(api.cuStreamSynchronize(queue_.stream), "finish its work");
  }
  NativeHandles native() override { return {.context = queue().context, .queue = queue().stream}; }

  // Other libraries change and destroy their streams without a word, so the order is with the whole context.
  // Where the driver cannot do that on the device, the host waits.
  void follow_others(std::uintptr_t stream) override {
    if (!driver_usable()) return;
    const Scope scope(queue());
    const std::lock_guard lock(handover_mutex_);
    if (stream) {
      check(api.cuEventRecord(handover_, reinterpret_cast<Handle>(stream)),
            "follow another library's stream");
      check(api.cuStreamWaitEvent(queue_.stream, handover_, 0), "follow another library's stream");
    }
    const bool recorded = api.cuCtxRecordEvent && api.cuCtxRecordEvent(queue_.context, handover_) == 0;
    check(recorded ? api.cuStreamWaitEvent(queue_.stream, handover_, 0) : api.cuCtxSynchronize(),
          "wait for other libraries' work");
  }

  void precede_others(std::uintptr_t stream) override {
    const Scope scope(queue());
    const std::lock_guard lock(handover_mutex_);
    check(api.cuEventRecord(handover_, queue_.stream), "record an event");
    // The named stream is told itself, so that the host waits for our work when it waits for that stream.
    check(api.cuStreamWaitEvent(reinterpret_cast<Handle>(stream), handover_, 0),
          "precede another library's stream");
    if (!api.cuCtxWaitEvent || api.cuCtxWaitEvent(queue_.context, handover_) != 0) synchronize();
  }

  bool holds(const void* pointer) override {
    int ordinal = -1;
    return api.cuPointerGetAttribute(&ordinal, pointer_ordinal, reinterpret_cast<Address>(pointer)) == 0 &&
           ordinal == ordinal_;
  }

 private:
  static int device_at(int ordinal) {
    int device = 0;
    check(api.cuDeviceGet(&device, ordinal), "find a device");
    return device;
  }

  int attribute(int which) const {
    int value = 0;
    api.cuDeviceGetAttribute(&value, which, device_);
    return value;
  }

  // A context takes hundreds of megabytes of the card, so listing devices makes none.
  const Queue& queue() {
    std::call_once(opened_, [&] {
      check(api.cuDevicePrimaryCtxRetain(&queue_.context, device_), "open the device");
      const Scope scope(queue_);
      check(api.cuStreamCreate(&queue_.stream, stream_non_blocking), "create a stream");
      check(api.cuEventCreate(&handover_, event_without_timing), "create an event");
    });
    return queue_;
  }

  int ordinal_, device_;
  Nvrtc nvrtc_;
  std::once_flag opened_;
  Queue queue_;
  std::mutex handover_mutex_;
  Handle handover_ = nullptr;
};

}  // namespace
}  // namespace isokern::cuda

isokern::runtime::Discovery isokern::runtime::discover_cuda() {
  using namespace cuda;
  const SharedLibrary library({"libcuda.so.1"}, "install NVIDIA's driver");
#define ISOKERN_BIND(name, parameters) library.bind(api.name, #name);
  ISOKERN_CUDA_FUNCTIONS(ISOKERN_BIND)
#undef ISOKERN_BIND
#define ISOKERN_BIND(name, parameters) library.bind_optional(api.name, #name);
  ISOKERN_CUDA_NEWER_FUNCTIONS(ISOKERN_BIND)
#undef ISOKERN_BIND
  owning_process = getpid();
  int count = 0, version = 0;
  api.cuDriverGetVersion(&version);
  check(api.cuInit(0), "start");
  check(api.cuDeviceGetCount(&count), "count its devices");
  Discovery discovery{{}, "the CUDA driver reports no device"};
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    try {
      discovery.devices.push_back(std::make_unique<CudaBackend>(ordinal, version));
    } catch (const DeviceError& error) {
      discovery.devices.emplace_back();
      discovery.absence = error.what();
    }
  }
  return discovery;
}
