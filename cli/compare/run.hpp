// What one run of a program left in its folder. The library's graph/journal_file.hpp has the format.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace isokern::cli::comparing {

enum class Kind : char { input = 'i', output = 'o', read = 'r', step = 's' };

/// An array or a number that one call took or gave.
struct Call {
  Kind kind;
  int rank;
  std::uint64_t number;
  std::uint64_t digest, given;  ///< Of the items, and of the call's arguments. 0 if it was not checked.
  const std::string *name, *site, *breach, *device, *item, *shape, *values_path;
  std::uint64_t kept_at, bytes;
  bool is_on_main_thread;

  /// Nothing if they were not kept.
  std::optional<std::string> items() const;
};

/// Calls are paired within a series, so one that only some devices make upsets no others. Places are no part
/// of it: they change when a program is moved, edited or built again.
struct SeriesKey {
  int rank;
  Kind kind;
  bool is_unordered;  ///< Threads or processes may make these calls in any order.
  std::string name;
  bool operator<(const SeriesKey& other) const {
    return std::tie(rank, kind, is_unordered, name) <
           std::tie(other.rank, other.kind, other.is_unordered, other.name);
  }
};
using Series = std::vector<const Call*>;

class Run {
 public:
  Run(std::string label, const std::string& folder);
  Run(const Run&) = delete;

  /// An empty one if there is none.
  const Series& series(const SeriesKey& key) const;

  std::string label;
  std::deque<Call> calls;
  std::map<SeriesKey, Series> all_series;
  std::set<std::string> devices;  ///< That the program used.
  std::size_t results = 0, unchecked = 0;
  bool has_ranks = false;

 private:
  void read_file(const std::string& stem, int rank);
  std::deque<std::string> texts_;
};

bool holds_calls(const std::string& folder);

}  // namespace isokern::cli::comparing
