// Sixteen functions that undo each other in pairs, applied sixteen times: the same bits on each device.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "common.hpp"

namespace ik = isokern;

void function_chain(const Flags& flags) {
  const std::int64_t size = flags.count("--size", 50'000);
  const ik::ElementwiseKernel chain({.arguments = "const float *a, const float *b, float *c",
                                     .operation = "c[i] = S16(a[i]) + S16(b[i])",
                                     .preamble = R"(#include "function_chain.cl")",
                                     .options = {"-I" EXAMPLES_DIR}});
  ik::random::Philox rng(0, "cpu");
  const auto a = rng.uniform({size}).to_vector<float>(), b = rng.uniform({size}).to_vector<float>();

  std::puts("device         build ms  allocate ms    upload ms    kernel ms  download ms      items/s");
  std::vector<std::vector<float>> results;
  for (const ik::Device device : flags.devices()) {
    const ik::Profiler profiler;
    const ik::Array c = ik::empty({size}, ik::float32, device);
    chain(ik::asarray(a, device), ik::asarray(b, device), c);
    results.push_back(c.to_vector<float>());

    using enum ik::Phase;
    std::printf("%-10s", device.name().c_str());
    for (const ik::Phase phase : {build, allocate, upload, kernel, download})
      std::printf(" %12.3f", 1e3 * profiler.seconds(phase));
    std::printf(" %12.3g\n", double(size) / profiler.seconds(kernel));
  }

  const std::vector<float>& first = results[0];
  std::int64_t near = 0;
  for (std::int64_t i = 0; i < size; ++i) near += std::abs(first[i] - (a[i] + b[i])) < 1e-4;
  check(std::ranges::none_of(first, [](float c) { return std::isnan(c); }), "no result is NaN");
  check(2 * near >= size, "the functions undo each other, but for rounding");
  check(std::ranges::all_of(
            results,
            [&](const auto& c) { return std::memcmp(c.data(), first.data(), size * sizeof c[0]) == 0; }),
        "every device gives the same bits");
}

int main(int, char** argv) { return run(function_chain, argv, "[--size N] [--device NAME...]"); }
