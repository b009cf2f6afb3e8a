// CUDA's transforms. The work area comes from isokern's pool, so a cached plan holds little memory.
#include <mutex>

#include "core/shared_library.hpp"
#include "fft/plan.hpp"
#include "isokern/creation.hpp"
#include "isokern/interop.hpp"

namespace isokern::fft {
namespace {

using Size = long long;

struct Cufft {
  Cufft() {
    const SharedLibrary library(in_cuda_folders({"libcufft.so.12", "libcufft.so.11", "libcufft.so"}),
                                "FFTs on CUDA need the toolkit's cuFFT: install it, or set CUDA_HOME");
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

const Cufft& cufft() {
  static const Cufft api;
  return api;
}

struct InContext {
  explicit InContext(void* context) { cufft().push_context(context); }
  InContext(const InContext&) = delete;
  ~InContext() {
    void* ours = nullptr;
    cufft().pop_context(&ours);
  }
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
      : device_(device),
        handles_(device.native_handles()),
        direction_(problem.kind == Kind::forward || problem.kind == Kind::from_real ? -1 : 1) {
    const InContext context(handles_.context);
    check(cufft().create(&plan_), "make a plan");
    try {
      std::vector<Size> sizes(problem.sizes.begin(), problem.sizes.end());
      check(cufft().set_auto_allocation(plan_, 0), "make a plan");
      check(cufft().make_plan(plan_, int(sizes.size()), sizes.data(), nullptr, 1, 0, nullptr, 1, 0,
                              type_of(problem), problem.batch, &work_bytes_),
            "make a plan");
      check(cufft().set_stream(plan_, handles_.queue), "make a plan");
    } catch (...) {
      cufft().destroy(plan_);
      throw;
    }
  }
  ~CufftPlan() override {
    const InContext context(handles_.context);
    cufft().destroy(plan_);
  }

  void run(void* in, void* out) override {
    const Array work = empty({std::int64_t(work_bytes_)}, uint8, device_);
    const std::lock_guard lock(mutex_);
    const InContext context(handles_.context);
    if (work_bytes_) check(cufft().set_work_area(plan_, borrow(work, true).memory), "transform");
    check(cufft().run(plan_, in, out, direction_), "transform");
  }

 private:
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
