// Plain OpenMP loops, free to sum in any order.
#include "harness.hpp"

namespace bench {
namespace {

// 32 running sums a thread, so that the adder's latency is no limit.
template <class Item>
float any_order_sum(std::int64_t n, Item item) {
  float total = 0;
#pragma omp parallel reduction(+ : total) firstprivate(item)
  {
    float sums[32] = {};
#pragma omp for
    for (std::int64_t i = 0; i < n; i += 32) {
      for (int k = 0; k < 32; ++k) sums[k] += item(i + k);
    }
    for (const float sum : sums) total += sum;
  }
  return total;
}

}  // namespace

Peers cpu_peers(const Data& data) {
  const auto address = [](const ik::Array& array) {
    return static_cast<float*>(ik::borrow(array, true).memory);
  };
  const float *a = address(data.a), *b = address(data.b);
  float* c = address(data.c);
  const std::int64_t n = data.n;
  const Work copy = [=] {
#pragma omp parallel for simd
    for (std::int64_t i = 0; i < n; ++i) c[i] = a[i];
  };
  const Work map = [=] {
#pragma omp parallel for simd
    for (std::int64_t i = 0; i < n; ++i) c[i] = 5 * a[i] + 6 * b[i];
  };
  const Work sum = [=] { c[0] = any_order_sum(n, [=](std::int64_t i) { return a[i]; }); };
  const Work squared_error = [=] {
    c[0] = any_order_sum(n, [=](std::int64_t i) { return (a[i] - b[i]) * (a[i] - b[i]); });
  };
  return {{"copy/OpenMP", copy},      {"transposed copy/copy", copy},
          {"map kernel/OpenMP", map}, {"map operators/OpenMP", map},
          {"sum/OpenMP", sum},        {"squared error/OpenMP", squared_error}};
}

}  // namespace bench
