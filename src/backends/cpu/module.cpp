#include "backends/cpu/module.hpp"

#include <dlfcn.h>

#include <atomic>
#include <mutex>

#include "core/files.hpp"
#include "core/text.hpp"
#include "isokern/detail/small_vector.hpp"
#include "isokern/error.hpp"
#include "runtime/float_mode.hpp"
#include "runtime/thread_pool.hpp"

namespace isokern::cpu {
namespace {

struct FirstFault {
  std::atomic<bool> seen{false};
  std::string message;
};
thread_local FirstFault* current_fault = nullptr;

class EntryPoint final : public runtime::Function {
 public:
  using Pointer = void (*)(const void* const* arguments, long begin, long end);
  explicit EntryPoint(Pointer entry) : entry_(entry) {}

  void launch(runtime::QueueId, const runtime::LaunchShape& shape,
              std::span<const runtime::LaunchArgument> arguments) override {
    detail::SmallVector<const void*, 32> pointers;
    for (const runtime::LaunchArgument& argument : arguments) pointers.push_back(argument.data);
    FirstFault fault;
    const auto run = [&](std::int64_t begin, std::int64_t end) {
      const runtime::StandardFloatMode mode;
      current_fault = &fault;
      entry_(pointers.data(), begin, end);
    };
    const auto groups = std::int64_t(shape.groups[0] * shape.groups[1] * shape.groups[2]);
    runtime::is_worth_threads(shape.cost) ? runtime::parallel_for(groups, run) : run(0, groups);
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
