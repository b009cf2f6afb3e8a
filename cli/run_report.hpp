#pragma once

#include <array>

#include "isokern/io.hpp"

namespace isokern::cli {

struct Difference {
  std::uint64_t results = 0, most_ulp = 0;
  bool nan_against_number = false;
};

/// Adds how `got` differs from `expected`. All NaNs are alike; -0 differs from 0, by 0 ULP.
void compare(const HostArray& expected, const HostArray& got, Difference& difference);
/// The same for one item. It leaves the count of results to the caller.
bool differs(DType dtype, const char* a, const char* b, Difference& difference);

struct DeviceRun {
  Device device;
  std::array<double, 5> seconds{};  ///< By Phase.
  Difference difference;
};

struct RunReport {
  std::int64_t items = 0;
  std::size_t bytes = 0;  ///< That the kernel reads and writes.
  std::optional<Scalar> result;
  std::vector<DeviceRun> runs;

  bool agree() const;
  void print_table() const;
  void print_json() const;
};

}  // namespace isokern::cli
