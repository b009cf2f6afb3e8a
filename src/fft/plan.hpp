// What a vendor's FFT library must do: unscaled transforms over the last axes of a contiguous array.
#pragma once

#include <memory>

#include "core/internal.hpp"
#include "fft/transform.hpp"
#include "isokern/device.hpp"
#include "isokern/shape.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern::fft {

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

/// `in` and `out` are only examined.
std::unique_ptr<Plan> plan_with_fftw(const Problem& problem, void* in, void* out);
std::unique_ptr<Plan> plan_with_cufft(const Problem& problem, Device device);

/// As `transform`, with no scale, on the CPU or CUDA.
Array native_transform(const Array& a, Kind kind, const Shape& axes, std::int64_t length = 0);

}  // namespace isokern::fft
ISOKERN_INTERNAL_END
