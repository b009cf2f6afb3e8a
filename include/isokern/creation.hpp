#pragma once

#include <vector>

#include "isokern/array.hpp"

ISOKERN_API_BEGIN
namespace isokern {

/// Its items are unspecified.
Array empty(const Shape& shape, DType dtype, Device device = {});
Array zeros(const Shape& shape, DType dtype, Device device = {});
Array ones(const Shape& shape, DType dtype, Device device = {});
Array full(const Shape& shape, const Scalar& value, DType dtype, Device device = {});

inline Array empty_like(const Array& a) { return empty(a.shape(), a.dtype(), a.device()); }
inline Array zeros_like(const Array& a) { return zeros(a.shape(), a.dtype(), a.device()); }
inline Array ones_like(const Array& a) { return ones(a.shape(), a.dtype(), a.device()); }
inline Array full_like(const Array& a, const Scalar& value) {
  return full(a.shape(), value, a.dtype(), a.device());
}

/// These three are lazy: inside an expression they take no memory.
Array arange(const Scalar& start, const Scalar& stop, const Scalar& step, DType dtype, Device device = {});
inline Array arange(std::int64_t stop, DType dtype = int64, Device device = {}) {
  return arange(0, stop, 1, dtype, device);
}
Array linspace(double start, double stop, std::int64_t count, DType dtype, Device device = {},
               bool endpoint = true);
/// Ones on the k-th diagonal above the main one.
Array eye(std::int64_t rows, std::int64_t columns, DType dtype, Device device = {}, std::int64_t k = 0);

/// Zeros above, or below, the k-th diagonal of the last two axes.
Array tril(const Array& a, std::int64_t k = 0);
Array triu(const Array& a, std::int64_t k = 0);
/// Read-only views with one axis for each vector. `indexing` is "ij", or "xy", which swaps the first two.
std::vector<Array> meshgrid(ListOf<Array> vectors, std::string_view indexing = "xy", bool sparse = false);

/// A copy of host items in C order.
Array from_host(const void* items, const Shape& shape, DType dtype, Device device = {});

template <Number T>
Array asarray(const std::vector<T>& items, Device device = {}) {
  const Shape shape = {std::int64_t(items.size())};
  if constexpr (std::is_same_v<T, bool>) {
    return from_host(std::vector<char>(items.begin(), items.end()).data(), shape, bool_, device);
  } else {
    return from_host(items.data(), shape, dtype_of<T>(), device);
  }
}
template <Number T>
Array asarray(std::initializer_list<T> items, Device device = {}) {
  return asarray(std::vector<T>(items), device);
}

}  // namespace isokern
ISOKERN_API_END
