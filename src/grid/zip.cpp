#include "grid/zip.hpp"

#include <unistd.h>

#include "isokern/error.hpp"

namespace isokern::grid {
namespace {

constexpr std::uint64_t header_mark = 0x04034b50, entry_mark = 0x02014b50, wide_end_mark = 0x06064b50,
                        locator_mark = 0x07064b50, end_mark = 0x06054b50;
constexpr std::uint64_t zip_version = 45, utf8_names = 0x800, first_day = 33, see_extra = 0xffffffff;
constexpr std::size_t header_bytes = 30, entry_bytes = 46, wide_end_bytes = 56, locator_bytes = 20,
                      end_bytes = 22;

// Numbers, each with its size in bytes.
std::string record(std::initializer_list<std::pair<std::uint64_t, int>> numbers) {
  std::string out;
  for (const auto& [number, bytes] : numbers) {
    for (int k = 0; k < bytes; ++k) out += char(number >> 8 * k);
  }
  return out;
}

std::string description_of(const ZipMember& member, std::size_t extra_bytes) {
  return record({{zip_version, 2},
                 {utf8_names, 2},
                 {0, 4},
                 {first_day, 2},
                 {member.crc, 4},
                 {see_extra, 4},
                 {see_extra, 4},
                 {member.name.size(), 2},
                 {extra_bytes, 2}});
}

[[noreturn]] void refuse_archive() { throw IoError("it is truncated, or is not a .npz file"); }

std::uint64_t number_at(std::string_view bytes, std::size_t at, std::size_t size) {
  if (at + size > bytes.size()) refuse_archive();
  std::uint64_t number = 0;
  while (size-- > 0) number = number << 8 | std::uint8_t(bytes[at + size]);
  return number;
}

std::string bytes_at(const File& file, std::uint64_t start, std::uint64_t count) {
  const auto size = std::uint64_t(lseek(file.descriptor(), 0, SEEK_END));
  if (start > size || count > size - start) refuse_archive();
  std::string bytes(count, '\0');
  lseek(file.descriptor(), off_t(start), SEEK_SET);
  if (file.read(bytes.data(), count) < count) refuse_archive();
  return bytes;
}

// Those that do not fit the entry stand in an extra field, in this order.
void widen(std::string_view extra, std::initializer_list<std::uint64_t*> numbers) {
  std::size_t at = 0;
  while (at < extra.size() && number_at(extra, at, 2) != 1) at += 4 + number_at(extra, at + 2, 2);
  at += 4;
  for (std::uint64_t* number : numbers) {
    if (*number == see_extra) *number = number_at(extra, std::exchange(at, at + 8), 8);
  }
}

}  // namespace

std::string zip_header(const ZipMember& member) {
  const std::string extra = record({{1, 2}, {16, 2}, {member.bytes, 8}, {member.bytes, 8}});
  return record({{header_mark, 4}}) + description_of(member, extra.size()) + member.name + extra;
}

std::string zip_directory(const std::vector<ZipMember>& members, std::uint64_t start) {
  std::string out;
  for (const ZipMember& member : members) {
    const std::string extra =
        record({{1, 2}, {24, 2}, {member.bytes, 8}, {member.bytes, 8}, {member.header, 8}});
    out += record({{entry_mark, 4}, {zip_version, 2}}) + description_of(member, extra.size());
    out +=
        record({{member.comment.size(), 2}, {0, 8}, {see_extra, 4}}) + member.name + extra + member.comment;
  }
  const std::uint64_t count = members.size(), size = out.size();
  out += record({{wide_end_mark, 4},
                 {wide_end_bytes - 12, 8},
                 {zip_version, 2},
                 {zip_version, 2},
                 {0, 8},
                 {count, 8},
                 {count, 8},
                 {size, 8},
                 {start, 8}});
  out += record({{locator_mark, 4}, {0, 4}, {start + size, 8}, {1, 4}});
  return out + record({{end_mark, 4}, {0, 4}, {see_extra, 4}, {see_extra, 4}, {see_extra, 4}, {0, 2}});
}

std::vector<ZipMember> read_zip_directory(const File& file) {
  const auto total = std::uint64_t(lseek(file.descriptor(), 0, SEEK_END));
  const std::string end = bytes_at(file, total - end_bytes, end_bytes);
  if (number_at(end, 0, 4) != end_mark) refuse_archive();
  std::uint64_t size = number_at(end, 12, 4), start = number_at(end, 16, 4);
  if (size == see_extra || start == see_extra) {
    const std::string wide =
        bytes_at(file, total - end_bytes - locator_bytes - wide_end_bytes, wide_end_bytes);
    if (number_at(wide, 0, 4) != wide_end_mark) refuse_archive();
    size = number_at(wide, 40, 8), start = number_at(wide, 48, 8);
  }
  const std::string directory = bytes_at(file, start, size);
  std::vector<ZipMember> members;
  for (std::string_view rest = directory; !rest.empty();) {
    const std::size_t name = number_at(rest, 28, 2), extra = number_at(rest, 30, 2),
                      comment = number_at(rest, 32, 2);
    if (number_at(rest, 0, 4) != entry_mark || entry_bytes + name + extra + comment > rest.size())
      refuse_archive();
    ZipMember& member = members.emplace_back(ZipMember{
        std::string(rest.substr(entry_bytes, name)),
        std::string(rest.substr(entry_bytes + name + extra, comment)), number_at(rest, 42, 4),
        number_at(rest, 24, 4), std::uint32_t(number_at(rest, 16, 4)), number_at(rest, 10, 2) != 0});
    std::uint64_t stored = number_at(rest, 20, 4);
    widen(rest.substr(entry_bytes + name, extra), {&member.bytes, &stored, &member.header});
    if (stored > total || (!member.is_compressed && stored != member.bytes)) refuse_archive();
    rest.remove_prefix(entry_bytes + name + extra + comment);
  }
  return members;
}

std::uint64_t find_content(const File& file, const ZipMember& member) {
  const std::string header = bytes_at(file, member.header, header_bytes);
  if (number_at(header, 0, 4) != header_mark) refuse_archive();
  return member.header + header_bytes + number_at(header, 26, 2) + number_at(header, 28, 2);
}

}  // namespace isokern::grid
