// float16 from C++. The Python tests compare its operations with NumPy's.
#include <cmath>

#include "support/devices.hpp"
#include "support/reference.hpp"

namespace {

DEVICE_SUITE(Float16);

TEST_P(Float16, ScalarsConvertAsKernelsDo) {
  const ik::Array halves = ik::arange(0x7c01, ik::uint16).view(ik::float16),
                  wide = halves.astype(ik::float64);
  const ik::Array ties = (wide[ik::Slice{0, -1}] + ik::minimum(wide[ik::Slice{1}], 65536)) / 2;
  const ik::Array points = ik::concatenate({wide, ties, -ik::nextafter(ties, 0), ik::nextafter(ties, 1e9)});
  std::vector<std::uint16_t> bits;
  std::vector<float> values;
  for (const double point : points.to_vector<double>()) {
    const ik::Scalar half = ik::Scalar(point).to(ik::float16);
    bits.push_back(ik::Scalar(ik::uint16, half.data()).as<std::uint16_t>());
    values.push_back(half.as<float>());
  }
  EXPECT_ITEMS(points.astype(ik::float16).view(ik::uint16), bits);
  EXPECT_ITEMS(points.astype(ik::float16).astype(ik::float32), values);
}

TEST_P(Float16, ComputesAndPrints) {
  const ik::Array a = ik::asarray({0.1, 2048.0, -6e-8}).astype(ik::float16);
  EXPECT_EQ(ik::to_string(ik::sort(a + 1)), "[   1.0    1.1 2048.0]");
  EXPECT_EQ(ik::to_string(ik::nextafter(a, 0)[2].scalar()), "-0.0");
  EXPECT_EQ(ik::cumsum(ik::ones({3000}, ik::float16))[-1].item<float>(), 3000);
}

TEST_P(Float16, KernelsLoadAndStoreIt) {
  const ik::Array a = ik::arange(8, ik::float16), out = ik::zeros({8}, ik::float16);
  ik::ElementwiseKernel(
      {.arguments = "const half *x, half *out",
       .operation = "vstore_half4_rtp(convert_double4(vload_half4(i, x) + vload_half(0, x)) + 2048, i, out)"})
      .run({a, out}, {.range = ik::Range{0, 2}});
  EXPECT_ITEMS(out.astype(ik::int32) - 2048, std::vector<int>{0, 2, 2, 4, 4, 6, 6, 8});
}

TEST(Float16Names, EarlierMeaningsStay) {
  EXPECT_EQ(ik::DType::find("float16"), ik::DType::vector(ik::float32, 16));
  EXPECT_EQ(ik::DType::find("half"), ik::float16);
  EXPECT_THROW(ik::DType::vector(ik::float16, 4), ik::TypeError);
}

}  // namespace
