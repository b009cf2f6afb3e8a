#include "language/divergence.hpp"

#include <algorithm>

#include "language/call_graph.hpp"
#include "language/variation.hpp"

namespace isokern::language {

Divergence::Divergence(const Syntax& syntax, const Unit& unit)
    : Meetings(syntax, unit), stepped(storing_routines), is_certain(!stepped.empty()) {
  // The CPU's items wait only for those that have not returned, wherever they are.
  if (unit.to_opencl() && !routines.empty()) find_parting(syntax);
  for (std::size_t known = 0; known != stepped.size();) {
    known = stepped.size();
    for (const Node& node : syntax.nodes) {
      if (!stepped.contains(node.routine) || !is_meeting(node)) continue;
      for (const Routine* callee : syntax.bodies(node)) stepped.insert(callee);
    }
  }
  stepped.erase(nullptr);
}

void Divergence::find_parting(const Syntax& syntax) {
  const Tokens& t = syntax.pieces[0];
  const Variation variation(syntax, *this, false);
  // A barrier is meant for all, but a warp's function is often meant for some.
  const bool has_warps = std::ranges::any_of(t.list(), is_warp_function);
  std::map<const Routine*, std::size_t> last_meeting;
  for (const Node& node : syntax.nodes) {
    if (!is_meeting(node)) continue;
    last_meeting[node.routine] = node.at;
    if (variation.is_settled && !variation.is_partial(node.statement) && !variation.is_chosen(node)) continue;
    stepped.insert(node.routine);
    is_certain |= has_warps;
  }
  for (const Statement& statement : syntax.statements) {
    const bool leaves = statement.kind == Statement::Kind::jump && t[statement.range.begin].in("return goto");
    if (!leaves || statement.range.end > last_meeting[statement.routine] || !variation.is_partial(&statement))
      continue;
    stepped.insert(statement.routine);
    is_certain |= t[statement.range.begin] == "return";
  }
}

}  // namespace isokern::language
