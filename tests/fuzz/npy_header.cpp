// Any .npy header is refused, or is understood and reads the same once written again.
#include "io/npy_header.hpp"

#include "isokern/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace io = isokern::io;
  io::NpyHeader header;
  try {
    header = io::parse_npy_header({reinterpret_cast<const char*>(data), size});
  } catch (const isokern::Error&) {
    return 0;
  }
  const std::string written = io::npy_preamble(header.dtype, header.shape);
  const io::NpyHeader again =
      io::parse_npy_header(std::string_view(written).substr(written[6] == 1 ? 10 : 12));
  if (again.shape != header.shape || again.dtype.size() != header.dtype.size()) __builtin_trap();
  return 0;
}
