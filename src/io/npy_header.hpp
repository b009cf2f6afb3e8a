#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/files.hpp"
#include "core/internal.hpp"
#include "isokern/dtype.hpp"
#include "isokern/shape.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern::io {

struct NpyHeader {
  struct Word {
    std::size_t offset, bytes;
  };
  DType dtype;
  Shape shape;
  bool fortran_order = false;
  std::vector<Word> swapped;  ///< The numbers within an item that are big-endian.
};

/// From the Python dictionary that follows the magic string. Throws isokern::Error.
NpyHeader parse_npy_header(std::string_view text);

/// Leaves the file at its first item.
NpyHeader read_npy_header(const File& file);
void to_native_order(const NpyHeader& header, std::vector<char>& items);

/// Everything before the items.
std::string npy_preamble(DType dtype, const Shape& shape);

inline constexpr std::string_view npy_magic = "\x93NUMPY";

}  // namespace isokern::io
ISOKERN_INTERNAL_END
