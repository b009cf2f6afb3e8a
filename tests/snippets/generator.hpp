// Random kernel text, each piece of which can also work out its own value on the host.
#pragma once

#include <functional>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "snippets/numbers.hpp"

namespace snippets {

/// The variables `v0`, `v1` ... of the types in `Generator::types`, the ints `cell[4]`, and the counter `s`.
struct State {
  std::vector<Number> variables, cells;
  Number counter{ik::int32};
};

struct Expression {
  std::string text;
  ik::DType type;
  int level;  ///< How tightly its outermost operator binds.
  std::function<Number(State&)> value;
};

class Generator {
 public:
  Generator(std::uint64_t seed, bool cuda) : random_(seed), cuda_(cuda) {}

  /// The functions that its text calls.
  std::string preamble() const {
    const std::string device = cuda_ ? "__device__ " : "";
    return device + "int next(int *s) { return *s = *s * 5 + 3; }\n" + device +
           "long mixed(long p, int q, uchar r) { return p * 31 + q * 7 - r; }\n" +
           "enum level { low, high = 6 };\n";
  }

  Expression any(int depth) {
    if (depth == 0 || below(12) == 0) return leaf();
    switch (below(16)) {
      case 0:
      case 1:
      case 2: return arithmetic(depth - 1);
      case 3: return bitwise(depth - 1);
      case 4: return comparison(depth - 1);
      case 5: return logic(depth - 1);
      case 6:
      case 7: return choice(depth - 1);
      case 8: return cast(any(depth - 1), pick(types));
      case 9: return unary(depth - 1);
      case 10:
      case 11: return integer_function(depth - 1);
      case 12: return function(depth - 1);
      case 13: return lanes(depth - 1);
      default: return store(depth - 1);
    }
  }

  /// Edge values as often as not.
  Number input(ik::DType type) {
    if (type.is_real()) {
      const std::vector<double> edges = {0,   -0.0,  0.5,    -1,  2.5,      1e-40,
                                         3e9, -3e38, 0x1p31, 0.1, INFINITY, NAN};
      return real(type, below(2) ? pick(edges) : double(std::int32_t(random_())) / 4099);
    }
    const std::vector<Wide> edges = {0, 1, -1, 2, 133, lowest(type), highest(type), highest(type) / 2 + 1};
    return whole(type, below(2) ? pick(edges) : random_());
  }

  std::vector<ik::DType> types = {ik::int8,   ik::uint8, ik::int16,  ik::uint16,  ik::int32,
                                  ik::uint32, ik::int64, ik::uint64, ik::float32, ik::float64};

 private:
  enum Level { comma, assignment, conditional, unary_level = 13, postfix };
  using Place = std::function<Number&(State&)>;

  std::size_t below(std::size_t count) { return random_() % count; }
  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices[below(choices.size())];
  }
  std::string word(const std::vector<std::string>& choices) { return pick(choices); }
  ik::DType truth() const { return cuda_ ? ik::bool_ : ik::int32; }

  // Parentheses only where they are needed, so that precedence is tried too.
  static std::string at(int level, const Expression& e) {
    return e.level < level ? "(" + e.text + ")" : e.text;
  }

  static int level_of(const std::string& op) {
    int level = conditional;
    for (const std::string group :
         {" || ", " && ", " | ", " ^ ", " & ", " == != ", " < > <= >= ", " << >> ", " + - ", " * / % "}) {
      ++level;
      if (group.find(" " + op + " ") != std::string::npos) break;
    }
    return level;
  }

  static Expression constant(std::string text, Number value) {
    return {std::move(text), value.type, postfix, [value](State&) { return value; }};
  }
  static Expression small(int value) { return constant(std::to_string(value), whole(ik::int32, value)); }

  Expression leaf() {
    switch (below(12)) {
      case 0: return small(int(below(9)));
      case 1:
        return pick<Expression>(
            {constant("2147483647", whole(ik::int32, INT32_MAX)),
             constant("0x80000000", whole(ik::uint32, 1U << 31)),
             constant("3000000000", whole(ik::int64, 3000000000)), constant("7u", whole(ik::uint32, 7)),
             constant("1103515245", whole(ik::int32, 1103515245)), constant("0.1f", real(ik::float32, 0.1)),
             constant("'a'", whole(cuda_ ? ik::int8 : ik::int32, 97)),
             constant("(high + 0)", whole(ik::int32, 6))});
      case 2:
        return {"next(&s)", ik::int32, postfix,
                [](State& state) { return state.counter = whole(ik::int32, state.counter.whole * 5 + 3); }};
      case 3: return {"s", ik::int32, postfix, [](State& state) { return state.counter; }};
      default: {
        const std::size_t k = below(types.size());
        return {"v" + std::to_string(k), types[k], postfix, [k](State& state) { return state.variables[k]; }};
      }
    }
  }

  Expression cast(const Expression& e, ik::DType type) {
    const auto value = [=](State& state) { return converted(e.value(state), type); };
    if (!e.type.is_real() || type.is_real())
      return {"(" + type.c_name() + ")" + at(unary_level, e), type, unary_level, value};
    return {"convert_" + type.c_name() + "_sat(" + at(assignment, e) + ")", type, postfix, value};
  }

  // OpenCL's functions take no bool.
  Expression integer(int depth) {
    const Expression e = any(depth);
    return e.type.is_real() || e.type == ik::bool_ ? cast(e, types[below(8)]) : e;
  }

  Expression binary(const std::string& op, const Expression& a, const Expression& b) {
    const int level = level_of(op);
    const ik::DType sample =
        operate(op, converted(whole(ik::int32, 1), a.type), converted(whole(ik::int32, 1), b.type)).type;
    const ik::DType type = sample == ik::bool_ ? truth() : sample;
    return {at(level, a) + " " + op + " " + at(level + 1, b), type, level, [=](State& state) {
              const Number left = a.value(state), right = b.value(state);
              return converted(operate(op, left, right), type);
            }};
  }

  Expression arithmetic(int depth) {
    const Expression a = any(depth), b = any(depth);
    return binary(common(a.type, b.type).is_real() ? word({"+", "-", "*", "/"}) : word({"+", "-", "*"}), a,
                  b);
  }

  // Counts and divisors stay where C defines the result.
  Expression bitwise(int depth) {
    const std::string op = word({"&", "|", "^", "<<", ">>", "/", "%"});
    const Expression a = integer(depth), b = integer(depth);
    if (op.size() == 2) return binary(op, a, binary("&", b, small(31)));
    return binary(op, a, op == "/" || op == "%" ? binary("+", binary("&", b, small(127)), small(1)) : b);
  }

  Expression comparison(int depth) {
    const Expression a = any(depth), b = any(depth);
    return binary(word({"<", "<=", ">", ">=", "==", "!="}), a, b);
  }

  Expression logic(int depth) {
    const Expression a = any(depth), b = any(depth);
    if (below(4) == 0) {
      return {at(assignment, a) + ", " + at(assignment, b), b.type, comma, [=](State& state) {
                a.value(state);
                return b.value(state);
              }};
    }
    const std::string op = word({"&&", "||"});
    const int level = level_of(op);
    return {at(level, a) + " " + op + " " + at(level + 1, b), truth(), level,
            [=, type = truth()](State& state) {
              const bool first = a.value(state).is_true();
              return whole(type, first == (op == "||") ? first : b.value(state).is_true());
            }};
  }

  Expression choice(int depth) {
    const Expression test = any(depth), yes = any(depth);
    const Expression other = any(depth),
                     no = below(2) ? cast(other, yes.type == ik::bool_ ? ik::int8 : yes.type) : other;
    const ik::DType type = cuda_ && yes.type == no.type ? yes.type : common(yes.type, no.type);
    return {
        at(conditional + 1, test) + " ? " + yes.text + " : " + at(conditional, no), type, conditional,
        [=](State& state) { return converted((test.value(state).is_true() ? yes : no).value(state), type); }};
  }

  Expression unary(int depth) {
    const std::string op = word({"-", "~", "!", "sizeof"});
    const Expression e = op == "~" ? integer(depth) : any(depth);
    if (op == "sizeof") return constant("sizeof(" + e.text + ")", whole(ik::uint64, e.type.size()));
    const ik::DType type = op == "!" ? truth() : promoted(e.type);
    return {op + " " + at(unary_level, e), type, unary_level, [=](State& state) {
              const Number x = e.value(state);
              if (op == "!") return whole(type, !x.is_true());
              return type.is_real() ? real(type, -x.real) : whole(type, op == "-" ? -x.whole : ~x.whole);
            }};
  }

  static Expression call(const std::string& name, ik::DType type, const std::vector<Expression>& arguments,
                         const std::function<Number(const std::vector<Number>&)>& result) {
    std::string text;
    for (const Expression& argument : arguments)
      text += (text.empty() ? "" : ", ") + at(assignment, argument);
    return {name + "(" + text + ")", type, postfix, [=](State& state) {
              std::vector<Number> values;
              values.reserve(arguments.size());
              for (const Expression& argument : arguments) values.push_back(argument.value(state));
              return result(values);
            }};
  }

  // These show the exact types of their arguments.
  Expression integer_function(int depth) {
    const Expression a = integer(depth);
    const ik::DType type = a.type;
    const int bits = bit_count(type);
    const auto pattern = [=](const Number& x) {
      return std::uint64_t(x.whole) & (~std::uint64_t() >> (64 - bits));
    };
    switch (below(6)) {
      case 0:
        return call("clz", type, {a},
                    [=](const auto& x) { return whole(type, std::countl_zero(pattern(x[0])) - 64 + bits); });
      case 1:
        return call("popcount", type, {a},
                    [=](const auto& x) { return whole(type, std::popcount(pattern(x[0]))); });
      case 2: {
        const ik::DType result = !is_signed(type) ? type
                                 : cuda_          ? promoted(type)
                                                  : *ik::DType::find("u" + type.name());
        return call("abs", result, {a},
                    [=](const auto& x) { return whole(result, x[0].whole < 0 ? -x[0].whole : x[0].whole); });
      }
      case 3:
        return call("add_sat", type, {a, cast(any(depth), type)},
                    [=](const auto& x) { return saturated(type, x[0].whole + x[1].whole); });
      case 4:
        return call("hadd", type, {a, cast(any(depth), type)},
                    [=](const auto& x) { return whole(type, (x[0].whole + x[1].whole) >> 1); });
      default:
        return call("rotate", type, {a, cast(any(depth), type)}, [=](const auto& x) {
          const int by = int(x[1].whole & (bits - 1));
          return whole(type, pattern(x[0]) << by | Wide(pattern(x[0])) >> (bits - by));
        });
    }
  }

  Expression function(int depth) {
    if (below(2)) {
      return call("mixed", ik::int64, {integer(depth), integer(depth), integer(depth)}, [](const auto& x) {
        return whole(ik::int64, x[0].whole * 31 + whole(ik::int32, x[1].whole * 7).whole -
                                    whole(ik::uint8, x[2].whole).whole);
      });
    }
    const Expression a = any(depth), b = any(depth);
    const ik::DType type = common(a.type, b.type);
    const bool least = below(2);
    return call(least ? "min" : "max", type, {a, b}, [=](const auto& x) {
      const Number p = converted(x[0], type), q = converted(x[1], type);
      return operate(least ? "<" : ">", q, p).is_true() || std::isnan(p.real) ? q : p;
    });
  }

  // One lane of an operation on two vectors. CUDA's vectors have no operators, and there it is of one.
  Expression lanes(int depth) {
    const ik::DType type = types[below(9)];
    std::vector<Expression> given;
    for (int k = cuda_ ? 2 : 4; k > 0; --k) given.push_back(cast(any(depth / 2), type));
    const std::size_t lane = below(2);
    const std::string name = type.c_name() + "2", op = word({"+", "-", "*", "<"});
    if (cuda_) {
      Expression made = call("make_" + name, type, given, [=](const auto& x) { return x[lane]; });
      made.text += lane ? ".y" : ".x";
      return made;
    }
    const ik::DType result = op == "<" ? *ik::DType::find("int" + std::to_string(bit_count(type))) : type;
    Expression made = call("", result, given, [=](const auto& x) {
      const Number both = operate(op, x[lane], x[3 - lane]);
      return op == "<" ? whole(result, -both.whole) : converted(both, type);
    });
    const auto literal = [&](int k) {
      return "(" + name + ")(" + given[k].text + ", " + given[k + 1].text + ")";
    };
    made.text = "(" + literal(0) + " " + op + " (" + literal(2) + ").yx)" + (lane ? ".hi" : ".s0");
    return made;
  }

  Expression store(int depth) {
    const std::size_t k = below(types.size());
    Expression target{"v" + std::to_string(k), types[k], postfix, {}};
    Place place = [k](State& state) -> Number& { return state.variables[k]; };
    if (below(3) == 0) {
      const Expression index = binary("&", integer(depth), small(3));
      place = [index](State& state) -> Number& { return state.cells[std::size_t(index.value(state).whole)]; };
      target = {"cell[" + index.text + "]", ik::int32, postfix,
                [place](State& state) { return place(state); }};
      if (below(2)) return target;
    }
    const ik::DType type = target.type;
    if (below(3) == 0) {
      const std::string op = word({"+", "-"});
      const bool is_after = below(2);
      return {is_after ? target.text + op + op : op + op + target.text, type,
              is_after ? postfix : unary_level, [=](State& state) {
                Number& item = place(state);
                const Number before =
                    std::exchange(item, converted(operate(op, item, whole(ik::int32, 1)), type));
                return is_after ? before : item;
              }};
    }
    const std::string op = word({"", "+", "-", "*"});
    const Expression source = type.is_real() ? any(depth) : integer(depth);
    return {target.text + " " + op + "= " + at(assignment, source), type, assignment,
            [=, cuda = cuda_](State& state) {
              Number* item = cuda ? nullptr : &place(state);  // C++ has the right side come first.
              const Number value = source.value(state);
              if (cuda) item = &place(state);
              return *item = converted(op.empty() ? value : operate(op, *item, value), type);
            }};
  }

  std::mt19937_64 random_;
  bool cuda_;
};

}  // namespace snippets
