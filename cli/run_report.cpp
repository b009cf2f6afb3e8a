#include "run_report.hpp"

#include <cmath>
#include <cstdio>

#include "commands.hpp"
#include "isokern/profiler.hpp"

namespace isokern::cli {
namespace {

// The number's place on a line where neighbours are 1 apart; nothing for a NaN.
std::optional<__int128> place_of(DType dtype, const char* bytes) {
  const Scalar value(dtype, bytes);
  if (dtype.kind() == DType::Kind::signed_int) return value.as<std::int64_t>();
  if (!dtype.is_real()) return value.as<std::uint64_t>();
  if (std::isnan(value.as<double>())) return std::nullopt;
  const DType word = dtype == float16 ? int16 : dtype == float32 ? int32 : int64;
  const std::int64_t bits = Scalar(word, bytes).as<std::int64_t>();
  return bits < 0 ? -(bits & INT64_MAX >> (64 - 8 * word.size())) : bits;
}

struct Rates {
  double items, gigabytes;
  std::optional<double> against_cpu;
};

Rates rates_of(const RunReport& report, const DeviceRun& run) {
  const auto kernel_seconds = [](const DeviceRun& of) {
    return std::max(of.seconds[int(Phase::kernel)], 1e-9);
  };
  Rates rates{double(report.items) / kernel_seconds(run), 1e-9 * double(report.bytes) / kernel_seconds(run)};
  for (const DeviceRun& other : report.runs) {
    if (other.device.kind() == DeviceKind::cpu)
      rates.against_cpu = kernel_seconds(other) / kernel_seconds(run);
  }
  return rates;
}

}  // namespace

bool differs(DType dtype, const char* a, const char* b, Difference& difference) {
  if (std::memcmp(a, b, dtype.size()) == 0) return false;
  bool found = false;
  const auto members = [&](DType member, std::size_t offset, std::size_t count) {
    for (; count > 0; --count, offset += member.size())
      found |= differs(member, a + offset, b + offset, difference);
  };
  for (const Field& field : dtype.fields())
    members(field.dtype, field.offset, std::max<std::size_t>(field.count, 1));
  if (dtype.lanes() > 1) members(dtype.element(), 0, dtype.lanes());
  if (dtype.lanes() > 1 || !dtype.is_number()) return found;
  const auto first = place_of(dtype, a), second = place_of(dtype, b);
  if (first && second)
    difference.most_ulp =
        std::max(difference.most_ulp, std::uint64_t(*first > *second ? *first - *second : *second - *first));
  difference.nan_against_number |= bool(first) != bool(second);
  return first || second;
}

void compare(const HostArray& expected, const HostArray& got, Difference& difference) {
  if (expected.bytes == got.bytes) return;
  for (std::size_t at = 0; at < got.bytes.size(); at += got.dtype.size()) {
    difference.results += differs(got.dtype, &expected.bytes[at], &got.bytes[at], difference);
  }
}

bool RunReport::agree() const {
  return std::all_of(runs.begin(), runs.end(),
                     [](const DeviceRun& run) { return run.difference.results == 0; });
}

void RunReport::print_table() const {
  std::printf("%-9s %10s %11s %10s %10s %11s %9s %8s %8s %9s %8s\n", "device", "build ms", "allocate ms",
              "upload ms", "kernel ms", "download ms", "items/s", "GB/s", "vs cpu", "differ", "max ULP");
  for (const DeviceRun& run : runs) {
    const Rates rates = rates_of(*this, run);
    char speed[32] = "-";
    if (rates.against_cpu) std::snprintf(speed, sizeof speed, "%.2fx", *rates.against_cpu);
    const std::string ulp =
        run.difference.nan_against_number ? "NaN" : std::to_string(run.difference.most_ulp);
    const auto& s = run.seconds;
    std::printf("%-9s %10.1f %11.3f %10.3f %10.3f %11.3f %9.3g %8.2f %8s %9lu %8s\n",
                run.device.name().c_str(), 1e3 * s[0], 1e3 * s[1], 1e3 * s[2], 1e3 * s[3], 1e3 * s[4],
                rates.items, rates.gigabytes, speed, run.difference.results, ulp.c_str());
  }
  if (result) std::printf("result: %s\n", to_string(*result).c_str());
  const std::string verdict = runs.size() == 1 ? "one device"
                              : agree()        ? "the same bits on all devices"
                                               : "the devices do not agree";
  std::printf("%ld items: %s\n", items, verdict.c_str());
}

void RunReport::print_json() const {
  std::printf(R"({"items": %ld, "agree": %s, )", items, agree() ? "true" : "false");
  if (result) {
    const bool is_plain =
        (result->dtype().is_real() && std::isfinite(result->as<double>())) || result->dtype().is_integer();
    std::printf(R"("result": %s, )",
                (is_plain ? to_string(*result) : json_string(to_string(*result))).c_str());
  }
  std::printf("\"devices\": [");
  for (const DeviceRun& run : runs) {
    const Rates rates = rates_of(*this, run);
    std::printf(R"(%s{"device": "%s", "model": %s, "seconds": {)", &run == runs.data() ? "\n" : ",\n",
                run.device.name().c_str(), json_string(run.device.info().model).c_str());
    for (int phase = 0; phase < 5; ++phase)
      std::printf(R"(%s"%s": %.9g)", phase ? ", " : "", to_string(Phase(phase)).data(), run.seconds[phase]);
    std::printf(
        R"(}, "items_per_second": %.6g, "gb_per_second": %.6g, "speed_against_cpu": %s, "differing": %lu, "max_ulp": %s})",
        rates.items, rates.gigabytes, rates.against_cpu ? std::to_string(*rates.against_cpu).c_str() : "null",
        run.difference.results,
        run.difference.nan_against_number ? "null" : std::to_string(run.difference.most_ulp).c_str());
  }
  std::printf("\n]}\n");
}

}  // namespace isokern::cli
