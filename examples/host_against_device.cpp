// Cheap approximations and a library function, in plain host code and in a kernel: how far apart, in ULP?
#include <algorithm>
#include <cmath>
#include <isokern/math.hpp>

#include "common.hpp"

namespace ik = isokern;
using Four = std::array<float, 4>;

Four on_host(float x, float y) {
  namespace math = ik::math;
  return {math::approx_exp(x, 6), math::approx_log(x, 6), math::fast_sin(x, 7), math::log(x) + y};
}

void host_against_device(const Flags& flags) {
  const std::int64_t size = flags.count("--size", 200'000);
  const char* const names[] = {"approx_exp(x[i], 6)", "approx_log(x[i], 6)", "fast_sin(x[i], 7)",
                               "log(x[i]) + y[i]"};
  const ik::ElementwiseKernel kernel(
      "const float *x, const float *y, float4 *out",
      "out[i] = (float4)(approx_exp(x[i], 6), approx_log(x[i], 6), fast_sin(x[i], 7), log(x[i]) + y[i])");
  ik::random::Philox rng(0, "cpu");
  const auto draw = [&] { return rng.uniform({size}, ik::float32, 0.01, 10).to_vector<float>(); };
  const std::vector<float> x = draw(), y = draw();
  std::vector<Four> host(size);
  std::ranges::transform(x, y, host.begin(), on_host);

  std::puts("device     function               differ  mean ULP  most ULP");
  bool agree = true;
  for (const ik::Device device : flags.devices()) {
    const ik::Array out = ik::empty({size}, ik::DType::vector(ik::float32, 4), device);
    kernel(ik::asarray(x, device), ik::asarray(y, device), out);
    const std::vector<Four> results = out.to_vector<Four>();
    for (int k = 0; k < 4; ++k) {
      long differ = 0;
      double total = 0, most = 0;
      for (std::int64_t i = 0; i < size; ++i) {
        const float magnitude = std::abs(host[i][k]);
        const double ulps =
            std::abs(results[i][k] - host[i][k]) / (std::nextafter(magnitude, INFINITY) - magnitude);
        differ += ulps != 0;
        total += ulps;
        most = std::max(most, ulps);
      }
      std::printf("%-10s %-20s %8ld %9.3f %9.0f\n", device.name().c_str(), names[k], differ,
                  total / double(size), most);
      agree = agree && differ == 0;
    }
  }
  check(agree, "no result differs from the host's");
}

int main(int, char** argv) { return run(host_against_device, argv, "[--size N] [--device NAME...]"); }
