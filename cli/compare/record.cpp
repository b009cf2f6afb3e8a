#include "compare/record.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <sstream>

#include "isokern/error.hpp"

namespace isokern::cli::comparing {
namespace {

constexpr std::string_view record_mark = "isokern record ", record_version = "1";

std::uint64_t stirred(std::uint64_t word) {
  word = (word ^ word >> 31) * 0x9e3779b97f4a7c15;
  return word ^ word >> 29;
}

std::string last_line_for(std::string_view text) {
  std::uint64_t sum = 1;
  for (const char c : text) sum = stirred(sum + static_cast<unsigned char>(c));
  return "end " + std::to_string(sum) + "\n";
}

// A line's first calls stand alone, and a loop's later ones share stretches that grow with the series.
std::vector<Stretch> stretches_of(const SeriesKey& key, const Series& series) {
  if (key.is_unordered) return {Stretch::of(series, true)};
  const bool is_input = key.kind == Kind::input;
  std::map<const std::string*, int> visits;
  std::vector<bool> is_alone;
  for (const Call* call : series) is_alone.push_back(++visits[call->site] <= (is_input ? 1 : 4));
  std::vector<Stretch> stretches;
  for (std::size_t first = 0, end = 1; first < series.size(); first = end++) {
    const std::size_t most = std::min(series.size(), first + first / (is_input ? 4 : 8));
    while (end < most && !is_alone[first] && !is_alone[end]) ++end;
    stretches.push_back(Stretch::of(std::span(series).subspan(first, end - first), false));
  }
  return stretches;
}

}  // namespace

Stretch Stretch::of(std::span<const Call* const> calls, bool is_unordered) {
  Stretch stretch{calls.size()};
  for (const Call* call : calls) {
    if (is_unordered && !call->digest) return {calls.size()};
    for (auto [sum, word] :
         {std::pair(&stretch.digest, call->digest), std::pair(&stretch.given, call->given)})
      *sum = is_unordered ? *sum + stirred(word) : stirred(*sum + word);
  }
  return stretch;
}

Record Record::of(const Run& run, std::string origin) {
  Record record{std::move(origin)};
  for (const auto& [key, series] : run.all_series) {
    if (key.kind != Kind::step) record.series[key] = stretches_of(key, series);
  }
  return record;
}

void Record::write(const std::string& path) const {
  std::ostringstream out;
  out << record_mark << record_version << '\n' << std::quoted(origin) << '\n' << std::hex;
  for (const auto& [key, stretches] : series) {
    out << char(key.kind) << ' ' << key.rank << ' ' << key.is_unordered << ' ' << std::quoted(key.name) << ' '
        << stretches.size() << '\n';
    for (const Stretch& each : stretches)
      out << each.count << ' ' << each.digest << ' ' << each.given << '\n';
  }
  // A device or a pipe cannot be replaced.
  const bool in_place = std::filesystem::is_other(path);
  const std::string temporary = in_place ? path : path + "." + std::to_string(getpid());
  std::ofstream file(temporary, std::ios::binary);
  file << out.str() << last_line_for(out.str());
  file.close();
  if (file && (in_place || std::rename(temporary.c_str(), path.c_str()) == 0)) return;
  const std::string reason = std::strerror(errno);
  if (!in_place) std::remove(temporary.c_str());
  throw IoError("cannot write '" + path + "': " + reason);
}

Record Record::read(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw IoError("cannot read '" + path + "': " + std::strerror(errno));
  std::string text(record_mark.size(), '\0');
  if (!file.read(text.data(), std::ssize(text)) || text != record_mark)
    throw IoError("'" + path + "' is not a record that isokern compare --save wrote");
  text += (std::ostringstream() << file.rdbuf()).str();
  std::erase(text, '\r');  // It may have come by way of Windows.
  std::istringstream in(text.substr(record_mark.size()));
  std::string format;
  if (in >> format && format != record_version && format.size() < 4 && std::ranges::all_of(format, isdigit)) {
    throw IoError("'" + path + "' is a record of format " + format + ", and this release reads format " +
                  std::string(record_version));
  }
  const auto refuse = [&] {
    throw IoError("the record '" + path + "' is damaged or cut short: save it again");
  };
  const std::size_t end = text.rfind("\nend ") + 1;
  if (text.substr(end) != last_line_for(text.substr(0, end))) refuse();

  Record record;
  in >> std::quoted(record.origin) >> std::hex;
  for (std::string kind; in >> kind && kind != "end";) {
    SeriesKey key{.kind = Kind(kind[0])};
    std::size_t count = 0;
    in >> key.rank >> key.is_unordered >> std::quoted(key.name) >> count;
    for (Stretch each; count-- > 0 && in >> each.count >> each.digest >> each.given;)
      record.series[key].push_back(each);
  }
  if (!in) refuse();
  return record;
}

}  // namespace isokern::cli::comparing
