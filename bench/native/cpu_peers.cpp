// Plain OpenMP loops, free to sum in any order.
#include "harness.hpp"

namespace bench {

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
  const Work sum = [=] {
    float total = 0;
#pragma omp parallel for simd reduction(+ : total) simdlen(32)
    for (std::int64_t i = 0; i < n; ++i) total += a[i];
    c[0] = total;
  };
  const Work squared_error = [=] {
    float total = 0;
#pragma omp parallel for simd reduction(+ : total) simdlen(32)
    for (std::int64_t i = 0; i < n; ++i) total += (a[i] - b[i]) * (a[i] - b[i]);
    c[0] = total;
  };
  return {{"copy/OpenMP", copy},      {"transposed copy/copy", copy},
          {"map kernel/OpenMP", map}, {"map operators/OpenMP", map},
          {"sum/OpenMP", sum},        {"squared error/OpenMP", squared_error}};
}

}  // namespace bench
