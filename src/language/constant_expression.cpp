// The arithmetic of #if, which also gives the lengths of arrays in structs.
#include <cstdlib>

#include "language/macros.hpp"

namespace isokern::language {
namespace {

struct Value {
  std::uint64_t bits = 0;
  bool is_unsigned = false;
  bool undefined = false;  ///< From a division by zero, which is harmless on a branch not taken.
};

Value apply(const Token& op, Value a, Value b) {
  if ((op == "&&" || op == "||") && (a.bits != 0) == (op == "||")) return {a.bits != 0, false, a.undefined};
  const bool is_unsigned = a.is_unsigned || b.is_unsigned, undefined = a.undefined || b.undefined;
  const std::uint64_t x = a.bits, y = b.bits;
  const auto sx = std::int64_t(x), sy = std::int64_t(y);
  const auto truth = [&](bool value) { return Value{value, false, undefined}; };
  const auto number = [&](std::uint64_t value) { return Value{value, is_unsigned, undefined}; };
  const bool less = is_unsigned ? x < y : sx < sy;
  if (op.in("&& ||")) return truth(y != 0);
  if (op.in("== !=")) return truth((x == y) == (op == "=="));
  if (op.in("< >=")) return truth(less == (op == "<"));
  if (op.in("<= >")) return truth((less || x == y) == (op == "<="));
  if (op == "<<") return {x << (y & 63), a.is_unsigned, undefined};
  if (op == ">>") return {a.is_unsigned ? x >> (y & 63) : sx >> (y & 63), a.is_unsigned, undefined};
  if (op.in("/ %")) {
    if (y == 0) return {0, is_unsigned, true};
    const std::uint64_t quotient = is_unsigned ? x / y : sy == -1 ? 0 - x : sx / sy;
    return number(op == "/" ? quotient : x - quotient * y);
  }
  switch (op.text[0]) {
    case '|': return number(x | y);
    case '^': return number(x ^ y);
    case '&': return number(x & y);
    case '+': return number(x + y);
    case '-': return number(x - y);
    default: return number(x * y);
  }
}

class Evaluator {
 public:
  explicit Evaluator(std::span<const Token> tokens) : rest_(tokens) {}

  std::optional<std::int64_t> run() {
    const Value value = conditional(0);
    if (failed_ || value.undefined || !rest_.empty()) return std::nullopt;
    return value.bits;
  }

 private:
  const Token& take() {
    const Token& token = rest_[0];
    rest_ = rest_.subspan(1);
    return token;
  }

  bool accept(std::string_view text) { return !rest_.empty() && rest_[0] == text && take() == text; }

  Value conditional(std::size_t depth) {
    const Value condition = binary(1, depth);
    if (failed_ || !accept("?")) return condition;
    const Value yes = conditional(depth + 1);
    failed_ |= !accept(":");
    const Value no = conditional(depth + 1), chosen = condition.bits ? yes : no;
    return {chosen.bits, yes.is_unsigned || no.is_unsigned, condition.undefined || chosen.undefined};
  }

  Value binary(int lowest, std::size_t depth) {
    Value left = unary(depth);
    while (!failed_ && !rest_.empty() && precedence(rest_[0]) >= lowest) {
      const Token& op = take();
      left = apply(op, left, binary(precedence(op) + 1, depth));
    }
    return left;
  }

  Value unary(std::size_t depth) {
    failed_ |= rest_.empty() || depth > limit::nesting;
    if (failed_) return {};
    const Token& token = take();
    if (token == "(") {
      const Value value = conditional(depth + 1);
      failed_ |= !accept(")");
      return value;
    }
    if (token.in("+ - ~ !")) {
      Value value = unary(depth + 1);
      if (token == "!") return {value.bits == 0, false, value.undefined};
      value.bits = token == "-" ? 0 - value.bits : token == "~" ? ~value.bits : value.bits;
      return value;
    }
    if (token.kind == Token::Kind::character) return character(token.text);
    char* end = nullptr;
    const bool is_binary = token.text.starts_with("0b");
    const std::uint64_t bits =
        std::strtoull(token.text.c_str() + (is_binary ? 2 : 0), &end, is_binary ? 2 : 0);
    const std::string_view suffix = end;
    failed_ |= token.kind != Token::Kind::number || suffix.find_first_not_of("uUlL") != none;
    return {bits, suffix.find_first_of("uU") != none || bits >> 63 != 0};
  }

  Value character(const std::string& text) {
    if (text[1] != '\\') {
      failed_ |= text.size() != 3;
      return {std::uint64_t(text[1])};
    }
    if (text[2] == 'x') return {std::strtoull(&text[3], nullptr, 16)};
    if (text[2] >= '0' && text[2] <= '7') return {std::strtoull(&text[2], nullptr, 8)};
    const std::size_t control = std::string_view("abtnvfr").find(text[2]);
    return {control == none ? std::uint64_t(text[2]) : '\a' + control};
  }

  std::span<const Token> rest_;
  bool failed_ = false;
};

}  // namespace

int precedence(const Token& token) {
  if (token.kind != Token::Kind::symbol || token.opens() || token.closes() || token == ";" || token == ",")
    return 0;
  int level = 0;
  for (const char* operators : {"||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"}) {
    ++level;
    if (token.in(operators)) return level;
  }
  return 0;
}

std::optional<std::int64_t> evaluate(std::span<const Token> tokens) { return Evaluator(tokens).run(); }

}  // namespace isokern::language
