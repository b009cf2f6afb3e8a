#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <utility>

#include "backends/opencl/driver.hpp"
#include "core/shared_library.hpp"
#include "isokern/detail/small_vector.hpp"
#include "runtime/backend.hpp"

namespace isokern::opencl {
namespace {

using runtime::Memory, runtime::QueueId;

Driver api;
pid_t owning_process = 0;

std::atomic<bool> exiting{false};

// Destructors must leave the driver alone in a forked child, and once its own statics may be gone.
bool driver_usable() { return getpid() == owning_process && !exiting; }

void check(int status, const char* action) {
  if (status == 0) [[likely]]
    return;
  if (status == allocation_failure || status == out_of_host_memory) {
    throw MemoryError(cat("OpenCL ran out of memory as it tried to ", action));
  }
  throw DeviceError(cat("OpenCL failed to ", action, " (error ", status, ")"));
}

template <class Query, class... Subject>
std::string text_of(Query query, Subject... subject) {
  Size size = 0;
  query(subject..., 0, nullptr, &size);
  std::string text(size, '\0');
  query(subject..., size, text.data(), nullptr);
  text.resize(std::strlen(text.c_str()));
  return text;
}

// Releases a driver object.
struct Release {
  int (*release)(Handle);
  void operator()(Handle handle) const {
    if (driver_usable()) release(handle);
  }
};
using Owned = std::unique_ptr<void, Release>;

class ClEvent final : public runtime::Marker {
 public:
  explicit ClEvent(Handle queue) {
    check(api.clEnqueueMarkerWithWaitList(queue, 0, nullptr, &handle_), "record an event");
    owner_ = Owned(handle_, {api.clReleaseEvent});
    api.clFlush(queue);
  }
  const Handle& handle() const { return handle_; }
  void wait() override { check(api.clWaitForEvents(1, &handle_), "finish its work"); }
  bool done() override {
    int status = 0;
    api.clGetEventInfo(handle_, event_status, sizeof status, &status, nullptr);
    return status <= 0;
  }
  double seconds_since(Marker& earlier) override {
    return 1e-9 * double(end() - static_cast<ClEvent&>(earlier).end());
  }

 private:
  std::int64_t end() {
    wait();
    std::int64_t nanoseconds = 0;
    check(api.clGetEventProfilingInfo(handle_, command_end, sizeof nanoseconds, &nanoseconds, nullptr),
          "read a timer");
    return nanoseconds;
  }
  Handle handle_ = nullptr;
  Owned owner_;
};

// PoCL generates code in its own threads at a kernel's first launch, and crashes if the process ends
// meanwhile. A thread's own objects are destroyed before any exit handler runs, so one of these waits.
struct FinishAtThreadEnd {
  ~FinishAtThreadEnd() {
    for (Handle queue : queues) {
      if (driver_usable()) api.clFinish(queue);
    }
  }
  detail::SmallVector<Handle, 4> queues;
};

void finish_at_thread_end(Handle queue) {
  thread_local FinishAtThreadEnd pending;
  if (std::find(pending.queues.begin(), pending.queues.end(), queue) == pending.queues.end())
    pending.queues.push_back(queue);
}

template <class T>
T device_property(Handle device, unsigned what) {
  T value{};
  api.clGetDeviceInfo(device, what, sizeof value, &value, nullptr);
  return value;
}

std::array<Size, 3> most_items_along(Handle device) {
  const auto sizes = device_property<std::array<Size, 16>>(device, max_item_sizes);
  return {sizes[0], sizes[1], sizes[2]};
}

// The second is made when it is first used.
class Queues {
 public:
  void open(Handle context, Handle device) {
    context_ = context, device_ = device;
    main_ = make();
  }
  Handle operator[](QueueId id) const {
    if (id == QueueId::main) return main_;
    std::call_once(side_made_, [&] { side_ = make(); });
    return side_;
  }
  int finish() const {
    const int status = side_ ? api.clFinish(side_) : 0;
    return status ? status : api.clFinish(main_);
  }

 private:
  Handle make() const {
    int status = 0;
    Handle queue = api.clCreateCommandQueue(context_, device_, queue_profiling, &status);
    check(status, "create a queue");
    return queue;
  }

  Handle context_ = nullptr, device_ = nullptr, main_ = nullptr;
  mutable std::atomic<Handle> side_{nullptr};
  mutable std::once_flag side_made_;
};

// Where kernels are launched.
struct Site {
  Handle device;
  const Queues* queues;
  bool is_pocl;
};

class ClKernel final : public runtime::Function {
 public:
  ClKernel(const Site& site, Handle kernel) : site_(site), kernel_(kernel, {api.clReleaseKernel}) {
    if (const auto threads = property<Size>(kernel_group_size)) most_threads = threads;
  }

  void launch(runtime::QueueId id, const runtime::LaunchShape& shape,
              std::span<const runtime::LaunchArgument> arguments) override {
    Handle queue = (*site_.queues)[id];
    if (site_.is_pocl) finish_at_thread_end(queue);
    Size global[3];
    for (int d = 0; d < 3; ++d) global[d] = shape.groups[d] * shape.threads[d];
    std::lock_guard lock(mutex_);  // Arguments are state of the kernel object.
    unsigned index = 0;
    for (const runtime::LaunchArgument& argument : arguments) {
      const Size size =
          argument.kind == runtime::LaunchArgument::Kind::memory ? sizeof(Memory) : argument.size;
      check(api.clSetKernelArg(kernel_.get(), index++, size, argument.data), "set a kernel's argument");
    }
    const int status = api.clEnqueueNDRangeKernel(queue, kernel_.get(), shape.dimensions, nullptr, global,
                                                  shape.threads.data(), 0, nullptr, nullptr);
    // Some drivers run more than they promise, so the limits only explain a refusal.
    if (status != 0) [[unlikely]] {
      check_local_memory(property<Bits>(kernel_local_memory),
                         device_property<Bits>(site_.device, local_memory));
      if (status == invalid_group_size || status == invalid_item_size || status == out_of_resources)
        check_group(shape, most_items_along(site_.device));
    }
    check(status, "launch a kernel");
  }

 private:
  template <class T>
  T property(unsigned what) const {
    T value{};
    api.clGetKernelWorkGroupInfo(kernel_.get(), site_.device, what, sizeof value, &value, nullptr);
    return value;
  }

  Site site_;
  Owned kernel_;
  std::mutex mutex_;
};

class ClProgram final : public runtime::Module {
 public:
  ClProgram(const Site& site, Owned program) : site_(site), program_(std::move(program)) {}

  std::unique_ptr<runtime::Function> function(const std::string& name) override {
    int status = 0;
    Handle kernel = api.clCreateKernel(program_.get(), name.c_str(), &status);
    if (status == invalid_kernel_name) throw ValueError(cat("the program has no kernel named '", name, "'"));
    check(status, "load a kernel");
    return std::make_unique<ClKernel>(site_, kernel);
  }

 private:
  Site site_;
  Owned program_;
};

// What `compile` built, for the `load` that follows it on the same thread.
thread_local Owned just_built;

class ClBackend final : public runtime::Backend {
 public:
  ClBackend(Handle platform, Handle device) : handles_{platform, device} {
    info.model = text_of(api.clGetDeviceInfo, device, device_name);
    info.vendor = text_of(api.clGetDeviceInfo, device, device_vendor);
    info.driver = text_of(api.clGetDeviceInfo, device, driver_version);
    info.platform = text_of(api.clGetPlatformInfo, platform, platform_name);
    info.is_gpu = (query<Bits>(device_type) & (type_cpu | type_gpu)) == type_gpu;
    info.has_double = query<Bits>(double_config) != 0;
    info.memory_bytes = query<Bits>(global_memory);
    is_pocl_ = info.platform == "Portable Computing Language";
    if (is_pocl_) info.platform += " (PoCL)";
    limits = {.compute_units = query<int>(compute_units),
              .group_threads = query<Size>(max_group_size),
              .local_bytes = query<Bits>(local_memory),
              .argument_bytes = query<Size>(max_parameter_size),
              .allocation_bytes = query<Bits>(max_allocation),
              .nvidia = info.platform.starts_with("NVIDIA"),
              .has_addresses = false};
    if (const Size along_first = most_items_along(device)[0])
      limits.group_threads = std::min(limits.group_threads, along_first);

    const Bits config = query<Bits>(single_config);
    // CL_FP_FMA tells only whether fma() is fast: the function is exact everywhere.
    for (const auto& [bit, feature] :
         {std::pair{fp_subnormals, "float32 subnormals"},
          std::pair{fp_exact_divide_sqrt, "correctly rounded division and sqrt"}}) {
      if (!(config & bit)) info.same_bits_gap += cat(info.same_bits_gap.empty() ? "" : " and ", feature);
    }
    info.same_bits = info.same_bits_gap.empty();
    options_ = config & fp_exact_divide_sqrt ? "-w -cl-fp32-correctly-rounded-divide-sqrt" : "-w";
    identity_ = cat(info.platform, "\n", info.model, "\n", info.driver, "\n",
                    text_of(api.clGetDeviceInfo, device, device_version), "\n", options_);
  }

  Memory allocate(std::size_t bytes) override {
    int status = 0;
    return api.clCreateBuffer(open().context, read_write, bytes, nullptr, &status);
  }

  void release(Memory memory, std::size_t) override { Release{api.clReleaseMemObject}(memory); }

  runtime::HostMemory allocate_host(std::size_t bytes) override {
    int status = 0;
    Handle buffer = api.clCreateBuffer(open().context, read_write | host_allocated, bytes, nullptr, &status);
    check(status, "allocate page-locked memory");
    void* host = api.clEnqueueMapBuffer(open().queue, buffer, 1, map_read_write, 0, bytes, 0, nullptr,
                                        nullptr, &status);
    check(status, "map page-locked memory");
    return {host, nullptr};
  }

  void upload(QueueId id, Memory to, std::size_t offset, const void* from, std::size_t bytes) override {
    check(api.clEnqueueWriteBuffer(queue(id), to, 0, offset, bytes, from, 0, nullptr, nullptr), "upload");
  }
  void download(QueueId id, void* to, Memory from, std::size_t offset, std::size_t bytes) override {
    check(api.clEnqueueReadBuffer(queue(id), from, 0, offset, bytes, to, 0, nullptr, nullptr), "download");
  }
  void copy(QueueId id, Memory to, std::size_t to_offset, Memory from, std::size_t from_offset,
            std::size_t bytes) override {
    check(api.clEnqueueCopyBuffer(queue(id), from, to, from_offset, to_offset, bytes, 0, nullptr, nullptr),
          "copy");
  }

  std::string compiler_identity() override { return identity_; }

  // Asked for a binary, PoCL generates all code a second time. Its own cache holds what it built.
  std::string compile(const runtime::Source& source) override {
    just_built = build_from_source(source);
    Size size = 0;
    if (!is_pocl_) api.clGetProgramInfo(just_built.get(), binary_sizes, sizeof size, &size, nullptr);
    std::string binary(size, '\0');
    char* data = binary.data();
    if (size && api.clGetProgramInfo(just_built.get(), binaries, sizeof data, &data, nullptr) != 0)
      binary.clear();
    return binary;
  }

  std::unique_ptr<runtime::Module> load(const std::string& binary, const runtime::Source& source) override {
    Owned program = std::move(just_built);
    if (!program && binary.empty()) program = build_from_source(source);
    if (!program) {
      int status = 0;
      const Size size = binary.size();
      const char* data = binary.data();
      Handle created =
          api.clCreateProgramWithBinary(open().context, 1, &handles_.device, &size, &data, nullptr, &status);
      check(status, "load a kernel");
      program = build(created, source.math);
    }
    return std::make_unique<ClProgram>(Site{handles_.device, &queues_, is_pocl_}, std::move(program));
  }

  std::unique_ptr<runtime::Marker> mark(QueueId id) override { return std::make_unique<ClEvent>(queue(id)); }
  void follow(QueueId id, runtime::Marker& marker) override {
    check(api.clEnqueueBarrierWithWaitList(queue(id), 1, &static_cast<ClEvent&>(marker).handle(), nullptr),
          "order two queues");
  }
  void synchronize() override {
    open();
    check(queues_.finish(), "finish its work");
  }
  NativeHandles native() override { return open(); }

 private:
  template <class T>
  T query(unsigned what) const {
    return device_property<T>(handles_.device, what);
  }

  const NativeHandles& open() {
    std::call_once(opened_, [&] {
      int status = 0;
      handles_.context = api.clCreateContext(nullptr, 1, &handles_.device, nullptr, nullptr, &status);
      check(status, "open the device");
      queues_.open(handles_.context, handles_.device);
      handles_.queue = queues_[QueueId::main];
    });
    return handles_;
  }

  Handle queue(QueueId id) {
    open();
    return queues_[id];
  }

  Owned build_from_source(const runtime::Source& source) {
    int status = 0;
    const char* text = source.text.c_str();
    Handle created = api.clCreateProgramWithSource(open().context, 1, &text, nullptr, &status);
    check(status, "create a program");
    Owned program = build(created, source.math);
    // Handlers run last to first, so this one is added after those of the driver's compiler.
    std::call_once(exit_guarded_, [&] { on_exit(finish_at_exit, &queues_); });
    return program;
  }

  static void finish_at_exit(int, void* queues) {
    if (getpid() == owning_process) static_cast<Queues*>(queues)->finish();
    exiting = true;
  }

  Owned build(Handle created, Math math) const {
    Owned program(created, {api.clReleaseProgram});
    const std::string options = math == Math::native ? "-w -cl-mad-enable" : options_;
    for (int attempt = 1;; ++attempt) {
      const int status = api.clBuildProgram(created, 1, &handles_.device, options.c_str(), nullptr, nullptr);
      if (status == 0) return program;
      const std::string log = text_of(api.clGetProgramBuildInfo, created, handles_.device, build_log);
      // PoCL can fail, with no reason given, while another process writes the same kernel to its cache.
      if (is_pocl_ && attempt < 5 && log.find("error") == std::string::npos) continue;
      if (log.empty()) check(status, "build a kernel");
      throw CompileError(log);
    }
  }

  NativeHandles handles_;
  Queues queues_;
  std::once_flag opened_, exit_guarded_;
  std::string options_, identity_;
  bool is_pocl_ = false;
};

template <class Query, class... Subject>
std::vector<Handle> list_of(Query query, Subject... subject) {
  unsigned count = 0;
  if (query(subject..., 0, nullptr, &count) != 0) return {};
  std::vector<Handle> handles(count);
  if (count) query(subject..., count, handles.data(), nullptr);
  return handles;
}

}  // namespace
}  // namespace isokern::opencl

isokern::runtime::Discovery isokern::runtime::discover_opencl() {
  using namespace opencl;
  const char* advice = "install your GPU's OpenCL driver, or pocl-opencl-icd for the CPU";
  const SharedLibrary library({"libOpenCL.so.1", "libOpenCL.so"}, advice);
#define ISOKERN_BIND(name, result, parameters) library.bind(api.name, #name);
  ISOKERN_OPENCL_FUNCTIONS(ISOKERN_BIND)
#undef ISOKERN_BIND
  owning_process = getpid();
  Discovery discovery{{}, cat("no OpenCL platform has a device: ", advice)};
  // Khronos's loader cuts this list short in place, which would hide platforms from child processes.
  const std::string drivers = setting("OCL_ICD_FILENAMES");
  const std::vector<Handle> platforms = list_of(api.clGetPlatformIDs);
  if (drivers != setting("OCL_ICD_FILENAMES")) setenv("OCL_ICD_FILENAMES", drivers.c_str(), 1);
  for (Handle platform : platforms) {
    for (Handle device : list_of(api.clGetDeviceIDs, platform, type_all)) {
      discovery.devices.push_back(std::make_unique<ClBackend>(platform, device));
    }
  }
  std::stable_partition(discovery.devices.begin(), discovery.devices.end(),
                        [](auto& device) { return device->info.is_gpu; });
  return discovery;
}
