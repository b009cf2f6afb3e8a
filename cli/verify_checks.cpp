#include "verify_checks.hpp"

#include "isokern/fft.hpp"
#include "isokern/isokern.hpp"

namespace isokern::cli {
namespace {

using Results = std::vector<Array>;

// Past one tile of every algorithm, and ragged.
constexpr std::int64_t many = 1'000'003, few = 20'011;

Array noise(Device device, const Shape& shape, DType dtype = float32, std::uint64_t seed = 1) {
  return random::Philox(seed, "cpu").uniform(shape, dtype, -1, 1).copy(device);
}

// Every kind of real: half are any bits at all, and half lie where functions are mostly used.
Array reals(Device device, DType dtype, std::uint64_t seed) {
  const Array bits =
      random::Philox(seed, "cpu").integers({few * std::int64_t(dtype.size() / 4)}, uint32, 0, 1LL << 32);
  return concatenate({bits.view(dtype), 4 * noise("cpu", {few}, dtype, seed)}).copy(device);
}

Results real_math(Device device, DType dtype) {
  const Array x = reals(device, dtype, 1), y = reals(device, dtype, 2);
  Results all = {x / y,   sqrt(x), x * y + x, fma(x, y, x), rsqrt(x), cbrt(x),  hypot(x, y), fmod(x, y),
                 exp(x),  exp2(x), exp10(x),  expm1(x),     log(x),   log2(x),  log10(x),    log1p(x),
                 sin(x),  cos(x),  tan(x),    sinpi(x),     cospi(x), asin(x),  acos(x),     atan(x),
                 sinh(x), cosh(x), tanh(x),   asinh(x),     acosh(x), atanh(x), atan2(x, y), pow(x, y),
                 erf(x),  erfc(x), tgamma(x), lgamma(x)};
  eval(all);
  return all;
}

Results complex_math(Device device) {
  const Array z = eval(3 * noise(device, {few}, complex64)), w = noise(device, {few}, complex64, 2);
  Results all = {z * w, z / w, abs(z), exp(z), log(z), sqrt(z), pow(z, w), sin(z), tanh(z)};
  eval(all);
  return all;
}

Results integers(Device device) {
  const Array x = reals(device, float32, 1), k = x.view(int32),
              j = reals(device, float32, 2).view(int32) >> 20;
  Results all = {k * j + k,        floor_divide(k, j), k % j, k << (j & 63), x.astype(int32),
                 x.astype(uint64), k.astype(float32)};
  eval(all);
  return all;
}

Results kernels(Device device) {
  const Array x = noise(device, {few}, DType::vector(float32, 4)), out = empty({few}, float32, device);
  ElementwiseKernel("const float4 *x, float s, float *out",
                    "float4 v = x[i].wzyx * s + (float4)(1, 2, x[i].lo); out[i] = dot(v, x[i]) + length(v) + "
                    "mix(v.x, v.y, s)")(x, 0.3, out);
  const ReductionKernel affine({.dtype = DType::vector(float32, 2),
                                .reduce_expr = "(float2)(a.x * b.x, a.y * b.x + b.y)",
                                .map_expr = "(float2)(1 + x[i].x / 64, x[i].y)",
                                .arguments = "const float4 *x"});
  return {out, affine(x)};
}

Results reductions(Device device, DType dtype) {
  const Array x = noise(device, {many}, dtype), table = x[Slice{0, 997 * 1003}].reshape({997, 1003});
  const Statistics all = statistics(x, {}, false, true);
  return {sum(x), sum(table, 0), sum(table, 1), argmin(x), all.min, all.max, all.sum, all.variance};
}

Results scans(Device device) {
  const Array x = noise(device, {many}), table = x[Slice{0, 997 * 1003}].reshape({997, 1003});
  return {cumsum(x), cumsum(table, 0), cumprod(1 + table / 16, 1), copy_if(x, x > 0.25)};
}

Results sorts(Device device) {
  const Array x = eval(rint(1000 * noise(device, {many})));
  return {argsort(x), argsort(x[Slice{0, 200 * 100}].reshape({-1, 200}), -1, true)};
}

Results draws(Device device) {
  random::Philox philox(7, device);
  random::Threefry threefry(7, device);
  return {philox.uniform({few}), philox.normal({few}), philox.integers({few}, int64, -3, 3LL << 60),
          philox.bernoulli({few}, 0.3), threefry.normal({few})};
}

Results double_draws(Device device) { return {random::Philox(7, device).normal({few}, float64)}; }

Results stencils(Device device) {
  constexpr std::int64_t side = 40;
  const Array f = noise(device, {side + 2, side + 2, side + 2}, float64);
  const auto at = [&](int x, int y, int z) {
    return f(Slice{x, x + side}, Slice{y, y + side}, Slice{z, z + side});
  };
  for (int step = 0; step < 10; ++step)
    at(1, 1, 1) += 0.1 * (at(0, 1, 1) + at(2, 1, 1) + at(1, 0, 1) + at(1, 2, 1) + at(1, 1, 0) + at(1, 1, 2) -
                          6 * at(1, 1, 1));
  return {f};
}

Results everyday_functions(Device device) {
  const Array x = noise(device, {few}, float64), table = x[Slice{0, 60 * 300}].reshape({60, 300});
  const Array gaps = where(table > 0.5, NAN, table), knots = sort(x[Slice{0, 100}]);
  return {convolve(x, x[Slice{0, 5}]),
          correlate(x, knots),
          interp(x, knots, x[Slice{100, 200}]),
          gradient(table, 0, 0.1),
          trapezoid(table),
          polyval(x[Slice{0, 7}], x),
          sinc(x),
          einsum("ij,kj,k->i", {table, table, x[Slice{0, 60}]}),
          cov(table),
          nanvar(gaps, {.axes = 1}),
          accumulate(Ufunc::logaddexp, x),
          pad(table, {{2, 3}}, {.mode = PadMode::mean}),
          lexsort({x, rint(4 * x)})};
}

// The digest unifies only the NaNs of wider reals, so halves are widened.
Results halves(Device device) {
  const Array x = arange(1 << 16, uint16, device).view(float16), y = roll(x, 12'345),
              small = noise(device, {64, 300}, float16), stored = empty({3, x.size()}, float16, device);
  ElementwiseKernel(
      {.arguments = "const half *x, half *out", .operation = R"(const double third = vload_half(i, x) / 3.0;
                                     vstore_half(third, i, out);
                                     vstore_half_rtz((float)third, n + i, out);
                                     vstore_half_rtp(third, 2 * n + i, out))"})(x, stored);
  Results all = {x,
                 x * y + x,
                 x / y,
                 exp(x),
                 nextafter(x, y),
                 reals(device, float32, 1).astype(float16),
                 reals(device, float64, 1).astype(float16),
                 stored,
                 sort(y),
                 sum(small, 1),
                 cumsum(small),
                 matmul(small, matrix_transpose(small))};
  for (Array& result : all) result = result.astype(float32);
  eval(all);
  return all;
}

Results order_statistics(Device device) {
  const Array x = noise(device, {many}), rows = x[Slice{0, 7 * few}].reshape({7, few});
  return {median(x), nanquantile(where(rows > 0.9, NAN, rows), {0.1, 0.75}, 1), median(rows, 0),
          median(noise(device, {few}, float64)), argpartition(rint(50 * rows), {9, -100})};
}

Results samples(Device device) {
  random::Philox rng(3, device);
  const Array weights = square(noise(device, {few}, float64)), p = weights / sum(weights);
  return {rng.permutation(many), rng.choice(few, {few}, true, p), rng.choice(few, {99}, false, p),
          rng.exponential({few}, float32, 3)};
}

Results scatters(Device device) {
  const Array x = noise(device, {few}), bins = (abs(noise(device, {few}, float32, 2)) * 999).astype(int32);
  Results all = {bincount(bins, x), histogram(x, 50, {.weights = x}).counts};
  for (const DType dtype : {float32, float64}) {
    const Array values = reals(device, dtype, 1)[Slice{0, few}];
    all.insert(all.end(), {noise(device, {1000}, dtype), zeros({1000}, dtype, device)});
    scatter_add(all.end()[-2], bins, values);
    scatter_max(all.back(), bins, values);
    const Accumulator sums({1000}, dtype, device);
    sums.add(bins, values);
    all.push_back(sums.result());
  }
  return all;
}

Results segments(Device device) {
  const Array offsets = square(square(arange(32, int32, device)));
  return {reduce_segments(noise(device, {many}), offsets)};
}

// Each radix, Bluestein's method, twiddles made of two entries, and real rows.
Results transforms(Device device, DType dtype) {
  if (dtype == float32)
    return {fft::rfft(noise(device, {3, 30030})), fft::ifft(noise(device, {5, 131}, complex64))};
  return {fft::irfft2(noise(device, {17, 65}, complex128))};
}

Results products(Device device, DType dtype, ProductOrder order) {
  const Array a = noise(device, {301, 523}, dtype), b = noise(device, {523, 259}, dtype, 2);
  const Array small = noise(device, {99, 5, 5}, dtype),
              z = noise(device, {70, 70}, promote_types(dtype, complex64));
  return {matmul_by(a, b, order), matmul_by(a, a[0], order), matmul_by(small, small, order),
          matmul_by(z, z, order)};
}

constexpr Check checks[] = {
    {"math float32", false, [](Device device) { return real_math(device, float32); }, true},
    {"math float64", true, [](Device device) { return real_math(device, float64); }, true},
    {"math complex64", false, complex_math, true},
    {"integers", false, integers, true},
    {"kernels", false, kernels, true},
    {"reductions float32", false, [](Device device) { return reductions(device, float32); }, true},
    {"reductions float64", true, [](Device device) { return reductions(device, float64); }, true},
    {"scans", false, scans, true},
    {"sorts", false, sorts, true},
    {"random", false, draws, true},
    {"random float64", true, double_draws, true},
    {"stencils", true, stencils, true},
    {"everyday functions", true, everyday_functions},
    {"float16", true, halves},
    {"order statistics", true, order_statistics},
    {"samples", true, samples},
    {"scatters", true, scatters},
    {"segments", false, segments},
    {"fft float32", false, [](Device device) { return transforms(device, float32); }},
    {"fft float64", true, [](Device device) { return transforms(device, float64); }},
    {"products", false, [](Device device) { return products(device, float32, ProductOrder::tree); }},
    {"fma products", true, [](Device device) { return products(device, float64, ProductOrder::fma); }},
};

}  // namespace

std::span<const Check> verify_checks() { return checks; }

}  // namespace isokern::cli
