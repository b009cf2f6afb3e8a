#include "language/typing.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "language/unit.hpp"
#include "language/words.hpp"

namespace isokern::language {
namespace {

// Constants serve for the lengths of arrays and for enums, so only those that no conversion changes are kept.
std::optional<std::int64_t> folded(const Token& op, std::optional<std::int64_t> a,
                                   std::optional<std::int64_t> b) {
  if (!a || !b) return std::nullopt;
  return evaluate(builtin_tokens(cat("(", *a, ")", op.text, "(", *b, ")"), {}));
}

bool holds(DType dtype, std::int64_t value) {
  const bool is_signed = dtype.kind() == DType::Kind::signed_int;
  if (dtype.size() == 8) return is_signed || value >= 0;
  const std::int64_t past = std::int64_t(1) << (dtype == bool_ ? 1 : 8 * dtype.size() - is_signed);
  return value < past && value >= (is_signed ? -past : 0);
}

const CType* find_member(const Record& record, const std::string& name, std::size_t depth = 0) {
  for (const auto& [own, type] : record.members) {
    if (own == name) return &type;
    if (!own.empty() || !type.record || depth > limit::nesting) continue;
    if (const CType* inner = find_member(*type.record, name, depth + 1)) return inner;
  }
  return nullptr;
}

bool takes_exactly(const Routine& routine, std::span<Node* const> arguments, bool after_promotion) {
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    const CType &wanted = routine.parameters[k]->type, &given = arguments[k]->type;
    if (!same_type(wanted, given) &&
        !(after_promotion && given.is_whole() && same_type(wanted, promoted(given))))
      return false;
  }
  return true;
}

}  // namespace

CType with_qualifiers(CType type, const CType& from) {
  if (!from.is_const && !from.is_volatile && from.space == Space::unstated) return type;
  if (type.kind == CType::Kind::array) {
    type.inner = std::make_shared<CType>(with_qualifiers(*type.inner, from));
    return type;
  }
  type.is_const |= from.is_const;
  type.is_volatile |= from.is_volatile;
  if (from.space != Space::unstated) type.space = from.space;
  return type;
}

CType Typing::truth() const { return CType::of(unit_.is_cuda_text() ? bool_ : int32); }

CType Typing::literal(Node& node) const {
  const Token& token = syntax_.token(node);
  if (token.kind == Token::Kind::string)
    return with_qualifiers(CType::of(int8), {.is_const = true}).inside(CType::Kind::array);
  if (token.is_word()) {
    node.value = token == "true";
    return CType::of(bool_);
  }
  node.value = evaluate(std::span(&token, 1));
  if (token.kind == Token::Kind::character)
    return CType::of(unit_.is_cuda_text() && node.value ? int8 : int32);
  const std::string text = lowered(token.text);
  if (!node.value) return text.back() == 'l' ? CType{} : CType::of(text.back() == 'f' ? float32 : float64);
  const bool is_unsigned = text.find('u') != none, is_long = text.find('l') != none,
             is_decimal = text[0] != '0';
  for (const DType dtype : {int32, uint32, int64}) {
    const bool allowed = dtype == uint32 ? is_unsigned || !is_decimal : !is_unsigned;
    if (allowed && (dtype == int64 || !is_long) && *node.value >= 0 && holds(dtype, *node.value))
      return CType::of(dtype);
  }
  return CType::of(uint64);
}

CType Typing::prefix(Node& node) const {
  const Token& op = syntax_.token(node);
  const Node& operand = *node.parts[0];
  const CType& type = operand.type;
  if (op == "&") return type.inside(CType::Kind::pointer);
  if (op == "*") return type.is_address() ? *type.inner : CType{};
  if (op.in("++ --")) return type.record ? CType{} : type.plain();
  if (operand.value && *operand.value != INT64_MIN) {
    const std::int64_t value = *operand.value;
    node.value = op == "-" ? -value : op == "~" ? ~value : op == "!" ? !value : value;
  }
  if (op != "!") return promoted(type);
  return type.is_vector()                        ? CType::of(integer_like(type.dtype, true))
         : type.is_scalar() || type.is_address() ? truth()
                                                 : CType{};
}

CType Typing::binary(Node& node) const {
  const Token& op = syntax_.token(node);
  const CType &left = node.parts[0]->type, &right = node.parts[1]->type;
  node.value = folded(op, node.parts[0]->value, node.parts[1]->value);
  if (left.record || right.record) return {};
  const CType common = common_type(left, right);
  if (op.in("< > <= >= == != && ||")) {
    if (common.is_vector()) return CType::of(integer_like(common.dtype, true));
    return (left.is_known() && right.is_known()) || !unit_.uses_vectors || unit_.is_cuda_text() ? truth()
                                                                                                : CType{};
  }
  if (op.in("<< >>")) return right.is_vector() && !left.is_vector() ? common : promoted(left);
  if (left.is_address() && right.is_address()) return CType::of(int64);
  return left.is_address() ? left.plain() : right.is_address() ? right.plain() : common;
}

CType Typing::conditional(Node& node) const {
  const Node &test = *node.parts[0], &yes = *node.parts[1], &no = *node.parts[2];
  if (test.value) node.value = (*test.value ? yes : no).value;
  const bool is_same = same_type(yes.type, no.type);
  if (test.type.is_vector() && yes.type.is_scalar() && no.type.is_scalar()) {
    const DType lane = is_same ? yes.type.dtype : common_type(yes.type, no.type).dtype;
    return lane == bool_ ? CType{} : CType::of(DType::vector(lane, test.type.dtype.lanes()));
  }
  if (yes.type.is_address() || no.type.is_address()) return (yes.type.is_address() ? yes : no).type.plain();
  if (is_same && (!yes.type.is_scalar() || unit_.is_cuda_text())) return yes.type.plain();
  return common_type(yes.type, no.type);
}

CType Typing::member(const Node& node) const {
  const Tokens& t = syntax_.pieces[node.piece];
  const CType& outer = node.parts[0]->type;
  if (t[node.at] == "->" && !outer.is_address()) return {};
  const CType& whole = t[node.at] == "->" ? *outer.inner : outer;
  const std::string& name = t[node.at + 1].text;
  if (whole.record) {
    const CType* type = find_member(*whole.record, name);
    return type ? with_qualifiers(*type, whole) : CType{};
  }
  if (whole.kind != CType::Kind::value || whole.is_scalar() || (whole.is_vector() && !is_swizzle(name)))
    return {};
  const int lanes = !whole.is_vector()                  ? 1
                    : is_listed(name, "lo hi even odd") ? (whole.dtype.lanes() + 1) / 2
                    : name[0] == 's' || name[0] == 'S'  ? int(name.size()) - 1
                                                        : int(name.size());
  return with_qualifiers(CType::of(with_lanes(whole.dtype.element(), lanes)), whole);
}

void Typing::settle(Node& node) const {
  using enum Node::Kind;
  Node* const first = node.parts.empty() ? nullptr : node.parts[0];
  switch (node.kind) {
    case Node::Kind::literal: node.type = Typing::literal(node); break;
    case Node::Kind::prefix: node.type = Typing::prefix(node); break;
    case Node::Kind::binary: node.type = Typing::binary(node); break;
    case Node::Kind::conditional: node.type = Typing::conditional(node); break;
    case Node::Kind::member: node.type = Typing::member(node); break;
    case group:
      node.type = first->type;
      node.value = first->value;
      break;
    case comma: node.type = node.parts[1]->type.plain(); break;
    case postfix: node.type = first->type.record ? CType{} : first->type.plain(); break;
    case assignment:
      node.type = first->type.plain();
      if (node.type.is_known()) convert(*node.parts[1], node.type);
      break;
    case subscript: {
      const CType& base = (node.parts[1]->type.is_address() ? node.parts[1] : first)->type;
      if (base.is_address()) node.type = *base.inner;
      if (base.is_vector()) node.type = with_qualifiers(CType::of(base.dtype.element()), base);
      break;
    }
    case cast:
      if (node.type.is_whole()) node.value = first->value;
      first->is_bound = node.type.is_reference || node.type.kind == CType::Kind::unknown || node.type.record;
      break;
    case braces:
      for (Node* part : node.parts) part->is_bound = true;  // Until `convert` knows better.
      break;
    default: break;
  }
  if (node.value &&
      !(node.type.is_whole() && (node.kind == Node::Kind::literal || holds(node.type.dtype, *node.value))))
    node.value.reset();
}

// Gives the parts of a list, from `next` on, to the members of `type`. Inner braces may be left out.
void Typing::fill(Node& list, std::size_t& next, const CType& type, std::size_t depth) const {
  if (depth > limit::nesting) return;  // Faulty text can make a struct hold itself.
  const std::size_t first = next;
  const bool is_array = type.kind == CType::Kind::array;
  std::size_t count = is_array ? std::size_t(type.count) : type.record->members.size();
  for (std::size_t k = 0; next < list.parts.size(); ++k) {
    Node& part = *list.parts[next];
    if (!part.designator.empty()) {
      if (depth > 0 || (is_array != (part.designator == "["))) return;
      const auto is_named = [&](const auto& member) { return member.first == part.designator; };
      k = is_array ? 0
                   : std::find_if(type.record->members.begin(), type.record->members.end(), is_named) -
                         type.record->members.begin();
    } else if (!is_array && type.record->is_union && next > first) {
      return;
    }
    if (k >= count) return;
    const CType& member = is_array ? *type.inner : type.record->members[k].second;
    const bool is_aggregate = member.kind == CType::Kind::array || (member.record && member.record->is_plain);
    const bool is_whole =
        part.kind == Node::Kind::braces || !part.type.is_known() || same_type(part.type, member);
    const std::size_t before = next;
    if (is_aggregate && !is_whole && part.designator.empty()) {
      fill(list, next, member, depth + 1);
      if (next == before) return;
    } else if (member.is_vector() && part.type.is_scalar() && unit_.is_cuda_text()) {
      // CUDA's vectors are structs, so the parts that follow are its other lanes.
      part.starts_vector = member.dtype;
      for (int lane = 0; lane < member.dtype.lanes() && next < list.parts.size() &&
                         (lane == 0 || list.parts[next]->designator.empty());
           ++lane)
        list.parts[next++]->is_bound = false;
    } else {
      part.is_bound = false;
      convert(part, member);
      ++next;
    }
  }
}

void Typing::convert(Node& value, const CType& to) const {
  if (value.kind != Node::Kind::braces || value.type.is_known()) {
    const bool may_construct = to.record && !to.record->is_plain && value.type.record != to.record;
    value.is_bound |= (to.is_reference && !to.is_const) || to.kind == CType::Kind::unknown || may_construct;
    value.is_viewed |= to.is_reference;
    return;
  }
  value.type = to;
  value.type.is_reference = false;
  if (to.kind == CType::Kind::array || (to.record && to.record->is_plain)) {
    std::size_t next = 0;
    return fill(value, next, value.type);
  }
  for (Node* part : value.parts)
    part->is_bound = to.is_reference || (to.kind != CType::Kind::value && !to.is_address());
}

// In CUDA C the user's function joins CUDA's own of that name, and the better match is called.
bool Typing::means_builtin(Node& call) const {
  const std::optional<std::size_t> arity = cuda_arity(syntax_.token(call).text);
  if (!unit_.is_cuda_text() || !arity || call.has_object) return false;
  if (*arity != call.parts.size() && !syntax_.token(call).text.starts_with("__shfl")) return false;
  const auto any_argument = [&](const auto& holds) {
    return std::any_of(call.parts.begin(), call.parts.end(),
                       [&](const Node* part) { return holds(part->type); });
  };
  // A method may call one that comes after it.
  if (call.callees.empty())
    return !(call.routine && call.routine->owner) ||
           syntax_.routines_by_name.contains(syntax_.token(call).text) ||
           !unit_.outline.defines(syntax_.token(call));
  if (any_argument([](const CType& type) { return type.record || type.is_vector(); })) return false;
  const auto takes_numbers = [](const Routine* routine) {
    return std::none_of(
        routine->parameters.begin(), routine->parameters.end(), [](const Variable* parameter) {
          return parameter->type.is_vector() || (parameter->type.record && parameter->type.record->is_plain);
        });
  };
  if (any_argument([](const CType& type) { return !type.is_known(); })) {
    call.is_open = true;
    return false;
  }
  return std::none_of(call.callees.begin(), call.callees.end(), [&](const Routine* routine) {
    for (std::size_t k = 0; k < call.parts.size(); ++k) {
      const CType &wanted = routine->parameters[k]->type, &given = call.parts[k]->type;
      const bool is_generic = !wanted.is_known() || (wanted.is_address() && !wanted.inner->is_known());
      if (is_generic) continue;
      if (wanted.is_address() ? !same_type(wanted, given)
                              : !same_type(wanted, given) && !same_type(wanted, promoted(given)))
        return false;
    }
    return takes_numbers(routine);
  });
}

void Typing::resolve(Node& call) const {
  const Token& name = syntax_.token(call);
  const std::span<Node* const> arguments = std::span(call.parts).subspan(call.has_object);
  bool is_declared = false;
  for (auto [each, end] = syntax_.routines_by_name.equal_range(name.text); each != end && !name.builtin;
       ++each) {
    const Routine& routine = *each->second;
    is_declared = true;
    const CType* object = call.has_object ? &call.parts[0]->type : nullptr;
    if (object && routine.owner != (object->is_address() ? object->inner->record : object->record)) continue;
    if (object && !routine.owner) continue;
    if (arguments.size() >= routine.required && arguments.size() <= routine.parameters.size())
      call.callees.push_back(&routine);
  }
  if (means_builtin(call) || (!is_declared && !call.has_object && !unit_.outline.defines(name))) {
    call.callees.clear();
    call.is_builtin = true;
    call.type = builtin_result(name.text, arguments, unit_);
    return;
  }
  for (const bool after_promotion : {false, true}) {
    const auto misses = [&](const Routine* routine) {
      return !takes_exactly(*routine, arguments, after_promotion);
    };
    if (!std::all_of(call.callees.begin(), call.callees.end(), misses)) std::erase_if(call.callees, misses);
  }
  const Tokens& t = syntax_.pieces[call.piece];
  bool names_reference = false;
  for (std::size_t k = call.at; k < call.range.end && t[k] != "("; ++k) names_reference |= t[k].in("& &&");
  if (call.has_object) call.parts[0]->is_bound = t[call.at - 1] != "->";
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    arguments[k]->is_bound |= call.callees.empty() || names_reference;
    for (const Routine* routine : call.callees) convert(*arguments[k], routine->parameters[k]->type);
  }
  const auto agrees = [&](const Routine* routine) {
    return same_type(routine->result, call.callees[0]->result);
  };
  if (call.callees.empty() || call.is_open || !std::all_of(call.callees.begin(), call.callees.end(), agrees))
    return;
  if (call.callees[0]->result.is_known()) call.type = call.callees[0]->result;
}

}  // namespace isokern::language
