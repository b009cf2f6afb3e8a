#include "language/normalize.hpp"

#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "language/outline.hpp"
#include "language/words.hpp"

namespace isokern::language {
namespace {

// Each line: the spelling that stays, then the others.
constexpr std::pair<std::string_view, std::string_view> synonyms[] = {
    {"__kernel", "__global__"},
    {"__local", "__shared__"},
    {"__constant", "__constant__"},
    {"__restrict__", "__restrict restrict"},
    {"__attribute__", "__attribute"},
    {"__typeof__", "typeof __typeof"},
    {"bool", "_Bool"},
    {"volatile", "__volatile__"},
    {"",
     "__device__ __host__ __forceinline__ __noinline__ __inline__ __inline inline register __private "
     "__grid_constant__"}};

constexpr std::pair<std::string_view, std::string_view> cuda_synonyms[] = {
    {"const", "constexpr"}, {"0", "nullptr"}, {"&&", "and"},
    {"||", "or"},           {"!", "not"},     {"__alignof__", "alignof"}};

class Normalizer {
 public:
  Normalizer(const Tokens& tokens, bool cuda, bool float_literals)
      : t_(tokens), cuda_(cuda), float_literals_(float_literals) {}

  std::vector<Token> run() {
    for (std::size_t k = 0; k < t_.size(); ++k) {
      if (k == skipped_.begin) k = skipped_.end;
      const Token& token = t_[k];
      if (token.kind == Token::Kind::number) {
        put(token, number(token.text));
      } else if (cuda_ && token == "[" && t_[k + 1] == "[" && t_[k + 1].partner + 1 == token.partner) {
        k = token.partner;  // An attribute.
      } else if (token.is_word() && (!t_[k - 1].in(". ->") || (cuda_ && is_result_type(t_, k)))) {
        k = word(k);
      } else {
        const auto replaced = replacements_.find(k);
        put(token, replaced == replacements_.end() ? token.text : replaced->second);
      }
    }
    return std::move(out_);
  }

 private:
  void put(const Token& token, std::string_view text) {
    if (text == token.text) return out_.push_back(token);
    const std::size_t first = out_.size();
    for (Token& made : builtin_tokens(text, token.at)) {
      made.starts_line = token.starts_line && out_.size() == first;
      out_.push_back(std::move(made));
    }
  }

  std::string number(std::string text) const {
    const std::string lower = lowered(text);
    const bool is_real = lower.find_first_of(lower.starts_with("0x") ? "p" : ".e") != none;
    if (is_real) return float_literals_ && lower.back() != 'f' ? text + 'f' : text;
    // OpenCL reserves `long long` for 128 bits.
    if (const std::size_t at = lower.find("ll"); at != none) text.erase(at, 1);
    return text;
  }

  // Returns the last token that it used.
  std::size_t word(std::size_t k) {
    const Token &token = t_[k], &next = t_[k + 1];
    if (token == "long" && next == "long") return k;
    if (token == "extern" && next.kind == Token::Kind::string) {
      if (t_[k + 2] == "{") replacements_.insert({{k + 2, ""}, {t_[k + 2].partner, ""}});
      return k + 1;
    }
    if (token.in("__attribute__ __attribute") && next == "(" && t_[k + 2] == "(") return attribute(k);
    if (token == "__launch_bounds__" && next == "(") return next.partner;
    if ((token == "__align__" || (cuda_ && token == "alignas")) && next == "(") {
      put(token, "__attribute__((aligned");
      replacements_[next.partner] = ")))";
      return k;
    }
    if (!cuda_ && is_bare_qualifier(k)) {
      put(token, token == "private" ? "" : "__" + token.text);
      return k;
    }
    if (const std::size_t last = cuda_ ? cuda_word(k) : none; last != none) return last;
    for (const auto& [kept, others] : synonyms) {
      if (!token.in(others)) continue;
      put(token, kept);
      return k;
    }
    out_.push_back(token);
    return k;
  }

  // `local` before a type is a qualifier; elsewhere OpenCL C would refuse it, and we take it as a name.
  bool is_bare_qualifier(std::size_t k) const {
    if (!t_[k].in("global local constant private kernel")) return false;
    const std::string& before = t_[k - 1].text;
    return t_[k + 1].is_word() ||
           (t_[k + 1] == "*" && (is_type_keyword(before) || is_qualifier(before) || builtin_type(before)));
  }

  // Only attributes that change a layout or a launch stay.
  std::size_t attribute(std::size_t k) {
    for (const Range part : t_.arguments(k + 2)) {
      if (!t_[part.begin].in("aligned __aligned__ packed __packed__ reqd_work_group_size")) continue;
      put(t_[k], "__attribute__ ((");
      out_.insert(out_.end(), t_.list().begin() + part.begin, t_.list().begin() + part.end);
      put(t_[k], "))");
    }
    return t_[k + 1].partner;
  }

  std::size_t cuda_word(std::size_t k) {
    const Token& token = t_[k];
    if (token == "using" && t_[k + 1] == "namespace" && t_[k + 2] == "std" && t_[k + 3] == ";") return k + 3;
    if (token == "std" && t_[k + 1] == "::") return k + 1;
    if (token == "const" && is_beside_constexpr(k)) return k;
    if (token == "cuda" && t_[k + 1] == "::" && t_[k + 2] == "std") return k + 1;
    if (token.in("static_cast reinterpret_cast const_cast") && t_[k + 1] == "<") return named_cast(k);
    if (token == "numeric_limits" && t_[k + 1] == "<" && !is_declared(token.text)) return limit(k);
    if (token == "template" && t_[k + 1] == "__global__") {  // Nothing could launch this instance.
      while (k < t_.size() && t_[k] != ";") k = t_.after(k);
      return k;
    }
    if (const std::size_t last = thread_index(k); last != none) return last;
    if (token == "dim3" && t_[k + 1] == "(" && t_[k + 2] != "*") {
      put(token, cat("(", cuda_vector_name(token.text), ")"));
      brace_extents(k + 1, "{");
      return k;
    }
    if (token == "dim3") fill_extents(k);
    if (const std::string type = cuda_vector_name(token.text); !type.empty()) {
      put(token, type);
      return k;
    }
    for (const auto& [kept, others] : cuda_synonyms) {
      if (!token.in(others)) continue;
      put(token, kept);
      return k;
    }
    return none;
  }

  // It becomes C's cast, which every later step knows. One to a reference goes through a pointer.
  std::size_t named_cast(std::size_t k) {
    const std::size_t close = angle_end(t_, k + 1);
    if (close == none || t_[close + 1] != "(") return none;
    const bool is_reference = t_[close - 1] == "&";
    put(t_[k], is_reference ? "(*(" : "((");
    if (is_reference) replacements_[close - 1] = "*";
    replacements_[close] = cat(t_[close] == ">>" ? ">)" : ")", is_reference ? "&" : "");
    replacements_[t_[close + 1].partner] = "))";
    return k + 1;
  }

  // `numeric_limits<T>::max()` becomes a macro of cuda_functions.h.
  std::size_t limit(std::size_t k) {
    const std::size_t close = angle_end(t_, k + 1);
    if (close == none || t_[close + 1] != "::" || t_[close + 3] != "(" ||
        !t_[close + 2].in("max min lowest epsilon infinity quiet_NaN"))
      return none;
    put(t_[k], cat("ik_limit_", t_[close + 2].text, "("));
    skipped_ = {close, close + 4};
    return k + 1;
  }

  bool is_beside_constexpr(std::size_t k) const {
    for (const std::size_t step : {std::size_t(1), none}) {
      for (std::size_t at = k + step, count = 0; t_[at].is_word() && count < 8; at += step, ++count) {
        if (t_[at] == "constexpr") return true;
      }
    }
    return false;
  }

  // The extents that a `dim3`'s brackets leave out are 1.
  void brace_extents(std::size_t open, const char* opening) {
    const std::size_t close = t_[open].partner;
    std::size_t given = 0;
    for (const Range part : t_.arguments(open)) given += part.begin < part.end;
    const char* comma = t_[close - 1].in("( { ,") ? "" : ",";
    replacements_[open] = opening;
    replacements_[close] = given < 3 ? cat(comma, std::string_view("1,1,1}").substr(2 * given)) : "}";
  }

  void fill_extents(std::size_t k) {
    if (!t_[k + 1].is_word() && t_[k + 1] != "{") return;
    for (std::size_t at = k + 1; t_[at].is_word() || t_[at].in("= , { ("); at = t_.after(at)) {
      if (t_[at] == "{") brace_extents(at, "{");
      if (t_[at] != "(") continue;
      const bool is_function =
          t_[at + 1] == ")" || t_[t_.after(at)] == "{" || (t_[at + 1].is_word() && t_[at + 2].is_word());
      if (is_function || (at != k + 2 && t_[at - 2] != ",")) return;
      brace_extents(at, "= {");
    }
  }

  // Whether the text has a variable of this name.
  bool is_declared(std::string_view name) const {
    for (std::size_t k = 0; k < t_.size(); ++k) {
      if (t_[k] == name && t_[k + 1] != "." && t_[k - 1].is_word() && t_[k - 1] != "return") return true;
    }
    return false;
  }

  std::size_t thread_index(std::size_t k) {
    const auto axis = [&](std::size_t at, std::string_view name) {
      return t_[at] == name && t_[at + 1] == "." && t_[at + 2].in("x y z") ? t_[at + 2].text[0] - 'x' : -1;
    };
    // The usual global index is taken whole: a CPU compiler cannot see that its parts give consecutive items.
    const int d = t_[k + 2].text[0] - 'x';
    const auto is_product = [&](std::size_t at) {
      return t_[at + 3] == "*" && ((axis(at, "blockIdx") == d && axis(at + 4, "blockDim") == d) ||
                                   (axis(at, "blockDim") == d && axis(at + 4, "blockIdx") == d));
    };
    if (d >= 0 && t_[k - 1].in("= ( [ , return") && t_[k + 11].in("; ) ] , + -") &&
        ((is_product(k) && t_[k + 7] == "+" && axis(k + 8, "threadIdx") == d) ||
         (axis(k, "threadIdx") == d && t_[k + 3] == "+" && is_product(k + 4)))) {
      put(t_[k], cat("((uint)get_global_id(", d, "))"));
      return k + 10;
    }
    for (const auto& pair : {std::pair{"threadIdx", "get_local_id"},
                             {"blockIdx", "get_group_id"},
                             {"blockDim", "get_local_size"},
                             {"gridDim", "get_num_groups"}}) {
      const char *const name = pair.first, *const function = pair.second;
      if (t_[k] == name && t_[k + 1] != "." && t_[k - 1].in("= ( , return") && t_[k + 1].in("; ) ,") &&
          !is_declared(name)) {
        const auto along = [&](int each) { return cat("(uint)", function, "(", each, ")"); };
        put(t_[k], cat("((", cuda_vector_name("uint3"), "){", along(0), ",", along(1), ",", along(2), "})"));
        return k;
      }
      if (axis(k, name) < 0) continue;
      put(t_[k], cat("((uint)", function, "(", d, "))"));
      return k + 2;
    }
    return none;
  }

  const Tokens& t_;
  bool cuda_, float_literals_;
  std::vector<Token> out_;
  Range skipped_ = {none, none};
  std::map<std::size_t, std::string> replacements_;  ///< For symbols still to come.
};

}  // namespace

std::string cuda_vector_name(std::string name) {
  if (name.empty() || name.back() < '1' || name.back() > '4') return "";
  if (name == "dim3") name = "uint3";
  if (const std::size_t at = name.find("longlong"); at != none) name.erase(at, 4);
  const int lanes = name.back() - '0';
  const std::optional<DType> pair = builtin_type(name.substr(0, name.size() - 1) + '2');
  if (!pair || pair->kind() != DType::Kind::vector) return "";
  if (lanes % 2 == 0) return name;
  std::vector<Field> fields;
  fields.reserve(lanes);
  for (int k = 0; k < lanes; ++k) fields.push_back({cat("xyz"[k]), pair->element()});
  return DType::structure("packed_" + name, std::move(fields)).name();
}

bool is_result_type(const Tokens& t, std::size_t k) {
  return t[k - 1] == "->" && t[k - 2].in(") mutable noexcept") &&
         (is_keyword(t[k].text) || is_cpp_keyword(t[k].text) || t[k + 1].in("{ ::"));
}

bool has_cuda_keywords(const std::vector<Token>& tokens) {
  return std::any_of(tokens.begin(), tokens.end(), [](const Token& token) {
    return token.text.starts_with("__") &&
           token.in("__global__ __device__ __host__ __shared__ __constant__ __forceinline__");
  });
}

Tokens normalize(const Tokens& tokens, Language language, bool float_literals, const SourceMap& map) {
  return {Normalizer(tokens, language == Language::cuda, float_literals).run(), map};
}

}  // namespace isokern::language
