#include "codegen/translate.hpp"

#include <algorithm>

#include "codegen/language/rewrite.hpp"
#include "codegen/language/words.hpp"
#include "core/text.hpp"

namespace isokern::codegen {
namespace {

Parameter read_parameter(const Unit& unit, const Tokens& t, Range range, bool& is_const) {
  const Declaration declared = unit.outline.read_declaration(t, range.begin);
  const Type& type = declared.type;
  const Token& first = t[range.begin];
  if (declared.name == none || declared.end != range.end || type.is_reference) {
    unit.fail(first, "an argument is a type and a name, such as 'const float *x' or 'int k'");
  }
  const Token& name = t[declared.name];
  if (!type.is_known)
    unit.fail(first, cat("the type of '", name.text, "' is unknown: define it in the preamble"));
  if (!type.dtype) {
    unit.fail(first,
              cat("'", name.text, "' has no dtype: use a number, a vector or a plain struct of those"));
  }
  const int depth = type.pointers + (type.count > 0);
  if (depth > 1) unit.fail(name, cat("'", name.text, "' must be a value or a pointer to values"));
  if (type.space == Space::local) unit.fail(first, "only a Program's kernels have local memory");
  if (type.dtype->element() == float64 && !unit.target.has_double) {
    unit.fail(first, "this device has no double: use float, or another device");
  }
  is_const = type.is_const;
  return {.name = name.text, .code_name = user_name(name.text), .dtype = *type.dtype, .is_array = depth == 1};
}

// How a snippet treats the variable or item that a name starts.
struct Use {
  bool assigned = false;
  bool escapes = false;  ///< Its address is taken, or may be.
};

bool has_array_field(DType dtype, const std::string& name) {
  return std::any_of(dtype.fields().begin(), dtype.fields().end(), [&](const Field& field) {
    return (field.count > 0 && field.name == name) || has_array_field(field.dtype, name);
  });
}

Use find_use(const Unit& unit, const Tokens& t, std::size_t name, DType dtype, bool has_references) {
  std::size_t begin = name, end = name + 1;
  bool decays = false;
  for (;;) {
    if (t[end] == "[") {
      end = t.after(end);
      decays = false;
    } else if (t[end].in(". ->")) {
      decays = has_array_field(dtype, t[end + 1].text);
      end += 2;
    } else if (t[begin - 1] == "(" && t[end] == ")" &&
               (!t[begin - 2].is_word() || t[begin - 2].in("else do return"))) {
      --begin;
      ++end;
    } else {
      break;
    }
  }
  const bool may_bind =
      has_references && (t[begin - 1].in("( , = ? :") || t[end] == "(") && t[end].in(") , ; : (");
  return {t[end].assigns() || t[end].in("++ --") || t[begin - 1].in("++ --") || may_bind,
          decays || (t[begin - 1] == "&" && !unit.outline.ends_operand(t, begin - 2))};
}

// CUDA C++ can write through a reference or a method, with no sign of it where the argument is named.
bool has_references(const Unit& unit) {
  if (!unit.is_cuda_text()) return false;
  for (const Tokens& t : unit.pieces) {
    for (std::size_t k = 0; k < t.size(); ++k) {
      if (t[k].in("template class") || (t[k] == "&" && unit.outline.starts_type(t[k - 1]))) return true;
      if (t[k] == "." && t[k + 2] == "(") return true;
    }
  }
  return false;
}

void find_uses(const Unit& unit, const KernelText& text, std::vector<Parameter>& parameters) {
  std::map<std::string_view, Parameter*> by_name;
  for (Parameter& parameter : parameters) {
    parameter.item_only = parameter.is_array;
    by_name[parameter.name] = &parameter;
  }
  const bool references = has_references(unit);
  bool index_is_plain = !by_name.contains("i");
  for (std::size_t s = 0; s < text.snippets.size(); ++s) {
    const Tokens& t = unit.pieces[first_snippet + s];
    for (std::size_t k = 0; k < t.size() && text.snippets[s].sees_arguments; ++k) {
      if (!t[k].is_word() || t[k].builtin || t[k - 1].in(". ->")) continue;
      if (t[k] == "i") {
        const Use use = find_use(unit, t, k, int64, references);
        index_is_plain &= !use.assigned && !use.escapes && !unit.outline.starts_type(t[k - 1]);
      }
      const auto found = by_name.find(t[k].text);
      if (found == by_name.end()) continue;
      Parameter& parameter = *found->second;
      parameter.used = true;
      if (!parameter.is_array) continue;
      const Use use = find_use(unit, t, k, parameter.dtype, references);
      parameter.item_only &= t[k + 1] == "[" && t[k + 2] == "i" && t[k + 3] == "]" && !use.escapes;
      parameter.written |= use.assigned || use.escapes || t[k + 1] != "[";
    }
  }
  for (Parameter& parameter : parameters) parameter.item_only &= index_is_plain;
}

void spell_items(Draft& draft, const std::vector<Parameter>& parameters) {
  std::map<std::string_view, const Parameter*> items;
  for (const Parameter& parameter : parameters) {
    if (parameter.item_only) items[parameter.name] = &parameter;
  }
  const Tokens& t = draft.t;
  for (std::size_t k = 0; k < t.size(); ++k) {
    const auto found = items.find(t[k].text);
    if (found == items.end() || t[k].builtin || t[k - 1].in(". ->")) continue;
    draft.set(k, cat("(*", found->second->code_name, ")"));
    draft.drop({k + 1, k + 4});
  }
}

}  // namespace

Translation translate(const KernelText& text, const Target& target) {
  std::vector<Snippet> texts = {{"preamble", text.preamble}, {"arguments", text.arguments}};
  texts.insert(texts.end(), text.snippets.begin(), text.snippets.end());
  Unit unit(texts, text.options, text.dtypes, text.math, text.language, target);
  Translation result{.math = unit.math, .source_map = unit.map};

  const Tokens& arguments = unit.pieces[arguments_piece];
  std::set<std::string> names, constants;
  for (const Range range : arguments.split({0, arguments.size()})) {
    if (range.begin == arguments.size()) break;  // After a last comma.
    const Token& first = arguments[range.begin];
    if (names.size() == limit::arguments)
      unit.fail(first, cat("a kernel has at most ", limit::arguments, " arguments"));
    bool is_const = false;
    const Parameter& parameter =
        result.parameters.emplace_back(read_parameter(unit, arguments, range, is_const));
    if (!names.insert(parameter.name).second)
      unit.fail(first, cat("two arguments are named '", parameter.name, "'"));
    if (is_const) constants.insert(parameter.name);
    unit.need(parameter.dtype);
  }
  find_uses(unit, text, result.parameters);
  for (Parameter& parameter : result.parameters) parameter.written &= !constants.contains(parameter.name);

  const CallGraph graph(unit);
  Draft file(unit.file());
  rewrite_file(file, unit, graph, false);
  const std::string preamble = file.emit({0, unit.file().size()}, *unit.map);
  for (std::size_t s = 0; s < text.snippets.size(); ++s) {
    const Tokens& t = unit.pieces[first_snippet + s];
    Draft draft(t);
    rewrite_words(draft, unit, graph, false);
    if (text.snippets[s].sees_arguments) spell_items(draft, result.parameters);
    rewrite_vectors(draft, unit);
    insert_checks(
        draft, unit, {0, t.size()},
        std::span(result.parameters).first(text.snippets[s].sees_arguments ? result.parameters.size() : 0));
    result.snippets.push_back(draft.emit({0, t.size()}, *unit.map));
    result.cost += result.snippet_costs.emplace_back(graph.measure(t, {0, t.size()}).cost);
  }
  result.preamble = cat(unit.prologue(), preamble, unit.epilogue());
  return result;
}

}  // namespace isokern::codegen
