#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "isokern/device.hpp"

ISOKERN_API_BEGIN
namespace isokern {

enum class Phase { build, allocate, upload, kernel, download };
std::string_view to_string(Phase phase);

struct ProfileRecord {
  Phase phase;
  std::string name;
  std::string device;
  double start = 0;    ///< Seconds from the profiler's start to the call.
  double seconds = 0;  ///< For a kernel, between two device events; otherwise after a wait.
  std::size_t bytes = 0;
};

/// Records what all threads do on all devices, from construction until `stop`.
class Profiler {
 public:
  Profiler();
  ~Profiler();
  Profiler(const Profiler&) = delete;
  Profiler& operator=(const Profiler&) = delete;

  void stop();
  /// Waits for the kernels recorded so far.
  std::vector<ProfileRecord> records() const;
  double seconds(Phase phase) const;
  /// One row for each device, phase and name.
  std::string table() const;
  /// A file for chrome://tracing or Perfetto.
  void write_chrome_trace(const std::string& path) const;

  struct State;

 private:
  std::unique_ptr<State> state_;
};

/// A point in a device's queue: all the work started before it was made.
class Event {
 public:
  explicit Event(Device device = {});
  void wait() const;
  bool done() const;
  /// The device's time between the two. Waits for both.
  double seconds_since(const Event& earlier) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// Totals for this process.
struct Counters {
  std::uint64_t compiles = 0;
  std::uint64_t disk_cache_hits = 0;
  std::uint64_t launches = 0;
  std::uint64_t allocations = 0;  ///< Buffers taken from the pools.
  std::uint64_t allocated_bytes = 0;
  std::uint64_t uploaded_bytes = 0;
  std::uint64_t downloaded_bytes = 0;
};
Counters counters();

}  // namespace isokern
ISOKERN_API_END
