// CUDA's native transforms. The work area comes from isokern's pool, so a cached plan holds little memory.
#include <map>
#include <mutex>

#include "core/cuda_folders.hpp"
#include "core/shared_library.hpp"
#include "fft/plan.hpp"
#include "isokern/creation.hpp"
#include "isokern/interop.hpp"

namespace isokern::fft {
namespace {

using Size = long long;

// cuFFT 12 belongs to CUDA 13, and cuFFT 11 to CUDA 12. The toolkit of the device's NVRTC fits it for sure.
SharedLibrary cufft_for(const DeviceInfo& info) {
  const bool is_newer = info.nvrtc_version >= 13000;
  std::vector<std::string> paths = in_cuda_folders({is_newer ? "libcufft.so.12" : "libcufft.so.11"}, "cufft");
  if (std::stoi(info.driver) >= 13) {
    const auto others =
        in_cuda_folders({is_newer ? "libcufft.so.11" : "libcufft.so.12", "libcufft.so"}, "cufft");
    paths.insert(paths.end(), others.begin(), others.end());
  }
  return {paths, cat("native FFTs on CUDA need cuFFT: pip install nvidia-cufft", is_newer ? "" : "-cu12",
                     ", or set CUDA_HOME to a toolkit")};
}

struct Cufft {
  explicit Cufft(const SharedLibrary& library) {
    library.bind(create, "cufftCreate");
    library.bind(destroy, "cufftDestroy");
    library.bind(set_auto_allocation, "cufftSetAutoAllocation");
    library.bind(make_plan, "cufftMakePlanMany64");
    library.bind(set_stream, "cufftSetStream");
    library.bind(set_work_area, "cufftSetWorkArea");
    library.bind(run, "cufftXtExec");
    const SharedLibrary driver({"libcuda.so.1"}, "install NVIDIA's driver");
    driver.bind(push_context, "cuCtxPushCurrent_v2");
    driver.bind(pop_context, "cuCtxPopCurrent_v2");
  }

  int (*create)(int*) = nullptr;
  int (*destroy)(int) = nullptr;
  int (*set_auto_allocation)(int, int) = nullptr;
  int (*make_plan)(int, int, Size*, Size*, Size, Size, Size*, Size, Size, int, Size, std::size_t*) = nullptr;
  int (*set_stream)(int, void*) = nullptr;
  int (*set_work_area)(int, void*) = nullptr;
  int (*run)(int, void*, void*, int) = nullptr;
  int (*push_context)(void*) = nullptr;
  int (*pop_context)(void**) = nullptr;
};

const Cufft& cufft(Device device) {
  static auto* const by_device = new std::map<std::string, Cufft>;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (!by_device->contains(device.name())) by_device->emplace(device.name(), cufft_for(device.info()));
  return by_device->at(device.name());
}

struct InContext {
  InContext(const Cufft& api, void* context) : api(api) { api.push_context(context); }
  InContext(const InContext&) = delete;
  ~InContext() {
    void* ours = nullptr;
    api.pop_context(&ours);
  }
  const Cufft& api;
};

void check(int status, const char* action) {
  constexpr int allocation_failed = 2;
  if (status == allocation_failed) throw MemoryError(cat("cuFFT ran out of memory as it tried to ", action));
  if (status != 0) throw DeviceError(cat("cuFFT failed to ", action, " (error ", status, ")"));
}

// The values of cufftType.
int type_of(const Problem& problem) {
  const int single = problem.kind == Kind::from_real ? 0x2a : problem.kind == Kind::to_real ? 0x2c : 0x29;
  return problem.is_double ? single + 0x40 : single;
}

class CufftPlan final : public Plan {
 public:
  CufftPlan(const Problem& problem, Device device)
      : api_(cufft(device)),
        device_(device),
        handles_(device.native_handles()),
        direction_(problem.kind == Kind::forward || problem.kind == Kind::from_real ? -1 : 1) {
    const InContext context(api_, handles_.context);
    check(api_.create(&plan_), "make a plan");
    try {
      std::vector<Size> sizes(problem.sizes.begin(), problem.sizes.end());
      check(api_.set_auto_allocation(plan_, 0), "make a plan");
      check(api_.make_plan(plan_, int(sizes.size()), sizes.data(), nullptr, 1, 0, nullptr, 1, 0,
                           type_of(problem), problem.batch, &work_bytes_),
            "make a plan");
      check(api_.set_stream(plan_, handles_.queue), "make a plan");
    } catch (...) {
      api_.destroy(plan_);
      throw;
    }
  }
  ~CufftPlan() override {
    const InContext context(api_, handles_.context);
    api_.destroy(plan_);
  }

  void run(void* in, void* out) override {
    const Array work = empty({std::int64_t(work_bytes_)}, uint8, device_);
    const std::lock_guard lock(mutex_);
    const InContext context(api_, handles_.context);
    if (work_bytes_) check(api_.set_work_area(plan_, borrow(work, true).memory), "transform");
    check(api_.run(plan_, in, out, direction_), "transform");
  }

 private:
  const Cufft& api_;
  Device device_;
  NativeHandles handles_;
  int direction_, plan_ = 0;
  std::size_t work_bytes_ = 0;
  std::mutex mutex_;
};

}  // namespace

std::unique_ptr<Plan> plan_with_cufft(const Problem& problem, Device device) {
  return std::make_unique<CufftPlan>(problem, device);
}

}  // namespace isokern::fft
