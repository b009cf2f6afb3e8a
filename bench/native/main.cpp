// Times each workload beside its hand-written peers, taking turns on the same data.
#include <algorithm>
#include <chrono>
#include <cstdio>

#include "harness.hpp"

namespace bench {
namespace {

struct Options {
  std::vector<ik::Device> devices;
  std::vector<std::string> only;
  bool json = false;
};

Data make_data(ik::Device device) {
  const bool gpu = device.info().is_gpu;
  const std::int64_t n = gpu ? 1 << 28 : 1 << 25, keys = gpu ? n : 1 << 22, side = gpu ? 512 : 256;
  ik::random::Philox rng(1, device);
  return {n,
          ik::eval(rng.uniform({n})),
          ik::eval(rng.uniform({n})),
          ik::eval(rng.uniform({n})),
          ik::eval(rng.integers({keys}, ik::uint32, 0, 1LL << 32)),
          ik::eval(rng.integers({keys}, ik::uint32, 0, 1 << 16)),
          side,
          ik::eval(rng.uniform({side + 2, side + 2, side + 2}, ik::float64)),
          ik::empty({side, side, side}, ik::float64, device)};
}

double milliseconds(const Work& work, int repeats, ik::Device device) {
  const auto start = std::chrono::steady_clock::now();
  for (int k = 0; k < repeats; ++k) work();
  device.synchronize();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count() /
         repeats;
}

// The median on a GPU. On a CPU, which other processes disturb, the best.
std::vector<double> race(const std::vector<Work>& sides, int repeats, ik::Device device) {
  constexpr int rounds = 5, turn = 5;
  std::vector<std::vector<double>> times(sides.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t k = 0; k < sides.size(); ++k) {
      for (int run = 0; run < turn; ++run) times[k].push_back(milliseconds(sides[k], repeats, device));
    }
    if (times[0].back() > 100) break;
  }
  std::vector<double> result;
  for (std::vector<double>& own : times) {
    std::sort(own.begin(), own.end());
    result.push_back(own[device.info().is_gpu ? own.size() / 2 : 0]);
  }
  return result;
}

bool measure(const Workload& workload, const Peers& peers, const Data& data, bool json) {
  const ik::Device device = data.a.device();
  const double first_call = milliseconds(workload.run, 1, device);
  bool right = workload.check();
  std::vector<std::string> names;
  std::vector<Work> sides = {workload.run};
  for (const auto& [key, work] : peers) {
    if (!key.starts_with(workload.name + "/")) continue;
    names.push_back(key.substr(workload.name.size() + 1));
    sides.push_back(work);
    if (peer_is_right(key, work, data)) continue;
    std::fprintf(stderr, "the result of %s is wrong\n", key.c_str());
    right = false;
  }
  const std::vector<double> ms = race(sides, workload.repeats, device);
  const char *where = device.name().c_str(), *what = workload.name.c_str();
  if (json) {
    std::printf(
        R"({"device": "%s", "workload": "%s", "right": %s, "first_call_ms": %g, "ms": {"isokern": %g)", where,
        what, right ? "true" : "false", first_call, ms[0]);
    for (std::size_t k = 0; k < names.size(); ++k) std::printf(R"(, "%s": %g)", names[k].c_str(), ms[k + 1]);
    std::puts("}}");
  } else {
    std::printf("%-8s %-23s %9.4f ms %6.0f GB/s  first %5.0f ms%s", where, what, ms[0],
                1e-6 * workload.bytes / ms[0], first_call, right ? "" : "  WRONG");
    for (std::size_t k = 0; k < names.size(); ++k)
      std::printf("  | %s %.4f (%.3fx)", names[k].c_str(), ms[k + 1], ms[0] / ms[k + 1]);
    std::puts("");
  }
  std::fflush(stdout);
  return right;
}

int run(const Options& options) {
  bool right = true;
  for (const ik::Device& device : options.devices) {
    {
      const Data data = make_data(device);
      Peers peers = device.kind() == ik::DeviceKind::cpu ? cpu_peers(data) : Peers();
#ifdef ISOKERN_BENCH_CUDA
      if (device.kind() == ik::DeviceKind::cuda) peers = cuda_peers(data);
#endif
      for (const Workload& workload : workloads(data)) {
        const bool chosen =
            options.only.empty() || std::count(options.only.begin(), options.only.end(), workload.name);
        if (chosen) right &= measure(workload, peers, data, options.json);
      }
    }
    device.release_cached_memory();
  }
  return right ? 0 : 1;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  setenv("ISOKERN_COMPILE", "always", /*overwrite=*/0);  // A row is the speed that a hot loop reaches.
  bench::Options options;
  for (int k = 1; k < argc; ++k) {
    const std::string word = argv[k];
    if (word == "--device" && k + 1 < argc) {
      options.devices.emplace_back(argv[++k]);
    } else if (word == "--json") {
      options.json = true;
    } else if (word.starts_with('-')) {
      std::puts("usage: bench_native [--device NAME]... [--json] [WORKLOAD]...");
      return word == "--help" ? 0 : 2;
    } else {
      options.only.push_back(word);
    }
  }
  if (options.devices.empty()) options.devices = isokern::devices();
  return bench::run(options);
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 2;
}
