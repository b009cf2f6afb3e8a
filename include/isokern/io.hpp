// .npy and CSV files. Failures throw IoError, and never leave a file half written.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "isokern/array.hpp"

ISOKERN_API_BEGIN
namespace isokern {

/// Items on the host, in C order and this machine's byte order. It needs no device.
struct HostArray {
  DType dtype;
  Shape shape;
  std::vector<char> bytes;
};

HostArray to_host(const Array& array);
Array asarray(const HostArray& items, Device device = {});

/// Versions 1 to 3, either byte order, C or Fortran order.
HostArray read_npy(const std::string& path);

struct NpyFile {
  std::string path;
  const HostArray& items;
};
/// No file is replaced until all are written.
void write_npy(ListOf<NpyFile> files);

inline Array load(const std::string& path, Device device = {}) { return asarray(read_npy(path), device); }
inline void save(const std::string& path, const Array& array) { write_npy({{path, to_host(array)}}); }

struct CsvOptions {
  DType dtype = float64;
  /// '.' or ','. By default it is worked out from the file, and a file that leaves it open is an error.
  char decimal_mark = 0;
};

/// One column, by its name in any letter case.
HostArray read_csv(const std::string& path, std::string_view column, const CsvOptions& options = {});

inline Array load_csv(const std::string& path, std::string_view column, const CsvOptions& options = {},
                      Device device = {}) {
  return asarray(read_csv(path, column, options), device);
}

}  // namespace isokern
ISOKERN_API_END
