#include "core/quotas.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>
#include <vector>

#include "core/text.hpp"

namespace isokern {
namespace {

using Path = std::filesystem::path;

struct CgroupMount {
  Path group, folder;
  bool is_unified;
  std::string options;
};

// mountinfo writes a space as \040.
std::string without_octal_escapes(std::string text) {
  for (std::size_t at = 0; (at = text.find('\\', at)) != std::string::npos && at + 4 <= text.size(); ++at) {
    int code = 0;
    std::from_chars(&text[at + 1], &text[at + 4], code, 8);
    text.replace(at, 4, 1, char(code));
  }
  return text;
}

std::vector<CgroupMount> cgroup_mounts(const std::string& process) {
  std::vector<CgroupMount> mounts;
  std::ifstream file(process + "/mountinfo");
  for (std::string line; std::getline(file, line);) {
    std::istringstream text(line);
    const std::vector<std::string> words(std::istream_iterator<std::string>{text}, {});
    const auto dash = std::find(words.begin(), words.end(), "-");
    if (dash - words.begin() < 6 || words.end() - dash < 3 || !dash[1].starts_with("cgroup")) continue;
    mounts.push_back({without_octal_escapes(words[3]), without_octal_escapes(words[4]), dash[1] == "cgroup2",
                      cat(",", words.back(), ",")});
  }
  return mounts;
}

// Zero where the file is absent or says "max" or -1.
std::int64_t limit_in(const Path& path, int position = 0) {
  std::ifstream file(path);
  std::int64_t number = 0;
  for (int k = 0; k <= position; ++k) file >> number;
  return file ? std::max<std::int64_t>(number, 0) : 0;
}

void tighten(Quotas& found, const Path& folder, bool is_unified) {
  const std::int64_t bytes = limit_in(folder / (is_unified ? "memory.max" : "memory.limit_in_bytes"));
  if (bytes) found.memory_bytes = std::min<std::size_t>(found.memory_bytes, bytes);
  const std::int64_t time = limit_in(folder / (is_unified ? "cpu.max" : "cpu.cfs_quota_us"));
  const std::int64_t period =
      is_unified ? limit_in(folder / "cpu.max", 1) : limit_in(folder / "cpu.cfs_period_us");
  if (time && period) found.cores = int(std::min<std::int64_t>(found.cores, (time - 1) / period + 1));
}

}  // namespace

Quotas quotas(const std::string& process) {
  Quotas found;
  const std::vector<CgroupMount> mounts = cgroup_mounts(process);
  std::ifstream file(process + "/cgroup");
  for (std::string number, controllers, group; std::getline(file, number, ':') &&
                                               std::getline(file, controllers, ':') &&
                                               std::getline(file, group);) {
    for (const CgroupMount& mount : mounts) {
      const bool serves = mount.is_unified
                              ? controllers.empty()
                              : mount.options.find(cat(",", controllers, ",")) != std::string::npos;
      if (!serves) continue;
      // A container mounts only its own group, perhaps under another name than the process is told.
      Path folder = mount.folder;
      const Path below = Path(group).lexically_relative(mount.group);
      const bool is_inside = !below.empty() && *below.begin() != "..";
      if (is_inside || group == "/") tighten(found, folder, mount.is_unified);
      if (!is_inside) continue;
      for (const Path& step : below) tighten(found, folder /= step, mount.is_unified);
    }
  }
  return found;
}

}  // namespace isokern
