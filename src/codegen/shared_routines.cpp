// Inlined at each of many calls, math routines would overflow a GPU's instruction cache, and take seconds to
// compile.
#include <set>

#include "codegen/glue.hpp"
#include "core/text.hpp"
#include "language/builtins.hpp"

namespace isokern::codegen {
namespace {

constexpr std::size_t most_inlined_calls = 48, fewest_shared_calls = 3, few_calls = 8;
constexpr std::size_t least_shared_cost = 20;

// "1" for `ik_exp_f32` and "2" for `ik_pow_f64`. Empty for cheap functions and for other names.
std::string_view operands_of(std::string_view name) {
  if (!name.ends_with("_f32") && !name.ends_with("_f64")) return "";
  const std::string_view shape = math_shape(name.substr(3, name.size() - 7));
  return (shape == "1" || shape == "2") && builtin_cost(name) >= least_shared_cost ? shape : "";
}

std::multiset<std::string_view> calls_in(const Translation& translation) {
  std::multiset<std::string_view> calls;
  for (const std::string_view snippet : translation.snippets) {
    for (std::size_t at = 0; (at = snippet.find("ik_", at)) != std::string_view::npos; ++at) {
      const std::string_view name = snippet.substr(at, snippet.find_first_of("( \n", at) - at);
      if (!operands_of(name).empty()) calls.insert(name);
    }
  }
  return calls;
}

}  // namespace

bool has_few_calls(const Translation& translation) {
  return translation.is_generated && calls_in(translation).size() <= few_calls;
}

std::string shared_routines(const Translation& translation) {
  const auto calls = calls_in(translation);
  std::string text;
  for (const std::string_view name : std::set(calls.begin(), calls.end())) {
    if (calls.size() <= most_inlined_calls || calls.count(name) < fewest_shared_calls) continue;
    const char* const type = name.ends_with("32") ? "float" : "double";
    const bool is_binary = operands_of(name) == "2";
    text += cat("IK_CALLED ", type, " ik_shared_", name, "(", type, " x",
                is_binary ? cat(", ", type, " y") : "", ") { return ", name, is_binary ? "(x, y)" : "(x)",
                "; }\n#define ", name, " ik_shared_", name, "\n");
  }
  return text;
}

}  // namespace isokern::codegen
