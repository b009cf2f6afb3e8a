#include <utility>

#include "language/parser.hpp"
#include "language/words.hpp"

namespace isokern::language {

Node* Parser::make(Node::Kind kind, std::size_t begin, std::size_t at, std::vector<Node*> parts, CType type) {
  Node& node = syntax_.nodes.emplace_back(Node{.kind = kind,
                                               .piece = piece_,
                                               .range = {begin, k_},
                                               .at = at,
                                               .parts = std::move(parts),
                                               .type = std::move(type),
                                               .statement = statement_,
                                               .routine = routine_,
                                               .is_evaluated = unevaluated_ == 0});
  for (Node* part : node.parts) part->parent = &node;
  typing_.settle(node);
  return &node;
}

Node* Parser::expression() {
  Node* left = assignment();
  while (next() == ",") {
    const std::size_t at = k_++;
    Node* right = assignment();
    left = make(Node::Kind::comma, left->range.begin, at, {left, right});
  }
  return left;
}

Node* Parser::assignment() {
  const Depth depth(*this);
  if (next() == "{") return braces(k_, {});
  Node* left = binary(1);
  const std::size_t at = k_;
  if (accept("?")) {
    Node* yes = expression();
    expect(":");
    Node* no = assignment();
    return make(Node::Kind::conditional, left->range.begin, at, {left, yes, no});
  }
  if (!next().assigns()) return left;
  ++k_;
  Node* right = assignment();
  return make(Node::Kind::assignment, left->range.begin, at, {left, right});
}

Node* Parser::binary(int lowest) {
  Node* left = unary();
  for (int level = 0; (level = precedence(next())) >= lowest;) {
    const std::size_t at = k_++;
    Node* right = binary(level + 1);
    left = make(Node::Kind::binary, left->range.begin, at, {left, right});
  }
  return left;
}

Node* Parser::unary() {
  const Depth depth(*this);
  const std::size_t begin = k_;
  if (next().kind == Token::Kind::symbol && next().in("+ - ! ~ * & ++ --")) {
    ++k_;
    Node* operand = unary();
    return make(Node::Kind::prefix, begin, begin, {operand});
  }
  if (next().in("sizeof __alignof__") || (next() == "vec_step" && next(1) == "(")) return measure();
  const std::size_t after_word = past_angles(past_scopes(k_ + 1) + 1);
  const bool constructs =
      t()[after_word].in("{ ::") || (t()[after_word] == "(" && t()[after_word + 1] != "*");
  if (next() == "(" && starts_type(k_ + 1) && (!constructs || next(1).in("__typeof__ decltype")))
    return cast();
  return postfix(primary());
}

Node* Parser::measure() {
  const std::size_t begin = k_++;
  ++unevaluated_;
  std::vector<Node*> parts;
  CType measured;
  if (next() == "(" && starts_type(k_ + 1) && t()[t().after(k_)] != "{" &&
      !(next(2) == "(" && named_type(next(1)))) {
    ++k_;
    measured = type_name();
    expect(")");
  } else {
    parts = {t()[begin] == "sizeof" ? unary() : primary()};
    if (t()[begin] == "decltype" && parts[0]->kind == Node::Kind::group) parts = parts[0]->parts;
    measured = parts[0]->type;
  }
  --unevaluated_;
  Node* node =
      make(Node::Kind::measure, begin, begin, parts, CType::of(t()[begin] == "vec_step" ? int32 : uint64));
  if (t()[begin].in("__typeof__ decltype")) node->type = measured;
  if (t()[begin] == "sizeof" && measured.kind == CType::Kind::value) node->value = measured.least_bytes();
  return node;
}

Node* Parser::cast() {
  const std::size_t begin = k_++;
  const CType type = type_name();
  expect(")");
  if (next() == "{") return postfix(braces(begin, type));
  if (type.is_vector() && next() == "(" && !starts_type(k_ + 1)) {
    const std::size_t open = k_;
    std::vector<Node*> lanes = arguments();
    return postfix(make(Node::Kind::vector, begin, open, std::move(lanes), type.plain()));
  }
  Node* operand = unary();
  return make(Node::Kind::cast, begin, begin, {operand}, type);
}

std::vector<Node*> Parser::arguments() {
  std::vector<Node*> given;
  expect("(");
  for (bool more = next() != ")"; more; more = accept(",")) given.push_back(assignment());
  expect(")");
  return given;
}

Node* Parser::braces(std::size_t begin, const CType& type) {
  const std::size_t open = k_++;
  std::vector<Node*> parts;
  while (next() != "}") {
    std::string designator;
    if (next().in(". [")) {
      designator = next() == "." && next(2) == "=" ? next(1).text : "[";
      while (k_ < t().size() && !next().closes() && next() != "=") k_ = t().after(k_);
      expect("=");
    }
    parts.emplace_back(assignment())->designator = designator;
    if (!accept(",")) break;
  }
  expect("}");
  Node* node = make(Node::Kind::braces, begin, open, std::move(parts));
  if (begin < open) typing_.convert(*node, type);
  return node;
}

Node* Parser::postfix(Node* operand) {
  for (const std::size_t begin = operand->range.begin;;) {
    std::size_t at = k_;
    if (accept("[")) {
      Node* index = expression();
      expect("]");
      operand = make(Node::Kind::subscript, begin, at, {operand, index});
    } else if (next().in("++ --")) {
      ++k_;
      operand = make(Node::Kind::postfix, begin, at, {operand});
    } else if (next().in(". ->") && next(1).is_word() && next(2) != "(") {
      k_ += 2;
      operand = make(Node::Kind::member, begin, at, {operand});
    } else if (next().in(". -> (")) {
      if (next() != "(") k_ = ++at + 1;
      std::vector<Node*> parts = arguments();
      parts.insert(parts.begin(), operand);
      operand = make(Node::Kind::call, begin, at, std::move(parts));
      operand->has_object = true;
      typing_.resolve(*operand);
    } else {
      return operand;
    }
  }
}

Node* Parser::primary() {
  const std::size_t begin = k_;
  const Token& first = next();
  if (first.in("ik_in_order ik_call_in_order")) ++k_;
  if (next() == "(" && next(1) == "{") {
    ++k_;
    const Statement* block = statement_in_expression();
    expect(")");
    const Node* last = block->parts.empty() ? nullptr : block->parts.back()->value;
    return make(Node::Kind::block, begin, begin, {}, last ? last->type.plain() : CType{});
  }
  if (accept("(")) {
    Node* inside = expression();
    expect(")");
    return make(Node::Kind::group, begin, begin, {inside});
  }
  if (first == "[") return lambda();
  if (first == "::" || (first.is_word() && !first.in("true false"))) return named();
  if (first.kind == Token::Kind::symbol || first.kind == Token::Kind::end) throw Unreadable{};
  for (++k_; first.kind == Token::Kind::string && next().kind == Token::Kind::string;) ++k_;
  return make(Node::Kind::literal, begin, begin, {});
}

Node* Parser::named() {
  const std::size_t begin = k_, at = past_scopes(k_);
  const Token& word = t()[at];
  if (const std::optional<CType> type = named_type(word); type || word == "unsigned") {
    k_ = past_angles(at + 1);
    if (next() == "{") return braces(begin, type.value_or(CType::of(uint32)));
    std::vector<Node*> given = arguments();
    const bool converts = given.size() == 1 && !(type && type->record);
    Node* node = make(converts ? Node::Kind::cast : Node::Kind::call, begin, at, std::move(given),
                      type.value_or(CType::of(uint32)));
    for (Node* part : node->parts) part->is_bound |= !converts && !node->type.is_vector();
    return node;
  }
  if (!word.is_word() || is_keyword(word.text) || is_cpp("new delete operator")) throw Unreadable{};
  const Meaning* meaning = word.builtin && t()[at + 1] == "(" ? nullptr : look_up(word.text);
  k_ = at + 1;
  if (const std::size_t end = past_angles(k_);
      !meaning && t()[end] == "(" && syntax_.routines_by_name.contains(word.text))
    k_ = end;
  if (next() == "(" && (!meaning || meaning->variable->type.kind >= CType::Kind::value) &&
      !(meaning && meaning->variable->type.record)) {
    std::vector<Node*> given = arguments();
    Node* call = make(Node::Kind::call, begin, at, std::move(given));
    typing_.resolve(*call);
    return call;
  }
  // It may be a member that is declared later, or a static one.
  const auto outermost = scopes_[0].find(word.text);
  const bool is_global = outermost != scopes_[0].end() && meaning == &outermost->second;
  if (begin < at || (is_global && routine_ && routine_->owner && unit_.outline.fields.contains(word.text)))
    meaning = nullptr;
  Node* node = make(Node::Kind::name, begin, at, {}, meaning ? meaning->variable->type : CType{});
  node->type.is_reference = false;
  if (word.in("ik_infinity ik_not_a_number")) node->type = CType::of(float32);
  if (meaning) {
    node->variable = meaning->variable;
    node->value = meaning->variable->value;
  }
  return node;
}

Node* Parser::lambda() {
  const std::size_t begin = k_;
  k_ = t().after(k_);
  syntax_.unread.emplace_back(piece_, Range{begin, k_});
  scopes_.emplace_back();
  Routine& routine = syntax_.routines.emplace_back();
  if (next() == "(") parameters(routine);
  CType result{.kind = CType::Kind::generic};
  for (; k_ < t().size() && !next().closes() && !next().in("{ ;"); k_ = t().after(k_)) result = {};
  if (next() != "{") throw Unreadable{};
  std::swap(result, result_);
  statement_in_expression();
  result_ = result;
  scopes_.pop_back();
  return make(Node::Kind::block, begin, begin, {});
}

}  // namespace isokern::language
