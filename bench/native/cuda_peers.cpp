#include "cuda_kernels.hpp"
#include "harness.hpp"

namespace bench {
namespace {

template <class T = float>
T* address(const ik::Array& array) {
  return static_cast<T*>(ik::borrow(array, true).memory);
}

}  // namespace

Peers cuda_peers(const Data& d) {
  void* stream = d.a.device().native_handles().queue;
  const float *a = address(d.a), *b = address(d.b);
  float* c = address(d.c);
  const std::int64_t n = d.n;
  const ik::Array room = ik::empty({6 * n}, ik::uint8, d.a.device());
  const cuda::Scratch scratch{address(room), room.nbytes()};

  const Work copy = [=] { cuda::copy(stream, a, c, n); };
  const Work map = [=] { cuda::combine(stream, a, b, c, n); };
  const Work fill = [=] { cuda::fill(stream, c, n); };
  const Work sum = [=, keep = room] { cuda::cub_sum(stream, scratch, a, c, n); };
  const auto sort = [=](const ik::Array& keys, int bits) -> Work {
    return [=, from = address<unsigned>(keys), to = address<unsigned>(d.c)] {
      cuda::cub_sort(stream, scratch, from, to, n, bits);
    };
  };
  return {{"copy/cudaMemcpy", copy},
          {"transposed copy/copy", copy},
          {"map kernel/limit", map},
          {"map operators/limit", map},
          {"stencil/limit",
           [=, in = address<double>(d.field), out = address<double>(d.laplacian)] {
             cuda::laplacian(stream, in, out, int(d.side));
           }},
          {"uniform/fill", fill},
          {"sum/CUB", sum},
          {"cumulative sum/CUB", [=] { cuda::cub_scan(stream, scratch, a, c, n); }},
          {"sort/CUB", sort(d.keys, 32)},
          {"sort small keys/CUB", sort(d.small_keys, 32)},
          {"sort small keys/CUB told 16 bits", sort(d.small_keys, 16)},
          {"256 points to the host/limit", [=] { *d.on_host = cuda::small_sum(stream, a); }}};
}

}  // namespace bench
