// Inlined at each of many calls, math routines would overflow a GPU's instruction cache, and take seconds to
// compile.
#include <map>

#include "codegen/glue.hpp"
#include "core/text.hpp"
#include "language/builtins.hpp"

namespace isokern::codegen {
namespace {

constexpr int most_inlined_calls = 48, fewest_shared_calls = 3, few_calls = 8;
constexpr std::size_t least_shared_cost = 20;

// "1" for `ik_exp_f32` and "2" for `ik_pow_f64`. Empty for cheap functions and for other names.
std::string_view operands_of(std::string_view name) {
  if (!name.ends_with("_f32") && !name.ends_with("_f64")) return "";
  const std::string_view shape = math_shape(name.substr(3, name.size() - 7));
  return (shape == "1" || shape == "2") && builtin_cost(name) >= least_shared_cost ? shape : "";
}

std::map<std::string_view, int> calls_in(const Translation& translation, int& total) {
  std::map<std::string_view, int> calls;
  for (const std::string_view snippet : translation.snippets) {
    for (std::size_t at = 0; (at = snippet.find("ik_", at)) != std::string_view::npos; ++at) {
      const std::string_view name = snippet.substr(at, snippet.find_first_of("( \n", at) - at);
      if (!operands_of(name).empty()) ++calls[name], ++total;
    }
  }
  return calls;
}

}  // namespace

bool has_few_calls(const Translation& translation) {
  int total = 0;
  calls_in(translation, total);
  return translation.is_generated && total <= few_calls;
}

std::string shared_routines(const Translation& translation) {
  int total = 0;
  const auto calls = calls_in(translation, total);
  std::string text;
  for (const auto& [name, count] : calls) {
    if (total <= most_inlined_calls || count < fewest_shared_calls) continue;
    const char* const type = name.ends_with("32") ? "float" : "double";
    const bool is_binary = operands_of(name) == "2";
    text += cat("IK_CALLED ", type, " ik_shared_", name, "(", type, " x",
                is_binary ? cat(", ", type, " y") : "", ") { return ", name, is_binary ? "(x, y)" : "(x)",
                "; }\n#define ", name, " ik_shared_", name, "\n");
  }
  return text;
}

}  // namespace isokern::codegen
