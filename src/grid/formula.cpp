// Symbolic derivatives of a lazy expression's graph.
#include "isokern/grid/formula.hpp"

#include <algorithm>
#include <numbers>
#include <unordered_map>

#include "array/expression.hpp"
#include "array/operations.hpp"
#include "core/text.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"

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
  bool exclude(DType, const Layout&, Box&) const override { return false; }

 private:
  std::shared_ptr<bool> tripped_;
};

}  // namespace

struct Formula::State {
  Array as_array(const NodePtr& node) const { return generated(variables[0].device().context(), {}, node); }
  Array as_array(const Argument& value, DType dtype) const {
    return value.array() ? value.array()->astype(dtype) : as_array(scalar_node(value.scalar()->to(dtype)));
  }

  std::size_t variable_of(const Node& leaf) const {
    for (std::size_t k = 0; k < variables.size(); ++k) {
      if (leaf.kind == Node::Kind::items && leaf.storage.get() == handle_of(variables[k]).storage) return k;
    }
    throw ValueError(
        "Formula: the function may only combine its variables with each other and with numbers, item by "
        "item");
  }

  NodePtr graph_of(const Array& result) const {
    NodePtr root = Expression("Formula").operand(result);
    for_each_node(*root, [&](const Node& node) {
      if (node.dtype.is_complex()) throw TypeError("Formula: the function must be real throughout");
      if (node.storage || node.has_layout()) variable_of(node);
    });
    return root;
  }

  using Slopes = std::unordered_map<const Node*, std::optional<Argument>>;

  // Nothing where the node does not depend on the variable.
  std::optional<Argument> differentiate(const NodePtr& node, std::size_t variable, Slopes& known) const {
    if (node->kind == Node::Kind::items && variable_of(*node) == variable) return 1;
    if (!node->inputs[0] || !node->dtype.is_real()) return {};
    if (const auto found = known.find(node.get()); found != known.end()) return found->second;
    std::optional<Argument> inner[3], total;
    for (int k = 0; k < 3 && node->inputs[k]; ++k) inner[k] = differentiate(node->inputs[k], variable, known);
    if (!node->operation) return inner[0];
    const std::string_view name = node->operation->name;
    if (name == "where") {
      if (inner[0] || inner[1])
        total = where(as_array(node->inputs[2]), as_array(inner[0].value_or(0), node->dtype),
                      inner[1].value_or(0));
      return known[node.get()] = total;
    }
    for (int k = 0; k < 3; ++k) {
      if (!inner[k]) continue;
      const auto outer = slope(name, k, as_array(node->inputs[0]),
                               as_array(node->inputs[node->inputs[1] ? 1 : 0]), as_array(node));
      if (!outer) continue;
      const Argument term = product(*outer, *inner[k]);
      total = total ? as_array(*total, node->dtype) + term : term;
    }
    return known[node.get()] = total;
  }

  Array substituted(const NodePtr& root, ListOf<Array> at) const {
    if (at.size() != variables.size())
      throw TypeError(cat("Formula: it takes ", variables.size(), " arrays, but ", at.size(), " were given"));
    std::vector<bool> is_used(at.size());  // Only what the graph keeps alive may be among its sources.
    for_each_node(*root, [&](const Node& node) {
      if (node.storage) is_used[variable_of(node)] = true;
    });
    return lazy("Formula", [&](Expression& expression) {
      std::vector<NodePtr> given;
      for (std::size_t k = 0; k < at.size(); ++k) {
        expression.place_on(at[k].device().context());
        expression.broadcast(at[k].shape());
        given.push_back(is_used[k] ? cast_node(expression.operand(at[k]), variables[0].dtype()) : nullptr);
      }
      return with_leaves(root,
                         [&](const Node& leaf) { return leaf.storage ? given[variable_of(leaf)] : nullptr; });
    });
  }

  std::vector<Array> variables;
  NodePtr value;
  std::vector<NodePtr> derivatives;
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
  state->value = state->graph_of(result.astype(dtype));
  for (std::size_t k = 0; k < variables; ++k) {
    State::Slopes known;
    state->derivatives.push_back(
        state->graph_of(state->as_array(state->differentiate(state->value, k, known).value_or(0), dtype)));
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
