#include "language/outline.hpp"

#include <algorithm>
#include <utility>

#include "isokern/error.hpp"
#include "language/macros.hpp"
#include "language/words.hpp"

namespace isokern::language {
namespace {

std::size_t skip_attributes(const Tokens& t, std::size_t k) {
  while (t[k] == "__attribute__") k = t.after(k + 1);
  return k;
}

bool is_name(const Token& token) { return token.is_word() && !is_keyword(token.text); }

}  // namespace

std::optional<Type> Outline::find_type(const Token& word) const {
  if (!word.is_word()) return std::nullopt;
  if (const auto own = typedefs.find(word.text); own != typedefs.end() && !word.builtin) return own->second;
  if (const auto tag = tags.find(word.text); cuda_ && tag != tags.end() && !word.builtin) return tag->second;
  if (const auto given = given_structs.find(word.text); given != given_structs.end()) {
    return Type{.dtype = given->second, .is_known = true};
  }
  const std::optional<DType> dtype = builtin_type(word.text);
  return dtype ? std::optional(Type{.dtype = dtype, .is_known = true}) : std::nullopt;
}

bool Outline::starts_type(const Token& word) const {
  return word.is_word() && (is_qualifier(word.text) || is_type_keyword(word.text) ||
                            word.in("struct union enum") || find_type(word));
}

Type Outline::read_specifiers(const Tokens& t, std::size_t& k) const {
  Type type;
  std::string keywords;
  bool is_const = false, named = false;
  Space space = Space::unstated;
  for (k = skip_attributes(t, k); t[k].is_word(); k = skip_attributes(t, k + 1)) {
    const Token& word = t[k];
    if (is_qualifier(word.text)) {
      is_const |= word.in("const __constant");
      space = word == "__global"     ? Space::global
              : word == "__local"    ? Space::local
              : word == "__constant" ? Space::constant
                                     : space;
    } else if (is_type_keyword(word.text)) {
      keywords += word.text + ' ';
    } else if (named || !keywords.empty()) {
      break;
    } else if (word.in("struct union enum")) {
      named = true;
      std::size_t next = skip_attributes(t, k + 1);
      if (is_name(t[next])) {
        const auto tag = tags.find(t[next].text);
        type = tag != tags.end() ? tag->second : find_type(t[next]).value_or(Type{});
        k = next++;
      }
      if (t[next] == "{") {
        const auto body = bodies_.find(&t[next]);
        type = body == bodies_.end() ? Type{.is_known = true} : body->second;
        k = t[next].partner;
      }
      if (word == "enum") type = {.dtype = int32, .is_known = true};
    } else if (is_keyword(word.text)) {
      break;
    } else {
      named = true;
      type = find_type(word).value_or(Type{});
    }
  }
  if (!keywords.empty()) type = {.dtype = keyword_type(keywords), .is_known = true};
  type.is_const |= is_const;
  if (space != Space::unstated) type.space = space;
  return type;
}

Declaration Outline::read_declarator(const Tokens& t, std::size_t k, Type base) const {
  Declaration result{.type = base, .begin = k};
  Type& type = result.type;
  for (; t[k].in("* &") || is_qualifier(t[k].text); k = skip_attributes(t, k + 1)) {
    type.pointers += t[k] == "*";
    type.is_reference |= t[k] == "&";
  }
  if (is_name(t[k])) {
    result.name = k++;
  } else if (t[k] == "(" && t[k + 1] == "*" && is_name(t[t[k].partner - 1])) {  // float (*rows)[4]
    result.name = t[k].partner - 1;
    ++type.pointers;
    for (k = t.after(k); t[k] == "[";) k = t.after(k);
  }
  for (; t[k] == "["; k = t.after(k)) {
    const std::int64_t length =
        evaluate(std::span(t.list()).subspan(k + 1, t[k].partner - k - 1)).value_or(0);
    const bool fits = length > 0 && length < 1 << 30 && type.count < 1 << 30;
    type.count = fits ? std::max<std::size_t>(type.count, 1) * length : none;
  }
  result.end = skip_attributes(t, k);
  return result;
}

Declaration Outline::read_declaration(const Tokens& t, std::size_t k) const {
  const Type base = read_specifiers(t, k);
  return read_declarator(t, k, base);
}

std::size_t angle_end(const Tokens& t, std::size_t k) {
  for (int depth = 0, steps = 0; k < t.size() && steps < 256 && !t[k].closes() && t[k] != ";";
       k = t.after(k), ++steps) {
    depth += t[k] == "<" ? 1 : t[k] == ">" ? -1 : t[k] == ">>" ? -2 : 0;
    if (depth <= 0) return k;
  }
  return none;
}

std::size_t expression_end(const Tokens& t, std::size_t k) {
  for (int open = 0; k < t.size() && !t[k].closes() && !t[k].in(", ;"); k = t.after(k)) {
    open += t[k] == "?" ? 1 : t[k] == ":" ? -1 : 0;
    if (open < 0) break;
  }
  return k;
}

std::vector<Declaration> Outline::read_variables(const Tokens& t, std::size_t k) const {
  std::vector<Declaration> found;
  const bool starts_statement = k == 0 || t[k - 1].in("; { }") || (t[k - 1] == "(" && t[k - 2] == "for");
  if (!starts_statement || !(starts_type(t[k]) || t[k].in("typedef __attribute__"))) return found;
  k += t[k] == "typedef";
  const Type base = read_specifiers(t, k);
  do {
    const Declaration variable = read_declarator(t, k, base);
    if (variable.name == none) break;
    found.push_back(variable);
    k = expression_end(t, variable.end);
  } while (t[k++] == ",");
  return found;
}

std::size_t Outline::operand_end(const Tokens& t, std::size_t k) const {
  while (t[k].in("+ - ! ~ * & ++ --") || (t[k] == "sizeof" && t[k + 1] != "(") ||
         (cast_at(t, k) && t[t.after(k)] != "{")) {
    k = t.after(k);
  }
  if (k >= t.size() || t[k].closes()) return k;
  for (k = t.after(k); t[k].in("( [ { . -> :: ++ --");)
    k = t[k].in(". -> ::") && t[k + 1].is_word() ? k + 2 : t.after(k);
  return k;
}

std::optional<Type> Outline::cast_at(const Tokens& t, std::size_t k) const {
  if (t[k] != "(" || !starts_type(t[k + 1])) return std::nullopt;
  if (t[k - 1].is_word() && !t[k - 1].in("return else do case")) return std::nullopt;
  const Declaration inside = read_declaration(t, k + 1);
  return inside.name == none && inside.end == t[k].partner ? std::optional(inside.type) : std::nullopt;
}

bool Outline::ends_operand(const Tokens& t, std::size_t k) const {
  const Token& token = t[k];
  if (token == ")")
    return !cast_at(t, token.partner) && !t[std::size_t(token.partner) - 1].in("if while for switch");
  if (token.is_word()) return token.in("true false") || (!is_keyword(token.text) && !find_type(token));
  return token.in("] ++ --") || (token.kind != Token::Kind::symbol && token.kind != Token::Kind::end);
}

void Outline::read_struct(const Tokens& t, std::size_t k, bool in_typedef) {
  const std::size_t tag = skip_attributes(t, k + 1), open = tag + is_name(t[tag]), close = t[open].partner;
  bool is_plain = t[k] == "struct" && tag == k + 1 && t[close + 1] != "__attribute__";
  std::vector<Field> members;
  for (std::size_t at = open + 1; at < close; ++at) {
    const std::size_t first = at;
    const Type base = read_specifiers(t, at);
    for (;; ++at) {
      const Declaration member = read_declarator(t, at, base);
      at = member.end;
      const Type& type = member.type;
      if (member.name != none) (t[at] == "(" ? names : fields).insert(t[member.name].text);
      if (member.name != none && type.dtype && type.pointers == 0 && type.count != none && t[at].in(", ;")) {
        members.push_back({t[member.name].text, *type.dtype, type.count});
      } else if (t[at] != "(" && at > first) {
        is_plain = false;
      }
      if (t[at] != ",") break;
    }
    for (std::size_t word = first; word < at; word = t.after(word))
      is_plain &= !t[word].in("__attribute__ static");
    while (at < close && !t[at].in("; {")) at = t.after(at);
    at = t.after(at) - 1;
  }
  const std::size_t alias = skip_attributes(t, close + 1);
  const Token& name = in_typedef && is_name(t[alias]) && t[alias + 1].in(", ;") ? t[alias] : t[tag];
  Type type{.is_known = true};
  if (is_plain && is_name(name) && members.size() <= limit::arguments) {
    try {
      type.dtype = DType::structure(name.text, std::move(members));
    } catch (const ValueError&) {  // Too large, or misnamed, for a dtype. Kernels can still use it.
      type.dtype.reset();
    }
  } else if (const auto known = DType::find(name.text); known && known->kind() == DType::Kind::structure) {
    type.dtype = known;
  }
  bodies_[&t[open]] = type;
  if (open == tag) return;
  tags[t[tag].text] = type;
  for (const std::string& waiting : std::exchange(forward_[t[tag].text], {}))
    typedefs[waiting].dtype = type.dtype;
}

// Inner declarations end first, so each is read at its end, when all that it uses is known.
void Outline::read_types(const Tokens& t) {
  std::map<std::size_t, std::size_t> starts;  // by the token that ends them
  for (std::size_t k = 0; k < t.size(); ++k) {
    if (t[k].in("struct union") || (cuda_ && t[k] == "class")) {
      const std::size_t tag = skip_attributes(t, k + 1), open = tag + is_name(t[tag]);
      if (t[open] == "{") starts[t[open].partner] = k;
    } else if (t[k] == "enum" && is_name(t[k + 1]) && t[k + 2] == "{") {
      tags[t[k + 1].text] = {.dtype = int32, .is_known = true};
    } else if (t[k] == "typedef") {
      std::size_t end = k + 1;
      while (end < t.size() && !t[end].in("; typedef") && !t[end].closes()) end = t.after(end);
      if (t[end] == ";") starts[end] = k;
    }
    const auto found = starts.find(k);
    if (found == starts.end()) continue;
    const std::size_t begin = found->second;
    if (t[begin] != "typedef") {
      read_struct(t, begin, t[begin - 1] == "typedef");
      continue;
    }
    std::size_t at = begin + 1;
    const Type base = read_specifiers(t, at);
    for (const Range part : t.split({at, k})) {
      Declaration alias = read_declarator(t, part.begin, base);
      if (alias.name == none) continue;
      if (!base.is_known && t[begin + 1] == "struct")
        forward_[t[begin + 2].text].push_back(t[alias.name].text);
      alias.type.is_known = true;
      typedefs[t[alias.name].text] = alias.type;
    }
  }
  bodies_.clear();
}

std::size_t Outline::read_item(const Tokens& t, std::size_t begin) {
  std::size_t k = begin;
  if (cuda_ && t[k] == "namespace") {
    while (k < t.size() && !t[k].in("{ ;")) k = t.after(k);
    return k + 1;
  }
  if (cuda_ && t[k] == "template") {
    for (int depth = 0; (k = t.after(k)) < t.size();) {
      depth += t[k] == "<" ? 1 : t[k] == ">" ? -1 : t[k] == ">>" ? -2 : 0;
      if (depth <= 0) break;
    }
    ++k;
  }
  FunctionOutline function{.begin = begin, .specifiers = k, .name_at = none, .parameters = none};
  bool initialized = false, declares_type = false;
  for (; k < t.size() && t[k] != ";" && !t[k].closes(); k = t.after(k)) {
    const bool is_operator = cuda_ && t[k - 2] == "operator";
    function.is_kernel |= t[k] == "__kernel";
    declares_type |= t[k] == "typedef" || (cuda_ && t[k].in("using static_assert"));
    initialized |= t[k] == "=";
    if (initialized || declares_type) continue;
    if (function.parameters == none && t[k] == "(" && t[k + 1] != "*" && (is_name(t[k - 1]) || is_operator)) {
      function.parameters = k;
      function.name_at = k - 1;
    } else if (function.parameters != none && t[k] == "{") {
      function.body = k;
      k = t[k].partner;
      break;
    }
  }
  function.end = std::min(k + 1, t.size());
  if (function.parameters != none && function.name_at > function.specifiers) {
    function.name = t[function.name_at].text;
    names.insert(function.name);
    if (t[function.name_at - 1] != "::") functions.push_back(function);
  } else if (!declares_type && k > begin) {
    const Declaration variable = read_declaration(t, function.specifiers);
    if (variable.name != none && t[variable.end].in("= , ;") && t[function.specifiers] != "class") {
      names.insert(t[variable.name].text);
      variables.push_back({function.specifiers, function.end});
    }
  }
  return k + 1;
}

void Outline::read_file_scope(const Tokens& t) {
  functions.clear();
  variables.clear();
  for (std::size_t k = 0; k < t.size();) k = read_item(t, k);
}

}  // namespace isokern::language
