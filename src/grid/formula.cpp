// Symbolic derivatives of a lazy expression's graph.
#include "isokern/grid/formula.hpp"

#include <algorithm>
#include <numbers>
#include <unordered_map>
#include <unordered_set>

#include "core/text.hpp"
#include "graph/expression.hpp"
#include "graph/operation.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/views.hpp"

namespace isokern::grid {
namespace {

using namespace detail;
using std::numbers::ln10, std::numbers::ln2, std::numbers::pi;

// The factor by which the result `r` changes with operand `k` of `x` and `y`. Nothing where it is flat.
std::optional<Argument> slope(std::string_view name, int k, const Array& x, const Array& y, const Array& r) {
  const auto is = [&](std::string_view names) {
    return cat(" ", names, " ").find(cat(" ", name, " ")) != std::string::npos;
  };
  if (is("floor ceil trunc rint sign floor_divide imag angle modf_whole")) return {};
  if (is("add positive real conj modf_fraction")) return 1;
  if (is("degrees radians")) return is("degrees") ? 180 / pi : pi / 180;
  if (is("copysign nextafter") && k == 1) return {};
  if (is("copysign")) return sign(x) * copysign(1, y);
  if (is("nextafter")) return 1;
  if (is("ldexp")) return ldexp(Scalar(1).to(r.dtype()), y);
  if (is("frexp_fraction")) return ldexp(Scalar(1).to(r.dtype()), -frexp(x).second);
  if (is("remainder fmod")) return k == 0 ? Argument(1) : rint((r - x) / y);
  if (is("subtract")) return k == 0 ? 1 : -1;
  if (is("negative")) return -1;
  if (is("multiply")) return k == 0 ? y : x;
  if (is("fma")) return k == 0 ? y : k == 1 ? Argument(x) : 1;
  if (is("divide")) return k == 0 ? 1 / y : -r / y;
  if (is("reciprocal")) return -square(r);
  if (is("square squared_abs")) return 2 * x;
  if (is("pow")) return k == 0 ? where(y == 0, 0, y * pow(x, y - 1)) : r * log(x);
  if (is("sqrt")) return 0.5 / r;
  if (is("rsqrt")) return -0.5 * r / x;
  if (is("cbrt")) return 1 / (3 * square(r));
  if (is("hypot")) return (k == 0 ? x : y) / r;
  if (is("abs")) return sign(x);
  if (is("minimum maximum fmin fmax")) return (k == 0 ? r == x : r != x).astype(r.dtype());
  if (is("exp")) return r;
  if (is("exp2 exp10")) return r * (is("exp2") ? ln2 : ln10);
  if (is("expm1")) return exp(x);
  if (is("log log2 log10")) return (is("log") ? 1 : is("log2") ? 1 / ln2 : 1 / ln10) / x;
  if (is("log1p")) return 1 / (1 + x);
  if (is("logaddexp")) return exp((k == 0 ? x : y) - r);
  if (is("sin")) return cos(x);
  if (is("cos")) return -sin(x);
  if (is("tan")) return 1 + square(r);
  if (is("sinpi")) return pi * cospi(x);
  if (is("cospi")) return -pi * sinpi(x);
  if (is("asin acos")) return (is("asin") ? 1 : -1) / sqrt(1 - square(x));
  if (is("atan")) return 1 / (1 + square(x));
  if (is("atan2")) return (k == 0 ? y : -x) / (square(x) + square(y));
  if (is("sinh")) return cosh(x);
  if (is("cosh")) return sinh(x);
  if (is("tanh")) return 1 - square(r);
  if (is("asinh acosh")) return 1 / sqrt(square(x) + (is("asinh") ? 1 : -1));
  if (is("atanh")) return 1 / (1 - square(x));
  if (is("erf erfc")) return (is("erf") ? 2 : -2) * std::numbers::inv_sqrtpi * exp(-square(x));
  throw ValueError(cat("Formula: the derivative of ", name, " is not known"));
}

// Leaves out factors of one, which the kernel would otherwise multiply by.
Argument product(const Argument& a, const Argument& b) {
  const auto is_one = [](const Argument& factor) {
    return factor.scalar() && factor.scalar()->as<double>() == 1;
  };
  if (a.scalar() && b.scalar()) return a.scalar()->as<double>() * b.scalar()->as<double>();
  return is_one(a) ? b : is_one(b) ? a : a * b;
}

// Notes that something has used a stand-in's item, which means nothing.
class Tripwire final : public Arrival {
 public:
  explicit Tripwire(std::shared_ptr<bool> tripped) : tripped_(std::move(tripped)) {}
  void finish() override { *tripped_ = true; }
  void finish_last_axis() override { finish(); }
  bool exclude(DType, const Layout&, Box&) const override { return false; }

 private:
  std::shared_ptr<bool> tripped_;
};

[[noreturn]] void refuse_function() {
  throw ValueError(
      "Formula: the function may only combine its variables with each other and with numbers, item by item");
}

}  // namespace

// The value and the derivatives are lazy arrays over the stand-ins, which are never evaluated.
struct Formula::State {
  Array as_array(const Argument& value, DType dtype) const {
    return value.array() ? value.array()->astype(dtype)
                         : lazy_number(variables[0].device().context(), value.scalar()->to(dtype));
  }
  Array as_array(const Input& input) const {
    if (!input.storage) return as_array(Scalar(input.dtype, input.number.data()), input.dtype);
    return input.dtype == input.converted_to ? array_of(input.storage)
                                             : array_of(input.storage).astype(input.converted_to);
  }

  std::size_t variable_of(const Storage& leaf) const {
    for (std::size_t k = 0; k < variables.size(); ++k) {
      if (&leaf == handle_of(variables[k]).storage) return k;
    }
    refuse_function();
  }

  void check(const Storage& value, std::unordered_set<const Storage*>& seen) const {
    if (!seen.insert(&value).second) return;
    if (value.dtype.is_complex()) throw TypeError("Formula: the function must be real throughout");
    if (value.is_ready()) return void(variable_of(value));
    if (value.recipe().kind > Recipe::Kind::operation || !value.shape().empty()) refuse_function();
    for (const Input& input : value.recipe().inputs) {
      if (input.view) refuse_function();
      if (input.storage) check(*input.storage, seen);
    }
  }

  using Slopes = std::unordered_map<const Storage*, std::optional<Argument>>;

  // Nothing where the value does not depend on the variable.
  std::optional<Argument> differentiate(const StoragePtr& value, std::size_t variable, Slopes& known) const {
    if (!value || !value->dtype.is_real()) return {};
    if (value->is_ready()) return variable_of(*value) == variable ? std::optional<Argument>(1) : std::nullopt;
    if (const auto found = known.find(value.get()); found != known.end()) return found->second;
    const auto& inputs = value->recipe().inputs;
    std::optional<Argument> inner[3], total;
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      if (inputs[k].converted_to.is_real()) inner[k] = differentiate(inputs[k].storage, variable, known);
    }
    if (!value->recipe().operation) return inner[0];
    const std::string_view name = value->recipe().operation->name;
    if (name == "where") {
      if (inner[0] || inner[1])
        total =
            where(as_array(inputs[2]), as_array(inner[0].value_or(0), value->dtype), inner[1].value_or(0));
      return known[value.get()] = total;
    }
    for (int k = 0; k < 3; ++k) {
      if (!inner[k]) continue;
      const auto outer =
          slope(name, k, as_array(inputs[0]), as_array(inputs[inputs.size() > 1]), array_of(value));
      if (!outer) continue;
      const Argument term = product(*outer, *inner[k]);
      total = total ? as_array(*total, value->dtype) + term : term;
    }
    return known[value.get()] = total;
  }

  static Array rebuilt(const Storage& value, runtime::Context& context,
                       std::unordered_map<const Storage*, Array>& made) {
    if (const auto found = made.find(&value); found != made.end()) return found->second;
    const Recipe& recipe = value.recipe();
    std::vector<Argument> arguments;
    SmallVector<const Argument*, 3> pointers;
    SmallVector<DType, 3> dtypes;
    arguments.reserve(recipe.inputs.size());
    for (const Input& input : recipe.inputs) {
      pointers.push_back(&arguments.emplace_back(input.storage
                                                     ? Argument(rebuilt(*input.storage, context, made))
                                                     : Scalar(input.dtype, input.number.data())));
      dtypes.push_back(input.converted_to);
    }
    return made[&value] = recipe.operation
                              ? lazy_operation(*recipe.operation, {pointers.data(), pointers.size()},
                                               {dtypes.data(), dtypes.size()}, value.dtype)
                          : arguments[0].array() ? arguments[0].array()->astype(value.dtype)
                                                 : lazy_number(context, *arguments[0].scalar());
  }

  Array substituted(const Array& root, ListOf<Array> at) const {
    if (at.size() != variables.size())
      throw TypeError(cat("Formula: it takes ", variables.size(), " arrays, but ", at.size(), " were given"));
    // Under `jit`, any use of the stand-ins as arrays would evaluate them.
    const Storage& whole = *root.handle()->storage;
    std::unordered_map<const Storage*, Array> made;
    Shape shape;
    for (std::size_t k = 0; k < at.size(); ++k) {
      check_device("Formula", at[0].device().context(), at[k]);
      shape = broadcast_shapes(shape, at[k].shape());
      made[variables[k].handle()->storage] = at[k].dtype() == whole.dtype ? at[k] : at[k].astype(whole.dtype);
    }
    const Array result = rebuilt(whole, at[0].device().context(), made);
    return result.shape() == shape ? result : broadcast_to(result, shape).astype(result.dtype());
  }

  std::vector<Array> variables;
  Array value;
  std::vector<Array> derivatives;
};

Formula::Formula(const Function& function, std::size_t variables, DType dtype, Device device) {
  if (variables == 0) throw ValueError("Formula: it needs a variable");
  if (!dtype.is_real()) throw TypeError(cat("Formula: the variables must be real, not ", dtype.name()));
  const auto state = std::make_shared<State>();
  const auto was_read = std::make_shared<bool>();
  for (std::size_t k = 0; k < variables; ++k) {
    const Array& variable = state->variables.emplace_back(eval(ones({}, dtype, device)));
    handle_of(variable).storage->expect(std::make_unique<Tripwire>(was_read));
  }
  Array result = function(state->variables);
  if (*was_read) {
    throw ValueError(
        "Formula: the function asked for a variable's value, or is too long for one kernel. Use where() in "
        "place of a branch, and isokern's math functions");
  }
  const auto is_result = [&](const Array& variable) {
    return handle_of(variable).storage == handle_of(result).storage;
  };
  if (result.ndim() == 0 && !result.is_lazy() && std::ranges::none_of(state->variables, is_result))
    result = state->as_array(result.scalar(), dtype);
  state->value = result.astype(dtype);
  std::unordered_set<const Storage*> seen;
  state->check(*handle_of(state->value).storage, seen);
  for (std::size_t k = 0; k < variables; ++k) {
    State::Slopes known;
    state->derivatives.push_back(
        state->as_array(state->differentiate(handle_of(state->value).owner, k, known).value_or(0), dtype));
  }
  state_ = state;
}

Array Formula::value(ListOf<Array> at) const { return state_->substituted(state_->value, at); }

Array Formula::derivative(std::size_t variable, ListOf<Array> at) const {
  if (variable >= state_->variables.size())
    throw IndexError(cat("Formula: there is no variable ", variable, " among ", state_->variables.size()));
  return state_->substituted(state_->derivatives[variable], at);
}

}  // namespace isokern::grid
