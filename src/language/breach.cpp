#include "language/breach.hpp"

#include <set>

#include "core/text.hpp"
#include "language/unit.hpp"

namespace isokern::language {
namespace {

// Empty for a built-in that keeps the promise. `type` is its result's.
std::string breach_by(const std::string& name, const CType& type) {
  if ((name.starts_with("native_") || name.starts_with("half_")) && !math_shape(name).empty())
    return cat(name, " is the vendor's function: use isokern's own, without the prefix");
  if (is_listed(name, "clock clock64") && type.is_known()) return "it reads a clock";
  const std::string_view operation = std::string_view(name).substr(name.find('_') + 1);
  const bool is_atomic = name.starts_with("atom_") || name.starts_with("atomic_");
  if (!is_atomic || !is_listed(operation, "add sub inc dec min max xchg cmpxchg") || type.is_whole())
    return "";
  return cat(type.is_known() ? "an atomic operation on reals" : "an atomic operation on what may be reals",
             " depends on the order of the threads");
}

// By name, so that overloads count together. Methods and operators may be called without being named.
class ReachedRoutines {
 public:
  ReachedRoutines(const Syntax& syntax, const std::string& kernel) : names_{kernel} {
    for (const auto& [piece, range] : syntax.unread) {
      for (std::size_t k = range.begin; k < range.end; ++k) names_.insert(syntax.pieces[piece][k].text);
    }
    for (std::size_t known = 0; known != names_.size();) {
      known = names_.size();
      for (const Node& node : syntax.nodes) {
        if ((node.kind == Node::Kind::call || node.kind == Node::Kind::name) && has(node.routine))
          names_.insert(syntax.token(node).text);
      }
    }
  }

  bool has(const Routine* routine) const {
    return !routine || routine->owner || routine->name.starts_with("operator") ||
           names_.contains(routine->name);
  }

 private:
  std::set<std::string> names_;
};

}  // namespace

std::string find_breach(const Syntax& syntax, const Unit& unit, const std::string& kernel) {
  if (unit.math == Math::native)
    return "it is built with native math, by its `math` or by a fast-math option";
  std::optional<ReachedRoutines> reached;
  for (const Node& node : syntax.nodes) {
    if (!node.is_builtin && !node.is_open) continue;
    const Token& token = syntax.token(node);
    const std::string breach = breach_by(token.text, node.type);
    if (breach.empty()) continue;
    if (!reached) reached.emplace(syntax, kernel);
    if (reached->has(node.routine)) return unit.map->show(token.at, breach);
  }
  for (const auto& [piece, range] : syntax.unread) {
    for (std::size_t k = range.begin; k < range.end; ++k) {
      const Token& token = syntax.pieces[piece][k];
      const std::string breach = unit.outline.defines(token) ? "" : breach_by(token.text, {});
      if (!breach.empty()) return unit.map->show(token.at, breach);
    }
  }
  return "";
}

}  // namespace isokern::language
