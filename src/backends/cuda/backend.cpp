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
};

// Makes our context current, and puts another library's back afterwards.
class Scope {
 public:
  explicit Scope(const Queue& queue) {
    api.cuCtxGetCurrent(&previous_);
    if (previous_ == queue.context) {
      previous_ = nullptr;
    } else {
      api.cuCtxSetCurrent(queue.context);
    }
  }
  ~Scope() {
    if (previous_) api.cuCtxSetCurrent(previous_);
  }

 private:
  Handle previous_ = nullptr;
};

class CudaEvent final : public runtime::Marker {
 public:
  CudaEvent(const Queue& queue, Handle stream) {
    const Scope scope(queue);
    check(api.cuEventCreate(&handle, 0), "create an event");
    check(api.cuEventRecord(handle, stream), "record an event");
  }
  ~CudaEvent() override {
    if (driver_usable()) api.cuEventDestroy_v2(handle);
  }
  void wait() override { check(api.cuEventSynchronize(handle), "finish its work"); }
  bool done() override { return api.cuEventQuery(handle) != not_ready; }
  double seconds_since(Marker& earlier) override {
    earlier.wait();
    wait();
    float milliseconds = 0;
    check(api.cuEventElapsedTime(&milliseconds, static_cast<CudaEvent&>(earlier).handle, handle),
          "read a timer");
    return 1e-3 * milliseconds;
  }

  Handle handle = nullptr;
};

class CudaFunction final : public runtime::Function {
 public:
  CudaFunction(const Queue& queue, Handle handle) : queue_(queue), handle_(handle) {}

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
    if (shape.shared_bytes > (32 << 10)) {
      check(api.cuFuncSetAttribute(handle_, max_dynamic_shared, int(shape.shared_bytes)),
            "reserve shared memory");
    }
    check(api.cuLaunchKernel(handle_, groups[0], groups[1], groups[2], threads[0], threads[1], threads[2],
                             shape.shared_bytes, queue_.stream, pointers.data(), nullptr),
          "launch a kernel");
  }

 private:
  Queue queue_;
  Handle handle_;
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
  Queue queue_;
  Handle handle_ = nullptr;
};

class CudaBackend final : public runtime::Backend {
 public:
  explicit CudaBackend(int ordinal) {
    check(api.cuDeviceGet(&device_, ordinal), "find a device");
    char model[256] = "";
    int version = 0;
    api.cuDeviceGetName(model, sizeof model, device_);
    api.cuDriverGetVersion(&version);
    api.cuDeviceTotalMem_v2(&info.memory_bytes, device_);
    info.model = model;
    info.vendor = "NVIDIA";
    info.platform = "CUDA";
    info.driver = cat(version / 1000, ".", version % 1000 / 10);
    info.is_gpu = true;
    capability_ = 10 * attribute(capability_major) + attribute(capability_minor);
    limits = {.compute_units = attribute(multiprocessors),
              .group_threads = std::size_t(attribute(max_block_threads)),
              .local_bytes = std::size_t(attribute(max_shared_bytes)),
              .argument_bytes = 4096,
              .allocation_bytes = info.memory_bytes,
              .nvidia = true};
    identity_ = cat(nvrtc_identity(), " sm_", capability_);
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

  std::string compiler_identity() override { return identity_; }
  std::string compile(const runtime::Source& source) override { return nvrtc_compile(source, capability_); }
  std::unique_ptr<runtime::Module> load(const std::string& binary, const runtime::Source&) override {
    return std::make_unique<CudaModule>(queue(), binary);
  }

  std::unique_ptr<runtime::Marker> mark() override {
    const Queue& ours = queue();
    return std::make_unique<CudaEvent>(ours, ours.stream);
  }
  void synchronize() override { check(api.cuStreamSynchronize(queue().stream), "finish its work"); }
  NativeHandles native() override { return {.context = queue().context, .queue = queue().stream}; }

  void order_with_stream(std::uintptr_t stream, bool ours_first) override {
    const Scope scope(queue());
    auto* const theirs = reinterpret_cast<Handle>(stream);
    const CudaEvent event(queue_, ours_first ? queue_.stream : theirs);
    check(api.cuStreamWaitEvent(ours_first ? theirs : queue_.stream, event.handle, 0), "order two streams");
  }

 private:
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
    });
    return queue_;
  }

  int device_ = 0, capability_ = 0;
  std::string identity_;
  std::once_flag opened_;
  Queue queue_;
};

}  // namespace
}  // namespace isokern::cuda

isokern::runtime::Discovery isokern::runtime::discover_cuda() {
  using namespace cuda;
  const SharedLibrary library({"libcuda.so.1"}, "install NVIDIA's driver");
#define ISOKERN_BIND(name, parameters) library.bind(api.name, #name);
  ISOKERN_CUDA_FUNCTIONS(ISOKERN_BIND)
#undef ISOKERN_BIND
  owning_process = getpid();
  int count = 0;
  check(api.cuInit(0), "start");
  check(api.cuDeviceGetCount(&count), "count its devices");
  Discovery discovery{{}, "the CUDA driver reports no device"};
  for (int ordinal = 0; ordinal < count; ++ordinal)
    discovery.devices.push_back(std::make_unique<CudaBackend>(ordinal));
  return discovery;
}
