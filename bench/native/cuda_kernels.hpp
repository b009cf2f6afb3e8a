// CUB, and hand-written kernels that set the limit. Each queues its work on `stream`, or throws.
#pragma once

#include <cstddef>

namespace bench::cuda {

struct Scratch {
  void* memory;
  std::size_t bytes;
};

void copy(void* stream, const float* from, float* to, long n);
void combine(void* stream, const float* a, const float* b, float* c, long n);
void fill(void* stream, float* out, long n);
void laplacian(void* stream, const double* field, double* out, int side);
/// Waits, and returns the sum of 256 items.
float small_sum(void* stream, const float* items);

void cub_sum(void* stream, Scratch scratch, const float* items, float* out, long n);
void cub_scan(void* stream, Scratch scratch, const float* items, float* out, long n);
/// By the keys' lowest `bits`.
void cub_sort(void* stream, Scratch scratch, const unsigned* keys, unsigned* out, long n, int bits);

}  // namespace bench::cuda
