// DLPack capsules and raw addresses. isokern/_interop.py speaks the protocols.
#include "isokern/interop.hpp"

#include "bindings.hpp"

namespace isokern::python {
namespace {

// The layouts that DLPack 1 fixes.
struct Tensor {
  void* data;
  std::int32_t device_type, device_id, ndim;
  std::uint8_t code, bits;
  std::uint16_t lanes;
  std::int64_t *shape, *strides;
  std::uint64_t byte_offset;
};

struct Legacy {
  static constexpr const char *fresh = "dltensor", *used = "used_dltensor";
  Tensor tensor;
  void* context;
  void (*deleter)(Legacy*);
};

struct Versioned {
  static constexpr const char *fresh = "dltensor_versioned", *used = "used_dltensor_versioned";
  std::uint32_t major, minor;
  void* context;
  void (*deleter)(Versioned*);
  std::uint64_t flags;
  Tensor tensor;
};

constexpr std::uint64_t read_only_flag = 1, copied_flag = 2;
constexpr std::int32_t host_type = 1, pinned_host_type = 3, managed_type = 13;

std::uint8_t type_code(DType dtype) {
  switch (dtype.kind()) {
    case DType::Kind::signed_int: return 0;
    case DType::Kind::unsigned_int: return 1;
    case DType::Kind::real: return 2;
    case DType::Kind::complex: return 5;
    default: return 6;
  }
}

DType dtype_in(const Tensor& tensor) {
  for (std::uint32_t id = 0; DType::from_id(id).is_number(); ++id) {
    const DType dtype = DType::from_id(id);
    if (tensor.lanes == 1 && tensor.code == type_code(dtype) && tensor.bits == 8 * dtype.size()) return dtype;
  }
  throw TypeError("from_dlpack: isokern has no dtype for DLPack's type " + std::to_string(tensor.code) +
                  " of " + std::to_string(tensor.bits) + " bits");
}

template <class Managed>
struct Export {
  Managed managed;
  Array array;
  Shape shape, strides;
};

template <class Managed>
nb::object capsule_of(const Array& array, int device_type, std::uintptr_t stream, std::uint64_t flags) {
  const Location location = released([&] { return export_memory(array, stream); });
  auto* const kept = new Export<Managed>{{}, array, array.shape(), array.strides()};
  // Some consumers ignore byte_offset, so it is used only where memory has no address.
  const bool is_handle = array.device().kind() == DeviceKind::opencl;
  Managed& managed = kept->managed;
  managed.tensor = {static_cast<char*>(location.memory) + (is_handle ? 0 : location.byte_offset),
                    device_type,
                    array.device().info().index,
                    std::int32_t(array.ndim()),
                    type_code(array.dtype()),
                    std::uint8_t(8 * array.dtype().size()),
                    1,
                    kept->shape.data(),
                    kept->strides.data(),
                    is_handle ? location.byte_offset : 0};
  managed.context = kept;
  managed.deleter = [](Managed* self) { delete static_cast<Export<Managed>*>(self->context); };
  if constexpr (std::is_same_v<Managed, Versioned>) {
    managed.major = 1;
    managed.flags = flags;
  }
  return checked(PyCapsule_New(&managed, Managed::fresh, [](PyObject* capsule) {
    if (!PyCapsule_IsValid(capsule, Managed::fresh)) return;  // A consumer renames what it takes.
    auto* const unused = static_cast<Managed*>(PyCapsule_GetPointer(capsule, Managed::fresh));
    unused->deleter(unused);
  }));
}

Shape c_strides(const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (std::size_t axis = shape.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

template <class Managed>
Array array_from(nb::handle capsule, Device device) {
  auto* const managed = static_cast<Managed*>(PyCapsule_GetPointer(capsule.ptr(), Managed::fresh));
  bool read_only = false;
  if constexpr (std::is_same_v<Managed, Versioned>) {
    if (managed->major != 1) throw nb::buffer_error("from_dlpack: only version 1 of DLPack is understood");
    read_only = managed->flags & read_only_flag;
  }
  const Tensor& tensor = managed->tensor;
  const bool is_on_host = tensor.device_type == host_type || tensor.device_type == pinned_host_type;
  if (is_on_host != (device.kind() == DeviceKind::cpu) && tensor.device_type != managed_type)
    throw nb::buffer_error("from_dlpack: __dlpack__ returned memory on another device than was asked for");
  const DType dtype = dtype_in(tensor);
  Shape shape, strides;
  shape.append(tensor.shape, tensor.ndim);
  if (tensor.strides) strides.append(tensor.strides, tensor.ndim);
  PyCapsule_SetName(capsule.ptr(), Managed::used);
  std::shared_ptr<void> owner(managed, [](Managed* self) {
    if (self->deleter && nb::is_alive()) self->deleter(self);
  });
  return import_memory({tensor.data, tensor.byte_offset}, shape, tensor.strides ? strides : c_strides(shape),
                       dtype, device, std::move(owner), read_only);
}

std::shared_ptr<void> keep_alive(nb::handle object) {
  return {object.inc_ref().ptr(), [](PyObject* kept) {
            if (!nb::is_alive()) return;
            const nb::gil_scoped_acquire acquire;
            Py_DECREF(kept);
          }};
}

}  // namespace

void bind_interop(nb::module_& module) {
  module.def("_to_capsule", [](const Array& array, int device_type, std::uintptr_t stream, bool versioned,
                               bool copied) {
    const std::uint64_t flags = (is_read_only(array) ? read_only_flag : 0) | (copied ? copied_flag : 0);
    return versioned ? capsule_of<Versioned>(array, device_type, stream, flags)
                     : capsule_of<Legacy>(array, device_type, stream, flags);
  });
  module.def("_from_capsule", [](nb::handle capsule, Device device) {
    if (PyCapsule_IsValid(capsule.ptr(), Versioned::fresh)) return array_from<Versioned>(capsule, device);
    if (PyCapsule_IsValid(capsule.ptr(), Legacy::fresh)) return array_from<Legacy>(capsule, device);
    refuse("from_dlpack: __dlpack__ must return an unused DLPack capsule", capsule);
  });
  module.def("_export_address", [](const Array& array) {
    const Location location = released([&] { return export_memory(array); });
    return reinterpret_cast<std::uintptr_t>(location.memory) + location.byte_offset;
  });
  module.def("_import_address",
             [](std::uintptr_t address, nb::handle shape, nb::handle strides, nb::handle dtype, Device device,
                nb::handle owner, bool read_only, std::uintptr_t stream) {
               const Shape extents = to_shape(shape), steps = to_shape(strides);
               return import_memory({reinterpret_cast<void*>(address)}, extents,
                                    steps.empty() ? c_strides(extents) : steps, to_dtype(dtype), device,
                                    keep_alive(owner), read_only, stream);
             });
  module.def("_cuda_device_of", [](std::uintptr_t address) {
    return released([&] { return cuda_device_of(reinterpret_cast<const void*>(address)); });
  });
  module.def("_add_package_folder", [](nb::handle folder) { add_package_folder(to_path(folder)); });
}

}  // namespace isokern::python
