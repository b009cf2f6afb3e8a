#pragma once

#include <complex>
#include <cstdint>
#include <cstring>

#include "isokern/detail/small_vector.hpp"
#include "isokern/dtype.hpp"

ISOKERN_API_BEGIN
namespace isokern {

/// A value on the host. One made from a C++ number is weak, as Python's numbers are in NumPy:
/// `2.5 * x` keeps a float32 array float32.
class Scalar {
 public:
  template <Number T>
  Scalar(T value) : dtype_(dtype_of<T>()), weak_(true) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  /// A value with a dtype of its own, which takes part in promotion. This is also how to pass a vector or a
  /// struct.
  Scalar(DType dtype, const void* bytes) : dtype_(dtype) {
    bytes_.append(static_cast<const char*>(bytes), dtype.size());
  }

  DType dtype() const { return dtype_; }
  bool is_weak() const { return weak_; }
  const void* data() const { return bytes_.data(); }

  /// The value as another dtype. A real loses its fraction to an integer, and a number fills a vector.
  /// Throws OverflowError if an integer cannot hold it, and TypeError if it would lose an imaginary part.
  Scalar to(DType dtype) const;

  template <Number T>
  T as() const {
    T value;
    std::memcpy(static_cast<void*>(&value), dtype_ == dtype_of<T>() ? data() : to(dtype_of<T>()).data(),
                sizeof value);
    return value;
  }

 private:
  detail::SmallVector<char, 16> bytes_;
  DType dtype_;
  bool weak_ = false;
};

std::string to_string(const Scalar& value);

}  // namespace isokern
ISOKERN_API_END
