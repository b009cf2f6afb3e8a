// isokern ulp: how accurate the float32 functions are on each device, and whether they give the host's bits.
//
// There are too many results to copy, so the devices do the work. They sum a hash of the results in each
// chunk of inputs, and only chunks whose digest is not the host's are fetched and compared.
#include <getopt.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <future>
#include <map>
#include <string>
#include <vector>

#include "isokern/creation.hpp"
#include "isokern/kernel.hpp"

namespace isokern::cli {
namespace {

constexpr const char* usage = R"(usage: isokern ulp [OPTION...] FUNCTION...

For each float32 FUNCTION (or `all`) and device: the largest and mean error in ULP against the float64
function, the worst input, how many results differ from the host's, and the rate beside the vendor's.
The exit status is 1 if any result differs.

  --device NAME  only this device; may be repeated
  --exhaustive   all 2^32 floats; `all` then means the one-argument functions
  --points N     the size of the sample otherwise (16777216)
  --native       check the vendor's functions instead of isokern's
  --no-rate      leave out the rates
)";

struct Function {
  std::string name;
  double low, high;  // Ordinary arguments, for timing.
  bool binary = false;
};

// clang-format off
const std::vector<Function>& functions() {
  static const std::vector<Function> all{
      {"exp", -8, 8},     {"exp2", -8, 8},     {"exp10", -8, 8},   {"expm1", -8, 8},   {"log", 0.1, 9},
      {"log2", 0.1, 9},   {"log10", 0.1, 9},   {"log1p", 0.1, 9},  {"sqrt", 0.1, 9},   {"rsqrt", 0.1, 9},
      {"cbrt", -8, 8},    {"sin", -8, 8},      {"cos", -8, 8},     {"tan", -8, 8},     {"sinpi", -8, 8},
      {"cospi", -8, 8},   {"tanpi", -8, 8},    {"asin", -1, 1},    {"acos", -1, 1},    {"atan", -8, 8},
      {"asinpi", -1, 1},  {"acospi", -1, 1},   {"atanpi", -8, 8},  {"sinh", -8, 8},    {"cosh", -8, 8},
      {"tanh", -3, 3},    {"asinh", -8, 8},    {"acosh", 1.1, 9},  {"atanh", -1, 1},   {"erf", -3, 3},
      {"erfc", -3, 3},    {"tgamma", 0.1, 9},  {"lgamma", 0.1, 9}, {"floor", -8, 8},   {"ceil", -8, 8},
      {"trunc", -8, 8},   {"rint", -8, 8},     {"round", -8, 8},   {"logb", -8, 8},    {"fabs", -8, 8},
      {"pow", 0.1, 9, true}, {"atan2", -8, 8, true}, {"hypot", -8, 8, true}, {"fmod", -8, 8, true}};
  return all;
}
// clang-format on

struct Settings {
  std::vector<Function> functions;
  std::vector<Device> devices;
  std::int64_t points = 1 << 24;
  bool exhaustive = false, native = false, rates = true, help = false;
};

// An odd stride visits each float once. This one spreads any number of points evenly over them.
constexpr std::uint32_t scatter = 0x9e3779b1;
constexpr std::int64_t all_floats = std::int64_t{1} << 32, chunk = 1 << 24;

// What goes with the first argument whose bits are `u`: between 2^-8 and 2^8 in size.
constexpr const char* second_argument_text = R"(
float second_argument(uint u) { return as_float((u * 0x85ebca6bu & 0x87ffffffu) + 0x3b800000u); })";
float second_argument(std::uint32_t u) {
  return std::bit_cast<float>((u * 0x85ebca6bU & 0x87ffffffU) + 0x3b800000U);
}

constexpr const char* digest_text = R"(
uint result_bits(uint u) {
  const float r = F(as_float(u), second_argument(u));
  return r != r ? 0x7fc00000u : as_uint(r);
}
uint digest(uint u) {
  const uint h = (result_bits(u) ^ u * 0xc2b2ae35u) * 0x27d4eb2fu;
  return (h ^ h >> 15) * 0x165667b1u;
})";

// The error is measured in the spacing of floats at the true result, so it is right across zero. An
// infinite result counts as 2^128, and a wrong NaN as an infinite error.
constexpr const char* error_text = R"(
ulp_errors measure(uint u) {
  const float x = as_float(u), y = second_argument(u);
  const double limit = 0x1p128, ours = F(x, y), exact = F((double)x, (double)y);
  const double a = ours > limit ? limit : ours < -limit ? -limit : ours;
  const double b = exact > limit ? limit : exact < -limit ? -limit : exact;
  const double size = fabs(b) < SMALLEST(x) ? SMALLEST(x) : fabs(b);
  const double per_ulp = as_double(0x7fe0000000000000ul - (as_ulong(size) & 0x7ff0000000000000ul)) * 0x1p23;
  const double error = (a != a) != (b != b) ? (double)INFINITY : b != b ? 0.0 : fabs(a - b) * per_ulp;
  ulp_errors e;
  e.worst = (ulong)as_uint((float)error) << 32 | u;
  e.sum = error;
  e.count = fabs(b) < limit ? 1.0 : 0.0;
  return e;
}
ulp_errors merge(ulp_errors a, ulp_errors b) {
  a.worst = a.worst > b.worst ? a.worst : b.worst;
  a.sum += b.sum;
  a.count += b.count;
  return a;
})";

struct Errors {
  std::uint64_t worst = 0;  // The error as a float, above the input's bits.
  double sum = 0, count = 0;
};

struct Differences {
  std::int64_t count = 0, largest = 0;
};

/// The floats' positions on the number line.
std::int64_t rank(std::uint32_t bits) { return bits >> 31 ? -std::int64_t(bits & 0x7fffffff) : bits; }

/// One function's kernels, with either isokern's functions or the vendor's.
class Probe {
 public:
  Probe(const Function& function, Math math, const Settings& settings)
      : function_(function),
        points_(settings.points),
        stride_(settings.exhaustive ? 1 : scatter),
        digest_(
            {uint32, "0", "a + b", "digest(" + input + ")", sweep, text(digest_text), "digest", {}, math}),
        errors_({DType::structure("ulp_errors", {{"worst", uint64}, {"sum", float64}, {"count", float64}}),
                 "",
                 "merge(a, b)",
                 "measure(" + input + ")",
                 sweep,
                 text(error_text),
                 "errors",
                 {},
                 math}),
        results_({"uint* out, " + sweep,
                  "out[i] = result_bits(" + input + ")",
                  text(digest_text),
                  "results",
                  {},
                  math}),
        timed_({"const float* in, float* out", timed_text(), text(""), "timed", {}, math}) {}

  std::int64_t chunks() const { return (points_ + chunk - 1) / chunk; }

  std::uint32_t digest(Device device, std::int64_t k) const {
    return reduce(digest_, device, k).item<std::uint32_t>();
  }
  Errors errors(Device device, std::int64_t k) const { return reduce(errors_, device, k).item<Errors>(); }

  std::vector<std::uint32_t> results(Device device, std::int64_t k) const {
    const Array out = empty({length(k)}, uint32, device);
    results_(out, std::uint32_t(k * chunk), stride_);
    return out.to_vector<std::uint32_t>();
  }

  /// Compiles the kernels, by running each on a few items.
  void prepare_digest(Device device) const { digest_.run({0U, stride_}, few(device)); }
  void prepare_errors(Device device) const { errors_.run({0U, stride_}, few(device)); }
  void prepare_rate(Device device) const {
    const Array in = asarray(std::vector<float>(1024, 1.0F), device);
    timed_(in, empty_like(in));
  }

  /// Evaluations a second: the best of a few runs.
  double rate(const Array& in) const {
    const Array out = empty_like(in);
    double best = INFINITY;
    for (int run = 0; run < 6; ++run) {
      const auto start = std::chrono::steady_clock::now();
      timed_(in, out);
      in.device().synchronize();
      best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    return double(in.size()) * repeats / best;
  }

 private:
  inline static const std::string sweep = "uint first, uint stride", input = "(first + (uint)i) * stride";
  static constexpr int repeats = 16;

  static CallOptions few(Device device) { return {.range = Range{0, 1 << 16}, .device = device}; }
  std::int64_t length(std::int64_t k) const { return std::min(chunk, points_ - k * chunk); }

  Array reduce(const ReductionKernel& kernel, Device device, std::int64_t k) const {
    return kernel.run({std::uint32_t(k * chunk), stride_}, {.range = Range{0, length(k)}, .device = device});
  }

  // Between -23 and -2.26 lgamma has zeros, near which only its absolute error is bounded.
  std::string text(const char* body) const {
    return "#define F(x, y) " + function_.name + (function_.binary ? "(x, y)" : "(x)") +
           "\n#define SMALLEST(x) (" +
           (function_.name == "lgamma" ? "x > -23.0f && x < -2.26f ? 1.0 : " : "") + "0x1p-126)" +
           second_argument_text + body;
  }

  // Enough evaluations for each item that memory is not the limit.
  static std::string timed_text() {
    std::string body = "const float y = 1.5f + 0.125f * in[i]; float x = in[i], sum = 0;";
    for (int k = 0; k < repeats; ++k) body += "sum += F(x, y); x *= 0.999f;";
    return body + "out[i] = sum;";
  }

  Function function_;
  std::int64_t points_;
  std::uint32_t stride_;
  ReductionKernel digest_, errors_;
  ElementwiseKernel results_, timed_;
};

/// On a terminal, one line that is rewritten; elsewhere a line now and then.
class Progress {
 public:
  explicit Progress(bool wanted) : wanted_(wanted) {}

  void show(const std::string& what, std::int64_t done, std::int64_t total) {
    const auto now = std::chrono::steady_clock::now();
    if (!wanted_ || now - last_ < std::chrono::milliseconds(terminal_ ? 100 : 5000)) return;
    last_ = now;
    std::fprintf(stderr, terminal_ ? "\r\033[K%s: %d%%" : "%s: %d%%\n", what.c_str(),
                 int(100 * done / total));
  }
  void clear() const {
    if (wanted_ && terminal_) std::fputs("\r\033[K", stderr);
  }

 private:
  bool wanted_, terminal_ = isatty(STDERR_FILENO);
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

using Digests = std::vector<std::uint32_t>;

/// One function's rows of the table.
class Study {
 public:
  Study(const Function& function, const Settings& settings)
      : function_(function),
        settings_(settings),
        ours_(function, Math::same_bits, settings),
        vendors_(function, Math::native, settings),
        progress_(settings.exhaustive) {}

  /// Adds jobs that compile the kernels which `print` is sure to need.
  void list_compiles(std::vector<std::function<void()>>& jobs) const {
    jobs.emplace_back([this] { ours_.prepare_digest(host_); });
    for (const Device device : settings_.devices) {
      if (device != host_ || settings_.native)
        jobs.emplace_back([this, device] { subject().prepare_digest(device); });
      if (device.info().has_double && (settings_.native || device == fastest_first().front()))
        jobs.emplace_back([this, device] { subject().prepare_errors(device); });
      if (!settings_.rates) continue;
      jobs.emplace_back([this, device] { ours_.prepare_rate(device); });
      jobs.emplace_back([this, device] { vendors_.prepare_rate(device); });
    }
  }

  /// Whether every device gave the host's bits.
  bool print() {
    const Digests expected = digests(ours_, host_);
    // Devices with equal results have equal errors, so only the fastest of them measures those.
    std::map<Digests, Errors> known;
    bool agree = true;
    for (const Device device : fastest_first()) {
      const Digests found = device == host_ && !settings_.native ? expected : digests(subject(), device);
      if (!known.contains(found) && device.info().has_double) known[found] = errors(subject(), device);
      if (!known.contains(found) && found == expected) known[found] = errors(ours_, host_);
      const Differences differences = compare(device, found, expected);
      agree = agree && found == expected;
      progress_.clear();
      std::printf("| %s | %s |", function_.name.c_str(), device.name().c_str());
      print_errors(known.contains(found) ? &known[found] : nullptr);
      std::printf(" %lld", static_cast<long long>(differences.count));
      if (differences.count) std::printf(", by up to %lld", static_cast<long long>(differences.largest));
      std::printf(" |");
      if (settings_.rates) print_rates(device);
      std::printf("\n");
      std::fflush(stdout);
    }
    return agree;
  }

 private:
  const Probe& subject() const { return settings_.native ? vendors_ : ours_; }

  std::vector<Device> fastest_first() const {
    std::vector<Device> order = settings_.devices;
    std::stable_partition(order.begin(), order.end(), [](Device device) { return device.info().is_gpu; });
    return order;
  }

  void show(const char* phase, Device device, std::int64_t k) {
    progress_.show(function_.name + " on " + device.name() + ", " + phase, k, ours_.chunks());
  }

  Digests digests(const Probe& probe, Device device) {
    Digests all;
    for (std::int64_t k = 0; k < probe.chunks(); ++k) {
      show("results", device, k);
      all.push_back(probe.digest(device, k));
    }
    return all;
  }

  Errors errors(const Probe& probe, Device device) {
    Errors total;
    for (std::int64_t k = 0; k < probe.chunks(); ++k) {
      show("errors", device, k);
      const Errors part = probe.errors(device, k);
      total = {std::max(total.worst, part.worst), total.sum + part.sum, total.count + part.count};
    }
    return total;
  }

  Differences compare(Device device, const Digests& found, const Digests& expected) {
    Differences differences;
    for (std::int64_t k = 0; k < ours_.chunks(); ++k) {
      if (found[k] == expected[k]) continue;
      show("differences", device, k);
      const auto theirs = subject().results(device, k), hosts = ours_.results(host_, k);
      for (std::size_t j = 0; j < hosts.size(); ++j) {
        differences.count += theirs[j] != hosts[j];
        differences.largest = std::max(differences.largest, std::abs(rank(theirs[j]) - rank(hosts[j])));
      }
    }
    return differences;
  }

  void print_errors(const Errors* errors) const {
    if (!errors) {
      std::printf(" - | - | - |");
      return;
    }
    if (errors->worst >> 32 == 0) {
      std::printf(" 0 | 0 | - |");
      return;
    }
    const auto input = std::uint32_t(errors->worst);
    std::printf(" %.4g | %.3g | %.9g", std::bit_cast<float>(std::uint32_t(errors->worst >> 32)),
                errors->sum / std::max(errors->count, 1.0), std::bit_cast<float>(input));
    if (function_.binary) std::printf(", %.9g", second_argument(input));
    std::printf(" |");
  }

  void print_rates(Device device) const {
    static const ElementwiseKernel fill("float* x, float low, float width",
                                        "x[i] = low + width * 0x1p-24f * (((uint)i * 0x9e3779b1u) >> 8)");
    const Array in = empty({std::int64_t{device.info().compute_units} << (device.info().is_gpu ? 18 : 15)},
                           float32, device);
    fill(in, float(function_.low), float(function_.high - function_.low));
    const double ours = ours_.rate(in), vendors = vendors_.rate(in);
    std::printf(" %.4g | %.4g | %.2f |", ours * 1e-9, vendors * 1e-9, vendors / ours);
  }

  Function function_;
  const Settings& settings_;
  Device host_{"cpu"};
  Probe ours_, vendors_;
  Progress progress_;
};

// There are hundreds of kernels, and compiling them in turn would take longer than running them.
void run_in_parallel(const std::vector<std::function<void()>>& jobs) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> workers(cpu_threads());
  for (auto& worker : workers) {
    worker = std::async(std::launch::async, [&] {
      for (std::size_t k = next++; k < jobs.size(); k = next++) jobs[k]();
    });
  }
  for (auto& worker : workers) worker.get();
}

void add_function(const std::string& name, Settings& settings) {
  const std::size_t before = settings.functions.size();
  std::string names;
  for (const Function& function : functions()) {
    names += " " + function.name;
    const bool possible = !(settings.exhaustive && function.binary);
    if (name == function.name && !possible)
      throw ValueError("--exhaustive needs a function of one argument, but " + name + " has two");
    if (possible && (name == function.name || name == "all")) settings.functions.push_back(function);
  }
  if (settings.functions.size() == before)
    throw ValueError("no function '" + name + "'; give `all` or any of" + names);
}

std::int64_t parse_points(const std::string& text) {
  char* end = nullptr;
  const long long points = std::strtoll(text.c_str(), &end, 10);
  if (*end || points < 1 || points > all_floats)
    throw ValueError("--points must be a whole number from 1 to 4294967296, not '" + text + "'");
  return points;
}

Settings parse(int argc, char** argv) {
  static const option options[] = {{"device", required_argument, nullptr, 'd'},
                                   {"points", required_argument, nullptr, 'p'},
                                   {"exhaustive", no_argument, nullptr, 'e'},
                                   {"native", no_argument, nullptr, 'n'},
                                   {"no-rate", no_argument, nullptr, 'r'},
                                   {"help", no_argument, nullptr, 'h'},
                                   {}};
  Settings settings;
  optind = opterr = 0;
  for (int letter = 0; (letter = getopt_long(argc, argv, ":h", options, nullptr)) != -1;) {
    switch (letter) {
      case 'd': settings.devices.emplace_back(optarg); break;
      case 'p': settings.points = parse_points(optarg); break;
      case 'e': settings.exhaustive = true; break;
      case 'n': settings.native = true; break;
      case 'r': settings.rates = false; break;
      case 'h': settings.help = true; return settings;
      case ':': throw ValueError(std::string(argv[optind - 1]) + " needs a value");
      default: throw ValueError("unknown option '" + std::string(argv[optind - 1]) + "'; see --help");
    }
  }
  if (optind == argc) throw ValueError("name a function, such as exp, or `all`; see --help");
  for (int k = optind; k < argc; ++k) add_function(argv[k], settings);
  if (settings.exhaustive) settings.points = all_floats;
  if (settings.devices.empty()) settings.devices = devices();
  return settings;
}

}  // namespace

/// `argv[0]` is "ulp". Returns 0, 1 if some result differs from the host's, or 2 for a bad command line.
int ulp_command(int argc, char** argv) {
  Settings settings;
  try {
    settings = parse(argc, argv);
  } catch (const Error& error) {
    std::fprintf(stderr, "isokern ulp: %s\n", error.what());
    return 2;
  }
  if (settings.help) {
    std::fputs(usage, stdout);
    return 0;
  }
  std::vector<Study> studies;
  studies.reserve(settings.functions.size());
  std::vector<std::function<void()>> compiles;
  for (const Function& function : settings.functions)
    studies.emplace_back(function, settings).list_compiles(compiles);
  run_in_parallel(compiles);

  std::printf("| function | device | largest ULP | mean ULP | worst input | differ from host |%s\n",
              settings.rates ? " 10^9/s | vendor's 10^9/s | time over vendor's |" : "");
  std::printf("| --- | --- | --- | --- | --- | --- |%s\n", settings.rates ? " --- | --- | --- |" : "");
  bool agree = true;
  for (Study& study : studies) agree = study.print() && agree;
  return agree ? 0 : 1;
}

}  // namespace isokern::cli
