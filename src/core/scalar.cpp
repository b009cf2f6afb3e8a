#include "isokern/scalar.hpp"

#include <charconv>
#include <cmath>

#include "core/half.hpp"
#include "core/text.hpp"
#include "isokern/error.hpp"

namespace isokern {
namespace {

// Calls `visit` with a value of the C++ type that a number's dtype stands for.
template <class Visit>
auto with_type(DType dtype, const Visit& visit) {
  switch (dtype.id()) {
    case bool_.id(): return visit(bool());
    case int8.id(): return visit(std::int8_t());
    case int16.id(): return visit(std::int16_t());
    case int32.id(): return visit(std::int32_t());
    case int64.id(): return visit(std::int64_t());
    case uint8.id(): return visit(std::uint8_t());
    case uint16.id(): return visit(std::uint16_t());
    case uint32.id(): return visit(std::uint32_t());
    case uint64.id(): return visit(std::uint64_t());
    case float32.id(): return visit(float());
    case float64.id(): return visit(double());
    case complex64.id(): return visit(std::complex<float>());
    case complex128.id(): return visit(std::complex<double>());
    default: throw TypeError(cat("the host has no number of the dtype ", dtype.name()));
  }
}

// Holds every integer and every real exactly, on x86 and on Arm.
using Wide = std::complex<long double>;

HalfBits half_in(const Scalar& scalar) {
  HalfBits half;
  std::memcpy(&half.bits, scalar.data(), sizeof half.bits);
  return half;
}

// The number with the fewest digits that rounds to this half.
double shortest(HalfBits half) {
  for (int digits = 1; digits <= 5 && std::isfinite(half.value()); ++digits) {
    char text[16];
    double near = 0;
    const char* end =
        std::to_chars(text, std::end(text), half.value(), std::chars_format::general, digits).ptr;
    std::from_chars(text, end, near);
    if (HalfBits::nearest(near).bits == half.bits) return near;
  }
  return half.value();
}

Wide widen(const Scalar& scalar) {
  if (scalar.dtype() == float16) return half_in(scalar).value();
  return with_type(scalar.dtype(), [&](auto value) {
    std::memcpy(static_cast<void*>(&value), scalar.data(), sizeof value);
    return Wide(value);
  });
}

template <class T>
std::string real_text(T value) {
  if (std::isnan(value)) return "nan";
  std::string text = cat(value);
  return text.find_first_of(".ei") == std::string::npos ? text + ".0" : text;
}

std::string member_text(DType dtype, const char* bytes, std::size_t count, std::string_view brackets) {
  std::string out;
  for (std::size_t k = 0; k < count; ++k)
    out += cat(k ? ", " : "", to_string(Scalar(dtype, bytes + k * dtype.size())));
  return cat(brackets[0], out, brackets[1]);
}

}  // namespace

Scalar Scalar::to(DType dtype) const {
  if (dtype == dtype_) return {dtype, data()};
  if (dtype_ == float64 && dtype == float32) {  // as most numbers in expressions are
    const auto narrow = float(as<double>());
    return {dtype, &narrow};
  }
  const bool from_vector = dtype_.kind() == DType::Kind::vector;
  if (dtype.kind() == DType::Kind::vector &&
      (dtype_.is_number() || (from_vector && dtype_.lanes() == dtype.lanes()))) {
    const DType from = dtype_.element(), lane = dtype.element();
    char bytes[128] = {};
    for (int k = 0; k < dtype.lanes(); ++k) {
      const Scalar value = from_vector ? Scalar(from, bytes_.data() + k * from.size()) : *this;
      std::memcpy(bytes + k * lane.size(), value.to(lane).data(), lane.size());
    }
    return {dtype, bytes};
  }
  if (!dtype.is_number() || !dtype_.is_number() ||
      (dtype_.is_complex() && !dtype.is_complex() && dtype != bool_)) {
    throw TypeError(
        cat("cannot convert the ", dtype_.name(), " value ", to_string(*this), " to ", dtype.name()));
  }
  const Wide wide = widen(*this);
  if (dtype == float16) {
    const HalfBits half = HalfBits::nearest(wide.real());
    return {dtype, &half.bits};
  }
  return with_type(dtype, [&]<class T>(T value) {
    if constexpr (std::is_same_v<T, bool>) {
      value = wide != Wide();
    } else if constexpr (std::is_integral_v<T>) {
      if (std::isnan(wide.real())) throw ValueError(cat("cannot convert nan to ", dtype.name()));
      if (!(wide.real() > std::numeric_limits<T>::min() - 1.0L &&
            wide.real() < std::numeric_limits<T>::max() + 1.0L)) {
        throw OverflowError(cat(to_string(*this), " is out of bounds for ", dtype.name()));
      }
      value = T(wide.real());
    } else if constexpr (std::is_floating_point_v<T>) {
      value = T(wide.real());
    } else {
      value = T(wide);
    }
    return Scalar(dtype, &value);
  });
}

std::string to_string(const Scalar& value) {
  const DType dtype = value.dtype();
  const auto* bytes = static_cast<const char*>(value.data());
  if (dtype.kind() == DType::Kind::vector) return member_text(dtype.element(), bytes, dtype.lanes(), "()");
  if (dtype.kind() == DType::Kind::structure) {
    std::string out;
    for (const Field& field : dtype.fields()) {
      out += out.empty() ? "(" : ", ";
      out += field.count ? member_text(field.dtype, bytes + field.offset, field.count, "[]")
                         : to_string(Scalar(field.dtype, bytes + field.offset));
    }
    return out + ")";
  }
  if (dtype == float16) return real_text(shortest(half_in(value)));
  return with_type(dtype, [&]<class T>(T) -> std::string {
    const T number = value.as<T>();
    if constexpr (std::is_same_v<T, bool>) {
      return number ? "True" : "False";
    } else if constexpr (std::is_integral_v<T>) {
      return cat(number);
    } else if constexpr (std::is_floating_point_v<T>) {
      return real_text(number);
    } else {
      const std::string imaginary = real_text(number.imag());
      return cat(real_text(number.real()), imaginary[0] == '-' ? "" : "+", imaginary, "j");
    }
  });
}

}  // namespace isokern
