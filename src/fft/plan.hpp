// What an FFT library must do: unscaled transforms over the last axes of a contiguous array.
#pragma once

#include <memory>

#include "core/internal.hpp"
#include "isokern/device.hpp"
#include "isokern/shape.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern::fft {

enum class Kind { forward, backward, from_real, to_real };

struct Problem {
  Kind kind;
  bool is_double;
  Shape sizes;  ///< One to three, each above 1. For a real transform, those of the real side.
  std::int64_t batch;

  bool is_real() const { return kind == Kind::from_real || kind == Kind::to_real; }
  /// Of the complex side.
  Shape spectrum() const {
    Shape shape = sizes;
    if (is_real()) shape.back() = shape.back() / 2 + 1;
    return shape;
  }
};

class Plan {
 public:
  virtual ~Plan() = default;
  /// Queues the transform between two buffers. Only `to_real` may change its input.
  virtual void run(void* in, void* out) = 0;
};

/// `in` and `out` are only examined. Null if the library has no real transform of this size.
std::unique_ptr<Plan> plan_with_fftw(const Problem& problem, void* in, void* out);
std::unique_ptr<Plan> plan_with_cufft(const Problem& problem, Device device);
extern "C" Plan* isokern_plan_with_vkfft(const Problem& problem, Device device);

}  // namespace isokern::fft
ISOKERN_INTERNAL_END
