// Kernels from text.
#pragma once

#include <cstring>

#include "common.hpp"

namespace released {

inline bool mentions(const std::string& text, const char* part) {
  return text.find(part) != std::string::npos;
}

inline void snippets() {
  const ik::Device device;
  const std::string twice = "float twice(float x) { return TWO * x; }";
  const ik::Array x = ik::asarray({3.0f, -1.0f, 2.0f, 0.5f}), out = ik::zeros_like(x);

  const ik::ElementwiseKernel map({.arguments = "float *out, const float *x, float s",
                                   .operation = "out[i] = twice(x[i]) + s",
                                   .preamble = twice,
                                   .name = "released",
                                   .options = {"-DTWO=2"},
                                   .math = ik::Math::same_bits,
                                   .language = ik::Language::opencl});
  map(out, x, 1);
  map.run({out, x, 10}, {.range = ik::Range{.start = 0, .stop = 4, .step = 2}, .device = device});
  map.run({out, x, 20}, ik::CallOptions{.slice = ik::Slice{3}});
  EXPECT(out.copy(), {16, -1, 14, 21});
  const ik::KernelParameter first = map.parameters(device).at(0);
  CHECK(first.name == "out" && first.dtype == ik::float32 && first.is_array && first.is_used);
  CHECK(first.is_written && first.is_indexed_by_i && mentions(map.source({out, x, 1}), "twice"));
  THROWS(ik::TypeError, map(out, x));
  THROWS(ik::CompileError, ik::ElementwiseKernel("float *x", "x[i] = undeclared", "")(out));
  ik::ElementwiseKernel({"float *y, const float *x",
                         "y[i] = __sinf(x[i] * 0.0f) + fabsf(x[i])",
                         "",
                         "native",
                         {},
                         ik::Math::native,
                         ik::Language::cuda})(out, x);
  EXPECT(out.copy(), {3, 1, 2, 0.5}, 1e-3);

  const ik::ReductionKernel greatest({.dtype = ik::float32,
                                      .neutral = "-9",
                                      .reduce_expr = "max(a, b)",
                                      .map_expr = "twice(x[i])",
                                      .arguments = "const float *x",
                                      .preamble = twice,
                                      .name = "released",
                                      .options = {"-DTWO=2"},
                                      .math = ik::Math::same_bits,
                                      .language = ik::Language::detect});
  EXPECT(greatest(x), {6});
  EXPECT(greatest.run({x}, {.range = ik::Range{0, 0}}), {-9});
  CHECK(greatest.parameters().size() == 1 && mentions(greatest.source({x}), "twice"));

  const ik::ScanKernel scan({.dtype = ik::float32,
                             .arguments = "const float *x, float *out",
                             .input_expr = "twice(x[i])",
                             .scan_expr = "a + b",
                             .neutral = "0",
                             .output_statement = "out[i] = item + 100 * prev_item + 1000 * N",
                             .preamble = twice,
                             .is_segment_start_expr = "i == 2",
                             .name = "released",
                             .options = {"-DTWO=2"},
                             .math = ik::Math::same_bits,
                             .language = ik::Language::opencl});
  scan(x, out);
  scan.run({x, out}, ik::ScanOptions{.size = 1, .device = device});
  EXPECT(out, {1006, 4604, 4004, 4405});
  CHECK(scan.parameters(device).size() == 2 && mentions(scan.source({x, out}), "twice"));

  const ik::RadixSort sort({.key_dtype = ik::int32,
                            .arguments = "const float *x, const int *id",
                            .key_expr = "twice(x[i])",
                            .sorted = {"id", "x"},
                            .preamble = twice,
                            .descending = true,
                            .name = "released",
                            .options = {"-DTWO=2"},
                            .math = ik::Math::same_bits,
                            .language = ik::Language::opencl});
  const ik::Array id = ik::asarray({0, 1, 2, 3});
  EXPECT(sort(x, id).at(0), {0, 2, 3, 1});
  EXPECT(sort.run({x, id}).at(1), {3, 2, 0.5, -1});
  CHECK(sort.parameters(device).size() == 2);
}

inline void programs() {
  const ik::Device device;
  const ik::Program opencl({.source = R"(
    kernel void reverse(global float *x, local float *tile, float s) {
      const size_t t = get_local_id(0);
      tile[t] = x[get_global_id(0)];
      barrier(CLK_LOCAL_MEM_FENCE);
      x[get_global_id(0)] = TWO * tile[get_local_size(0) - 1 - t] + s;
    }
    kernel void count(global int *total, global const uint *bits, global const int *none, int step) {
      if (bits[get_global_id(0)] >> 31 && !none) atomic_add(total, step);
    })",
                            .options = {"-DTWO=2"},
                            .math = ik::Math::same_bits,
                            .language = ik::Language::opencl});
  CHECK(opencl.build(device).kernel_names() == std::vector<std::string>{"reverse", "count"});
  CHECK(mentions(opencl.source(device), "tile"));
  THROWS(ik::ValueError, opencl.kernel("absent"));
  const ik::ProgramKernel reverse = opencl.kernel("reverse");
  const std::vector<ik::ProgramParameter> parameters = reverse.parameters(device);
  using Kind = ik::ProgramParameter::Kind;
  CHECK(reverse.name() == "reverse" && parameters.at(0).name == "x" && parameters[0].dtype == ik::float32);
  CHECK(parameters[0].kind == Kind::array && parameters.at(1).kind == Kind::local);
  CHECK(parameters.at(2).kind == Kind::value && !parameters[0].is_const);
  const ik::Array x = ik::asarray({1.0f, -2.0f, 3.0f, -4.0f, 5.0f, -6.0f});
  reverse({.global = {4}, .local = {2}, .offset = {2}, .shared_bytes = 0, .device = device}, x,
          ik::LocalMemory{.bytes = 8}, 1);
  EXPECT(x.copy(), {1, -2, -7, 7, -11, 11});

  const ik::Array total = ik::asarray({0});
  const std::int32_t step = 5;
  ik::RawValue raw{.bytes = std::vector<std::byte>(sizeof step)};
  std::memcpy(raw.bytes.data(), &step, sizeof step);
  opencl.kernel("count").run({{6}}, {total, ik::RawArray{.array = x}, nullptr, raw});
  EXPECT(total, {15});
  CHECK(std::holds_alternative<ik::RawValue>(ik::ProgramArgument(raw).value()));

  const ik::Program cuda(R"(
    __global__ void mirror(float *x) {
      extern __shared__ float tile[];
      tile[threadIdx.x] = x[blockIdx.x * blockDim.x + threadIdx.x];
      __syncthreads();
      x[blockIdx.x * blockDim.x + threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
    })");
  cuda.kernel("mirror")(ik::Launch::grid({2}, {3}, 12), x);
  EXPECT(x, {-7, -2, 1, 11, -11, 7});
}

}  // namespace released
