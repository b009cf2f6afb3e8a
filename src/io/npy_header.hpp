#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "isokern/dtype.hpp"
#include "isokern/shape.hpp"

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

/// Everything before the items.
std::string npy_preamble(DType dtype, const Shape& shape);

inline constexpr std::string_view npy_magic = "\x93NUMPY";

}  // namespace isokern::io
