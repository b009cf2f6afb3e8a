// On the Python side a dtype is NumPy's. Numbers are matched here; isokern/_dtypes.py matches the rest.
#include "bindings.hpp"

namespace isokern::python {
namespace {

constexpr std::uint32_t number_count = [] {
  std::uint32_t count = 0;
  while (DType::from_id(count).is_number()) ++count;
  return count;
}();
PyObject *number_dtypes[number_count], *number_types[number_count];

nb::object helper(const char* name) { return nb::module_::import_("isokern._dtypes").attr(name); }

}  // namespace

std::optional<DType> dtype_of_type(PyTypeObject* type) {
  for (std::uint32_t id = 0; id < number_count; ++id) {
    if (number_types[id] == reinterpret_cast<PyObject*>(type)) return DType::from_id(id);
  }
  return std::nullopt;
}

DType to_dtype(nb::handle object) try {
  for (std::uint32_t id = 0; id < number_count; ++id) {
    if (object.ptr() == number_dtypes[id] || object.ptr() == number_types[id]) return DType::from_id(id);
  }
  return DType::from_id(nb::cast<std::uint32_t>(helper("id_of")(object)));
} catch (...) {
  blame(object);
}

nb::object from_dtype(DType dtype) {
  return dtype.is_number() ? nb::borrow(number_dtypes[dtype.id()]) : helper("from_id")(dtype.id());
}

void bind_dtypes(nb::module_& module) {
  for (std::uint32_t id = 0; id < number_count; ++id) {
    nb::object dtype = nb::module_::import_("numpy").attr("dtype")(DType::from_id(id).name());
    number_types[id] = nb::object(dtype.attr("type")).release().ptr();
    number_dtypes[id] = dtype.release().ptr();
  }
  module.def("_dtype_named", [](const std::string& name) -> nb::object {
    const std::optional<DType> found = DType::find(name);
    return found ? nb::object(nb::int_(found->id())) : nb::none();
  });
  module.def("_vector_dtype",
             [](nb::handle element, int lanes) { return DType::vector(to_dtype(element), lanes).id(); });
  module.def("_struct_dtype", [](const std::string& name, nb::handle members) {
    std::vector<Field> fields;
    for (const nb::handle member : members) {
      fields.push_back({to_text(member[0]), to_dtype(member[1]), nb::cast<std::size_t>(member[2])});
    }
    return DType::structure(name, std::move(fields)).id();
  });
  module.def("_describe_dtype", [](std::uint32_t id) {
    const DType dtype = DType::from_id(id);
    nb::list fields;
    for (const Field& field : dtype.fields())
      fields.append(nb::make_tuple(field.name, field.dtype.id(), field.count, field.offset));
    return nb::make_tuple(dtype.name(), dtype.c_name(), dtype.size(), dtype.element().id(), dtype.lanes(),
                          fields);
  });
}

}  // namespace isokern::python
