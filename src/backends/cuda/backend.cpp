#include "backends/cuda/card.hpp"
#include "backends/cuda/nvrtc.hpp"
#include "core/shared_library.hpp"

namespace isokern::cuda {
namespace {

using runtime::Memory, runtime::QueueId;

class CudaEvent final : public runtime::Marker {
 public:
  CudaEvent(const Card& card, QueueId id) : card_(card) {
    const Scope scope(card);
    check(api.cuEventCreate(&handle_, 0), "create an event");
    check(api.cuEventRecord(handle_, card.stream_of(id)), "record an event");
  }
  ~CudaEvent() override {
    if (!driver_usable()) return;
    const Scope scope(card_);
    api.cuEventDestroy_v2(handle_);
  }
  Handle handle() const { return handle_; }
  void wait() override {
    const Scope scope(card_);
    check(api.cuEventSynchronize(handle_), "finish its work");
  }
  bool done() override {
    const Scope scope(card_);
    return api.cuEventQuery(handle_) != not_ready;
  }
  double seconds_since(Marker& earlier) override {
    earlier.wait();
    wait();
    const Scope scope(card_);
    float milliseconds = 0;
    check(api.cuEventElapsedTime(&milliseconds, static_cast<CudaEvent&>(earlier).handle_, handle_),
          "read a timer");
    return 1e-3 * milliseconds;
  }

 private:
  const Card& card_;
  Handle handle_ = nullptr;
};

class CudaModule final : public runtime::Module {
 public:
  CudaModule(const Card& card, const std::string& binary) : card_(card) {
    const Scope scope(card_);
    check(api.cuModuleLoadData(&handle_, binary.c_str()), "load a kernel");
  }
  ~CudaModule() override {
    if (!driver_usable()) return;
    const Scope scope(card_);
    card_.finish();
    api.cuModuleUnload(handle_);
  }

  std::unique_ptr<runtime::Function> function(const std::string& name) override {
    const Scope scope(card_);
    Handle function = nullptr;
    const int status = api.cuModuleGetFunction(&function, handle_, name.c_str());
    if (status == not_found) throw ValueError(cat("the program has no kernel named '", name, "'"));
    check(status, "load a kernel");
    return std::make_unique<CudaFunction>(card_, function);
  }

 private:
  const Card& card_;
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
              .writes_host_memory = true,
              .has_graphs = api.cuGraphAddKernelNode_v2 && api.cuGraphExecKernelNodeSetParams_v2};
    limits.local_bytes_on_request = attribute(max_shared_on_request);
    card_.usual_shared_bytes = limits.local_bytes;
    card_.most_shared_bytes = limits.most_local_bytes();
    card_.most_depth = attribute(max_block_depth);
  }

  Memory allocate(std::size_t bytes) override {
    const Scope scope(card());
    Address address = 0;
    const int status = api.cuMemAlloc_v2(&address, bytes);
    if (status == out_of_memory) return nullptr;
    check(status, "allocate");
    return reinterpret_cast<Memory>(address);
  }

  void release(Memory memory, std::size_t) override {
    if (!driver_usable()) return;
    const Scope scope(card_);
    card_.finish();
    api.cuMemFree_v2(address_of(memory));
  }

  runtime::HostMemory allocate_host(std::size_t bytes) override {
    const Scope scope(card());
    void* host = nullptr;
    Address address = 0;
    check(api.cuMemHostAlloc(&host, bytes, host_mapped), "allocate page-locked memory");
    api.cuMemHostGetDevicePointer_v2(&address, host, 0);
    return {host, reinterpret_cast<Memory>(address)};
  }

  void upload(QueueId id, Memory to, std::size_t offset, const void* from, std::size_t bytes) override {
    const Scope scope(card());
    check(api.cuMemcpyHtoDAsync_v2(address_of(to, offset), from, bytes, card_.stream_of(id)), "upload");
  }
  void download(QueueId id, void* to, Memory from, std::size_t offset, std::size_t bytes) override {
    const Scope scope(card());
    check(api.cuMemcpyDtoHAsync_v2(to, address_of(from, offset), bytes, card_.stream_of(id)), "download");
  }
  void copy(QueueId id, Memory to, std::size_t to_offset, Memory from, std::size_t from_offset,
            std::size_t bytes) override {
    const Scope scope(card());
    check(api.cuMemcpyDtoDAsync_v2(address_of(to, to_offset), address_of(from, from_offset), bytes,
                                   card_.stream_of(id)),
          "copy");
  }

  std::string compiler_identity() override { return nvrtc_.identity(); }
  std::string compile(const runtime::Source& source) override { return nvrtc_.compile(source); }
  std::unique_ptr<runtime::Module> load(const std::string& binary, const runtime::Source&) override {
    return std::make_unique<CudaModule>(card(), binary);
  }

  std::unique_ptr<runtime::Marker> mark(QueueId id) override {
    return std::make_unique<CudaEvent>(card(), id);
  }
  void follow(QueueId id, runtime::Marker& marker) override {
    const Scope scope(card());
    check(api.cuStreamWaitEvent(card_.stream_of(id), static_cast<CudaEvent&>(marker).handle(), 0),
          "order two streams");
  }
  std::unique_ptr<runtime::Graph> make_graph(std::vector<const runtime::Command*> commands) override {
    return make_cuda_graph(card(), std::move(commands));
  }
  void synchronize() override {
    const Scope scope(card());
    check(card_.finish(), "finish its work");
  }
  NativeHandles native() override { return {.context = card().context, .queue = card().stream}; }

  // Other libraries change and destroy their streams without a word, so the order is with the whole context.
  // Where the driver cannot do that on the device, the host waits.
  void follow_others(std::uintptr_t stream) override {
    if (!driver_usable()) return;
    const Scope scope(card());
    const std::lock_guard lock(handover_mutex_);
    if (stream) {
      check(api.cuEventRecord(handover_, reinterpret_cast<Handle>(stream)),
            "follow another library's stream");
      check(api.cuStreamWaitEvent(card_.stream, handover_, 0), "follow another library's stream");
    }
    const bool recorded = api.cuCtxRecordEvent && api.cuCtxRecordEvent(card_.context, handover_) == 0;
    check(recorded ? api.cuStreamWaitEvent(card_.stream, handover_, 0) : api.cuCtxSynchronize(),
          "wait for other libraries' work");
  }

  void precede_others(std::uintptr_t stream) override {
    const Scope scope(card());
    const std::lock_guard lock(handover_mutex_);
    check(api.cuEventRecord(handover_, card_.stream), "record an event");
    // The named stream is told itself, so that the host waits for our work when it waits for that stream.
    check(api.cuStreamWaitEvent(reinterpret_cast<Handle>(stream), handover_, 0),
          "precede another library's stream");
    if (!api.cuCtxWaitEvent || api.cuCtxWaitEvent(card_.context, handover_) != 0) synchronize();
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
  const Card& card() {
    std::call_once(opened_, [&] {
      check(api.cuDevicePrimaryCtxRetain(&card_.context, device_), "open the device");
      const Scope scope(card_);
      check(api.cuStreamCreate(&card_.stream, stream_non_blocking), "create a stream");
      check(api.cuEventCreate(&handover_, event_without_timing), "create an event");
    });
    return card_;
  }

  int ordinal_, device_;
  Nvrtc nvrtc_;
  std::once_flag opened_;
  Card card_;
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
  ISOKERN_CUDA_GRAPH_FUNCTIONS(ISOKERN_BIND)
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
