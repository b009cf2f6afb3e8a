// What each dtype of numbers is held in and computed in. Code that depends on a precision asks here, so that
// a dtype which it has no case for is an error, and is never taken for float64.
#pragma once

#include "isokern/dtype.hpp"
#include "isokern/error.hpp"

namespace isokern {

struct NumberTraits {
  const char *name, *c_name;
  DType element;  ///< A complex number's parts; otherwise the dtype itself.
  DType storage;  ///< What kernels move its items as.
  DType compute;  ///< What its arithmetic is done in. A result is then rounded to the dtype.
};

/// By the dtype's id.
inline constexpr NumberTraits number_traits[] = {{"bool", "bool", bool_, uint8, bool_},
                                                 {"int8", "char", int8, int8, int8},
                                                 {"int16", "short", int16, int16, int16},
                                                 {"int32", "int", int32, int32, int32},
                                                 {"int64", "long", int64, int64, int64},
                                                 {"uint8", "uchar", uint8, uint8, uint8},
                                                 {"uint16", "ushort", uint16, uint16, uint16},
                                                 {"uint32", "uint", uint32, uint32, uint32},
                                                 {"uint64", "ulong", uint64, uint64, uint64},
                                                 {"float32", "float", float32, float32, float32},
                                                 {"float64", "double", float64, float64, float64},
                                                 {"complex64", "cfloat_t", float32, complex64, complex64},
                                                 {"complex128", "cdouble_t", float64, complex128, complex128},
                                                 {"float16", "half", float16, uint16, float32}};

inline constexpr std::uint32_t number_count = std::size(number_traits);
static_assert(DType::from_id(number_count - 1).is_number() && !DType::from_id(number_count).is_number());

constexpr DType storage_type(DType dtype) {
  return dtype.is_number() ? number_traits[dtype.id()].storage : dtype;
}
constexpr DType compute_type(DType dtype) {
  return dtype.is_number() ? number_traits[dtype.id()].compute : dtype;
}

constexpr DType unsigned_type(std::size_t bytes) {
  return bytes == 1 ? uint8 : bytes == 2 ? uint16 : bytes == 4 ? uint32 : uint64;
}

/// One of the two, by the precision that reals, complex numbers or vectors of this dtype compute in.
template <class T>
T by_precision(DType dtype, T for_float32, T for_float64) {
  const DType real = compute_type(dtype.element());
  if (real != float32 && real != float64) throw TypeError(dtype.name() + " is not a floating-point dtype");
  return real == float32 ? for_float32 : for_float64;
}

/// How the device library's names for this precision end.
inline const char* math_suffix(DType dtype) { return by_precision(dtype, "f32", "f64"); }

}  // namespace isokern
