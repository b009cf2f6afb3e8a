#include "isokern/io.hpp"

#include "bindings.hpp"

namespace isokern::python {

std::string to_path(nb::handle path) try {
  const nb::bytes name(nb::module_::import_("os").attr("fsencode")(path));
  std::string text(name.c_str(), name.size());
  if (text.find('\0') != std::string::npos) throw ValueError("a path cannot hold a null byte");
  return text;
} catch (...) {
  blame(path);
}

void bind_io(nb::module_& module) {
  module.def(
      "load",
      [](nb::handle path, nb::handle device) {
        const std::string name = to_path(path);
        const Device place = to_device(device);
        return computed([&] { return load(name, place); });
      },
      "path"_a, "device"_a = nb::none(), "The array in a .npy file.");
  module.def(
      "save",
      [](nb::handle path, nb::handle a) {
        const std::string name = to_path(path);
        const Array array = to_array(a);
        released([&] { save(name, array); });
      },
      "path"_a, "a"_a, "Write a .npy file of exactly this name. A failure leaves the old file as it was.");
  module.def(
      "load_csv",
      [](nb::handle path, const std::string& column, nb::handle dtype, const std::string& decimal_mark,
         nb::handle device) {
        if (!decimal_mark.empty() && decimal_mark != "." && decimal_mark != ",")
          throw ValueError("decimal_mark must be '.' or ',', not '" + decimal_mark + "'");
        const std::string name = to_path(path);
        const CsvOptions options{to_optional_dtype(dtype).value_or(float64), decimal_mark.c_str()[0]};
        const Device place = to_device(device);
        return computed([&] { return load_csv(name, column, options, place); });
      },
      "path"_a, "column"_a, "dtype"_a = nb::none(), nb::kw_only(), "decimal_mark"_a = "",
      "device"_a = nb::none(), "One column of a CSV file, by its name in any letter case.");
}

}  // namespace isokern::python
