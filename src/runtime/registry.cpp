// Finds devices by name. A back end's driver is loaded only when one of its devices may be wanted.
#include <pthread.h>

#include <mutex>

#include "core/files.hpp"
#include "core/text.hpp"
#include "isokern/error.hpp"
#include "runtime/context.hpp"

namespace isokern {
namespace {

using runtime::Context;

constexpr DeviceKind all_kinds[] = {DeviceKind::cpu, DeviceKind::opencl, DeviceKind::cuda};

struct Family {
  std::once_flag discovered;
  std::vector<Context*> contexts;
  std::string absence;
  bool has_unusable = false;
};

std::array<Family, 3>& families() {
  static auto* const instance = [] {
    pthread_atfork(nullptr, nullptr, [] {
      for (const Family& family : families()) {
        for (Context* context : family.contexts) context->note_fork();
      }
    });
    return new std::array<Family, 3>;
  }();
  return *instance;
}

runtime::Discovery discover(DeviceKind kind) {
  try {
    return kind == DeviceKind::cpu      ? runtime::discover_cpu()
           : kind == DeviceKind::opencl ? runtime::discover_opencl()
                                        : runtime::discover_cuda();
  } catch (const DeviceError& error) {
    return {{}, error.what()};
  }
}

const Family& family(DeviceKind kind) {
  Family& found = families()[int(kind)];
  std::call_once(found.discovered, [&] {
    runtime::Discovery discovery = discover(kind);
    found.absence = discovery.absence;
    for (auto& backend : discovery.devices) {
      found.has_unusable |= !backend;
      if (!backend) continue;
      DeviceInfo& info = backend->info;
      info.kind = kind;
      info.index = int(&backend - discovery.devices.data());
      info.name = kind == DeviceKind::cpu ? "cpu" : cat(to_string(kind), ":", info.index);
      info.compute_units = backend->limits.compute_units;
      info.local_memory_bytes = backend->limits.local_bytes;
      info.max_group_threads = backend->limits.group_threads;
      found.contexts.push_back(new Context(std::move(backend)));
    }
  });
  return found;
}

bool matches(const DeviceInfo& info, const std::string& selector) {
  if (selector.find_first_not_of("0123456789") == std::string::npos) {
    return selector.empty() || selector == cat(info.index);
  }
  return lowered(cat(info.model, "\n", info.platform, "\n", info.vendor)).find(selector) != std::string::npos;
}

Context& find(std::string_view name, std::string_view origin = "") {
  const std::string text = lowered(name);
  const std::size_t colon = std::min(text.find(':'), text.size());
  const std::string selector = text.substr(std::min(colon + 1, text.size()));
  std::string problem = cat("unknown device '", name, "'", origin);
  for (DeviceKind kind : all_kinds) {
    if (text.compare(0, colon, to_string(kind)) != 0) continue;
    const Family& candidates = family(kind);
    for (Context* context : candidates.contexts) {
      if (matches(context->info(), selector)) return *context;
    }
    if (candidates.contexts.empty() || candidates.has_unusable)
      problem = cat("device '", name, "'", origin, " is absent: ", candidates.absence);
  }
  std::string known;
  for (const Device& device : devices())
    known += cat(known.empty() ? "" : ", ", device.name(), " (", device.info().model, ")");
  throw DeviceError(cat(problem, ". Known devices: ", known.empty() ? "none" : known));
}

Context& choose_default() {
  if (const std::string name = setting("ISOKERN_DEVICE"); !name.empty())
    return find(name, " in ISOKERN_DEVICE");
  for (DeviceKind kind : {DeviceKind::cuda, DeviceKind::opencl}) {
    for (Context* context : family(kind).contexts) {
      if (context->info().is_gpu) return *context;
    }
  }
  Context& cpu = find("cpu");
  return cpu.backend().can_compile() || family(DeviceKind::opencl).contexts.empty() ? cpu : find("opencl");
}

std::atomic<Context*> default_context{nullptr}, chosen_context{nullptr};

}  // namespace

Device::Device() : context_(default_context.load()) {
  if (!context_) default_context = context_ = &choose_default();
}

Device::Device(std::string_view name) : context_(&find(name)) {}

Device default_device() { return {}; }
void set_default_device(Device device) { default_context = chosen_context = &device.context(); }
const Context* runtime::chosen_default() { return chosen_context.load(); }

std::vector<Device> devices() {
  std::vector<Device> all;
  for (DeviceKind kind : all_kinds) {
    for (Context* context : family(kind).contexts) all.emplace_back(*context);
  }
  for (Context* context : family(DeviceKind::cpu).contexts) context->backend().try_compiler();
  return all;
}

Device cuda_device_of(const void* pointer) {
  find("cuda");
  for (Context* context : family(DeviceKind::cuda).contexts) {
    if (context->backend().holds(pointer)) return Device(*context);
  }
  throw ValueError(cat("the address ", reinterpret_cast<std::uintptr_t>(pointer),
                       " is not in the memory of a usable CUDA device"));
}

std::vector<AbsentBackend> absent_backends() {
  std::vector<AbsentBackend> absent;
  for (DeviceKind kind : all_kinds) {
    if (family(kind).contexts.empty()) absent.push_back({kind, family(kind).absence});
  }
  return absent;
}

std::string_view to_string(DeviceKind kind) {
  return kind == DeviceKind::cpu ? "cpu" : kind == DeviceKind::opencl ? "opencl" : "cuda";
}

std::string_view version() { return ISOKERN_VERSION; }

}  // namespace isokern
