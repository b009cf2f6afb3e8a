// The warm path of kernels that are written in Python, and what their translator needs from the core.
// isokern/_translator does the rest.
#include <unordered_map>

#include "isokern/detail/custom_operation.hpp"
#include "isokern/program.hpp"
#include "isokern/views.hpp"
#include "kernels.hpp"

namespace isokern::python {
namespace {

// Something that a translation read from outside its function.
struct Guard {
  nb::object holder, key, value;
  bool is_attribute;

  bool holds() const {
    const nb::object now =
        nb::steal(is_attribute                      ? PyObject_GetAttr(holder.ptr(), key.ptr())
                  : PyDict_CheckExact(holder.ptr()) ? Py_XNewRef(PyDict_GetItem(holder.ptr(), key.ptr()))
                                                    : PyObject_GetItem(holder.ptr(), key.ptr()));
    if (!now.is_valid()) PyErr_Clear();
    return now.ptr() == value.ptr();
  }
};

struct Translated {
  ProgramKernel kernel;
  std::vector<Guard> guards;
  nb::object log;   // None unless the kernel prints or asserts.
  nb::object kept;  // What the key names by its address.
  Shape unused;     // The places of arguments that the kernel does not take.
};

// A call's arguments as those of the Program, and what the text depends on. _translator/arguments.py reads
// the same in the same order.
class Arguments {
 public:
  Arguments(nb::handle launcher, nb::handle given) : launcher_(launcher) {
    values.reserve(16);
    for (const nb::handle argument : given) add(argument);
  }

  void add_number(std::int64_t number) { values.emplace_back(Argument(number)); }
  void note(std::uint64_t word) { key.append(reinterpret_cast<const char*>(&word), sizeof word); }

  /// The places rise.
  void drop(const Shape& places) {
    std::size_t kept = 0;
    for (std::size_t k = 0; k < values.size(); ++k) {
      if (k - kept < places.size() && places[k - kept] == std::int64_t(k)) continue;
      if (kept++ != k) values[kept - 1] = std::move(values[k]);
    }
    values.erase(values.begin() + std::ptrdiff_t(kept), values.end());
  }

  std::string key;
  std::vector<ProgramArgument> values;
  std::optional<Array> first_array;
  nb::list lowered;

 private:
  void add_array(const Array& array) {
    const Shape &shape = array.shape(), &strides = array.strides();
    std::int64_t low = 0, high = 0;
    for (std::size_t d = 0; d < shape.size() && array.size() > 0; ++d)
      (strides[d] < 0 ? low : high) += strides[d] * (shape[d] - 1);
    const bool is_plain = shape.empty() || (strides.back() == 1 && std::ranges::min(strides) >= 0);
    note(std::uint64_t(array.dtype().id()) << 32 | shape.size() << 8 | (is_plain ? 'a' : 's'));
    values.emplace_back(RawArray{
        array.is_contiguous() || array.size() == 0 ? array : as_strided(array, {high - low + 1}, {1}, low)});
    for (const std::int64_t extent : shape) add_number(extent);
    for (std::size_t d = 0; d + (is_plain ? 1 : 0) < shape.size(); ++d) add_number(strides[d]);
    if (!is_plain) add_number(-low);
    if (!first_array) first_array = array;
  }

  void add(nb::handle object) {
    if (const Array* array = array_in(object)) return add_array(*array);
    if (PyTuple_Check(object.ptr())) {
      note(reinterpret_cast<std::uintptr_t>(object.type().ptr()));
      for (const nb::handle item : object) add(item);
      return note(')');
    }
    const bool is_python = PyLong_CheckExact(object.ptr()) || PyFloat_CheckExact(object.ptr()) ||
                           PyBool_Check(object.ptr()) || PyComplex_CheckExact(object.ptr());
    if (is_python) {
      note(reinterpret_cast<std::uintptr_t>(object.type().ptr()));
      values.emplace_back(Argument(to_scalar(object)));
    } else if (PyObject_TypeCheck(object.ptr(), reinterpret_cast<PyTypeObject*>(numpy.generic.ptr()))) {
      const Scalar value = to_scalar(object);
      const auto* const bytes = static_cast<const std::byte*>(value.data());
      note(std::uint64_t(value.dtype().id()) << 32 | 'n');
      values.emplace_back(RawValue{{bytes, bytes + value.dtype().size()}});
    } else {
      const nb::object plainer = launcher_.attr("_lowered")(object);
      lowered.append(plainer);
      array_in(plainer) || PyTuple_Check(plainer.ptr())
          ? add(plainer)
          : note(reinterpret_cast<std::uintptr_t>(plainer.ptr()));
    }
  }

  nb::handle launcher_;
};

// The last axis is x. Axes before the last three join the third.
Shape work_sizes(const Shape& shape) {
  Shape sizes = shape.empty() ? Shape{1} : Shape{};
  for (std::size_t d = shape.size(); d-- > 0;) {
    if (shape[d] < 0) throw ValueError("a kernel's shape or group cannot be " + to_string(shape));
    if (sizes.size() < 3) {
      sizes.push_back(shape[d]);
    } else if (__builtin_mul_overflow(sizes[2], shape[d], &sizes[2])) {
      throw ValueError("a kernel's shape or group cannot be " + to_string(shape));
    }
  }
  return sizes;
}

class Launcher {
 public:
  explicit Launcher(std::size_t parameters) : parameters_(parameters) {}

  void call(nb::handle self, const nb::args& given, const nb::kwargs& named) {
    nb::object shape = nb::none(), group = nb::none(), device = nb::none(), positional = given;
    bool has_others = given.size() != parameters_;
    for (const auto [name, value] : named) {
      const std::string_view text = nb::str(name).c_str();
      nb::object* const option = text == "shape"    ? &shape
                                 : text == "group"  ? &group
                                 : text == "device" ? &device
                                                    : nullptr;
      has_others = has_others || !option;
      if (option) *option = nb::borrow(value);
    }
    if (has_others) positional = self.attr("_bound")(given, named);
    Arguments arguments(self, positional);
    if (shape.is_none() && !arguments.first_array) throw TypeError("a kernel with no arrays needs shape=");
    const Shape items = shape.is_none() ? arguments.first_array->shape() : to_shape(shape);
    Launch launch{.global = work_sizes(items), .device = to_optional_device(device)};
    if (!group.is_none()) launch.local = group_sizes(items, to_shape(group));
    arguments.note(items.size() << 8 | (group.is_none() ? 'i' : 'g'));
    for (std::size_t d = 1; d + 2 < items.size(); ++d) arguments.add_number(items[d]);

    const std::shared_ptr<Translated> translated =
        find(self, arguments, positional, items.size(), !group.is_none());
    arguments.drop(translated->unused);
    const Array* const near = arguments.first_array ? &*arguments.first_array : nullptr;
    nb::object log;
    if (!translated->log.is_none()) {
      log = translated->log.attr("start")(near ? near->device() : launch.device.value_or(Device()));
      arguments.values.emplace_back(Argument(to_array(log)));
    }
    released(near, [&] { translated->kernel.run(launch, arguments.values); });
    if (log.is_valid()) translated->log.attr("finish")(log);
  }

  static int visit(PyObject* self, visitproc visit, void* arg) {
    Py_VISIT(Py_TYPE(self));
    if (!nb::inst_ready(self)) return 0;
    for (const auto& [key, translated] : nb::inst_ptr<Launcher>(self)->translations_) {
      for (const Guard& guard : translated->guards) {
        Py_VISIT(guard.holder.ptr());
        Py_VISIT(guard.value.ptr());
      }
      Py_VISIT(translated->log.ptr());
      Py_VISIT(translated->kept.ptr());
    }
    return 0;
  }
  static int clear(PyObject* self) {
    if (nb::inst_ready(self)) std::exchange(nb::inst_ptr<Launcher>(self)->translations_, {});
    return 0;
  }

 private:
  static Shape group_sizes(const Shape& items, const Shape& group) {
    bool fits = group.size() == items.size() && group.size() <= 3;
    for (std::size_t d = 0; fits && d < group.size(); ++d) fits = group[d] > 0 && items[d] % group[d] == 0;
    if (!fits)
      throw ValueError("the group " + to_string(group) + " must divide the shape " + to_string(items) +
                       ", of up to three axes");
    return work_sizes(group);
  }

  std::shared_ptr<Translated> find(nb::handle self, const Arguments& arguments, nb::handle given,
                                   std::size_t rank, bool has_groups) {
    if (const auto found = translations_.find(arguments.key); found != translations_.end()) {
      std::shared_ptr<Translated> known = found->second;
      if (std::ranges::all_of(known->guards, &Guard::holds)) return known;
    }
    const nb::object made = self.attr("_translated")(given, arguments.lowered, rank, has_groups);
    auto translated =
        std::make_shared<Translated>(Translated{nb::cast<ProgramKernel>(made[0]), {}, made[2], made[3], {}});
    for (const nb::handle place : made[4]) translated->unused.push_back(nb::cast<std::int64_t>(place));
    for (const nb::handle guard : made[1])
      translated->guards.push_back({guard[0], guard[1],
                                    nb::len(guard) > 3 ? nb::object(guard[3]) : nb::object(),
                                    nb::cast<bool>(guard[2])});
    if (translations_.size() >= most_translations) std::exchange(translations_, {});
    std::exchange(translations_[arguments.key], translated);
    return translated;
  }

  static constexpr std::size_t most_translations = 256;
  std::size_t parameters_;
  std::unordered_map<std::string, std::shared_ptr<Translated>> translations_;
};

}  // namespace

void bind_translated(nb::module_& module) {
  static const PyType_Slot slots[] = {{Py_tp_traverse, reinterpret_cast<void*>(&Launcher::visit)},
                                      {Py_tp_clear, reinterpret_cast<void*>(&Launcher::clear)},
                                      {}};
  nb::class_<Launcher>(module, "_Launcher", nb::type_slots(slots))
      .def(nb::init<std::size_t>(), "parameters"_a)
      .def("__call__", [](nb::pointer_and_handle<Launcher> self, const nb::args& given,
                          const nb::kwargs& named) { self.p->call(self.h, given, named); });

  using detail::CustomOperation;
  using Text = const std::string&;
  nb::class_<CustomOperation>(module, "_CustomOperation")
      .def(
          "__init__",
          [](CustomOperation* self, Text name, Text preamble, Text expression, nb::handle operands,
             nb::handle dtype, int cost) {
            std::vector<DType> dtypes;
            for (const nb::handle operand : operands) dtypes.push_back(to_dtype(operand));
            new (self) CustomOperation(name, preamble, expression, dtypes, to_dtype(dtype), cost);
          },
          "name"_a, "preamble"_a, "expression"_a, "operands"_a, "dtype"_a, "cost"_a)
      .def("__call__", [](const CustomOperation& operation, const nb::args& given) {
        std::vector<Argument> arguments;
        for (const nb::handle argument : given) arguments.push_back(to_argument(argument));
        return computed([&] { return operation(arguments); });
      });
  module.def(
      "_operation_pattern",
      [](Text name, nb::handle operand, nb::handle dtype) {
        return detail::operation_pattern(name, to_dtype(operand), to_dtype(dtype));
      },
      "name"_a, "operand"_a, "dtype"_a);
  module.def(
      "_cast_pattern",
      [](nb::handle operand, nb::handle dtype) {
        return detail::cast_pattern(to_dtype(operand), to_dtype(dtype));
      },
      "operand"_a, "dtype"_a);
}

}  // namespace isokern::python
