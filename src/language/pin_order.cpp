// An operand that a later one could disturb, or be disturbed by, is put in a variable first. Other text stays
// as it is.
#include <algorithm>
#include <unordered_map>

#include "core/text.hpp"
#include "language/meaning.hpp"
#include "language/unit.hpp"
#include "language/uses.hpp"

namespace isokern::language {
namespace {

// One bit stands for all that a pointer can reach. Variables that change share the others.
struct Effects {
  static constexpr std::uint64_t memory = 1, all = ~std::uint64_t();
  std::uint64_t reads = 0, writes = 0;

  void add(const Effects& more) {
    reads |= more.reads;
    writes |= more.writes;
  }
  bool clashes(const Effects& other) const {
    return (writes & (other.reads | other.writes)) || (reads & other.writes);
  }
};

class Sequencer {
 public:
  Sequencer(const Syntax& syntax, const Unit& unit, Edits& edits)
      : syntax_(syntax), unit_(unit), edits_(edits) {}

  void run() {
    const bool has_blocks = std::any_of(syntax_.nodes.begin(), syntax_.nodes.end(),
                                        [](const Node& node) { return node.kind == Node::Kind::block; });
    for (const Variable& variable : syntax_.variables) bits_[&variable] = bit_for(variable, has_blocks);
    for (const Node& node : syntax_.nodes) {
      const Effects effects = effects_of(node);
      if (effects.reads || effects.writes) effects_[&node] = effects;
      if (effects.writes && node.is_evaluated) sequence(node);
    }
  }

 private:
  std::uint64_t bit_for(const Variable& variable, bool may_be_captured) {
    if (variable.type.is_reference || !variable.is_private)
      return variable.type.is_const && !variable.type.is_reference ? 0 : Effects::memory;
    bool is_assigned = false;
    for (const Node* node : variable.uses) {
      const PlaceUse use = use_of(syntax_, *node);
      if (use.address || use.is_bound || (use.assignment && may_be_captured)) return Effects::memory;
      is_assigned |= use.assignment != nullptr;
    }
    return is_assigned ? std::uint64_t(2) << (changing_++ % 63) : 0;
  }

  std::uint64_t bit_of(const Node& place) const {
    const Variable* holder = holder_of(syntax_, place);
    return holder ? bits_.at(holder) : Effects::memory;
  }

  Effects known(const Node& node) const {
    const auto found = effects_.find(&node);
    return found == effects_.end() ? Effects{} : found->second;
  }

  bool is_place(const Node& node) const {
    return node.kind == Node::Kind::name || node.kind == Node::Kind::subscript ||
           node.kind == Node::Kind::member ||
           (node.kind == Node::Kind::prefix && syntax_.token(node) == "*") ||
           (node.kind == Node::Kind::group && is_place(node.bare()));
  }

  bool stores(const Node& node) const {
    return node.kind == Node::Kind::assignment || node.kind == Node::Kind::postfix ||
           (node.kind == Node::Kind::prefix && syntax_.token(node).in("++ --"));
  }

  bool call_writes(const Node& call) const {
    const auto is_lent = [](const Node* part) { return part->type.is_address() || !part->type.is_known(); };
    const std::string& name = syntax_.token(call).text;
    if (call.is_builtin) {
      const std::string_view shape = math_shape(name);
      return name.starts_with("atom") || name.starts_with("vstore") || name.starts_with("async_") ||
             name.ends_with("barrier") || is_listed(name, "printf memset memcpy") ||
             (shape.find("OUT") != none && std::any_of(call.parts.begin(), call.parts.end(), is_lent));
    }
    const std::vector<const Routine*> bodies = syntax_.bodies(call);
    return bodies.empty() || std::any_of(bodies.begin(), bodies.end(), [&](const Routine* routine) {
             const Range body = routine->body->range;
             const auto is_inside = [&](const auto& unread) {
               return unread.first == 0 && unread.second.begin >= body.begin &&
                      unread.second.begin < body.end;
             };
             const bool is_measured = call.piece > 0 || body.end <= call.at;
             return !is_measured || writers_.contains(routine) ||
                    std::any_of(syntax_.unread.begin(), syntax_.unread.end(), is_inside);
           });
  }

  Effects effects_of(const Node& node) {
    Effects effects;
    if (node.kind == Node::Kind::measure) return effects;
    for (const Node* part : node.parts) effects.add(known(*part));
    bool leaves_routine = false;
    if (is_place(node) && node.kind != Node::Kind::group && node.type.kind != CType::Kind::array) {
      const Node* whole = whole_of(syntax_, node);
      if (!whole || whole->type.kind == CType::Kind::array) effects.reads |= bit_of(node);
    } else if (stores(node)) {
      const Variable* holder = holder_of(syntax_, *node.parts[0]);
      effects.writes |= holder || is_place(*node.parts[0]) ? bit_of(*node.parts[0]) : Effects::all;
      leaves_routine = !holder || !holder->is_private || holder->type.is_reference;
    } else if (node.kind == Node::Kind::call) {
      const bool takes_address = std::any_of(node.parts.begin(), node.parts.end(),
                                             [](const Node* part) { return part->type.is_address(); });
      if (!node.is_builtin || takes_address) effects.reads |= Effects::memory;
      leaves_routine = call_writes(node);
    } else if (node.kind == Node::Kind::block) {
      effects.add({Effects::memory, Effects::memory});
    }
    if (node.kind == Node::Kind::binary && syntax_.has_writing_operators &&
        (use_of(syntax_, *node.parts[0]).is_bound || use_of(syntax_, *node.parts[1]).is_bound))
      leaves_routine = true;
    if (leaves_routine) {
      if (!stores(node)) effects.writes |= Effects::memory;
      writers_.insert(node.routine);
    }
    return effects;
  }

  // The values that say where a place is.
  void add_place(const Node& place, std::vector<const Node*>& operands) const {
    std::vector<const Node*> found;
    for (const Node* node = &place; node;) {
      if (!is_place(*node)) {
        if (!node->type.is_reference && node->kind == Node::Kind::call && node->type.is_known())
          found.push_back(node);
        break;
      }
      const Node* whole = whole_of(syntax_, *node);
      for (auto part = node->parts.rbegin(); part != node->parts.rend(); ++part) {
        if (*part != whole && !(*part)->type.record) found.push_back(*part);
      }
      node = whole;
    }
    operands.insert(operands.end(), found.rbegin(), found.rend());
  }

  // Whether something else takes this node as a place, and so sees to its operands.
  bool is_taken_as_place(const Node& node) const {
    const Node* parent = node.parent;
    return node.is_bound || node.type.kind == CType::Kind::array ||
           (parent &&
            (whole_of(syntax_, *parent) == &node || (stores(*parent) && parent->parts[0] == &node) ||
             (parent->kind == Node::Kind::prefix && syntax_.token(*parent) == "&")));
  }

  std::vector<const Node*> operands_of(const Node& node) const {
    std::vector<const Node*> operands;
    const Token& op = syntax_.token(node);
    if (is_place(node)) {
      if (!is_taken_as_place(node)) add_place(node, operands);
    } else if (stores(node) || (node.kind == Node::Kind::prefix && op == "&")) {
      add_place(*node.parts[0], operands);
      // C++ has the right side of an assignment come first.
      if (node.parts.size() == 2)
        operands.insert(unit_.is_cuda_text() ? operands.begin() : operands.end(), node.parts[1]);
    } else if (node.kind == Node::Kind::call || node.kind == Node::Kind::vector ||
               (node.kind == Node::Kind::binary && (!op.in("&& ||") || node.type.is_vector())) ||
               (node.kind == Node::Kind::conditional && node.parts[0]->type.is_vector())) {
      for (const Node* part : node.parts) {
        const bool is_lent = part->is_bound || part->type.kind == CType::Kind::array ||
                             (part->is_viewed && is_place(*part)) || use_of(syntax_, *part).is_bound;
        if (is_lent && (is_place(*part) || part->type.is_reference)) {
          add_place(*part, operands);
        } else {
          operands.push_back(part);
        }
      }
    }
    return operands;
  }

  void sequence(const Node& node) {
    const std::vector<const Node*> operands = operands_of(node);
    std::vector<const Node*> early;
    Effects later;
    for (auto operand = operands.rbegin(); operand != operands.rend(); ++operand) {
      const bool has_type = (*operand)->kind != Node::Kind::braces || (*operand)->type.is_known();
      if (has_type && known(**operand).clashes(later)) early.insert(early.begin(), *operand);
      later.add(known(**operand));
    }
    if (early.empty()) return;

    std::string pattern = unit_.to_opencl()               ? "({"
                          : node.kind == Node::Kind::call ? "ik_call_in_order({"
                                                          : "ik_in_order({";
    std::vector<Range> parts;
    std::map<std::size_t, std::pair<std::size_t, std::string>> names;  // By where each operand begins.
    for (const Node* operand : early) {
      const std::string name = cat("ik_early", made_++),
                        type = unit_.to_opencl() ? operand->type.spelling() : "";
      pattern += cat(type.empty() ? "ik_auto" : type, " ", name, " = $", parts.size(), ";");
      parts.push_back(operand->range);
      names[operand->range.begin] = {operand->range.end, name};
    }
    pattern += unit_.to_opencl() ? "" : "return ";
    std::size_t from = node.range.begin;
    for (const auto& [begin, rest] : names) {
      pattern += cat("$", parts.size(), " ", rest.second, " ");
      parts.push_back({from, begin});
      from = rest.first;
    }
    parts.push_back({from, node.range.end});
    edits_.replace(node.piece, node.range, cat(pattern, "$", parts.size() - 1, ";})"), parts);
  }

  const Syntax& syntax_;
  const Unit& unit_;
  Edits& edits_;
  std::unordered_map<const Variable*, std::uint64_t> bits_;
  std::unordered_map<const Node*, Effects> effects_;
  std::set<const Routine*> writers_;  ///< Those that change more than their own variables.
  std::size_t changing_ = 0, made_ = 0;
};

}  // namespace

void pin_order(const Syntax& syntax, const Unit& unit, Edits& edits) { Sequencer(syntax, unit, edits).run(); }

}  // namespace isokern::language
