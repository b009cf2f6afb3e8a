// The kernel text of operations and casts.
#include "graph/operation.hpp"

#include <algorithm>

#include "core/dtype_traits.hpp"
#include "core/text.hpp"

namespace isokern::detail {
namespace {

bool is_vector(DType dtype) { return dtype.kind() == DType::Kind::vector; }

std::string expand(std::string_view pattern, DType dtype, std::span<const std::string> operands) {
  std::string out;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] != '$') {
      out += pattern[at];
      continue;
    }
    switch (const char code = pattern[++at]) {
      case 'T': out += type_text(dtype); break;
      case 'U': out += dtype.size() == 8 ? "ulong" : "uint"; break;
      case 'B': out += cat(8 * dtype.size()); break;
      case 'F': out += math_suffix(dtype); break;
      default: out += operands[code - '0'];
    }
  }
  return out;
}

std::string lane_of(const std::string& vector, int lane) {
  return cat(vector, ".s", "0123456789abcdef"[lane]);
}

template <class Lane>
std::string vector_literal(DType dtype, const Lane& lane_text) {
  std::string lanes;
  for (int lane = 0; lane < dtype.lanes(); ++lane) lanes += cat(lane ? ", " : "", lane_text(lane));
  return cat("(", type_text(dtype), ")(", lanes, ")");
}

std::string widened_half(const std::string& bits) { return cat("ik_widen_half(", bits, ")"); }

// Signs and neighbours are found in the bits. All else is float32's operation, rounded.
std::string half_operation_text(const Operation& operation, DType result,
                                std::span<const std::string> operands) {
  constexpr std::pair<std::string_view, const char*> on_bits[] = {
      {"where", "$2 ? $0 : $1"},
      {"positive", "$0"},
      {"real", "$0"},
      {"conj", "$0"},
      {"real_bits", "$0"},
      {"negative", "$0 ^ 0x8000"},
      {"abs", "$0 & 0x7fff"},
      {"copysign", "($0 & 0x7fff) | ($1 & 0x8000)"},
      {"signbit", "$0 >> 15"},
      {"nextafter", "ik_next_half($0, $1)"}};
  for (const auto& [name, text] : on_bits) {
    if (name == operation.name)
      return cat("(", type_text(result), ")(", expand(text, float16, operands), ")");
  }
  std::vector<std::string> floats(operands.begin(), operands.end());
  std::ranges::transform(floats, floats.begin(), widened_half);
  if (operation.name == std::string_view("ldexp")) floats[1] = operands[1];
  const std::string text = operation_text(operation, float32, compute_type(result), floats);
  return cast_text(compute_type(result), result, text);
}

}  // namespace

const char* Operation::text_for(DType dtype) const {
  switch (dtype.kind()) {
    case DType::Kind::boolean: return for_bool;
    case DType::Kind::signed_int: return for_signed;
    case DType::Kind::unsigned_int: return for_unsigned;
    case DType::Kind::real: return for_real;
    case DType::Kind::complex: return for_complex;
    case DType::Kind::vector: return typing == Typing::test ? nullptr : text_for(dtype.element());
    default: return nullptr;
  }
}

std::string type_text(DType dtype) { return storage_type(dtype).c_name(); }

std::string operation_text(const Operation& operation, DType dtype, DType result,
                           std::span<const std::string> operands) {
  if (operation.preamble || (!dtype.is_number() && operation.name == std::string_view("where")))
    return expand(operation.for_real, dtype, operands);
  if (dtype == float16) return half_operation_text(operation, result, operands);
  if (is_vector(dtype)) {
    return vector_literal(result, [&](int lane) {
      std::vector<std::string> lanes;
      for (const std::string& operand : operands) lanes.push_back(lane_of(operand, lane));
      return operation_text(operation, dtype.element(), result.element(), lanes);
    });
  }
  const std::string text = expand(operation.text_for(dtype), dtype, operands);
  return result.is_integer() || result == bool_ ? cat("(", type_text(result), ")(", text, ")") : text;
}

void check_cast(DType from, DType to) {
  const bool fills = is_vector(to) && from.is_number() && !from.is_complex();
  const bool by_lane = is_vector(to) && is_vector(from) && from.lanes() == to.lanes();
  if (from != to && !fills && !by_lane && !(from.is_number() && to.is_number())) {
    throw TypeError(cat("cannot convert ", from.name(), " to ", to.name()));
  }
}

std::string cast_text(DType from, DType to, const std::string& operand) {
  if (from == to) return operand;
  if (is_vector(to)) {
    return vector_literal(to, [&](int lane) {
      return cast_text(from.element(), to.element(), is_vector(from) ? lane_of(operand, lane) : operand);
    });
  }
  if (from == float16) return cast_text(float32, to, widened_half(operand));
  if (to.is_complex()) {
    const auto part = [&](const char* name) {
      return cast_text(from.element(), to.element(), from.is_complex() ? operand + name : operand);
    };
    return cat("ik_cnew_", math_suffix(to), "(", part(".real"), ", ", from.is_complex() ? part(".imag") : "0",
               ")");
  }
  if (to == bool_)
    return from.is_complex() ? cat("(uchar)(", operand, ".real != 0 || ", operand, ".imag != 0)")
                             : cat("(uchar)(", operand, " != 0)");
  if (from.is_complex()) return cast_text(from.element(), to, operand + ".real");
  // An integer that float32 rounds is too large for a half anyway.
  if (to == float16)
    return cat("ik_round_to_half(",
               from == float64 ? cat("ik_to_odd_float(", operand, ")") : cast_text(from, float32, operand),
               ")");
  if (from.is_real() && to.is_integer())
    return cat("ik_saturate_", to.c_name(), "_", math_suffix(from), "(", operand, ")");
  if (to.is_real() &&
      (from == bool_ || (from.is_integer() && from.size() == 8) || (from == uint32 && to == float32)))
    return cat("ik_real_of_", from.c_name(), "_", math_suffix(to), "(", operand, ")");
  const std::string plain = cat("(", type_text(to), ")", operand);
  return from == float64 && to == float32 ? cat("ik_sealed_f32(", plain, ")") : plain;
}

}  // namespace isokern::detail
