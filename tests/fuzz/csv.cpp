// Any bytes are read as a CSV column or refused with an IoError.
#include "io/csv.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string bytes(data, data + size);
  for (const isokern::DType dtype : {isokern::float32, isokern::int16}) {
    try {
      const isokern::HostArray column = isokern::io::parse_csv(bytes, "x", {dtype});
      if (column.bytes.size() != column.shape[0] * dtype.size()) __builtin_trap();
    } catch (const isokern::IoError&) {
      continue;
    }
  }
  return 0;
}
