#include "isokern/fft.hpp"

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/files.hpp"
#include "support/devices.hpp"
#include "support/fourier.hpp"
#include "support/reference.hpp"

namespace {

using support::as_spectrum, support::dft, support::relative_error;

class Fft : public support::OnEachDevice {
 protected:
  static ik::Array noise(const ik::Shape& shape, ik::DType dtype) {
    return ik::random::Philox(3, "cpu").uniform(shape, dtype, -1, 1).copy(device());
  }
  static double tolerance(ik::DType dtype) { return dtype.element() == ik::float32 ? 3e-6 : 1e-14; }
};
INSTANTIATE_TEST_SUITE_P(On, Fft, testing::ValuesIn(support::test_devices()), support::label);

struct Case {
  ik::Shape shape, axes;
  ik::DType dtype;
};

TEST_P(Fft, ComplexTransformsFollowTheDefinition) {
  for (const auto& [shape, axes, dtype] :
       {Case{{3, 64}, {1}, ik::complex64}, Case{{17, 2}, {0}, ik::complex128},
        Case{{2, 4, 3, 5}, {1, 2, 3}, ik::complex128},
        Case{{3, 1, 3, 3, 3}, {0, 1, 2, 3, 4}, ik::complex64}}) {
    SCOPED_TRACE(ik::to_string(shape));
    const ik::Array x = noise(shape, dtype), y = ik::fft::fftn(x, {}, axes);
    EXPECT_EQ(y.dtype(), dtype);
    EXPECT_LT(relative_error(as_spectrum(y), dft(as_spectrum(x), shape, axes)), tolerance(dtype));
    EXPECT_LT(relative_error(as_spectrum(ik::fft::ifftn(y, {}, axes)), as_spectrum(x)), tolerance(dtype));
  }
}

TEST_P(Fft, RealTransformsKeepHalfTheModes) {
  for (const auto& [shape, axes, dtype] :
       {Case{{3, 64}, {1}, ik::float32}, Case{{2, 17}, {1}, ik::float64},
        Case{{2, 3, 5, 6}, {1, 2, 3}, ik::float64}, Case{{64, 1}, {0, 1}, ik::float32}}) {
    SCOPED_TRACE(ik::to_string(shape));
    const ik::Array x = noise(shape, dtype), y = ik::fft::rfftn(x, {}, axes);
    const ik::Array all = ik::asarray(dft(as_spectrum(x), shape, axes), "cpu").reshape(shape);
    const auto half = as_spectrum(slice_axis(all, -1, {0, shape.back() / 2 + 1}));
    ik::Shape sizes;
    for (const std::int64_t axis : axes) sizes.push_back(shape[axis]);
    const ik::Array back = ik::fft::irfftn(y, sizes, axes);
    EXPECT_EQ(back.dtype(), dtype);
    EXPECT_LT(relative_error(as_spectrum(back), as_spectrum(x)), tolerance(dtype));
    EXPECT_LT(relative_error(as_spectrum(y), half), tolerance(dtype));
  }
}

TEST_P(Fft, NativeTransformsAgree) {
  if (device().kind() == ik::DeviceKind::cpu && !dlopen("libfftw3f.so.3", RTLD_LAZY))
    SKIP_FOR_LACK_OF("FFTW");
  const ik::Array x = noise({3, 64}, ik::float32);
  EXPECT_LT(relative_error(as_spectrum(ik::fft::native::rfft(x)), as_spectrum(ik::fft::rfft(x))), 1e-6);
}

TEST_P(Fft, IgnoresWhatNoRealSignalHas) {
  const ik::Array modes = noise({3, 33}, ik::complex64), clean = modes.copy();
  clean.imag()(ik::Slice{}, ik::Slice{.step = 32}).assign(0);
  EXPECT_LT(relative_error(as_spectrum(ik::fft::irfft(modes)), as_spectrum(ik::fft::irfft(clean))), 1e-6);
}

TEST_P(Fft, HugeRowOf2To31Reals) {
  if (ik::setting("ISOKERN_TEST_HUGE") != "1") GTEST_SKIP() << "make test-huge runs it";
  if (device().kind() == ik::DeviceKind::opencl && !device().info().is_gpu)
    GTEST_SKIP() << "it allows no such buffer";
  constexpr std::int64_t n = 1LL << 31, impulse = 1'234'567'891, step = 9'999'991;
  const ik::Array modes = ik::fft::rfft((ik::arange(n) == impulse).astype(ik::float32));
  support::Spectrum expected;
  for (std::int64_t k = n / 2; k >= 0; k -= step)
    expected.push_back(std::polar(1.0, -2 * std::numbers::pi * double(k * impulse % n) / n));
  EXPECT_LT(relative_error(as_spectrum(modes[ik::Slice{.step = -step}]), expected), 2e-6);
}

TEST_P(Fft, RefusesBadInput) {
  const ik::Array x = noise({4, 4}, ik::complex64);
  EXPECT_THROW(ik::fft::fft(x, {}, 2), ik::AxisError);
  EXPECT_THROW(ik::fft::rfft(x), ik::TypeError);
  EXPECT_CONTAINS(support::message_of<ik::ValueError>([&] { ik::fft::fft(x, 0); }), "0 points");
  EXPECT_CONTAINS(support::message_of<ik::ValueError>([&] {
                    ik::fft::fftn(x, {}, ik::Shape{0, -2});
                  }),
                  "twice");
}

TEST_P(Fft, AForkedChildTransformsOnTheCpu) {
  const int threads = ik::cpu_threads();
  ik::set_cpu_threads(4);
  ik::fft::fft(noise({64}, ik::complex64));  // The child must not touch this device's plan.
  for (const ik::DType dtype : {ik::complex64, ik::complex128}) {
    const ik::Array x = ik::random::Philox(3, "cpu").uniform({1 << 17}, dtype, -1, 1).copy();
    const auto expected = as_spectrum(ik::fft::fft(x));
    const bool has_fftw = dlopen("libfftw3f.so.3", RTLD_LAZY);
    if (has_fftw) ik::fft::native::fft(x);
    const pid_t child = fork();
    if (child == 0) {
      alarm(120);
      for (std::int64_t n = 2; n < 40; ++n) (has_fftw ? ik::fft::native::fft : ik::fft::fft)(x, n, -1, {});
      if (has_fftw) ik::fft::native::fft(x);
      _exit(relative_error(as_spectrum(ik::fft::fft(x)), expected) < tolerance(dtype) ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
  ik::set_cpu_threads(threads);
}

}  // namespace
