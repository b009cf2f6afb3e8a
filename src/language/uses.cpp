#include "language/uses.hpp"

#include <algorithm>

#include "language/unit.hpp"

namespace isokern::language {
namespace {

bool is_dereference(const Syntax& syntax, const Node& node) {
  return node.kind == Node::Kind::subscript ||
         (node.kind == Node::Kind::prefix && syntax.token(node) == "*") ||
         (node.kind == Node::Kind::member && syntax.token(node) == "->");
}

// Whether the parent's value is the operand itself, or one of its operands is.
bool passes_on(const Node& parent, const Node& operand) {
  return parent.kind == Node::Kind::group ||
         (parent.kind == Node::Kind::comma && parent.parts[1] == &operand) ||
         (parent.kind == Node::Kind::conditional && parent.parts[0] != &operand);
}

// Only a cast can make a reference to const write.
bool casts_const_away(const Syntax& syntax) {
  return std::any_of(syntax.variables.begin(), syntax.variables.end(), [&](const Variable& variable) {
    if (!variable.type.is_reference || !variable.type.is_const) return false;
    return std::any_of(variable.uses.begin(), variable.uses.end(), [&](const Node* use) {
      const Node* node = use;
      while (node->parent && node->parent->kind != Node::Kind::cast) node = node->parent;
      const CType* to = node->parent ? &node->parent->type : nullptr;
      return to && (to->is_reference ? !to->is_const : to->is_address() && !to->inner->is_const);
    });
  });
}

class PointerFlow {
 public:
  explicit PointerFlow(const Syntax& syntax) : syntax_(syntax) {}

  bool writes(const Variable& start) {
    follow(start);
    while (!waiting_.empty()) {
      const Variable& variable = *waiting_.back();
      waiting_.pop_back();
      const std::string& name = syntax_.pieces[variable.piece][variable.name].text;
      if (is_named_unread(syntax_, variable, name) && !points_at_const(variable.type)) return true;
      for (const Node* use : variable.uses) {
        if (use->is_evaluated && writes(*use)) return true;
      }
    }
    return false;
  }

 private:
  static bool points_at_const(const CType& type) {
    const CType* item = type.is_address() ? type.inner.get() : nullptr;
    while (item && item->kind == CType::Kind::array) item = item->inner.get();
    return item && item->is_const;
  }

  // False if the variable is no place for a pointer that can be followed.
  bool follow(const Variable& variable) {
    if (seen_.insert(&variable).second) waiting_.push_back(&variable);
    return variable.is_private &&
           (variable.type.kind == CType::Kind::pointer || variable.type.kind == CType::Kind::generic);
  }

  bool writes(const Node& start) {
    for (const Node* pointer = &start;;) {
      const Node* parent = pointer->parent;
      const bool if_lost = !points_at_const(pointer->type);
      if (pointer->initializes) return !follow(*pointer->initializes) && if_lost;
      if (!parent) return if_lost && pointer->statement && pointer->statement->kind == Statement::Kind::jump;
      const Token& op = syntax_.token(*parent);
      if (is_dereference(syntax_, *parent)) {
        const PlaceUse use = use_of(syntax_, *parent);
        if (use.assignment || (use.is_bound && (if_lost || syntax_.has_writing_references))) return true;
        if (!use.address) return false;
        pointer = use.address;
      } else if (parent->kind == Node::Kind::call) {
        return passes(*parent, *pointer, if_lost);
      } else if (parent->kind == Node::Kind::assignment && parent->parts[1] == pointer) {
        const Variable* to = parent->parts[0]->bare().variable;
        if (!(to && follow(*to)) && if_lost) return true;
        pointer = parent;
      } else if (parent->kind == Node::Kind::braces || (parent->kind == Node::Kind::prefix && op == "&")) {
        return if_lost;
      } else if (passes_on(*parent, *pointer) || parent->kind == Node::Kind::cast ||
                 parent->kind == Node::Kind::assignment ||
                 (op.in("+ - ++ -- & |") &&
                  !(parent->parts.size() == 2 && parent->parts[0]->type.is_address() &&
                    parent->parts[1]->type.is_address()))) {
        pointer = parent;
      } else {
        return false;
      }
    }
  }

  bool passes(const Node& call, const Node& pointer, bool if_lost) {
    const std::string& name = syntax_.token(call).text;
    const std::size_t index = std::find(call.parts.begin(), call.parts.end(), &pointer) - call.parts.begin();
    if (call.is_builtin) {
      if (name.starts_with("vload") || name == "printf" || (name.starts_with("async_") && index == 1))
        return false;
      return if_lost || name.starts_with("atom") || name.starts_with("vstore") || !math_shape(name).empty();
    }
    const std::vector<const Routine*> bodies = syntax_.bodies(call);
    bool is_lost = bodies.empty() || index < std::size_t(call.has_object);
    for (const Routine* routine : bodies)
      is_lost = is_lost || !follow(*routine->parameters[index - call.has_object]);
    return is_lost && if_lost;
  }

  const Syntax& syntax_;
  std::set<const Variable*> seen_;
  std::vector<const Variable*> waiting_;
};

}  // namespace

const Node* whole_of(const Syntax& syntax, const Node& place) {
  if (place.parts.empty()) return nullptr;
  const Node* first = place.parts[0];
  if (place.kind == Node::Kind::group || (place.kind == Node::Kind::member && syntax.token(place) == "."))
    return first;
  const bool holds_items = first->type.kind == CType::Kind::array || first->type.is_vector();
  return holds_items && is_dereference(syntax, place) ? first : nullptr;
}

const Variable* holder_of(const Syntax& syntax, const Node& place) {
  const Node* node = &place;
  while (const Node* whole = whole_of(syntax, *node)) node = whole;
  return node->variable;
}

PlaceUse use_of(const Syntax& syntax, const Node& start) {
  if (!start.is_evaluated) return {};
  for (const Node* place = &start;; place = place->parent) {
    const Node* parent = place->parent;
    if (place->is_bound || (place->is_viewed && casts_const_away(syntax))) return {.is_bound = true};
    if (parent && (whole_of(syntax, *parent) == place || passes_on(*parent, *place))) continue;
    if (place->type.kind == CType::Kind::array) return {.address = place};
    if (!parent) return {};
    const Token& op = syntax.token(*parent);
    const bool is_unary = parent->kind == Node::Kind::prefix || parent->kind == Node::Kind::postfix;
    if ((parent->kind == Node::Kind::assignment && parent->parts[0] == place) || (is_unary && op.in("++ --")))
      return {.assignment = parent};
    if (is_unary && op == "&") return {.address = parent};
    // An operator of the user's may take its operands by reference, and an unknown member may be an array.
    const auto is_class = [](const Node* part) {
      return part->type.record || part->type.is_vector() || !part->type.is_known();
    };
    const bool is_operator = is_unary || parent->kind == Node::Kind::binary ||
                             parent->kind == Node::Kind::subscript || parent->kind == Node::Kind::assignment;
    return {.is_bound = (is_operator && syntax.has_writing_operators &&
                         std::any_of(parent->parts.begin(), parent->parts.end(), is_class)) ||
                        (place->kind == Node::Kind::member && !place->type.is_known())};
  }
}

bool is_named_unread(const Syntax& syntax, const Variable& variable, std::string_view name) {
  return std::any_of(syntax.unread.begin(), syntax.unread.end(), [&](const auto& unread) {
    const auto& [piece, range] = unread;
    if (variable.routine && variable.routine->body &&
        (piece != 0 || range.end <= variable.routine->body->range.begin ||
         range.begin >= variable.routine->body->range.end))
      return false;
    if (variable.piece != 0 && piece == 0) return false;
    const std::vector<Token>& tokens = syntax.pieces[piece].list();
    return std::any_of(tokens.begin() + range.begin, tokens.begin() + std::min(range.end, tokens.size()),
                       [&](const Token& token) { return token == name; });
  });
}

bool writes_through(const Syntax& syntax, const Variable& pointer) {
  return PointerFlow(syntax).writes(pointer);
}

}  // namespace isokern::language
