#include "language/globals.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "language/edits.hpp"
#include "language/unit.hpp"

namespace isokern::language {
namespace {

constexpr std::int64_t global_alignment = 256, most_global_bytes = std::int64_t(1) << 40;

bool has_word(const Tokens& t, Range range, std::string_view words) {
  return std::any_of(t.list().begin() + std::ptrdiff_t(range.begin),
                     t.list().begin() + std::ptrdiff_t(range.end),
                     [&](const Token& token) { return token.in(words); });
}

std::vector<const Variable*> variables_of(const Syntax& syntax, Range definition) {
  std::vector<const Variable*> found;
  for (const Variable& variable : syntax.variables) {
    if (variable.name != none && variable.specifiers.begin == definition.begin && variable.definition.end > 0)
      found.push_back(&variable);
  }
  return found;
}

GlobalVariable described(const Unit& unit, const Variable& variable) {
  const Token& name = unit.file()[variable.name];
  const Type declared = unit.outline.read_declaration(unit.file(), variable.specifiers.begin).type;
  GlobalVariable global{.name = name.text, .has_value = variable.initializer != nullptr};
  const CType* item = &variable.type;
  for (; item->kind == CType::Kind::array; item = item->inner.get()) {
    const bool is_listed = item->count < 0 && item == &variable.type && variable.initializer;
    global.shape.push_back(is_listed ? std::ssize(variable.initializer->parts) : item->count);
  }
  if (item->kind != CType::Kind::pointer && !declared.dtype)
    unit.fail(name, "a variable at file scope must hold numbers, vectors or plain structs of those");
  global.dtype = item->kind == CType::Kind::pointer ? uint64 : declared.dtype.value_or(DType());
  global.bytes = std::int64_t(global.dtype.size());
  for (const std::int64_t extent : global.shape) {
    if (extent < 1 || extent > most_global_bytes / global.bytes)
      unit.fail(name, "an array at file scope needs a constant length, and at most 2^40 bytes");
    global.bytes *= extent;
  }
  return global;
}

}  // namespace

void find_globals(Unit& unit, const std::set<std::string>& asked_for) {
  const Tokens& t = unit.file();
  std::optional<Syntax> syntax;
  std::int64_t offset = 0;
  for (const Range range : unit.outline.variables) {
    const Declaration first = unit.outline.read_declaration(t, range.begin);
    const bool has_value = t[first.end] == "=", is_constant = first.type.space == Space::constant;
    const bool is_fixed = first.type.pointers == 0 && (has_word(t, {range.begin, first.name}, "const") ||
                                                       (is_constant && !unit.is_cuda_text()));
    if (first.type.space == Space::local || (has_value && is_fixed)) continue;
    const bool is_compiled_in = has_value && is_constant && first.type.pointers == 0;
    if (!syntax) syntax.emplace(unit, SnippetScope{});
    for (const Variable* variable : variables_of(*syntax, range)) {
      const bool is_wanted =
          !is_compiled_in || !variable->initializer || asked_for.contains(t[variable->name].text);
      const bool has_shape =
          variable->type.least_bytes() > 0 || (variable->type.inner && variable->type.inner->is_scalar());
      if (!is_wanted && (!first.type.dtype || !has_shape)) continue;
      GlobalVariable& global = unit.globals.emplace_back(described(unit, *variable));
      global.is_in_buffer = is_wanted;
      global.offset = offset;
      offset += (global.bytes + global_alignment - 1) / global_alignment * global_alignment;
    }
  }
}

void move_globals(Unit& unit) {
  if (!unit.has_globals()) return;
  const Tokens& t = unit.file();
  const Syntax syntax(unit, {});
  Edits edits;
  std::string starts;
  for (const Range range : unit.outline.variables) {
    const std::vector<const Variable*> variables = variables_of(syntax, range);
    const auto global_of = [&](const Variable* variable) {
      return unit.global_named(t[variable->name].text);
    };
    if (std::ranges::none_of(variables, global_of)) continue;
    std::vector<Range> parts = {variables[0]->specifiers};
    const auto part = [&](Range tokens) { return parts.push_back(tokens), cat("$", parts.size() - 1, " "); };
    for (std::size_t k = parts[0].begin; k < parts[0].end; k = t.after(k)) {
      if (t[k].in("static extern volatile __constant __global")) edits.replace(0, {k, k + 1}, "");
    }
    std::string text = cat("typedef $0 ik_base", range.begin, ";");
    for (const Variable* variable : variables) {
      const GlobalVariable* global = global_of(variable);
      const std::string type = cat("ik_type", variable->name), start = cat("ik_start", variable->name);
      const Range value = {variable->declarator.end, variable->definition.end};
      if (!global) {
        text += cat("const ik_base", range.begin, " ", part(variable->definition), ";");
        continue;
      }
      text +=
          cat("typedef ik_base", range.begin, " ", part({variable->declarator.begin, variable->name}), type);
      for (const std::int64_t extent : global->shape) text += cat("[", extent, "]");
      text += ";";
      const std::string place = cat("(ik_globals(ik_item_state) + ", global->offset, ")");
      for (const Node* use : variable->uses)
        edits.replace(0, use->range,
                      cat("(*(__global ", has_word(t, parts[0], "volatile") ? "volatile " : "", type, "*)",
                          place, ")"));
      if (!global->has_value) continue;
      text += cat("const ", type, " ", start, part(value), ";");
      starts += cat("if (ik_which == ", global - unit.globals.data(), ") memcpy(", place, ", &", start, ", ",
                    global->bytes, ");");
    }
    edits.replace(0, range, text, parts);
  }
  edits.apply(unit);
  std::vector<Token> tokens = unit.file().list();
  for (Token& token : builtin_tokens(
           cat("__kernel void ", start_globals_kernel, "(int ik_which) {", starts, "}"), tokens.back().at))
    tokens.push_back(std::move(token));
  unit.pieces[0] = Tokens(std::move(tokens), *unit.map);
  unit.outline.read_types(unit.file());
  unit.outline.read_file_scope(unit.file());
}

}  // namespace isokern::language
