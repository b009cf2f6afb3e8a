// OpenCL's transforms. VkFFT links to OpenCL, so this file is a library of its own, loaded when needed.
#define VKFFT_BACKEND 3
#define CL_TARGET_OPENCL_VERSION 120
#include <vkFFT.h>

#include <mutex>

#include "core/text.hpp"
#include "fft/plan.hpp"
#include "isokern/error.hpp"

namespace isokern::fft {
namespace {

std::mutex planning;  // VkFFT sets the process's locale while it writes its kernels.

class VkfftPlan final : public Plan {
 public:
  VkfftPlan(const Problem& problem, const NativeHandles& handles)
      : kind_(problem.kind),
        device_(static_cast<cl_device_id>(handles.device)),
        context_(static_cast<cl_context>(handles.context)),
        queue_(static_cast<cl_command_queue>(handles.queue)) {
    VkFFTConfiguration setup{};
    setup.device = &device_;
    setup.context = &context_;
    setup.FFTdim = problem.sizes.size();
    setup.numberBatches = problem.batch;
    setup.doublePrecision = problem.is_double;
    setup.performR2C = problem.is_real();
    setup.useLUT = 1;  // Its float32 sines and cosines are otherwise the device's inexact ones.
    setup.isInputFormatted = 1;
    setup.inverseReturnToInputBuffer = kind_ == Kind::to_real;
    const Shape spectrum = problem.spectrum();
    std::uint64_t items = 1, modes = 1;
    for (std::size_t d = 0; d < setup.FFTdim; ++d) {
      const std::size_t axis = setup.FFTdim - 1 - d;
      setup.size[d] = problem.sizes[axis];
      setup.inputBufferStride[d] = items *= problem.sizes[axis];
      setup.bufferStride[d] = modes *= spectrum[axis];
    }
    const std::uint64_t part = problem.is_double ? 8 : 4;
    input_bytes_ = problem.batch * items * (problem.is_real() ? part : 2 * part);
    spectrum_bytes_ = problem.batch * modes * 2 * part;
    setup.inputBufferSize = &input_bytes_;
    setup.bufferSize = &spectrum_bytes_;
    const std::lock_guard lock(planning);
    status = initializeVkFFT(&application_, setup);
  }
  ~VkfftPlan() override {
    if (status == VKFFT_SUCCESS) deleteVkFFT(&application_);
  }

  void run(void* in, void* out) override {
    const std::lock_guard lock(mutex_);
    input_ = static_cast<cl_mem>(kind_ == Kind::to_real ? out : in);
    spectrum_ = static_cast<cl_mem>(kind_ == Kind::to_real ? in : out);
    VkFFTLaunchParams launch{};
    launch.commandQueue = &queue_;
    launch.inputBuffer = &input_;
    launch.buffer = &spectrum_;
    const int direction = kind_ == Kind::forward || kind_ == Kind::from_real ? -1 : 1;
    if (const int error = VkFFTAppend(&application_, direction, &launch))
      throw DeviceError(cat("VkFFT failed to transform (error ", error, ")"));
  }

  VkFFTResult status;

 private:
  // VkFFT keeps pointers to all of these.
  Kind kind_;
  cl_device_id device_;
  cl_context context_;
  cl_command_queue queue_;
  cl_mem input_ = nullptr, spectrum_ = nullptr;
  std::uint64_t input_bytes_, spectrum_bytes_;
  VkFFTApplication application_{};
  std::mutex mutex_;
};

// Its real transforms are sound where the length is even and has only the factors of its own butterflies.
bool has_real_transform(std::int64_t length) {
  if (length % 2 != 0) return false;
  for (const int factor : {2, 3, 5, 7, 11, 13}) {
    while (length % factor == 0) length /= factor;
  }
  return length == 1;
}

}  // namespace

Plan* isokern_plan_with_vkfft(const Problem& problem, Device device) {
  if (problem.is_real() && !has_real_transform(problem.sizes.back())) return nullptr;
  auto plan = std::make_unique<VkfftPlan>(problem, device.native_handles());
  if (plan->status == VKFFT_SUCCESS) return plan.release();
  if (plan->status == VKFFT_ERROR_FAILED_TO_ALLOCATE)
    throw MemoryError("VkFFT ran out of memory as it made a plan");
  if (problem.is_real()) return nullptr;
  throw DeviceError(
      cat("VkFFT has no plan for sizes ", to_string(problem.sizes), " (error ", int(plan->status), ")"));
}

}  // namespace isokern::fft
