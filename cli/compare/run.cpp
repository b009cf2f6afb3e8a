#include "compare/run.hpp"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <fstream>

#include "isokern/error.hpp"

namespace isokern::cli::comparing {
namespace {

std::set<std::filesystem::path> files_of_calls(const std::string& folder) {
  std::set<std::filesystem::path> paths;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    if (entry.path().extension() == ".calls") paths.insert(entry.path());
  }
  return paths;
}

}  // namespace

bool holds_calls(const std::string& folder) { return !files_of_calls(folder).empty(); }

std::optional<std::string> Call::items() const {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(*values_path, error);
  if (!kept_at || error || bytes > size) return {};
  std::string items(bytes, '\0');
  std::ifstream file(*values_path, std::ios::binary);
  if (!file.seekg(std::streamoff(kept_at - 1)).read(items.data(), std::streamsize(bytes))) return {};
  return items;
}

Run::Run(std::string label, const std::string& folder) : label(std::move(label)) {
  std::map<int, int> processes;
  for (std::filesystem::path path : files_of_calls(folder)) {
    const int rank = std::atoi(path.filename().c_str());
    read_file(path.replace_extension(), rank);
    ++processes[rank];
    has_ranks |= rank > 0;
  }
  for (const Call& call : calls) {
    devices.insert(*call.device);
    const bool is_step = call.kind == Kind::step;
    const bool is_unordered = !call.is_on_main_thread || processes[call.rank] > 1;
    if (is_step && is_unordered) continue;
    all_series[{call.rank, call.kind, is_unordered, is_step ? std::to_string(call.number) : *call.name}]
        .push_back(&call);
    if (call.kind == Kind::input || is_step) continue;
    ++(call.digest ? results : unchecked);
  }
}

void Run::read_file(const std::string& stem, int rank) {
  const std::string path = stem + ".calls";
  const auto refuse = [&] { throw IoError("'" + path + "' is damaged, or is from another release"); };
  std::ifstream file(path);
  if (!file) throw IoError("cannot read '" + path + "'");
  const std::string* const values_path = &texts_.emplace_back(stem + ".values");
  const std::size_t first_text = texts_.size();
  std::string line;
  if (std::getline(file, line) && line != "isokern calls 1") refuse();
  // A process that was killed may have left half a line.
  while (std::getline(file, line) && !file.eof()) {
    if (line.starts_with("t ")) {
      std::ranges::replace(texts_.emplace_back(line, 2), '\r', '\n');
      continue;
    }
    if (!line.starts_with("c ") || line.find_first_of("iors", 2) != 2) refuse();
    const char *at = line.data() + 3, *const end = line.data() + line.size();
    const auto number = [&] {
      std::uint64_t value = 0;
      const auto parsed = std::from_chars(std::min(at + 1, end), end, value);
      if (parsed.ec != std::errc()) refuse();
      at = parsed.ptr;
      return value;
    };
    Call& call = calls.emplace_back(Call{.kind = Kind(line[2]), .rank = rank, .values_path = values_path});
    for (const std::string** text :
         {&call.name, &call.site, &call.breach, &call.device, &call.item, &call.shape}) {
      const std::uint64_t index = number();
      if (index >= texts_.size() - first_text) refuse();
      *text = &texts_[first_text + index];
    }
    for (std::uint64_t* value : {&call.number, &call.digest, &call.given, &call.kept_at, &call.bytes})
      *value = number();
    call.is_on_main_thread = number();
  }
}

const Series& Run::series(const SeriesKey& key) const {
  static const Series none;
  const auto found = all_series.find(key);
  return found == all_series.end() ? none : found->second;
}

}  // namespace isokern::cli::comparing
