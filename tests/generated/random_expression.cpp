#include "generated/random_expression.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace generated {
namespace {

using ik::Array;
using support::Dice;

constexpr ik::DType dtypes[] = {ik::bool_,   ik::int8,      ik::int16,      ik::int32,  ik::int64,
                                ik::uint8,   ik::uint16,    ik::uint32,     ik::uint64, ik::float32,
                                ik::float64, ik::complex64, ik::complex128, ik::float16};
constexpr std::size_t first_real = 9, copies = 3;

template <class T>
T special_real(Dice& dice) {
  using Limits = std::numeric_limits<T>;
  const T sizes[] = {0,
                     0,
                     0,
                     1,
                     1,
                     1,
                     0.5,
                     T(0.1),
                     1.5,
                     2,
                     2.5,
                     3,
                     127.5,
                     256,
                     0x1p31,
                     0x1p32,
                     0x1p63,
                     0x1p64,
                     T(1e-20),
                     T(1e20),
                     Limits::infinity(),
                     Limits::infinity(),
                     Limits::max(),
                     Limits::min(),
                     Limits::denorm_min(),
                     1 + Limits::epsilon(),
                     T(double(dice.bits() >> 11) * 0x1p-50)};
  if (dice.below(14) == 0) return Limits::quiet_NaN();
  const T size = dice.pick(sizes);
  return dice.below(2) ? size : -size;
}

Array special_array(Dice& dice, ik::DType dtype) {
  std::vector<char> bytes;
  const auto append = [&](auto value, std::size_t size) {
    const auto all = std::bit_cast<std::array<char, sizeof value>>(value);
    bytes.insert(bytes.end(), all.begin(), all.begin() + std::ptrdiff_t(size));
  };
  while (bytes.size() < items * dtype.size()) {
    const std::uint64_t top = std::uint64_t(1) << (8 * dtype.element().size() - 1);
    const std::uint64_t wholes[] = {
        0, 0, 1, 1, 2, 3, 7, 8, 31, 32, 64, ~0UL, ~1UL, top, top - 1, (1 << 24) + 1, dice.bits()};
    if (dtype.element() == ik::float32) {
      append(special_real<float>(dice), 4);
    } else if (dtype == ik::float16) {
      append(ik::Scalar(ik::uint16, ik::Scalar(special_real<float>(dice)).to(dtype).data()).as<int>(), 2);
    } else if (dtype.element() == ik::float64) {
      append(special_real<double>(dice), 8);
    } else {
      append(dtype == ik::bool_ ? dice.below(2) : dice.pick(wholes), dtype.size());
    }
  }
  return ik::from_host(bytes.data(), {items}, dtype, "cpu");
}

#define OPERANDS \
  [[maybe_unused]] const Array &x, [[maybe_unused]] const Array &y, [[maybe_unused]] const Array &z
#define STEP(name, ...) Step{name, [=](OPERANDS) -> Array { return __VA_ARGS__; }},
#define UNARY(name) STEP(#name, ik::name(x))
#define BINARY(name) STEP(#name, ik::name(x, y))

// Those that optimisers like to rewrite.
std::vector<Step> tempting_steps() {
  return {UNARY(negative) UNARY(negative) UNARY(negative) UNARY(abs) UNARY(reciprocal) UNARY(sqrt)
              UNARY(isinf) UNARY(trunc) BINARY(add) BINARY(subtract) BINARY(multiply) BINARY(divide)
                  BINARY(less) BINARY(greater_equal) BINARY(equal) STEP("fma", ik::fma(x, y, z))
                      STEP("-fma(x, x, -x)", -ik::fma(x, x, -x)) STEP("x * y + z", x * y + z)
                          STEP("x - x", ik::subtract(x, x)) STEP("0 - x", 0 - x) STEP("x * 0.0", x * 0.0)
                              STEP("where(y < z, x, y)", ik::where(y < z, x, y))
                                  STEP("where(y, x, z)", ik::where(y, x, z))};
}

Step random_cast(Dice& dice) {
  const ik::DType first = dice.pick(dtypes),
                  second = dtypes[first_real + dice.below(std::size(dtypes) - first_real)];
  const Step casts[] = {STEP("astype " + first.name(), x.astype(first)) STEP(
      "through " + first.name() + " to " + second.name(), x.astype(first).astype(second))
                            STEP("through " + first.name() + " and back", x.astype(first).astype(x.dtype()))};
  return dice.pick(casts);
}

// The sign of a NaN that was computed is outside the promise, and these could show it in a number.
void hide_signs_of_nans(Step& step, const std::vector<Array>& values, std::size_t inputs) {
  const std::string shown = " sqrt asin acos atan asinh acosh atanh sinh cosh tanh sin cos tan exp exp2 pow ";
  const bool is_complex = values[step.operands[0]].dtype().is_complex() ||
                          (step.name == "pow" && values[step.operands[1]].dtype().is_complex());
  const bool shows = step.name == "copysign" || step.name == "signbit" ||
                     (is_complex && shown.find(" " + step.name + " ") != std::string::npos);
  if (!shows || (step.operands[0] < inputs && step.operands[1] < inputs)) return;
  step.apply = [apply = step.apply](OPERANDS) {
    const auto number = [](const Array& a) {
      return a.dtype().element().is_real() ? ik::where(ik::isnan(a), 1, a) : a;
    };
    return apply(number(x), number(y), z);
  };
}

}  // namespace

std::string bytes_of(const Array& array) {
  std::string bytes(array.nbytes(), '\0');
  array.copy_to_host(bytes.data());
  const auto unify = [&](auto nan) {
    for (std::size_t at = 0; at < bytes.size(); at += sizeof nan) {
      decltype(nan) value;
      std::memcpy(&value, &bytes[at], sizeof value);
      if (value != value) std::memcpy(&bytes[at], &nan, sizeof nan);
    }
  };
  if (array.dtype().element() == ik::float32) unify(std::bit_cast<float>(0x7fc00000));
  if (array.dtype().element() == ik::float64) unify(std::bit_cast<double>(0x7ff8000000000000));
  for (std::size_t at = 0; array.dtype() == ik::float16 && at < bytes.size(); at += 2) {
    if (std::isnan(ik::Scalar(ik::float16, &bytes[at]).as<float>())) bytes.replace(at, 2, 2, '\x7f');
  }
  return bytes;
}

std::vector<Step> all_steps() {
  return {ISOKERN_UNARY_FUNCTIONS(UNARY) ISOKERN_BINARY_FUNCTIONS(BINARY) STEP("clip", ik::clip(x, y, z))
              STEP("frexp", ik::frexp(x).first) STEP("exponent", ik::frexp(x).second)
                  STEP("modf", ik::modf(x).first)};
}

std::vector<Array> special_inputs(Dice& dice) {
  std::vector<Array> inputs;
  for (const ik::DType dtype : dtypes) {
    for (std::size_t k = 0; k < copies; ++k) inputs.push_back(special_array(dice, dtype));
  }
  return inputs;
}

Steps random_steps(Dice& dice, std::vector<Array> inputs, std::size_t count) {
  static const std::vector<Step> tempting = tempting_steps(), all = all_steps();
  std::vector<Array>& values = inputs;
  const std::size_t given = inputs.size();
  const std::size_t favourite = dice.below(3) ? first_real + dice.below(4) : dice.below(std::size(dtypes));
  const auto operand = [&] {
    const std::size_t choice = dice.below(8);
    if (choice < 3 && values.size() > given) return given + dice.below(values.size() - given);
    return choice < 7 ? favourite * copies + dice.below(copies) : dice.below(given);
  };
  Steps steps;
  while (steps.size() < count) {
    const std::size_t kind = dice.below(4);
    Step step = kind == 0 ? random_cast(dice) : dice.pick(kind == 1 ? all : tempting);
    step.operands = {operand(), operand(), operand()};
    if (!steps.empty()) step.operands[0] = values.size() - 1;
    hide_signs_of_nans(step, values, given);
    try {
      values.push_back(step(values));
    } catch (const ik::TypeError&) {
      continue;  // The function does not take this dtype.
    }
    step.name = "v" + std::to_string(values.size() - 1) + " = " + step.name + " of";
    for (const std::size_t k : step.operands)
      step.name += " v" + std::to_string(k) + " (" + values[k].dtype().name() + ")";
    steps.push_back(std::move(step));
  }
  return steps;
}

}  // namespace generated
