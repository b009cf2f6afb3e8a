// An entry is a checksum, the key's length, the whole key and the binary, so a hit is never a guess.
#include "runtime/disk_cache.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <ctime>
#include <vector>

#include "core/files.hpp"
#include "core/hash.hpp"
#include "core/text.hpp"
#include "isokern/cache.hpp"
#include "isokern/error.hpp"
#include "runtime/compile_policy.hpp"

namespace isokern {
namespace {

constexpr std::string_view kernel_suffix = ".ikernel", note_suffix = ".iknote", time_suffix = ".iktime";
constexpr std::size_t default_limit_mb = 1024;

// Entries are loaded as code, so only what nobody else could have written is trusted.
bool is_private(const struct stat& status) {
  return status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH));
}

std::string prepare(const std::string& folder) {
  for (std::size_t end = 0; end != std::string::npos;) {
    end = folder.find('/', end + 1);
    mkdir(folder.substr(0, end).c_str(), 0700);
  }
  const std::string creation = system_reason();
  struct stat status {};
  if (stat(folder.c_str(), &status) != 0) return cat("cannot create '", folder, "': ", creation);
  if (!S_ISDIR(status.st_mode)) return cat("'", folder, "' is not a folder");
  if (!is_private(status)) return cat("'", folder, "' is not trusted, because other users can write to it");
  if (access(folder.c_str(), W_OK) != 0) return cat("cannot write to '", folder, "': ", system_reason());
  return "";
}

CacheInfo locate() {
  CacheInfo place;
  const long megabytes = std::atol(setting("ISOKERN_CACHE_MB").c_str());
  place.limit_bytes = (megabytes > 0 ? megabytes : default_limit_mb) << 20;
  const std::string own = cat("/isokern-", geteuid());
  const std::pair<std::string, std::string> candidates[] = {{setting("ISOKERN_CACHE_DIR"), ""},
                                                            {setting("XDG_CACHE_HOME"), "/isokern"},
                                                            {setting("HOME"), "/.cache/isokern"},
                                                            {setting("TMPDIR"), own},
                                                            {"/tmp", own}};
  for (const auto& [base, leaf] : candidates) {
    if (base.empty()) continue;
    const std::string problem = prepare(base + leaf);
    if (problem.empty()) {
      place.folder = base + leaf;
      break;
    }
    if (leaf.empty())
      std::fprintf(stderr, "isokern: warning: ISOKERN_CACHE_DIR is not used: %s\n", problem.c_str());
    if (place.problem.empty()) place.problem = problem;
  }
  return place;
}

const CacheInfo& place() {
  static const auto* const instance = new CacheInfo(locate());
  return *instance;
}

std::string entry_path(std::string_view key, std::string_view suffix) {
  return cat(place().folder, "/", hash_bytes(key), suffix);
}

struct Entry {
  std::time_t used;
  std::size_t bytes;
  std::string path;
};

// Lists the entries, and removes what killed writers left behind.
std::vector<Entry> sweep() {
  std::vector<Entry> entries;
  DIR* folder = opendir(place().folder.c_str());
  if (!folder) return entries;
  while (const dirent* item = readdir(folder)) {
    const std::string_view name = item->d_name;
    const std::string path = cat(place().folder, "/", name);
    struct stat status {};
    if (lstat(path.c_str(), &status) != 0) continue;
    if (name.ends_with(kernel_suffix) || name.ends_with(note_suffix) || name.ends_with(time_suffix))
      entries.push_back({status.st_mtime, std::size_t(status.st_size), path});
    if (name.starts_with(".isokern-") && status.st_mtime < std::time(nullptr) - 3600) unlink(path.c_str());
  }
  closedir(folder);
  return entries;
}

void evict_to(std::size_t limit) {
  std::vector<Entry> entries = sweep();
  std::sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) { return a.used > b.used; });
  std::size_t kept = 0;
  for (const Entry& entry : entries) {
    if ((kept += std::max<std::size_t>(entry.bytes, 1)) > limit) unlink(entry.path.c_str());
  }
}

std::string_view bytes_of(const std::uint64_t& word) {
  return {reinterpret_cast<const char*>(&word), sizeof word};
}

std::string header(std::string_view key, std::string_view binary) {
  return cat(bytes_of(hash_bytes(binary)), bytes_of(key.size()), key);
}

std::optional<std::string> read_entry(std::string_view key, std::string_view suffix) try {
  if (place().folder.empty()) return std::nullopt;
  const File file(open(entry_path(key, suffix).c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  struct stat status {};
  if (!file || fstat(file.descriptor(), &status) != 0 || !S_ISREG(status.st_mode) || !is_private(status)) {
    return std::nullopt;
  }
  const std::string content = file.read_all();
  std::string binary = content.substr(std::min(content.size(), 16 + key.size()));
  if (!content.starts_with(header(key, binary))) return std::nullopt;
  futimens(file.descriptor(), nullptr);  // Eviction goes by last use.
  return binary;
} catch (const IoError&) {
  return std::nullopt;
}

void write_entry(std::string_view key, std::string_view suffix, std::string_view binary) try {
  if (place().folder.empty()) return;
  const std::string path = entry_path(key, suffix);
  unlink(path.c_str());  // A damaged entry must not hand on its permissions.
  AtomicFile file(path, 0600);
  file.write(header(key, binary));
  file.write(binary);
  file.commit(/*durable=*/false);
  if (suffix == time_suffix) return;
  // Listing the folder is slow on network homes: do it once a process, then once every 1/16 of the limit.
  static std::atomic<std::size_t> written{0};
  const std::size_t bytes = key.size() + binary.size(), before = written.fetch_add(bytes);
  const std::size_t step = place().limit_bytes / 16;
  if (before == 0 || before / step != (before + bytes) / step) evict_to(place().limit_bytes - step);
} catch (const IoError&) {
  return;
}

}  // namespace

namespace runtime::disk_cache {

std::optional<std::string> find(std::string_view key) { return read_entry(key, kernel_suffix); }
void store(std::string_view key, std::string_view binary) { write_entry(key, kernel_suffix, binary); }
std::optional<std::string> find_note(std::string_view key) { return read_entry(key, note_suffix); }
void store_note(std::string_view key, std::string_view text) { write_entry(key, note_suffix, text); }
std::optional<std::string> find_time(std::string_view key) { return read_entry(key, time_suffix); }
void store_time(std::string_view key, std::string_view text) { write_entry(key, time_suffix, text); }

}  // namespace runtime::disk_cache

CacheInfo cache_info() {
  runtime::Account::save_all();
  CacheInfo info = place();
  for (const Entry& entry : sweep()) {
    if (entry.path.ends_with(note_suffix)) continue;
    ++info.entries;
    info.bytes += entry.bytes;
  }
  return info;
}

void clear_cache() {
  runtime::Account::save_all();
  evict_to(0);
}

}  // namespace isokern
