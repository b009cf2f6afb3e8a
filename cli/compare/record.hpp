// What --save writes: a run's digests, in little room however long it ran. docs/compare.md has the format.
#pragma once

#include <span>

#include "compare/run.hpp"

namespace isokern::cli::comparing {

/// Consecutive calls of one series.
struct Stretch {
  std::uint64_t count = 0, digest = 0, given = 0;

  /// Unordered calls that were not all checked have no digest.
  static Stretch of(std::span<const Call* const> calls, bool is_unordered);
};

struct Record {
  std::string origin;  ///< The device and the release, in words.
  std::map<SeriesKey, std::vector<Stretch>> series;

  static Record of(const Run& run, std::string origin);
  static Record read(const std::string& path);
  /// The file appears whole, or not at all.
  void write(const std::string& path) const;
};

}  // namespace isokern::cli::comparing
