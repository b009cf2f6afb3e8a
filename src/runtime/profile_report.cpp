#include <cstdio>
#include <map>
#include <tuple>

#include "core/files.hpp"
#include "core/text.hpp"
#include "isokern/profiler.hpp"

namespace isokern {
namespace {

std::string json_string(std::string_view text) {
  std::string out = "\"";
  for (char c : text) {
    if (c == '"' || c == '\\') out += '\\';
    out += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
  }
  return out + '"';
}

}  // namespace

std::string_view to_string(Phase phase) {
  constexpr std::string_view names[] = {"build", "allocate", "upload", "kernel", "download"};
  return names[int(phase)];
}

double Profiler::seconds(Phase phase) const {
  double total = 0;
  for (const ProfileRecord& record : records()) total += record.phase == phase ? record.seconds : 0;
  return total;
}

std::string Profiler::table() const {
  struct Sum {
    std::size_t calls = 0, bytes = 0;
    double seconds = 0;
  };
  std::map<std::tuple<std::string, Phase, std::string>, Sum> rows;
  for (const ProfileRecord& record : records()) {
    Sum& sum = rows[{record.device, record.phase, record.name}];
    sum = {sum.calls + 1, sum.bytes + record.bytes, sum.seconds + record.seconds};
  }
  std::string out =
      "device     phase     name                          calls    total ms     mean ms          MB\n";
  for (const auto& [key, sum] : rows) {
    const auto& [device, phase, name] = key;
    char line[160];
    std::snprintf(line, sizeof line, "%-10.10s %-9s %-28.28s %6zu %11.3f %11.4f %11.2f\n", device.c_str(),
                  to_string(phase).data(), name.c_str(), sum.calls, 1e3 * sum.seconds,
                  1e3 * sum.seconds / double(sum.calls), 1e-6 * double(sum.bytes));
    out += line;
  }
  return out;
}

void Profiler::write_chrome_trace(const std::string& path) const {
  std::string events;
  std::map<std::string, double> queue_free;  // A kernel starts when it is called or when the last one ends.
  for (ProfileRecord& record : records()) {
    const bool queued = record.phase == Phase::kernel;
    if (queued) {
      record.start = std::max(record.start, queue_free[record.device]);
      queue_free[record.device] = record.start + record.seconds;
    }
    events += cat(events.empty() ? "" : ",\n", R"({"ph":"X","name":)", json_string(record.name), R"(,"cat":)",
                  json_string(to_string(record.phase)), R"(,"pid":)", json_string(record.device),
                  R"(,"tid":)", queued ? R"("queue")" : R"("host")", R"(,"ts":)", 1e6 * record.start,
                  R"(,"dur":)", 1e6 * record.seconds, R"(,"args":{"bytes":)", record.bytes, "}}");
  }
  AtomicFile file(path);
  file.write(cat("{\"traceEvents\":[\n", events, "\n]}\n"));
  file.commit();
}

}  // namespace isokern
