#include <algorithm>

#include "core/text.hpp"
#include "language/rewrite.hpp"
#include "language/words.hpp"

namespace isokern::language {
namespace {

// C, unlike C++, wants a name for each.
void name_parameters(Draft& draft, const Unit& unit, std::size_t open) {
  const Tokens& t = draft.t;
  for (const Range range : t.split({open + 1, t[open].partner})) {
    if (unit.outline.read_declaration(t, range.begin).name != none) continue;
    std::size_t end = range.begin;
    while (end < range.end && t[end] != "[") end = t.after(end);
    draft.wrap({range.begin, end}, "", cat(" ik_unnamed", range.begin));
  }
}

// Whether the text said so, and lets it be used where C++ wants a constant.
bool is_constexpr(const Unit& unit, const FunctionOutline& function) {
  const Tokens& t = unit.file();
  if (unit.to_opencl() || !unit.is_cuda_text() || !t[function.name_at].is_word()) return false;
  bool is_said = false;
  for (std::size_t k = function.specifiers; k < function.name_at; ++k)
    is_said |= t[k] == "const" && t[k].builtin;
  return is_said && !cuda_arity(function.name) &&
         std::ranges::count(unit.outline.functions, function.name, &FunctionOutline::name) == 1;
}

void rewrite_function(Draft& draft, const Unit& unit, const FunctionOutline& outline,
                      const CallGraph::Function& function) {
  const Tokens& t = draft.t;
  for (std::size_t k = outline.specifiers; k < outline.name_at; k = t.after(k)) {
    if (t[k].in("static extern __kernel")) draft.set(k, "");
  }
  if (function.definitions == 0 && function.call_sites > 0) {
    unit.fail(t[outline.name_at], "this function is called but never defined");
  }
  if (function.is_recursive && (unit.to_opencl() || !unit.is_cuda_text())) {
    unit.fail(t[outline.name_at], "this function leads to recursion, which OpenCL does not allow");
  }
  const std::size_t open = outline.parameters;
  const bool takes_void = t[open + 1] == "void" && t[open + 2] == ")",
             takes_nothing = takes_void || t[open + 1] == ")";
  if (takes_void) draft.set(open + 1, "");
  draft.set(open, function.needs_item ? cat("(ik_work_item ik_item_state", takes_nothing ? "" : ", ")
                                      : cat("(", takes_nothing ? "void" : ""));
  if (unit.to_opencl() && unit.is_cuda_text()) {
    for (std::size_t k = open + 1; k < t[open].partner; k = t.after(k)) {
      if (t[k].in("& =")) unit.fail(t[k], "OpenCL devices have no references or default arguments");
    }
    if (!takes_nothing) name_parameters(draft, unit, open);
  }
  const bool overloaded = function.definitions > 1 && unit.to_opencl();
  const bool is_specialization = t[outline.begin] == "template" && t[outline.begin + 2] == ">";
  if (is_specialization) return;
  // As a template it stays a plain function wherever a rewrite has made it call what is not constexpr.
  const bool is_constant = is_constexpr(unit, outline);
  draft.prepend(outline.specifiers,
                cat(is_constant && outline.begin == outline.specifiers ? "template <int = 0> " : "",
                    is_constant ? "constexpr " : "",
                    function.is_inlined && !function.is_recursive ? "IK_FN " : "IK_CALLED ",
                    overloaded ? "__attribute__((overloadable)) " : ""));
}

void rewrite_variable(Draft& draft, const Unit& unit, Range range) {
  const Tokens& t = draft.t;
  const Declaration variable = unit.outline.read_declaration(t, range.begin);
  if (variable.type.space == Space::local && unit.is_cuda_text()) return;
  if (!variable.type.is_const || t[variable.end] != "=" || variable.type.pointers > 0) {
    unit.fail(
        t[variable.name],
        "outside a Program, a variable at file scope must be a constant with a value: pass an array instead");
  }
  for (std::size_t k = range.begin; k < variable.name; k = t.after(k)) {
    if (t[k].in("static extern const __constant")) draft.set(k, "");
  }
  draft.prepend(range.begin, "IK_TABLE ");
}

// In CUDA C a struct's tag is a type's name.
void name_tags(Draft& draft, const Unit& unit) {
  const Tokens& t = draft.t;
  for (std::size_t k = 0; k < t.size(); k = t.after(k)) {
    if (!t[k].in("struct union enum") || (k > 0 && !t[k - 1].in("; }"))) continue;
    std::size_t tag = k + 1;
    while (t[tag] == "__attribute__") tag = t.after(tag + 1);
    if (!t[tag].is_word() || t[tag + 1] != "{" || unit.outline.typedefs.contains(t[tag].text)) continue;
    const std::string name = user_name(t[tag].text);
    draft.prepend(k, cat("typedef ", t[k].text, " ", name, " ", name, "; "));
  }
}

}  // namespace

void rewrite_file(Draft& draft, Unit& unit, const CallGraph& graph, bool whole_kernels) {
  rewrite_words(draft, unit, graph, whole_kernels);
  rewrite_vectors(draft, unit);
  for (const FunctionOutline& function : unit.outline.functions) {
    rewrite_function(draft, unit, function, graph.at(function.name));
    if (function.body != none) insert_checks(draft, unit, {function.body, function.end});
  }
  for (const Range range : unit.outline.variables) rewrite_variable(draft, unit, range);
  if (unit.is_cuda_text() && unit.to_opencl()) name_tags(draft, unit);
}

}  // namespace isokern::language
