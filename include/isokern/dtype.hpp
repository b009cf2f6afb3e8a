#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "isokern/detail/export.hpp"

ISOKERN_API_BEGIN
namespace isokern {

struct Field;

/// The type of an array's items: a scalar, a complex number, a short vector or a struct.
class DType {
 public:
  enum class Kind : std::uint8_t { boolean, signed_int, unsigned_int, real, complex, vector, structure };

  /// float32.
  constexpr DType() = default;

  /// `lanes` (2, 3, 4, 8 or 16) integers, floats or doubles, laid out as in OpenCL: three take the room of
  /// four.
  static DType vector(DType element, int lanes);

  /// A struct with C's layout; the fields' offsets are filled in. Kernel text knows it as `name`,
  /// whether or not the preamble defines it too. A later struct of the same name takes the name over.
  static DType structure(std::string_view name, std::vector<Field> fields);

  /// By NumPy's name ("float32") or the kernel language's ("float", "uint4", "cfloat_t", a struct's).
  /// "float16" is the kernel language's vector here: the scalar is "half".
  static std::optional<DType> find(std::string_view name);

  Kind kind() const { return id_ < scalar_count ? scalar_kinds[id_] : composite_kind(); }
  std::size_t size() const { return id_ < scalar_count ? scalar_sizes[id_] : composite_size(); }
  std::size_t alignment() const;
  /// NumPy's name where it has one, else the kernel language's.
  const std::string& name() const;
  /// The name in kernel text.
  const std::string& c_name() const;
  /// The type of a vector's lanes or a complex number's parts; otherwise the type itself.
  DType element() const;
  /// A vector's lane count, 2 for a complex number, otherwise 1.
  int lanes() const;
  /// A struct's fields; otherwise empty.
  std::span<const Field> fields() const;

  bool is_integer() const { return kind() == Kind::signed_int || kind() == Kind::unsigned_int; }
  bool is_real() const { return kind() == Kind::real; }
  bool is_complex() const { return kind() == Kind::complex; }
  /// Whether this is bool, an integer, a real or a complex number.
  constexpr bool is_number() const { return id_ < scalar_count; }

  /// Identifies the type within this process.
  constexpr std::uint32_t id() const { return id_; }
  static constexpr DType from_id(std::uint32_t id) { return DType(id); }
  friend constexpr bool operator==(DType, DType) = default;

 private:
  static constexpr std::uint32_t scalar_count = 14;
  static constexpr std::uint8_t scalar_sizes[] = {1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 8, 16, 2};
  static constexpr Kind scalar_kinds[] = {
      Kind::boolean,      Kind::signed_int,   Kind::signed_int,   Kind::signed_int,   Kind::signed_int,
      Kind::unsigned_int, Kind::unsigned_int, Kind::unsigned_int, Kind::unsigned_int, Kind::real,
      Kind::real,         Kind::complex,      Kind::complex,      Kind::real};
  explicit constexpr DType(std::uint32_t id) : id_(id) {}
  Kind composite_kind() const;
  std::size_t composite_size() const;
  std::uint32_t id_ = 9;
};

/// A member of a struct dtype. A `count` above 0 makes it an array of that length.
struct Field {
  std::string name;
  DType dtype;
  std::size_t count = 0;
  std::size_t offset = 0;
  friend bool operator==(const Field&, const Field&) = default;
};

inline constexpr DType bool_ = DType::from_id(0);
inline constexpr DType int8 = DType::from_id(1);
inline constexpr DType int16 = DType::from_id(2);
inline constexpr DType int32 = DType::from_id(3);
inline constexpr DType int64 = DType::from_id(4);
inline constexpr DType uint8 = DType::from_id(5);
inline constexpr DType uint16 = DType::from_id(6);
inline constexpr DType uint32 = DType::from_id(7);
inline constexpr DType uint64 = DType::from_id(8);
inline constexpr DType float32 = DType::from_id(9);
inline constexpr DType float64 = DType::from_id(10);
inline constexpr DType complex64 = DType::from_id(11);
inline constexpr DType complex128 = DType::from_id(12);
/// It computes in float32. C++ has no such type: reach the items by `astype(float32)` or `view(uint16)`.
inline constexpr DType float16 = DType::from_id(13);

/// A C++ type that has a dtype.
template <class T>
concept Number = (std::is_arithmetic_v<T> && sizeof(T) <= 8) || std::is_same_v<T, std::complex<float>> ||
                 std::is_same_v<T, std::complex<double>>;

template <Number T>
constexpr DType dtype_of() {
  if constexpr (std::is_same_v<T, bool>) {
    return bool_;
  } else if constexpr (std::is_integral_v<T>) {
    constexpr std::uint32_t rank = sizeof(T) == 1 ? 0 : sizeof(T) == 2 ? 1 : sizeof(T) == 4 ? 2 : 3;
    return DType::from_id((std::is_signed_v<T> ? int8 : uint8).id() + rank);
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? float32 : float64;
  } else {
    return sizeof(T) == 8 ? complex64 : complex128;
  }
}

/// NumPy 2's promotion. A vector combines with a number, or with a vector of as many lanes.
DType promote_types(DType a, DType b);

}  // namespace isokern
ISOKERN_API_END
