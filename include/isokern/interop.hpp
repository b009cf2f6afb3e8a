// Sharing an array's memory with other libraries.
#pragma once

#include <cstdint>
#include <memory>
#include <tuple>

#include "isokern/array.hpp"

ISOKERN_API_BEGIN
namespace isokern {

/// Where an array's first item lies.
struct Location {
  void* memory = nullptr;  ///< A host pointer, a CUDA device pointer or a `cl_mem`.
  std::size_t byte_offset = 0;
  std::shared_ptr<void> loan = {};  ///< See `borrow`.

  /// For `auto [memory, byte_offset] = location`.
  template <std::size_t k>
  auto& get() {
    return std::get<k>(std::tie(memory, byte_offset));
  }
  template <std::size_t k>
  const auto& get() const {
    return std::get<k>(std::tie(memory, byte_offset));
  }
};

/// CUDA's legacy default stream.
inline constexpr std::uintptr_t default_stream = 1;

/// For work that is queued on the device's own queue (see `Device::native_handles`), or on the CPU is
/// done, before the next isokern call. The array stays fusable. Keep the result until that work is queued:
/// if other libraries share the memory, their later work is ordered after it as the result is destroyed.
Location borrow(const Array& array, bool for_writing);

/// Hands the memory out for good. Others may now change it at any time, so expressions that read it run at
/// once instead of fusing. On CUDA, isokern's work on it is ordered with all other work on the device, on
/// whatever stream. `stream` need not outlive the call. Keep the array alive.
Location export_memory(const Array& array, std::uintptr_t stream = default_stream);

/// An array over another library's memory, which is then treated as exported. `strides` count items.
/// isokern holds `owner` for as long as it needs the memory.
Array import_memory(Location first_item, const Shape& shape, const Shape& strides, DType dtype, Device device,
                    std::shared_ptr<void> owner, bool read_only = false,
                    std::uintptr_t stream = default_stream);

bool is_read_only(const Array& array);

}  // namespace isokern
ISOKERN_API_END

template <>
struct std::tuple_size<isokern::Location> : std::integral_constant<std::size_t, 2> {};
template <std::size_t k>
struct std::tuple_element<k, isokern::Location> : std::tuple_element<k, std::tuple<void*, std::size_t>> {};
