// Checkpoints, and what isokern/_output.py needs to write HDF5.
#include "grid.hpp"

namespace isokern::python {
namespace {

using namespace grid;

template <class Fields>
void bind_checkpoints(nb::module_& module) {
  module.def(
      "save",
      [](nb::handle path, const Fields& fields) {
        released([&, name = to_path(path)] { grid::save(name, fields); });
      },
      "path"_a, "fields"_a,
      "Write a field, or a list of them stacked, as one .npy file of the whole grid. Collective.");
  module.def(
      "load",
      [](nb::handle path, const Fields& fields) {
        released([&, name = to_path(path)] { grid::load(name, fields); });
      },
      "path"_a, "fields"_a, "Fill fields from what any number of ranks saved. Collective.");
}

// Host data is saved too, but only arrays and generators are loaded in place.
std::vector<Named> to_entries(const nb::dict& given, bool with_host_data) try {
  std::vector<Named> entries;
  for (const auto [name, value] : given) {
    if (!nb::isinstance<nb::str>(name)) refuse("a checkpoint's names must be strings", name);
    if (nb::isinstance<random::Generator>(value)) {
      entries.emplace_back(to_text(name), nb::cast<random::Generator&>(value));
    } else if (with_host_data || array_in(value)) {
      entries.emplace_back(to_text(name), to_array_on(value, Device("cpu")));
    }
  }
  return entries;
} catch (...) {
  blame(given);
}

nb::dict load_named(nb::handle path, const nb::dict& given) {
  const auto others = released(
      [name = to_path(path), entries = to_entries(given, false)] { return grid::load(name, entries); });
  nb::dict found;
  for (const auto& [name, items] : others) {
    const nb::object host = from_host_array(items);
    found[name.c_str()] = items.shape.empty() ? host.attr("item")() : host;
  }
  return found;
}

}  // namespace

nb::object from_host_array(const HostArray& items) {
  nb::object host = numpy.empty(from_shape(items.shape), from_dtype(items.dtype));
  std::ranges::copy(items.bytes, static_cast<char*>(HostBytes(host, true).data()));
  return host;
}

void bind_grid_files(nb::module_& module) {
  bind_checkpoints<grid::Field>(module);
  bind_checkpoints<std::vector<grid::Field>>(module);
  module.def(
      "save",
      [](nb::handle path, const nb::dict& given) {
        released([name = to_path(path), entries = to_entries(given, true)] { grid::save(name, entries); });
      },
      "path"_a, "fields"_a,
      "Write named fields, small arrays, numbers and generators as one .npz file. Collective.");
  module.def(
      "load", load_named, "path"_a, "fields"_a,
      "Fill the named fields, arrays and generators, and give the file's other small entries. Collective.");
  module.def(
      "_write_into",
      [](nb::handle path, std::uint64_t start, const Grid& grid, const Array& values) {
        released([&, name = to_path(path)] { write_into(name, start, grid, values); });
      },
      "path"_a, "start"_a, "grid"_a, "values"_a);
  module.def(
      "_broadcast",
      [](const Communicator& communicator, const nb::bytes& given) {
        const std::string all = released(
            [&, own = std::string(given.c_str(), given.size())] { return communicator.broadcast(own); });
        return nb::bytes(all.data(), all.size());
      },
      "communicator"_a, "data"_a);
}

}  // namespace isokern::python
