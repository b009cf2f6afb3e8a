#include <algorithm>

#include "core/text.hpp"
#include "language/check_site.hpp"
#include "language/halves.hpp"
#include "language/meaning.hpp"
#include "language/unit.hpp"
#include "language/uses.hpp"

namespace isokern::language {
namespace {

class MemoryChecker {
 public:
  MemoryChecker(const Syntax& syntax, const Unit& unit, Edits& edits)
      : syntax_(syntax), unit_(unit), edits_(edits) {}

  void pointers() {
    for (const Node& node : syntax_.nodes) {
      if (!node.is_evaluated || node.parts.empty() || !node.statement) continue;
      const Token& token = syntax_.token(node);
      const Node& first = *node.parts[0];
      const bool follows = (node.kind == Node::Kind::prefix && token == "*") ||
                           (node.kind == Node::Kind::member && token == "->");
      const bool is_atomic = node.is_builtin && token.text.starts_with("atom");
      if (((follows && !use_of(syntax_, node).address) || is_atomic) && first.type.is_address())
        edits_.wrap(first, checked("+($0)", first, 1, token));
      if (node.is_builtin && (token.text.starts_with("vload") || token.text.starts_with("vstore")))
        vector_access(node);
    }
  }

  void groups() {
    const bool has_local_memory =
        std::ranges::any_of(unit_.file().list(), [](const Token& token) { return token == "__local"; });
    for (const Node& node : syntax_.nodes) {
      if (!node.is_evaluated || !node.statement) continue;
      if (node.is_builtin && syntax_.token(node).in("barrier work_group_barrier wait_group_events"))
        edits_.wrap(node, cat("ik_check_barrier(", node.at, ", ", site(syntax_.token(node)), ", $0)"));
      if (has_local_memory && may_be_local(node)) access(node);
    }
    const Tokens& t = unit_.file();
    for (const Statement& statement : syntax_.statements) {
      if (unit_.is_cuda_text() && statement.kind == Statement::Kind::jump &&
          t[statement.range.begin] == "return" && !statement.value)
        edits_.replace(0, statement.range, "{ ik_check_return(); $0 }", {statement.range});
      std::string notes;
      for (const Variable* variable : statement.variables) {
        const std::string& name = t[variable->name].text;
        if (is_local(*variable))
          notes += cat("ik_check_local(&", name, ", sizeof(", name, "), ", string_literal(name), ");");
      }
      if (!notes.empty()) edits_.replace(0, statement.range, "$0" + notes, {statement.range});
    }
  }

 private:
  std::string site(const Token& token) const { return check_site(*unit_.map, token); }
  const std::string& name_of(const Variable& variable) const {
    return unit_.pieces[variable.piece][variable.name].text;
  }

  static bool is_local(const Variable& variable) {
    const CType* item = &variable.type;
    while (item->kind == CType::Kind::array) item = item->inner.get();
    return item->space == Space::local;
  }

  // The array or parameter from which a pointer comes. By itself, one that is far outside tells nothing.
  const Variable* origin_of(const Node& pointer, std::size_t depth = 0) const {
    const Node& node = pointer.bare();
    if (const Variable* variable = node.variable) {
      const auto is_set_anew = [&](const Node* use) {
        const PlaceUse place = use_of(syntax_, *use);
        return place.address || place.is_bound ||
               (place.assignment && syntax_.token(*place.assignment) == "=");
      };
      if (variable->type.kind == CType::Kind::array) return variable;
      if (variable->type.kind != CType::Kind::pointer || std::ranges::any_of(variable->uses, is_set_anew))
        return nullptr;
      if (variable->is_parameter || !variable->initializer || depth > limit::nesting) return variable;
      const Variable* further = origin_of(*variable->initializer, depth + 1);
      return further ? further : variable;
    }
    const Token& token = syntax_.token(node);
    if (node.kind == Node::Kind::prefix && token == "&") {
      const Node& item = node.parts[0]->bare();
      return item.kind == Node::Kind::subscript ? origin_of(*item.parts[0], depth) : nullptr;
    }
    const bool moves = node.kind == Node::Kind::cast || token.in("+ - ++ --") ||
                       (node.kind == Node::Kind::subscript && node.type.kind == CType::Kind::array);
    const auto address =
        std::ranges::find_if(node.parts, [](const Node* part) { return part->type.is_address(); });
    return moves && address != node.parts.end() ? origin_of(**address, depth) : nullptr;
  }

  std::string checked(const std::string& address, const Node& pointer, int count, const Token& token) const {
    const Variable* origin = origin_of(pointer);
    const auto hides = [&](const Variable& other) {
      return &other != origin && other.name != none && other.routine == pointer.routine &&
             name_of(other) == name_of(*origin);
    };
    const std::string name =
        origin && std::ranges::none_of(syntax_.variables, hides) ? name_of(*origin) : "0";
    return cat("ik_check_at(", address, ", ", count, ", ", name, ", ", string_literal(name), ", ",
               site(token), ")");
  }

  void vector_access(const Node& node) {
    const Token& token = syntax_.token(node);
    const std::optional<HalfAccess> halves = HalfAccess::named(token.text);
    const std::size_t digits = token.text.find_first_of("123456789");
    if (node.parts.size() < 2 || (!halves && digits == none)) return;
    const int lanes = halves ? halves->lanes : std::stoi(token.text.substr(digits, 2));
    const Node &offset = *node.parts.end()[-2], &pointer = *node.parts.back();
    edits_.replace(
        node.piece, {offset.range.begin, pointer.range.end},
        "0, " + checked(cat("($1) + (long)($0) * ", halves ? halves->stride : lanes), pointer, lanes, token),
        {offset.range, pointer.range});
  }

  // A whole access to memory that is not known to be of another kind. Volatile memory is meant to be shared.
  bool may_be_local(const Node& node) const {
    const bool is_place = node.kind == Node::Kind::subscript || node.kind == Node::Kind::member ||
                          node.kind == Node::Kind::name ||
                          (node.kind == Node::Kind::prefix && syntax_.token(node) == "*");
    const Node* user = node.grouped().parent;
    if (!is_place || !node.type.is_known() || node.type.kind == CType::Kind::array || node.type.is_volatile ||
        (user && whole_of(syntax_, *user) == &node.grouped()))
      return false;
    if (node.kind == Node::Kind::member && node.parts[0]->type.kind == CType::Kind::value &&
        unit_.file()[node.at + 1].text.size() > 1)
      return false;  // Swizzles have no address.
    if (const Variable* holder = holder_of(syntax_, node)) return is_local(*holder);
    const Node* pointed = &node;
    while (const Node* whole = whole_of(syntax_, *pointed)) pointed = whole;
    if (pointed->kind == Node::Kind::call || pointed->parts.empty() || !pointed->parts[0]->type.is_address())
      return false;
    return node.type.space == Space::local || (unit_.is_cuda_text() && node.kind != Node::Kind::member);
  }

  void access(const Node& node) {
    const PlaceUse use = use_of(syntax_, node);
    if (use.address || use.is_bound) return;
    const bool reads = !use.assignment || syntax_.token(*use.assignment) != "=";
    edits_.wrap(node, cat("ik_check_access($0, ", int(reads), ", ", int(use.assignment != nullptr), ", ",
                          site(unit_.file()[node.range.begin]), ")"));
  }

  const Syntax& syntax_;
  const Unit& unit_;
  Edits& edits_;
};

}  // namespace

void check_memory(const Syntax& syntax, const Unit& unit, Edits& edits, bool whole_kernels) {
  MemoryChecker checker(syntax, unit, edits);
  if (whole_kernels) checker.groups();
  checker.pointers();
}

}  // namespace isokern::language
