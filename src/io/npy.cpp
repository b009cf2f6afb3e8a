#include <sys/stat.h>

#include <list>

#include "core/files.hpp"
#include "core/layout.hpp"
#include "core/text.hpp"
#include "io/npy_header.hpp"
#include "isokern/creation.hpp"
#include "isokern/io.hpp"

namespace isokern {
namespace {

constexpr std::size_t longest_header = 1 << 20;

// A header may promise any size, so memory is taken only as bytes arrive.
std::vector<char> read_exactly(const File& file, std::size_t bytes, std::string_view what) {
  struct stat status {};
  fstat(file.descriptor(), &status);
  std::vector<char> out;
  while (out.size() < bytes) {
    const std::size_t had = out.size(),
                      wanted = std::min(bytes - had,
                                        std::max<std::size_t>({had, std::size_t(status.st_size), 4096}));
    out.resize(had + wanted);
    const std::size_t got = file.read(out.data() + had, wanted);
    if (got < wanted)
      throw IoError(
          cat("it is truncated: ", what, " needs ", bytes, " bytes, and only ", had + got, " are there"));
  }
  return out;
}

}  // namespace

io::NpyHeader io::read_npy_header(const File& file) {
  unsigned char start[8] = {};
  if (file.read(start, 8) < 8 || std::string_view(reinterpret_cast<char*>(start), 6) != io::npy_magic) {
    throw IoError(start[0] == 'P' && start[1] == 'K' ? "it is a .npz archive: extract a .npy file from it"
                                                     : "it is truncated or is not a .npy file");
  }
  if (start[6] < 1 || start[6] > 3)
    throw IoError(cat("its format version is ", start[6], ", and only 1 to 3 are known"));
  std::size_t length = 0, shift = 0;
  for (char byte : read_exactly(file, start[6] == 1 ? 2 : 4, "its header"))
    length |= std::size_t(std::uint8_t(byte)) << 8 * shift++;
  if (length > longest_header)
    throw IoError(cat("its header has ", length, " bytes, and the limit is ", longest_header));
  const std::vector<char> text = read_exactly(file, length, "its header");
  return io::parse_npy_header({text.data(), text.size()});
}

void io::to_native_order(const NpyHeader& header, std::vector<char>& items) {
  for (const NpyHeader::Word& word : header.swapped) {
    for (std::size_t at = word.offset; at < items.size(); at += header.dtype.size())
      std::reverse(&items[at], &items[at] + word.bytes);
  }
}

namespace {

std::vector<char> in_c_order(const std::vector<char>& bytes, const Shape& shape, std::size_t item) {
  std::vector<char> out(bytes.size());
  const Shape strides = Layout::contiguous(shape).strides;
  Shape index(shape.size(), 0);
  std::int64_t to = 0;
  for (std::size_t from = 0; from < bytes.size(); from += item) {
    std::memcpy(&out[to * item], &bytes[from], item);
    for (std::size_t d = 0; d < shape.size(); ++d) {
      to += strides[d];
      if (++index[d] < shape[d]) break;
      to -= strides[d] * std::exchange(index[d], 0);
    }
  }
  return out;
}

void check_consistent(const HostArray& items) {
  if (checked_size(items.shape, items.dtype.size()) * items.dtype.size() != items.bytes.size()) {
    throw ValueError(cat(items.bytes.size(), " bytes are not ", items.dtype.name(), " items of shape ",
                         to_string(items.shape)));
  }
}

}  // namespace

HostArray to_host(const Array& array) {
  HostArray items{array.dtype(), array.shape(), std::vector<char>(eval(array).nbytes())};
  array.copy_to_host(items.bytes.data());
  return items;
}

Array asarray(const HostArray& items, Device device) {
  check_consistent(items);
  return from_host(items.bytes.data(), items.shape, items.dtype, device);
}

HostArray read_npy(const std::string& path) {
  const File file = File::open(path);
  try {
    const io::NpyHeader header = io::read_npy_header(file);
    const std::size_t item = header.dtype.size();
    std::vector<char> bytes =
        read_exactly(file, checked_size(header.shape, item) * item, cat("shape ", to_string(header.shape)));
    io::to_native_order(header, bytes);
    if (header.fortran_order) bytes = in_c_order(bytes, header.shape, item);
    return {header.dtype, header.shape, std::move(bytes)};
  } catch (const Error& error) {
    throw IoError(cat("cannot read '", path, "': ", error.what()));
  }
}

void write_npy(ListOf<NpyFile> files) {
  std::list<AtomicFile> written;
  for (const NpyFile& file : files) {
    check_consistent(file.items);
    written.emplace_back(file.path).write(io::npy_preamble(file.items.dtype, file.items.shape));
    written.back().write({file.items.bytes.data(), file.items.bytes.size()});
  }
  for (AtomicFile& file : written) file.commit();
}

}  // namespace isokern
