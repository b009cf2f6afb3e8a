#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <mutex>

#include "backends/cpu/module.hpp"
#include "backends/cpu/tried_compiler.hpp"
#include "core/files.hpp"
#include "core/quotas.hpp"
#include "core/text.hpp"
#include "isokern/error.hpp"
#include "runtime/thread_pool.hpp"

namespace isokern::cpu {
namespace {

using runtime::Memory, runtime::QueueId;

constexpr std::size_t huge_page = 2 << 20, alignment = 256;
// Large blocks start at staggered offsets. Otherwise `a[i]`, `b[i]` and so on all fall in one cache set.
constexpr std::size_t stagger_step = 4096 + 3 * alignment, stagger_count = 16;

class Instant final : public runtime::Marker {
 public:
  void wait() override {}
  bool done() override { return true; }
  double seconds_since(Marker& earlier) override {
    return std::chrono::duration<double>(time_ - static_cast<Instant&>(earlier).time_).count();
  }

 private:
  std::chrono::steady_clock::time_point time_ = std::chrono::steady_clock::now();
};

std::string start_of(const char* path) try {
  std::string text(8192, '\0');
  text.resize(File::open(path).read(text.data(), text.size()));
  return text;
} catch (const IoError&) {
  return "";
}

std::string field_of(const std::string& cpuinfo, std::string_view name) {
  const std::size_t line = cpuinfo.find(cat("\n", name));
  if (line == std::string::npos) return "";
  const std::size_t start = std::min(cpuinfo.find(':', line), cpuinfo.size() - 2) + 2;
  return cpuinfo.substr(start, cpuinfo.find('\n', start - 1) - start);
}

class CpuBackend final : public runtime::Backend {
 public:
  CpuBackend() {
    const std::string cpuinfo = start_of("/proc/cpuinfo");
    info.model = field_of(cpuinfo, "model name");
    if (info.model.empty()) info.model = "CPU";
    info.vendor = field_of(cpuinfo, "vendor_id");
    info.platform = "native";
    info.driver = compiler_.path();
    info.memory_bytes = std::size_t(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
    info.memory_bytes = std::min(info.memory_bytes, quotas().memory_bytes);
    limits = {.compute_units = cpu_threads(),
              .local_bytes = 256 << 10,
              .argument_bytes = SIZE_MAX,
              .allocation_bytes = info.memory_bytes};
    // What -march=native resolves to follows from these.
    compiler_.set_processor(cat(info.model, "\n", field_of(cpuinfo, "flags"), field_of(cpuinfo, "Features"),
                                field_of(cpuinfo, "CPU part")));
  }

  Memory allocate(std::size_t bytes) override {
    if (bytes < huge_page) return std::aligned_alloc(alignment, bytes);
    const std::size_t length = mapped_bytes(bytes);
    void* mapped =
        mmap(nullptr, length + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) return nullptr;
    const std::size_t slack = -reinterpret_cast<std::uintptr_t>(mapped) % huge_page;
    char* start = static_cast<char*>(mapped) + slack;
    if (slack) munmap(mapped, slack);
    munmap(start + length, huge_page - slack);
    madvise(start, length, MADV_HUGEPAGE);
    return start + large_blocks_++ % stagger_count * stagger_step;
  }

  void release(Memory memory, std::size_t bytes) override {
    if (bytes < huge_page) return std::free(memory);
    munmap(static_cast<char*>(memory) - reinterpret_cast<std::uintptr_t>(memory) % huge_page,
           mapped_bytes(bytes));
  }

  runtime::HostMemory allocate_host(std::size_t bytes) override {
    void* memory = allocate(bytes);
    return {memory, memory};
  }

  void upload(QueueId, Memory to, std::size_t offset, const void* from, std::size_t bytes) override {
    runtime::parallel_copy(static_cast<char*>(to) + offset, from, bytes);
  }
  void download(QueueId, void* to, Memory from, std::size_t offset, std::size_t bytes) override {
    runtime::parallel_copy(to, static_cast<char*>(from) + offset, bytes);
  }
  void copy(QueueId id, Memory to, std::size_t to_offset, Memory from, std::size_t from_offset,
            std::size_t bytes) override {
    download(id, static_cast<char*>(to) + to_offset, from, from_offset, bytes);
  }

  bool can_compile() const override { return !compiler_.path().empty(); }
  std::string compiler_identity() override { return compiler_.identity(); }
  void try_compiler() override {
    if (!can_compile()) return;
    const std::string* gap = compiler_.gap();
    if (!gap || gap->empty()) return;
    std::call_once(gap_noted_, [&] { info.same_bits_gap = *gap, info.same_bits = false; });
  }
  std::string compile(const runtime::Source& source) override { return compiler_.compile(source); }
  std::unique_ptr<runtime::Module> load(const std::string& binary, const runtime::Source&) override {
    return load_shared_object(binary);
  }

  std::unique_ptr<runtime::Marker> mark(QueueId) override { return std::make_unique<Instant>(); }
  void follow(QueueId, runtime::Marker&) override {}
  void synchronize() override {}
  NativeHandles native() override { return {}; }

 private:
  static std::size_t mapped_bytes(std::size_t bytes) {
    constexpr std::size_t largest_page = 64 << 10;
    return (bytes + stagger_count * stagger_step + largest_page - 1) & -largest_page;
  }

  TriedCompiler compiler_;
  std::once_flag gap_noted_;
  std::atomic<unsigned> large_blocks_{0};
};

}  // namespace
}  // namespace isokern::cpu

isokern::runtime::Discovery isokern::runtime::discover_cpu() {
  Discovery discovery;
  discovery.devices.push_back(std::make_unique<cpu::CpuBackend>());
  return discovery;
}
