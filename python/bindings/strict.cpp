#include "isokern/strict.hpp"

#include "bindings.hpp"

namespace isokern::python {
namespace {

struct StrictScope {
  explicit StrictScope(bool enabled) : strict(std::in_place, enabled) {}
  std::optional<Strict> strict;
};

}  // namespace

void bind_strict(nb::module_& module) {
  nb::class_<StrictScope>(module, "_StrictScope")
      .def(nb::init<bool>(), "enabled"_a)
      .def("close", [](StrictScope& scope) { scope.strict.reset(); });
  module.def("is_strict", is_strict, "Whether this thread is in strict mode.");
}

}  // namespace isokern::python
