#include "isokern/profiler.hpp"

#include "bindings.hpp"

namespace isokern::python {
namespace {

using Released = nb::call_guard<nb::gil_scoped_release>;

Phase to_phase(const std::string& name) {
  for (const Phase phase : {Phase::build, Phase::allocate, Phase::upload, Phase::kernel, Phase::download}) {
    if (to_string(phase) == name) return phase;
  }
  throw ValueError("there is no phase '" + name + "': use build, allocate, upload, kernel or download");
}

nb::list records(const Profiler& profiler) {
  nb::list list;
  for (ProfileRecord& record : released([&] { return profiler.records(); })) list.append(std::move(record));
  return list;
}

std::uint64_t host_fallbacks = 0;  // The GIL guards it.

nb::dict counter_table() {
  const Counters now = counters();
  nb::dict table;
  table["compiles"] = now.compiles;
  table["disk_cache_hits"] = now.disk_cache_hits;
  table["launches"] = now.launches;
  table["allocations"] = now.allocations;
  table["allocated_bytes"] = now.allocated_bytes;
  table["uploaded_bytes"] = now.uploaded_bytes;
  table["downloaded_bytes"] = now.downloaded_bytes;
  table["host_fallbacks"] = host_fallbacks;
  return table;
}

}  // namespace

void bind_profiler(nb::module_& module) {
  nb::class_<ProfileRecord>(module, "ProfileRecord", "One build, allocation, copy or kernel.")
      .def_prop_ro("phase", [](const ProfileRecord& record) { return std::string(to_string(record.phase)); })
      .def_ro("name", &ProfileRecord::name)
      .def_ro("device", &ProfileRecord::device)
      .def_ro("start", &ProfileRecord::start)
      .def_ro("seconds", &ProfileRecord::seconds)
      .def_ro("bytes", &ProfileRecord::bytes);

  nb::class_<Profiler>(module, "Profiler",
                       "Records what all threads do on all devices, until `stop` or the end of its `with`.")
      .def(nb::init<>())
      .def("__enter__", [](nb::handle self) { return nb::borrow(self); })
      .def("__exit__", [](Profiler& profiler, const nb::args&) { released([&] { profiler.stop(); }); })
      .def("stop", &Profiler::stop, Released(), "Record no more.")
      .def("records", records, "Everything recorded. Waits for the kernels.")
      .def(
          "seconds",
          [](const Profiler& self, const std::string& phase) { return self.seconds(to_phase(phase)); },
          "phase"_a, Released(), "The total of 'build', 'allocate', 'upload', 'kernel' or 'download'.")
      .def("table", &Profiler::table, Released(), "One row for each device, phase and name.")
      .def("__str__", &Profiler::table, Released())
      .def(
          "write_chrome_trace",
          [](const Profiler& self, nb::handle path) {
            const std::string name = to_path(path);
            released([&] { self.write_chrome_trace(name); });
          },
          "path"_a, "Write a file for chrome://tracing or Perfetto.");

  nb::class_<Event>(module, "Event", "A point in a device's queue: all the work started before it was made.")
      .def(
          "__init__", [](Event* self, nb::handle device) { new (self) Event(to_device(device)); },
          "device"_a = nb::none())
      .def("wait", &Event::wait, Released(), "Wait for that work.")
      .def("done", &Event::done, "Whether that work has ended.")
      .def("seconds_since", &Event::seconds_since, "earlier"_a, Released(),
           "The device's time between the two. Waits for both.");

  module.def("counters", counter_table,
             "This process's totals of compiles, launches, allocations, copies and NumPy calls that ran on "
             "the host.");
  module.def("_count_host_fallback", [] { ++host_fallbacks; });
}

}  // namespace isokern::python
