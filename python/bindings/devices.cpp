#include "bindings.hpp"
#include "isokern/cache.hpp"

namespace isokern::python {
namespace {

using Released = nb::call_guard<nb::gil_scoped_release>;

template <class Value>
void bind_info(nb::class_<Device>& type, const char* name, Value DeviceInfo::*member, const char* doc) {
  type.def_prop_ro(
      name, [member](const Device& device) { return device.info().*member; }, doc);
}

void bind_device(nb::module_& module) {
  nb::class_<Device> type(module, "Device", "A processor and its memory. Work given to it runs in order.");
  type.def(
          "__init__", [](Device* self, nb::handle name) { new (self) Device(to_device(name)); },
          "name"_a = nb::none())
      .def_prop_ro(
          "kind", [](const Device& device) { return std::string(to_string(device.kind())); },
          "'cpu', 'opencl' or 'cuda'.")
      .def("synchronize", &Device::synchronize, Released(),
           "Wait for all work that was started. Lazy arrays have not started: see `eval`.")
      .def(
          "memory_usage",
          [](const Device& device) {
            const MemoryUsage usage = device.memory_usage();
            nb::dict bytes;
            bytes["in_use"] = usage.in_use;
            bytes["cached"] = usage.cached;
            bytes["peak"] = usage.peak;
            bytes["limit"] = usage.limit;
            return bytes;
          },
          "The pool's bytes: in_use, cached, peak and limit.")
      .def("set_memory_limit", &Device::set_memory_limit, "bytes"_a, Released(),
           "Cap the bytes in use and cached together. Past it, allocation raises MemoryError.")
      .def("release_cached_memory", &Device::release_cached_memory, Released(),
           "Give the pool's cached blocks back to the system.")
      .def("reset_peak_memory", &Device::reset_peak_memory, "Start measuring the peak again.")
      .def(
          "__eq__", [](const Device& a, const Device& b) { return a == b; }, nb::is_operator())
      .def("__hash__",
           [](const Device& device) { return reinterpret_cast<std::intptr_t>(&device.context()); })
      .def("__str__", [](const Device& device) { return device.name(); })
      .def("__repr__", [](const Device& device) { return "Device('" + device.name() + "')"; })
      .def("__reduce__", [](const Device& device) {
        return nb::make_tuple(nb::type<Device>(), nb::make_tuple(device.name()));
      });
  bind_info(type, "index", &DeviceInfo::index, "Its number among the devices of its kind.");
  bind_info(type, "name", &DeviceInfo::name, "What `device` takes: 'cpu', 'cuda:0', 'opencl:1'.");
  bind_info(type, "model", &DeviceInfo::model, "The product's name.");
  bind_info(type, "vendor", &DeviceInfo::vendor, "Its maker.");
  bind_info(type, "platform", &DeviceInfo::platform, "The OpenCL platform, 'CUDA' or 'native'.");
  bind_info(type, "driver", &DeviceInfo::driver, "The driver's version; on the CPU, the compiler.");
  bind_info(type, "is_gpu", &DeviceInfo::is_gpu, "Whether it is a GPU.");
  bind_info(type, "has_double", &DeviceInfo::has_double, "Whether it has float64.");
  bind_info(type, "same_bits", &DeviceInfo::same_bits, "Whether it gives the other devices' bits.");
  bind_info(type, "same_bits_gap", &DeviceInfo::same_bits_gap, "What it lacks, if `same_bits` is false.");
  bind_info(type, "memory_bytes", &DeviceInfo::memory_bytes, "The size of its memory.");
  bind_info(type, "local_memory_bytes", &DeviceInfo::local_memory_bytes, "What one group may share.");
  bind_info(type, "max_group_threads", &DeviceInfo::max_group_threads, "The largest group of a Program.");
  bind_info(type, "compute_units", &DeviceInfo::compute_units, "Its cores or multiprocessors.");
}

}  // namespace

void bind_devices(nb::module_& module) {
  bind_device(module);
  module.def(
      "devices",
      [] {
        nb::list list;
        for (const Device& device : released(devices)) list.append(nb::cast(device, nb::rv_policy::copy));
        return list;
      },
      "Every usable device: the CPU, then OpenCL's, then CUDA's.");
  module.def("device", to_device, "name"_a = nb::none(),
             "The device named 'cpu', 'cuda', 'cuda:1', 'opencl:1' or 'opencl:nvidia', or the default.");
  module.def("default_device", default_device, Released(),
             "As set, else ISOKERN_DEVICE, else CUDA, else an OpenCL GPU, else the CPU.");
  module.def(
      "set_default_device", [](nb::handle device) { set_default_device(to_device(device)); }, "device"_a,
      "Choose where arrays go when no device is given.");
  module.def(
      "absent_backends",
      [] {
        nb::dict reasons;
        for (const AbsentBackend& absent : released(absent_backends))
          reasons[std::string(to_string(absent.kind)).c_str()] = absent.reason;
        return reasons;
      },
      "The back ends with no device, each with what to install.");
  module.def("cpu_threads", cpu_threads, "The number of threads that CPU kernels use.");
  module.def("set_cpu_threads", set_cpu_threads, "count"_a, Released(), "It changes no result.");
  module.def(
      "cache_info",
      [] {
        const CacheInfo cache = released(cache_info);
        nb::dict info;
        info["folder"] = cache.folder;
        info["problem"] = cache.problem;
        info["entries"] = cache.entries;
        info["bytes"] = cache.bytes;
        info["limit_bytes"] = cache.limit_bytes;
        return info;
      },
      "The folder of compiled kernels: folder, problem, entries, bytes and limit_bytes.");
  module.def("clear_cache", clear_cache, Released(), "Delete the compiled kernels on disk.");
}

}  // namespace isokern::python
