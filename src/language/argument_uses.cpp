#include "language/argument_uses.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "language/unit.hpp"
#include "language/uses.hpp"

namespace isokern::language {
namespace {

// Whether `i` is the item's index wherever a snippet names it.
bool index_is_plain(const Syntax& syntax, const KernelText& text) {
  const auto sees_arguments = [&](std::size_t piece) {
    return piece >= first_snippet && text.snippets[piece - first_snippet].sees_arguments;
  };
  const auto is_index = [&](const Variable& variable) {
    return sees_arguments(variable.piece) && syntax.pieces[variable.piece][variable.name] == "i";
  };
  const auto changes_index = [&](const Node& node) {
    return node.kind == Node::Kind::name && sees_arguments(node.piece) && syntax.token(node) == "i" &&
           use_of(syntax, node).may_change();
  };
  const auto may_change_index = [&](const auto& unread) {
    const Tokens& t = syntax.pieces[unread.first];
    for (std::size_t k = unread.second.begin; k < unread.second.end; ++k) {
      if (t[k] == "i" && !(t[k - 1] == "[" && t[k + 1] == "]")) return sees_arguments(unread.first);
    }
    return false;
  };
  return !syntax.arguments.contains("i") &&
         std::none_of(syntax.variables.begin(), syntax.variables.end(), is_index) &&
         std::none_of(syntax.nodes.begin(), syntax.nodes.end(), changes_index) &&
         std::none_of(syntax.unread.begin(), syntax.unread.end(), may_change_index);
}

void find_writes(const Syntax& syntax, const Unit& unit, const Variable& array, Parameter& parameter) {
  const bool is_const = array.type.is_address() && array.type.inner->is_const;
  const bool is_unread = is_named_unread(syntax, array, parameter.name);
  parameter.item_only &= !is_unread;
  parameter.written = is_const ? writes_through(syntax, array) : parameter.written || is_unread;
  for (const Node* name : array.uses) {
    const Node* item = name->parent;
    if (!item || item->kind != Node::Kind::subscript) continue;
    const PlaceUse use = use_of(syntax, *item);
    if (is_const && use.assignment)
      unit.fail(syntax.token(*use.assignment),
                cat("'", parameter.name, "' is declared const, so it cannot be written"));
    parameter.item_only &= !use.address;
    parameter.written |= !is_const && use.may_change();
  }
}

}  // namespace

void find_uses(const Syntax& syntax, const Unit& unit, const KernelText& text,
               std::vector<Parameter>& parameters) {
  std::map<std::string_view, Parameter*> by_name;
  const bool has_plain_index = index_is_plain(syntax, text);
  for (Parameter& parameter : parameters) {
    parameter.item_only = parameter.is_array && has_plain_index;
    by_name[parameter.name] = &parameter;
  }
  for (std::size_t s = 0; s < text.snippets.size(); ++s) {
    const Tokens& t = unit.pieces[first_snippet + s];
    for (std::size_t k = 0; k < t.size() && text.snippets[s].sees_arguments; ++k) {
      const auto found =
          t[k].is_word() && !t[k].builtin && !t[k - 1].in(". ->") ? by_name.find(t[k].text) : by_name.end();
      if (found == by_name.end()) continue;
      Parameter& parameter = *found->second;
      parameter.used = true;
      parameter.item_only &= t[k + 1] == "[" && t[k + 2] == "i" && t[k + 3] == "]";
      parameter.written |= parameter.is_array && t[k + 1] != "[";
    }
  }
  for (Parameter& parameter : parameters) {
    if (!parameter.is_array) continue;
    const auto array = syntax.arguments.find(parameter.name);
    if (array != syntax.arguments.end()) {
      find_writes(syntax, unit, *array->second, parameter);
    } else {
      parameter.written = parameter.used;
      parameter.item_only = false;
    }
  }
}

}  // namespace isokern::language
