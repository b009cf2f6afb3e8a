// Records the work that a function queues, and replays it in later calls. See docs/jit.md.
#pragma once

#include <tuple>
#include <utility>

#include "isokern/detail/recordings.hpp"
#include "isokern/random.hpp"

ISOKERN_API_BEGIN
namespace isokern {
namespace detail {

template <class T>
concept IsGenerator = std::derived_from<std::remove_cvref_t<T>, random::Generator>;
template <class T>
inline constexpr char type_tag = 0;

/// Hands each array in a value to `visit`, and all else in it to `key`.
template <class T, class Visit>
void walk_arrays(T& value, JitKey& key, const Visit& visit) {
  using Plain = std::remove_cv_t<T>;
  if constexpr (std::is_same_v<Plain, Array>) {
    visit(value);
  } else if constexpr (IsGenerator<T>) {
    key.add_bytes(&value);
  } else if constexpr (Number<Plain> || std::is_arithmetic_v<Plain> || std::is_enum_v<Plain> ||
                       std::is_same_v<Plain, DType> || std::is_same_v<Plain, Device>) {
    key.add_bytes(value);
  } else if constexpr (std::is_convertible_v<T&, std::string_view>) {
    key.add(value);
  } else if constexpr (requires { value.has_value(), *value; }) {
    key.add_bytes(value.has_value());
    if (value) walk_arrays(*value, key, visit);
  } else if constexpr (requires { value.size(), value.begin(); }) {
    key.add_bytes(value.size());
    for (auto&& item : value) walk_arrays(item, key, visit);
  } else {
    static_assert(
        requires { std::tuple_size<Plain>::value; },
        "jit takes and returns arrays, numbers and strings, and containers, tuples and optionals of them");
    std::apply([&](auto&... items) { (walk_arrays(items, key, visit), ...); }, value);
  }
}

/// Exchanges the arrays in a value with those of a list, which grows if it is too short.
template <class T>
void swap_arrays(T& value, std::vector<Array>& arrays) {
  JitKey unused;
  std::size_t count = 0;
  walk_arrays(value, unused, [&](Array& array) {
    std::swap(array, count++ < arrays.size() ? arrays[count - 1] : arrays.emplace_back());
  });
}

/// A recorded function gets a generator itself, and a constant copy of anything else.
template <class T>
using Passed = std::conditional_t<IsGenerator<T>, std::remove_reference_t<T>&, std::decay_t<T>>;

}  // namespace detail

/// What `jit` returns. Copies share their recordings, and threads may share one.
template <class Function>
class Jit {
 public:
  explicit Jit(Function function) : state_(std::make_shared<State>(std::move(function))) {}

  template <class... Arguments>
  auto operator()(Arguments&&... arguments) const {
    return call<detail::Passed<Arguments>...>(arguments...);
  }

 private:
  struct State {
    explicit State(Function function) : function(std::move(function)) {}
    Function function;
    detail::Recordings recordings;
  };

  template <class... Passed>
  auto call(const Passed&... arguments) const {
    using Result = std::decay_t<std::invoke_result_t<Function&, const Passed&...>>;
    if (detail::Recordings::is_recording())
      return static_cast<Result>(std::invoke(state_->function, arguments...));

    struct Body final : detail::JitFunction {
      Body(Function& function, const Passed&... given) : function(function), given(given...) {}
      detail::JitOutcome run(std::vector<Array> arrays) override {
        std::tuple<Passed...> own = given;
        detail::swap_arrays(own, arrays);
        detail::JitOutcome outcome;
        if constexpr (std::is_void_v<Result>) {
          std::apply(function, std::as_const(own));
        } else {
          auto result = std::make_shared<Result>(std::apply(function, std::as_const(own)));
          detail::swap_arrays(*result, outcome.arrays);
          outcome.frame = std::move(result);
        }
        return outcome;
      }
      Function& function;
      std::tuple<const Passed&...> given;
    } body(state_->function, arguments...);

    detail::JitCall flat;
    flat.key.add_bytes(&detail::type_tag<Body>);
    detail::walk_arrays(body.given, flat.key, [&](const Array& array) { flat.arrays.push_back(array); });
    detail::JitOutcome outcome = state_->recordings.run(flat, body);
    if constexpr (!std::is_void_v<Result>) {
      Result result = *static_cast<const Result*>(outcome.frame.get());
      detail::swap_arrays(result, outcome.arrays);
      return result;
    }
  }

  std::shared_ptr<State> state_;
};

/// A function that gives what `function` gives, bit for bit, but runs its C++ only once for each set of
/// shapes, dtypes and numbers among its arguments. Other values that it uses are fixed at that time.
template <class Function>
Jit<Function> jit(Function function) {
  return Jit<Function>(std::move(function));
}

}  // namespace isokern
ISOKERN_API_END
