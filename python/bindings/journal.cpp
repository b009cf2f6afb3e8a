#include "isokern/detail/journal.hpp"

#include "bindings.hpp"

namespace isokern::python {
namespace {

nb::handle python_locator;

std::string locate_in_python() {
  if (!nb::is_alive()) return "";
  const nb::gil_scoped_acquire gil;
  return to_path(python_locator());
}

}  // namespace

void bind_journal(nb::module_& module) {
  module.def("_has_journal", detail::has_journal);
  module.def("_has_journaled_results", detail::has_journaled_results);
  module.def("_leave_out_of_journal", detail::leave_out_of_journal);
  module.def("_set_journal_locator", [](nb::object locate) {
    python_locator = locate.release();
    detail::set_journal_locator(locate_in_python);
  });
}

}  // namespace isokern::python
