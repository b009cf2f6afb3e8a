#include "language/range_guard.hpp"

#include "language/call_graph.hpp"

namespace isokern::language {
namespace {

bool spells(const Tokens& t, Range range, std::string_view text) {
  std::string joined;
  for (std::size_t k = range.begin; k < range.end && joined.size() <= text.size(); ++k) joined += t[k].text;
  return joined == text;
}

bool has_effects(const Unit& unit, Range range) {
  const Tokens& t = unit.file();
  for (std::size_t k = range.begin; k < range.end; ++k) {
    const bool only_asks =
        is_work_item_function(t[k]) && t[k].text.starts_with("get_") && !unit.outline.defines(t[k]);
    if (t[k].assigns() || t[k].in("++ -- {") || (t[k].is_word() && t[k + 1] == "(" && !only_asks))
      return true;
  }
  return false;
}

bool is_arithmetic_on(const Tokens& t, Range range, const std::set<std::string>& names) {
  for (std::size_t k = range.begin; k < range.end; ++k) {
    if (!names.contains(t[k].text) && !t[k].in("+ - * ( )") && !evaluate(std::span(&t[k], 1))) return false;
  }
  return range.begin < range.end;
}

}  // namespace

std::optional<RangeGuard> find_range_guard(const Unit& unit, const FunctionOutline& kernel,
                                           const std::set<std::string>& integers) {
  const Tokens& t = unit.file();
  std::map<std::string, DType> indices;
  std::size_t k = kernel.body + 1;
  for (std::vector<Declaration> variables; !(variables = unit.outline.read_variables(t, k)).empty(); ++k) {
    for (const Declaration& variable : variables) {
      k = expression_end(t, variable.end);
      const Range value = {variable.end + 1, k};
      const Type& type = variable.type;
      if (has_effects(unit, value) || !t[variable.end].in("= , ;") || !type.dtype || type.is_reference)
        return std::nullopt;
      if (type.dtype->is_integer() && type.dtype->size() >= 4 && type.pointers == 0 &&
          (spells(t, value, "get_global_id(0)") || spells(t, value, "((uint)get_global_id(0))"))) {
        indices[t[variable.name].text] = *type.dtype;
      }
    }
  }
  if (t[k] != "if" || t[k + 1] != "(") return std::nullopt;
  const Range condition = {k + 2, t[k + 1].partner};
  const std::size_t then = condition.end + 1, last = kernel.end - 1;
  std::size_t end = then;
  while (end < last && !t[end].in("; {")) end = t.after(end);
  end = t.after(end);
  const bool leaves =
      (spells(t, {then, end}, "return;") || spells(t, {then, end}, "{return;}")) && t[end] != "else";
  if ((!leaves && end != last) || has_effects(unit, condition)) return std::nullopt;

  const std::string_view joint = leaves ? "||" : "&&";
  std::optional<RangeGuard> found;
  for (std::size_t at = condition.begin, begin = at; at <= condition.end; at = t.after(at)) {
    if (t[at] != joint && t[at].in("|| ? ,")) return std::nullopt;
    if (t[at] != joint && at < condition.end) continue;
    const bool bracketed = t[begin] == "(" && t.after(begin) == at;
    const Range test = {begin + bracketed, at - bracketed}, bound = {test.begin + 2, test.end};
    const auto index = indices.find(t[test.begin].text);
    if (index != indices.end() && t[test.begin + 1] == (leaves ? ">=" : "<") &&
        is_arithmetic_on(t, bound, integers)) {
      found = {test, bound, index->second, !leaves};
    }
    begin = at + 1;
  }
  return found;
}

}  // namespace isokern::language
