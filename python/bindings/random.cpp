// isokern/random.py adds the engines' own classes.
#include "isokern/random.hpp"

#include "define.hpp"

namespace isokern::python {
namespace {

using random::Engine;
using random::Generator;

Engine to_engine(const std::string& name) {
  if (name == "philox") return Engine::philox;
  if (name == "threefry") return Engine::threefry;
  throw ValueError("the engine must be 'philox' or 'threefry', not '" + name + "'");
}

std::uint64_t to_word(nb::handle object, const std::string& what) try {
  const std::uint64_t word = PyLong_AsUnsignedLongLong(checked(PyNumber_Index(object.ptr())).ptr());
  if (!PyErr_Occurred()) return word;
  PyErr_Clear();
  throw ValueError(what + " must lie in [0, 2**64), and is " + nb::str(object).c_str());
} catch (...) {
  blame(object);
}

random::State to_state(const nb::dict& state) try {
  for (const char* key : {"engine", "seed", "draws"}) {
    if (!state.contains(key))
      throw ValueError(std::string("a generator's state needs the key '") + key + "'");
  }
  return {to_engine(nb::str(state["engine"]).c_str()), to_word(state["seed"], "the seed"),
          to_word(state["draws"], "the number of draws")};
} catch (...) {
  blame(state);
}

nb::dict state_of(const Generator& generator) {
  const random::State state = generator.state();
  nb::dict saved;
  saved["engine"] = state.engine == Engine::philox ? "philox" : "threefry";
  saved["seed"] = state.seed;
  saved["draws"] = state.draws;
  return saved;
}

Array near_generator(const Generator& generator, nb::handle given) {
  if (const Array* array = array_in(given)) return *array;
  return converting(given, [&] {
    return nb::cast<Array>(
        nb::module_::import_("isokern").attr("asarray")(given, "device"_a = generator.device()));
  });
}

// An array, or as in NumPy a whole number that stands for those below it.
template <class Use>
nb::object with_population(Generator& generator, nb::handle given, const Use& use) {
  if (nb::hasattr(given, "ndim") ? to_integer(given.attr("ndim")) == 0 : !PySequence_Check(given.ptr())) {
    const std::int64_t count = to_integer(given);
    return wrap(released([&] { return use(count); }));
  }
  const Array items = near_generator(generator, given);
  return wrap(released([&] { return use(items); }));
}

}  // namespace

void bind_random(nb::module_& module) {
  nb::class_<Generator>(module, "Generator",
                        "Counter-based random numbers, the same on every device. Draws are lazy, and fuse.")
      .def(
          "__init__",
          [](Generator* self, const nb::dict& state, nb::handle device) {
            new (self) Generator(to_state(state), to_device(device));
          },
          "state"_a, "device"_a = nb::none())
      .def(
          "uniform",
          [](Generator& self, nb::handle shape, nb::handle dtype, double low, double high) {
            return wrap(self.uniform(to_shape(shape), to_optional_dtype(dtype).value_or(float32), low, high));
          },
          "shape"_a, "dtype"_a = nb::none(), "low"_a = 0.0, "high"_a = 1.0,
          "In [low, high); by default float32.")
      .def(
          "normal",
          [](Generator& self, nb::handle shape, nb::handle dtype, double mean, double sigma) {
            return wrap(
                self.normal(to_shape(shape), to_optional_dtype(dtype).value_or(float32), mean, sigma));
          },
          "shape"_a, "dtype"_a = nb::none(), "mean"_a = 0.0, "sigma"_a = 1.0, "Gaussian; by default float32.")
      .def(
          "integers",
          [](Generator& self, nb::handle shape, nb::handle dtype, nb::handle low, nb::handle high,
             bool endpoint) {
            if (high.is_none()) throw TypeError("integers: high is required");
            // One past the largest uint64 fits no scalar.
            const nb::object last = converting(high, [&] { return checked(PyNumber_Index(high.ptr())); }) -
                                    nb::int_(endpoint ? 0 : 1);
            const bool is_past = !endpoint && last.equal(nb::int_(UINT64_MAX));
            return wrap(self.integers(to_shape(shape), to_optional_dtype(dtype).value_or(int64),
                                      to_scalar(low), to_scalar(is_past ? nb::handle(last) : high),
                                      endpoint || is_past));
          },
          "shape"_a, "dtype"_a = nb::none(), "low"_a = 0, "high"_a = nb::none(), "endpoint"_a = false,
          "Unbiased, in [low, high), or with `endpoint` in [low, high]; by default int64.")
      .def(
          "bernoulli",
          [](Generator& self, nb::handle shape, double probability) {
            return wrap(self.bernoulli(to_shape(shape), probability));
          },
          "shape"_a, "probability"_a = 0.5, "True with the given probability.")
      .def(
          "exponential",
          [](Generator& self, nb::handle shape, nb::handle dtype, double scale) {
            return wrap(self.exponential(to_shape(shape), to_optional_dtype(dtype).value_or(float32), scale));
          },
          "shape"_a, "dtype"_a = nb::none(), "scale"_a = 1.0, "With the mean `scale`; by default float32.")
      .def(
          "permutation",
          [](Generator& self, nb::handle x, std::int64_t axis) {
            return with_population(self, x, [&]<class T>(const T& items) {
              if constexpr (std::is_same_v<T, Array>) return self.permutation(items, axis);
              return self.permutation(items);
            });
          },
          "x"_a, "axis"_a = 0,
          "The slices of `x` along the axis, or the numbers below `x`, in a random order.")
      .def("shuffle", &Generator::shuffle, "x"_a, "axis"_a = 0, nb::call_guard<nb::gil_scoped_release>(),
           "`permutation` in place.")
      .def(
          "choice",
          [](Generator& self, nb::handle a, nb::handle size, bool replace, nb::handle given,
             std::int64_t axis, bool /*shuffle*/) {
            const Shape shape = size.is_none() ? Shape() : to_shape(size);
            const std::optional<Array> p =
                given.is_none() ? std::nullopt : std::optional(near_generator(self, given));
            return with_population(self, a, [&]<class T>(const T& items) {
              if constexpr (std::is_same_v<T, Array>) return self.choice(items, shape, replace, p, axis);
              return self.choice(items, shape, replace, p);
            });
          },
          "a"_a, "size"_a = nb::none(), "replace"_a = true, "p"_a = nb::none(), "axis"_a = 0,
          "shuffle"_a = true,
          "A sample of the slices of `a` along the axis, or of the numbers below `a`. Its order is always "
          "random.")
      .def("next_draw", &Generator::next_draw,
           "Take a draw's number for a kernel of your own, as in `philox_uniform(seed, draw, i)`.")
      .def("spawn", &Generator::spawn, "An independent generator, whose seed is a draw from this one.")
      .def_prop_rw(
          "state", state_of, [](Generator& self, const nb::dict& state) { self.set_state(to_state(state)); },
          "All there is to save: engine, seed and draws.")
      .def_prop_ro("device", &Generator::device, "Where it draws.")
      .def("__reduce__", [](const Generator& self) {
        return nb::make_tuple(nb::type<Generator>(), nb::make_tuple(state_of(self), self.device()));
      });
}

}  // namespace isokern::python
