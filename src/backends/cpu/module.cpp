#include "backends/cpu/module.hpp"

#include <dlfcn.h>

#include <atomic>
#include <cfenv>
#include <mutex>

#include "core/files.hpp"
#include "core/text.hpp"
#include "isokern/detail/small_vector.hpp"
#include "isokern/error.hpp"
#include "runtime/thread_pool.hpp"

namespace isokern::cpu {
namespace {

// Below this many simple operations, waking a thread costs more than it saves.
constexpr std::size_t parallel_cost = 1 << 17;

// Round to nearest, subnormals kept, no traps: whatever the caller, or a library it loaded, has set.
class StandardFloatMode {
 public:
#if defined(__x86_64__)
  StandardFloatMode() {
    if (differs()) __builtin_ia32_ldmxcsr(standard);
  }
  ~StandardFloatMode() {
    if (differs()) __builtin_ia32_ldmxcsr(saved_);
  }

 private:
  static constexpr unsigned standard = 0x1f80, status_flags = 0x3f;
  bool differs() const { return (saved_ & ~status_flags) != standard; }
  unsigned saved_ = __builtin_ia32_stmxcsr();
#else
  StandardFloatMode() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~StandardFloatMode() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_;
#endif
};

struct FirstFault {
  std::atomic<bool> seen{false};
  std::string message;
};
thread_local FirstFault* current_fault = nullptr;

class EntryPoint final : public runtime::Function {
 public:
  using Pointer = void (*)(const void* const* arguments, long begin, long end);
  explicit EntryPoint(Pointer entry) : entry_(entry) {}

  void launch(const runtime::LaunchShape& shape,
              std::span<const runtime::LaunchArgument> arguments) override {
    detail::SmallVector<const void*, 32> pointers;
    for (const runtime::LaunchArgument& argument : arguments) pointers.push_back(argument.data);
    FirstFault fault;
    const auto run = [&](std::int64_t begin, std::int64_t end) {
      const StandardFloatMode mode;
      current_fault = &fault;
      entry_(pointers.data(), begin, end);
    };
    const auto groups = std::int64_t(shape.groups[0] * shape.groups[1] * shape.groups[2]);
    shape.cost < parallel_cost ? run(0, groups) : runtime::parallel_for(groups, run);
    if (fault.seen.load(std::memory_order_relaxed)) throw ValueError(fault.message);
  }

 private:
  Pointer entry_;
};

class SharedObject final : public runtime::Module {
 public:
  explicit SharedObject(void* handle) : handle_(handle) {}
  ~SharedObject() override { dlclose(handle_); }

  std::unique_ptr<runtime::Function> function(const std::string& name) override {
    void* entry = dlsym(handle_, name.c_str());
    if (!entry) throw ValueError(cat("the program has no kernel named '", name, "'"));
    return std::make_unique<EntryPoint>(reinterpret_cast<EntryPoint::Pointer>(entry));
  }

 private:
  void* handle_;
};

// Kernels call this library's vector math routines, and Python loads it with its symbols hidden.
void share_own_symbols() {
  Dl_info self;
  if (dladdr(reinterpret_cast<void*>(&share_own_symbols), &self)) {
    dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
  }
}

// The loader tells objects apart by path, and descriptors are reused: spell each path differently.
std::string unique_path(int descriptor) {
  static std::atomic<std::uint64_t> loads{0};
  std::string path = "/proc/self/fd";
  for (std::uint64_t bits = ++loads; bits; bits >>= 1) path += bits & 1 ? "/." : "/";
  return cat(path, "/", descriptor);
}

}  // namespace

std::unique_ptr<runtime::Module> load_shared_object(const std::string& binary) {
  static std::once_flag shared;
  std::call_once(shared, share_own_symbols);
  const File file = File::in_memory(binary);
  void* handle = dlopen(unique_path(file.descriptor()).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle) return std::make_unique<SharedObject>(handle);
  const std::string reason = dlerror();
  if (const std::size_t at = reason.find("undefined symbol"); at != std::string::npos) {
    throw CompileError(cat("error: a function is declared but not defined (", reason.substr(at), ")"));
  }
  throw DeviceError("cannot load a compiled kernel: " + reason);
}

}  // namespace isokern::cpu

void isokern_kernel_fault(const char* message) {
  isokern::cpu::FirstFault& fault = *isokern::cpu::current_fault;
  if (!fault.seen.exchange(true)) fault.message = message;
}
