#pragma once

#include <initializer_list>
#include <iosfwd>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "isokern/device.hpp"
#include "isokern/dtype.hpp"
#include "isokern/error.hpp"
#include "isokern/scalar.hpp"
#include "isokern/shape.hpp"

ISOKERN_API_BEGIN
namespace isokern {

namespace detail {
struct Handle;
}
class Argument;
class Array;

inline constexpr struct NewAxis {
} newaxis;
inline constexpr struct Ellipsis {
} ellipsis;

/// One entry of an index, with NumPy's meaning.
using Index = std::variant<std::int64_t, Slice, NewAxis, Ellipsis, Array>;

/// A function parameter that takes a braced list, a vector or a span. It does not own the items.
template <class T>
class ListOf : public std::span<const T> {
 public:
  using std::span<const T>::span;
  ListOf(std::span<const T> items) : std::span<const T>(items) {}
  ListOf(std::initializer_list<T> items) : std::span<const T>(items.begin(), items.size()) {}
};

/// An n-dimensional array on one device. Copies of an Array, and views of it, share its items.
///
/// Expressions are lazy: they run, fused, when their value is needed. That never shows in a result.
class Array {
 public:
  /// No array. Assign one before use.
  Array() = default;
  explicit Array(std::shared_ptr<const detail::Handle> handle) : handle_(std::move(handle)) {}

  DType dtype() const;
  Device device() const;
  const Shape& shape() const;
  /// In items, not bytes.
  const Shape& strides() const;
  std::size_t ndim() const { return shape().size(); }
  std::int64_t size() const;
  std::size_t nbytes() const { return size() * dtype().size(); }
  /// In C order, with no gaps.
  bool is_contiguous() const;
  /// Whether its value is yet to be computed.
  bool is_lazy() const;

  /// Writes `nbytes()` bytes in C order, and waits for them.
  void copy_to_host(void* to) const;
  /// Replaces the items by `nbytes()` bytes in C order.
  void copy_from_host(const void* from) const;

  /// The only item.
  Scalar scalar() const;
  /// The only item. A number converts to `T`; a vector or a struct must have `T`'s size.
  template <class T>
  T item() const {
    if constexpr (Number<T>) {
      return scalar().as<T>();
    } else {
      return to_vector<T>(1)[0];
    }
  }
  /// The items in C order. `T` must be the dtype's type, or for a vector or a struct have its size.
  template <class T>
  std::vector<T> to_vector() const {
    return to_vector<T>(size());
  }

  /// A view for integers, slices, `newaxis` and `ellipsis`; new items if the index holds an array.
  Array at(ListOf<Index> index) const;
  Array operator[](const Index& index) const;
  template <class... Entries>
  Array operator()(const Entries&... entries) const {
    return at({Index(entries)...});
  }
  /// NumPy's `a[index] = value`. Where an index array repeats a position, the last value stays.
  void set_at(ListOf<Index> index, const Argument& value) const;
  /// NumPy's `a[...] = value`: broadcasts and converts, and is right for any overlap.
  void assign(const Argument& value) const;

  /// A view where strides allow, else a copy. One extent may be -1.
  Array reshape(const Shape& shape) const;
  Array ravel() const { return reshape({-1}); }
  /// With no axes, reverses them.
  Array transpose(const Shape& axes = {}) const;
  /// The same bytes as another dtype. If the item size changes, so does the last extent.
  Array view(DType dtype) const;
  Array real() const;
  Array imag() const;
  /// A view of one field of a struct.
  Array field(std::string_view name) const;

  /// New items. From a real, an integer is truncated and saturated, and NaN gives 0.
  Array astype(DType dtype) const;
  /// New items, contiguous, on this or another device.
  Array copy(std::optional<Device> device = {}) const;
  /// This array if it is there already, else a copy.
  Array to_device(Device device) const { return device == this->device() ? *this : copy(device); }

  const std::shared_ptr<const detail::Handle>& handle() const { return handle_; }

 private:
  void check_host_type(std::optional<DType> dtype, std::size_t item_bytes, std::int64_t count) const;

  template <class T>
  std::vector<T> to_vector(std::int64_t count) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::optional<DType> expected;
    if constexpr (Number<T>) expected = dtype_of<T>();
    check_host_type(expected, sizeof(T), count);
    std::vector<std::conditional_t<std::is_same_v<T, bool>, char, T>> items(count);
    copy_to_host(items.data());
    if constexpr (std::is_same_v<T, bool>) {
      return {items.begin(), items.end()};
    } else {
      return items;
    }
  }

  std::shared_ptr<const detail::Handle> handle_;
};

/// An array or a scalar, as operators, functions and kernels take them.
class Argument {
 public:
  Argument(Array array) : value_(std::move(array)) {}
  Argument(const Scalar& scalar) : value_(scalar) {}
  template <Number T>
  Argument(T number) : value_(std::in_place_type<Scalar>, number) {}

  /// One of the two is null.
  const Array* array() const { return std::get_if<Array>(&value_); }
  const Scalar* scalar() const { return std::get_if<Scalar>(&value_); }
  DType dtype() const { return array() ? array()->dtype() : scalar()->dtype(); }

 private:
  std::variant<Array, Scalar> value_;
};

/// Starts the work for lazy arrays, without waiting for it. Expressions of one shape share a kernel,
/// and so do reductions over the same axes of one shape.
void eval(ListOf<Array> arrays);
inline const Array& eval(const Array& array) {
  eval(std::span(&array, 1));
  return array;
}

/// The kernels that `eval` would run, as text. It runs and compiles nothing.
std::string explain(ListOf<Array> arrays);
inline std::string explain(const Array& array) { return explain(std::span(&array, 1)); }

struct Assignment {
  Array target;
  Argument value;
};

/// Makes all the assignments at once: every value is read before any target changes. Targets of one
/// shape share a kernel. They must not overlap each other.
void assign(ListOf<Assignment> assignments);

/// False only where it is certain that no item lies under both.
bool may_share_memory(const Array& a, const Array& b);

/// Nested lists, as NumPy prints them, with long axes shortened.
std::string to_string(const Array& array);
std::ostream& operator<<(std::ostream& out, const Array& array);

}  // namespace isokern
ISOKERN_API_END
