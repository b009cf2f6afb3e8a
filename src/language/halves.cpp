#include "language/halves.hpp"

#include "core/text.hpp"
#include "language/c_type.hpp"
#include "language/translate.hpp"

namespace isokern::language {

void mark_half_type(std::vector<std::vector<Token>>& texts) {
  std::vector<Token*> types;
  for (std::vector<Token>& t : texts) {
    for (std::size_t k = 0; k < t.size(); ++k) {
      if (t[k] != "half" || (k > 0 && t[k - 1].in(". ->"))) continue;
      if (k + 1 == t.size()) return;
      const bool is_measured = k > 1 && t[k - 2] == "sizeof" && t[k + 1] == ")";
      if (is_measured || t[k + 1].in("* const volatile global __global local __local constant __constant")) {
        types.push_back(&t[k]);
      } else if (!t[k + 1].is_word()) {
        return;
      }
    }
  }
  if (types.empty() || DType::find("half") != float16) return;
  for (Token* token : types) token->text = half_type;
}

std::optional<HalfAccess> HalfAccess::named(std::string_view name) {
  const auto take = [&](std::string_view part) {
    const bool found = name.starts_with(part);
    name.remove_prefix(found ? part.size() : 0);
    return found;
  };
  const bool stores = take("vstore");
  if (!stores && !take("vload")) return std::nullopt;
  const bool aligned = take("a");
  if (!take("_half")) return std::nullopt;
  const int lanes = take("2") ? 2 : take("3") ? 3 : take("4") ? 4 : take("8") ? 8 : take("16") ? 16 : 1;
  if (!name.empty() && !(stores && is_listed(name, "_rte _rtz _rtp _rtn"))) return std::nullopt;
  return HalfAccess{stores, lanes, aligned && lanes == 3 ? 4 : lanes, name.empty() ? 'e' : name.back()};
}

std::string HalfAccess::definition(std::string_view code) const {
  const std::string floats = code_name(with_lanes(float32, lanes)), counts = cat(lanes, ", ", stride);
  if (!stores) return cat("IK_VLOAD_HALF(", code, ", ", floats, ", ", counts, ")\n");
  return cat("IK_VSTORE_HALF(", code, ", ", floats, ", ", code_name(with_lanes(float64, lanes)), ", ", counts,
             ", '", rounding, "')\n");
}

}  // namespace isokern::language
