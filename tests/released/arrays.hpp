// Dtypes, arrays, and the functions of them.
#pragma once

#include <numbers>
#include <sstream>

#include "common.hpp"

namespace released {

struct Record {
  std::uint8_t tag;
  double weight;
  std::int16_t pair[2];
};

inline ik::DType record_dtype() {
  return ik::DType::structure("record",
                              {{"tag", ik::uint8}, {"weight", ik::float64}, {"pair", ik::int16, 2}});
}

inline ik::Array matrix() { return ik::asarray({3.0, -1.0, 2.0, 0.0, 5.0, 2.0}).reshape({2, 3}); }

inline void dtypes() {
  static_assert(ik::Number<float> && !ik::Number<Record> && ik::dtype_of<std::uint16_t>() == ik::uint16);
  static_assert(ik::DType() == ik::float32 && ik::max_dimensions >= 32);
  CHECK(ik::complex64.is_complex() && ik::complex64.element() == ik::float32 && ik::complex64.lanes() == 2);
  CHECK(ik::int8.is_integer() && ik::float64.is_real() && ik::bool_.is_number());
  CHECK(ik::uint32.kind() == ik::DType::Kind::unsigned_int && ik::bool_.kind() == ik::DType::Kind::boolean);
  CHECK(ik::int64.name() == "int64" && ik::int64.c_name() == "long" && ik::int64.size() == 8);
  CHECK(ik::promote_types(ik::int8, ik::uint8) == ik::int16 && !ik::DType::find("abacus"));
  const ik::DType float3 = ik::DType::vector(ik::float32, 3), record = record_dtype();
  CHECK(float3.kind() == ik::DType::Kind::vector && float3.size() == 16 &&
        ik::DType::find("float3") == float3);
  CHECK(ik::DType::from_id(record.id()) == record && record.kind() == ik::DType::Kind::structure);
  CHECK(record.size() == sizeof(Record) && record.alignment() == alignof(Record));
  CHECK(record.fields()[2] == ik::Field{.name = "pair", .dtype = ik::int16, .count = 2, .offset = 16});

  const double half = 0.5;
  const ik::Scalar weak = 2.75, strong(ik::float64, &half);
  CHECK(weak.is_weak() && !strong.is_weak() && *static_cast<const double*>(strong.data()) == half);
  CHECK(weak.to(ik::int8).dtype() == ik::int8 && weak.as<int>() == 2 && ik::to_string(weak) == "2.75");
  const ik::Array floats = ik::asarray({1.0f});
  CHECK(ik::result_type({floats, weak}) == ik::float32 && (floats * strong).dtype() == ik::float64);
  const ik::Argument argument = floats;
  CHECK(argument.array() && !argument.scalar() && argument.dtype() == ik::float32);

  ik::Shape shape = std::vector<std::int64_t>{3};
  shape.push_back(1);
  CHECK(shape.size() == 2 && shape[0] == 3 && shape.back() == 1 && !shape.empty());
  CHECK(ik::broadcast_shapes(shape, {4}) == ik::Shape{3, 4} && ik::to_string(shape) == "(3, 1)");

  const Record items[] = {{1, 0.5, {2, 3}}, {4, 1.5, {5, 6}}};
  const ik::Array records = ik::from_host(items, {2}, record);
  CHECK(records[1].item<Record>().pair[1] == 6 && records.to_vector<Record>()[0].tag == 1);
  EXPECT(records.field("weight"), {0.5, 1.5});
}

inline void creation() {
  const ik::Device device;
  const ik::Array a = matrix(), blank = ik::empty({2}, ik::int32, device);
  CHECK(a.dtype() == ik::float64 && a.device() == device && a.ndim() == 2 && a.size() == 6 &&
        a.nbytes() == 48);
  CHECK(a.shape() == ik::Shape{2, 3} && a.strides() == ik::Shape{3, 1} && a.is_contiguous() && !a.is_lazy());
  CHECK(ik::empty_like(a).shape() == a.shape() && a(1, 1).scalar().as<double>() == 5 &&
        a(0, 0).item<int>() == 3);
  std::int32_t host[] = {7, 8};
  blank.copy_from_host(host);
  blank.copy().copy_to_host(host);
  CHECK(host[1] == 8 && blank.to_vector<std::int32_t>() == std::vector{7, 8});
  CHECK(ik::asarray(std::vector{true, false}, device).to_vector<bool>() == std::vector{true, false});
  std::ostringstream printed;
  printed << blank;
  CHECK(printed.str() == ik::to_string(blank) && printed.str().find('7') != std::string::npos);
  EXPECT(ik::zeros({2}, ik::int32, device), {0, 0});
  EXPECT(ik::ones({2}, ik::int32), {1, 1});
  EXPECT(ik::full({2}, 7, ik::int32), {7, 7});
  EXPECT(ik::zeros_like(blank) + 2 * ik::ones_like(blank) + ik::full_like(blank, 5), {7, 7});
  EXPECT(ik::arange(4), {0, 1, 2, 3});
  EXPECT(ik::arange(1, 3, 0.5, ik::float32, device), {1, 1.5, 2, 2.5});
  EXPECT(ik::linspace(0, 3, 4, ik::float64), {0, 1, 2, 3});
  EXPECT(ik::linspace(1, 3, 4, ik::float32, device, false), {1, 1.5, 2, 2.5});
  EXPECT(ik::eye(2, 3, ik::int32, device, 1), {0, 1, 0, 0, 0, 1});
  EXPECT((a * 100).astype(ik::int8), {127, -100, 127, 0, 127, 127});
  CHECK(a.copy("cpu").device().name() == "cpu" && ik::may_share_memory(a, a.to_device(device)));
}

inline void indexing() {
  const ik::Array a = matrix(), b = matrix();
  EXPECT(a[1].copy(), {0, 5, 2});
  EXPECT(a(ik::ellipsis, ik::newaxis, ik::Slice{.start = 2, .stop = 0, .step = -1}).copy(), {2, -1, 2, 5});
  EXPECT(a.at({ik::Slice{}, ik::asarray({2, 0})}), {2, 3, 2, 0});
  EXPECT(a[a > 2], {3, 5});
  const ik::Array before = a + 1;
  CHECK(!ik::explain(before).empty() && !ik::explain({before, a * 2}).empty());
  a.set_at({0}, 7);
  a[1].assign(b[0]);
  EXPECT(ik::eval(before), {4, 0, 3, 1, 6, 3});
  ik::assign({{a, b}, ik::Assignment{.target = b, .value = a}});
  a += 1;
  ik::assign_result(b, b + 1);
  EXPECT(a, {4, 0, 3, 1, 6, 3});
  EXPECT(b, {8, 8, 8, 4, 0, 3});
}

inline void views() {
  const ik::Array a = matrix(), picks = ik::asarray({2, 0});
  for (const ik::Array& turned :
       {a.transpose(), a.transpose({1, 0}), ik::swapaxes(a, 0, 1), ik::moveaxis(a, 0, -1)}) {
    CHECK(turned.shape() == ik::Shape{3, 2} && ik::ascontiguousarray(turned).is_contiguous());
    EXPECT(turned.ravel(), {3, 0, -1, 5, 2, 2});
  }
  CHECK(ik::expand_dims(a, 1).shape() == ik::Shape{2, 1, 3} && a.view(ik::uint32).shape() == ik::Shape{2, 6});
  CHECK(ik::squeeze(a.reshape({1, -1, 1}), ik::Shape{0}).shape() == ik::Shape{6, 1});
  CHECK(ik::is_read_only(ik::broadcast_to(a, {2, 2, 3})) && !ik::is_read_only(a));
  const auto [memory, first] = ik::underlying_memory(a[1]);
  CHECK(memory.dtype() == ik::uint8 && first == 24);
  EXPECT(ik::flip(a, ik::Shape{1}), {2, -1, 3, 2, 5, 0});
  EXPECT(ik::diagonal(a, 1, 0, 1), {-1, 2});
  EXPECT(ik::slice_axis(a, 1, {1}), {-1, 2, 5, 2});
  EXPECT(ik::as_strided(a, {2}, {3}, 1), {-1, 5});
  EXPECT(a.ravel().view(ik::complex128).real(), {3, 2, 5});
  EXPECT(a.ravel().view(ik::complex128).imag(), {-1, 0, 2});
  EXPECT(ik::concatenate({a[1], a[0]}, 0), {0, 5, 2, 3, -1, 2});
  EXPECT(ik::stack({a[0], a[1]}, 1), {3, 0, -1, 5, 2, 2});
  EXPECT(ik::roll(a, 1), {2, 3, -1, 2, 0, 5});
  EXPECT(ik::diff(a, 1), {-4, 3, 5, -3});
  EXPECT(ik::take(a, picks, 1), {2, 3, 2, 0});
  EXPECT(ik::take_along_axis(a, picks.reshape({2, 1}), 1), {2, 0});
  const ik::Array changed = matrix();
  ik::put(changed, picks, 9);
  EXPECT(changed, {9, -1, 9, 0, 5, 2});
}

inline void each_item() {
  const double x = 0.375, y = 1.75, pi = std::numbers::pi;
  const std::int64_t m = -13, n = 3;
  const ik::Array a = ik::asarray({x}), b = ik::asarray({y}), j = ik::asarray({m}), k = ik::asarray({n});
  const ik::Array z = ik::asarray({std::complex(x, y)});
  // clang-format off
  const std::pair<ik::Array, double> results[] = {
      {ik::negative(a), -x}, {ik::positive(a), x}, {ik::abs(j), 13}, {ik::sign(j), -1}, {ik::square(a), x * x},
      {ik::reciprocal(a), 1 / x}, {ik::conj(z).imag(), -y}, {ik::angle(z), std::atan2(y, x)},
      {ik::bitwise_invert(j), 12}, {ik::logical_not(a), 0}, {ik::isnan(a), 0}, {ik::isinf(a / 0), 1},
      {ik::isfinite(a), 1}, {ik::signbit(-a), 1}, {ik::floor(b), 1}, {ik::ceil(a), 1}, {ik::trunc(-b), -1},
      {ik::rint(b), 2}, {ik::sqrt(a), std::sqrt(x)}, {ik::rsqrt(a), 1 / std::sqrt(x)},
      {ik::cbrt(a), std::cbrt(x)}, {ik::exp(a), std::exp(x)}, {ik::exp2(a), std::exp2(x)},
      {ik::exp10(a), std::pow(10, x)}, {ik::expm1(a), std::expm1(x)}, {ik::log(a), std::log(x)},
      {ik::log2(a), std::log2(x)}, {ik::log10(a), std::log10(x)}, {ik::log1p(a), std::log1p(x)},
      {ik::sin(a), std::sin(x)}, {ik::cos(a), std::cos(x)}, {ik::tan(a), std::tan(x)},
      {ik::sinpi(a), std::sin(pi * x)}, {ik::cospi(a), std::cos(pi * x)}, {ik::asin(a), std::asin(x)},
      {ik::acos(a), std::acos(x)}, {ik::atan(a), std::atan(x)}, {ik::sinh(a), std::sinh(x)},
      {ik::cosh(a), std::cosh(x)}, {ik::tanh(a), std::tanh(x)}, {ik::asinh(a), std::asinh(x)},
      {ik::acosh(b), std::acosh(y)}, {ik::atanh(a), std::atanh(x)}, {ik::erf(a), std::erf(x)},
      {ik::erfc(a), std::erfc(x)}, {ik::tgamma(a), std::tgamma(x)}, {ik::lgamma(a), std::lgamma(x)},
      {ik::degrees(a), x * 180 / pi}, {ik::radians(a), x * pi / 180},

      {ik::add(a, b), x + y}, {ik::subtract(a, b), x - y}, {ik::multiply(a, b), x * y}, {ik::divide(a, b), x / y},
      {ik::floor_divide(j, k), -5}, {ik::remainder(j, k), 2}, {ik::fmod(j, k), -1}, {ik::pow(a, b), std::pow(x, y)},
      {ik::minimum(a, b), x}, {ik::maximum(a, b), y}, {ik::fmin(a, NAN), x}, {ik::fmax(a, b), y},
      {ik::atan2(a, b), std::atan2(x, y)}, {ik::hypot(a, b), std::hypot(x, y)}, {ik::copysign(a, j), -x},
      {ik::nextafter(a, b) > a, 1}, {ik::ldexp(a, k), 3}, {ik::logaddexp(a, b), std::log(std::exp(x) + std::exp(y))},
      {ik::equal(a, b), 0}, {ik::not_equal(a, b), 1}, {ik::less(a, b), 1}, {ik::less_equal(a, a), 1},
      {ik::greater(a, b), 0}, {ik::greater_equal(a, b), 0}, {ik::logical_and(a, 0), 0}, {ik::logical_or(a, 0), 1},
      {ik::logical_xor(a, b), 0}, {ik::bitwise_and(j, 7), 3}, {ik::bitwise_or(k, 4), 7}, {ik::bitwise_xor(k, 1), 2},
      {ik::bitwise_left_shift(k, k), 24}, {ik::bitwise_right_shift(j, 1), -7},

      {ik::where(a > b, a, b), y}, {ik::clip(b, 0, 1), 1}, {ik::fma(a, b, 2), x * y + 2},
      {ik::frexp(a).first, 0.75}, {ik::frexp(a).second, -1}, {ik::modf(b).first, 0.75}, {ik::modf(b).second, 1},

      {a + b, x + y}, {1 - b, 1 - y}, {a * 2, 2 * x}, {j / 2, -6.5}, {j % k, 2}, {j & 7, 3}, {k | 4, 7}, {k ^ 1, 2},
      {k << k, 24}, {j >> 1, -7}, {a == x, 1}, {a != x, 0}, {a < b, 1}, {a <= x, 1}, {a >= b, 0}, {+a, x},
      {~j, 12}, {!a, 0}};
  // clang-format on
  for (const auto& [got, want] : results) EXPECT(got, {want}, 1e-13);
  const ik::Array whole = ik::asarray({m}), real = ik::asarray({x});
  (((((((whole -= 2) *= -3) %= 32) <<= 3) >>= 1) |= 3) ^= 9) &= 61;
  real /= 3;
  EXPECT(whole, {60});
  EXPECT(real, {0.125});
}

inline void reductions() {
  const ik::Array a = matrix();
  CHECK(ik::Axes(1).list() == ik::Shape{1} && !ik::Axes().list());
  CHECK(ik::sum(a, {0, 1}, true, ik::float32).shape() == ik::Shape{1, 1});
  EXPECT(ik::sum(a, 1), {4, 7});
  EXPECT(ik::prod(a, 1, false, ik::float64), {-6, 0});
  EXPECT(ik::mean(a, ik::Shape{1}), {4.0 / 3, 7.0 / 3}, 1e-14);
  EXPECT(ik::min(a, 1, false), {-1, 0});
  EXPECT(ik::max(a, 1), {3, 5});
  EXPECT(ik::argmin(a, 1), {1, 0});
  EXPECT(ik::argmax(a, 1), {0, 1});
  EXPECT(ik::any(a, 1), {1, 1});
  EXPECT(ik::all(a, 1), {1, 0});
  EXPECT(ik::count_nonzero(a, 1), {3, 2});
  EXPECT(ik::var(a, 1, false, 1), {13.0 / 3, 19.0 / 3}, 1e-14);
  EXPECT(ik::stddev(a, 1, false, 1), {std::sqrt(13.0 / 3), std::sqrt(19.0 / 3)}, 1e-14);
  EXPECT(ik::norm(a, 1, false, 1), {6, 7});
  EXPECT(ik::dot(a, a[0]), {14, -1});
  EXPECT(ik::vdot(a, a), {43});
  EXPECT(ik::matmul(a, a.transpose()), {14, -1, -1, 29});
  const auto [count, least, most, total, mean, variance] = ik::statistics(a, 1, false, true);
  CHECK(count == 3);
  EXPECT(ik::stack({least, most, total, mean * 3, variance * 9}), {-1, 0, 3, 5, 4, 7, 4, 7, 26, 38}, 1e-14);
  EXPECT(ik::cumsum(a), {3, 2, 4, 4, 9, 11});
  const ik::Array out = ik::empty_like(a);
  ik::cumprod(a, 1, ik::float64, out);
  EXPECT(out, {3, -3, -6, 0, 0, 0});
}

inline void selection() {
  const ik::Array a = matrix();
  EXPECT(ik::sort(a, std::nullopt), {-1, 0, 2, 2, 3, 5});
  EXPECT(ik::argsort(a, 1, true), {0, 2, 1, 1, 2, 0});
  const ik::SortedWithIndices sorted = ik::sort_with_indices(a, 1, true);
  EXPECT(sorted.values, {3, 2, -1, 5, 2, 0});
  EXPECT(sorted.indices, {0, 2, 1, 1, 2, 0});
  const ik::SortedByKey by_key = ik::sort_by_key(a, {sorted.indices}, -1, false);
  EXPECT(by_key.keys, {-1, 2, 3, 0, 2, 5});
  EXPECT(by_key.values.at(0), {2, 1, 0, 1, 0, 2});
  EXPECT(ik::copy_if(a, a > 2), {3, 5});
  const ik::Partition parts = ik::partition(a, a > 2);
  EXPECT(parts.selected, {3, 5});
  EXPECT(parts.rejected, {-1, 2, 0, 2});
  EXPECT(ik::nonzero(a > 2).at(1), {0, 1});
  EXPECT(ik::unique(a), {-1, 0, 2, 3, 5});
  EXPECT(ik::unique_consecutive(ik::asarray({1.0, 1.0, 2.0, 1.0})), {1, 2, 1});
}

inline void errors() {
  static_assert(std::is_base_of_v<std::runtime_error, ik::Error> &&
                std::is_base_of_v<ik::Error, ik::IoError>);
  static_assert(std::is_base_of_v<ik::ValueError, ik::AxisError>);
  const ik::Array a = matrix();
  THROWS(ik::ValueError, a.reshape({5}));
  THROWS(ik::AxisError, ik::sum(a, 2));
  THROWS(ik::IndexError, a[2]);
  THROWS(ik::TypeError, a & 1);
  THROWS(ik::TypeError, a.to_vector<float>());
  THROWS(ik::OverflowError, ik::Scalar(300).to(ik::int8));
  THROWS(ik::DeviceError, ik::device("abacus"));
  THROWS(ik::IoError, ik::load(data_file("absent.npy")));
}

}  // namespace released
