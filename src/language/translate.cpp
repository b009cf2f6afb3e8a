#include "language/translate.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "isokern/error.hpp"
#include "language/argument_uses.hpp"
#include "language/breach.hpp"
#include "language/meaning.hpp"
#include "language/memory_needs.hpp"
#include "language/rewrite.hpp"
#include "language/words.hpp"

namespace isokern::language {
namespace {

Parameter read_parameter(const Unit& unit, const Tokens& t, Range range) {
  const Declaration declared = unit.outline.read_declaration(t, range.begin);
  const Type& type = declared.type;
  const Token& first = t[range.begin];
  if (declared.name == none || declared.end != range.end || type.is_reference) {
    unit.fail(first, "an argument is a type and a name, such as 'const float *x' or 'int k'");
  }
  const Token& name = t[declared.name];
  if (!type.is_known && t[declared.name - 1] == "half") unit.fail(first, unsupported("__half"));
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

  return {.name = name.text, .code_name = user_name(name.text), .dtype = *type.dtype, .is_array = depth == 1};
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

// Apart from the user's text, so that none of its macros or functions reach this.
void add_computed(Translation& whole, const ComputedArguments& computed, const Target& target) {
  std::string statements = computed.statements, before, after;
  for (const auto& [parameter, value] : computed.items) {
    const std::string type = code_name(whole.parameters[parameter].dtype),
                      item = cat("ik_computed", parameter);
    before += cat(type, " ", item, "; ");
    statements += cat(item, " = ", value, ";\n");
    after += cat(type, "* const ", whole.parameters[parameter].code_name, " = &", item, "; ");
  }
  const Translation own = translate({.arguments = computed.arguments,
                                     .snippets = {{"argument", statements}},
                                     .language = Language::opencl,
                                     .is_generated = true},
                                    target);
  whole.parameters.insert(whole.parameters.end(), own.parameters.begin(), own.parameters.end());
  whole.computing = cat(before, "{", own.snippets[0], "} ", after);
  whole.cost += own.cost;
  whole.snippet_costs[0] += own.cost;
}

}  // namespace

Translation translate(const KernelText& text, const Target& target) {
  if (!text.dtypes.empty() && text.dtypes[0] == float16)
    throw TypeError("kernel text has no arithmetic on float16: use float32, with vload_half and vstore_half");
  std::vector<Snippet> texts = {{"preamble", text.preamble}, {"arguments", text.arguments}};
  texts.insert(texts.end(), text.snippets.begin(), text.snippets.end());
  Unit unit(texts, text.options, text.dtypes, text.math, text.language, target);
  Translation result{.math = unit.math, .is_generated = text.is_generated, .source_map = unit.map};

  const Tokens& arguments = unit.pieces[arguments_piece];
  std::set<std::string> names;
  for (const Range range : arguments.split({0, arguments.size()})) {
    if (range.begin == arguments.size()) break;  // After a last comma.
    const Token& first = arguments[range.begin];
    if (names.size() == limit::arguments)
      unit.fail(first, cat("a kernel has at most ", limit::arguments, " arguments"));

    const Parameter& parameter = result.parameters.emplace_back(read_parameter(unit, arguments, range));
    if (!names.insert(parameter.name).second)
      unit.fail(first, cat("two arguments are named '", parameter.name, "'"));

    unit.need(parameter.dtype);
  }
  SnippetScope scope{.operand = text.dtypes.empty() ? std::nullopt : std::optional(text.dtypes[0])};
  for (const Snippet& snippet : text.snippets) scope.sees_arguments.push_back(snippet.sees_arguments);
  const Syntax syntax(unit, scope);
  find_uses(syntax, unit, text, result.parameters);
  if (!text.is_generated) {
    result.breach = find_breach(syntax, unit);
    // Inlined, each copy in a skeleton would have its own variables for each item of the group.
    result.is_inlined = memory_needs(syntax, unit)[""].private_bytes <= 256 || !target.shares_stack;
    result.has_private_arrays = has_private_arrays(syntax);
    pin_meaning(syntax, unit, scope, false);
  }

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
  if (!text.computed.items.empty()) add_computed(result, text.computed, target);
  return result;
}

}  // namespace isokern::language
