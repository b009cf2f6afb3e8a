#include "language/words.hpp"

#include <unordered_map>

#include "core/dtype_traits.hpp"
#include "core/text.hpp"
#include "language/halves.hpp"
#include "language/token.hpp"
#include "language/translate.hpp"

namespace isokern::language {

bool is_qualifier(std::string_view word) {
  return is_listed(word, "const volatile static extern __restrict__ __global __local __constant __kernel");
}

bool is_type_keyword(std::string_view word) {
  return is_listed(word, "void bool char short int long float double signed unsigned auto");
}

bool is_keyword(std::string_view word) {
  return is_qualifier(word) || is_type_keyword(word) ||
         is_listed(word,
                   "break case continue default do else enum for goto if return sizeof struct switch typedef "
                   "union while true false __attribute__ __typeof__ __alignof__");
}

bool is_cpp_keyword(std::string_view word) {
  return is_listed(word,
                   "class decltype delete explicit friend mutable namespace new noexcept operator private "
                   "protected public static_assert template this typename using virtual");
}

std::optional<DType> keyword_type(const std::string& words) {
  const auto has = [&](std::string_view word) { return is_listed(word, words); };
  if (has("void") || has("auto") || (has("long") && has("double"))) return std::nullopt;
  if (has("bool")) return bool_;
  if (has("float") || has("double")) return has("float") ? float32 : float64;
  const std::uint32_t rank = has("char") ? 0 : has("short") ? 1 : has("long") ? 3 : 2;
  return DType::from_id((has("unsigned") ? uint8 : int8).id() + rank);
}

std::optional<DType> builtin_type(std::string_view word) {
  static const auto* const types = [] {
    auto* table = new std::unordered_map<std::string_view, DType>{{"size_t", uint64},
                                                                  {"ptrdiff_t", int64},
                                                                  {"intptr_t", int64},
                                                                  {"uintptr_t", uint64},
                                                                  {"int8_t", int8},
                                                                  {"int16_t", int16},
                                                                  {"int32_t", int32},
                                                                  {"int64_t", int64},
                                                                  {"uint8_t", uint8},
                                                                  {"uint16_t", uint16},
                                                                  {"uint32_t", uint32},
                                                                  {"uint64_t", uint64},
                                                                  {"cl_mem_fence_flags", uint32},
                                                                  {"event_t", int32},
                                                                  {"clock_t", int64},
                                                                  {half_type, float16}};
    for (std::uint32_t id = 0; id < number_count; ++id) {
      const DType type = DType::from_id(id);
      if (type == float16) continue;
      table->emplace(type.c_name(), type);
      if (!type.is_integer() && !type.is_real()) continue;
      for (int lanes : {2, 3, 4, 8, 16})
        table->emplace(DType::vector(type, lanes).c_name(), DType::vector(type, lanes));
    }
    return table;
  }();
  const auto found = types->find(word);
  return found == types->end() ? std::nullopt : std::optional(found->second);
}

bool is_swizzle(std::string_view word) {
  if (word.empty()) return false;
  if (word.find_first_not_of("xyzw") == none) return word.size() <= 4;
  if (word[0] != 's' && word[0] != 'S') return is_listed(word, "lo hi even odd");
  const std::size_t lanes = word.size() - 1;
  return word.find_first_not_of("0123456789abcdefABCDEF", 1) == none &&
         ((lanes >= 1 && lanes <= 4) || lanes == 8 || lanes == 16);
}

// Without types, `.x` may be a lane or a field, so such names stay. So do those that skeletons supply.
std::string user_name(std::string_view word) {
  const bool stays = word.starts_with("ik_") || is_swizzle(word) ||
                     is_listed(word, "real imag i n N a b item prev_item last_item across_seg_boundary");
  return cat(stays ? "" : "iku_", word);
}

std::string code_name(DType dtype) {
  if (dtype.kind() == DType::Kind::structure) return user_name(dtype.c_name());
  if (dtype == int8) return "ik_char";
  if (dtype == float16) return half_type;
  return cat(dtype.kind() == DType::Kind::vector ? "ikv_" : "", dtype.c_name());
}

std::string code_name(const Field& field) { return user_name(field.name); }

std::string lane_suffix(DType /*vector*/, int lane, const Target& target) {
  return target.is_opencl_c() ? cat(".s", "0123456789abcdef"[lane]) : cat(".v[", lane, "]");
}

}  // namespace isokern::language
