#include "core/text.hpp"
#include "language/check_site.hpp"
#include "language/rewrite.hpp"
#include "language/words.hpp"

namespace isokern::language {
namespace {

bool is_integer(const Type& type) {
  return type.dtype && type.dtype->is_integer() && type.pointers == 0 && type.count == 0;
}

class Checker {
 public:
  Checker(Draft& draft, const Unit& unit, std::span<const Parameter> parameters)
      : draft_(draft), t_(draft.t), unit_(unit), outline_(unit.outline) {
    for (const Parameter& parameter : parameters) {
      if (parameter.is_array) arrays_[parameter.name] = {&parameter, &parameter - parameters.data()};
    }
  }

  void run(Range range) {
    find_declarations(range);
    for (std::size_t k = range.begin; k < range.end; ++k) {
      const Token& token = t_[k];
      if (token.is_word() && !is_keyword(token.text) && !declared_.contains(k) && !t_[k - 1].in(". ->")) {
        name(k);
      } else if (token.in("/ % << >> /= %= <<= >>=") && outline_.ends_operand(t_, k - 1)) {
        right_operand(k);
      } else if (const auto integer = assigned_.find(k); integer != assigned_.end() && t_[k + 1] != "{") {
        conversion(k, integer->second, {k + 1, expression_end(t_, k + 1)});
      } else if (const std::optional<Type> type = outline_.cast_at(t_, k); type && is_integer(*type)) {
        conversion(k, type->dtype.value_or(int32), {t_.after(k), outline_.operand_end(t_, t_.after(k))});
      }
    }
  }

 private:
  std::string site(std::size_t k) const { return check_site(*unit_.map, t_[k]); }

  void find_declarations(Range range) {
    for (std::size_t k = range.begin; k < range.end; ++k) {
      for (const Declaration& variable : outline_.read_variables(t_, k)) {
        declared_.insert(variable.name);
        arrays_.erase(t_[variable.name].text);
        if (is_integer(variable.type) && t_[variable.end] == "=")
          assigned_[variable.end] = variable.type.dtype.value_or(int32);
      }
      const auto array = arrays_.find(t_[k].text);
      if (array == arrays_.end() || t_[k - 1].in(". ->")) continue;
      const DType dtype = array->second.first->dtype;
      if (t_[k + 1] == "[" && t_[t_.after(k + 1)] == "=" && dtype.is_integer())
        assigned_[t_.after(k + 1)] = dtype;
      // Once the pointer moves, its length no longer applies.
      const bool moves = t_[k + 1].in("++ --") || (t_[k + 1].assigns() && t_[k - 1] != "*") ||
                         (t_[k - 1].in("++ --") && t_[k + 1] != "[");
      if (moves) arrays_.erase(array);
    }
  }

  void name(std::size_t k) {
    const auto array = arrays_.find(t_[k].text);
    const Parameter* parameter = array == arrays_.end() ? nullptr : array->second.first;
    if (parameter && parameter->item_only) return;
    const std::string code = user_name(t_[k].text), label = string_literal(t_[k].text);
    // An address may be one past the end.
    const bool reads_item = t_[k + 1] == "[" && t_[k + 2] != "]" && !outline_.starts_type(t_[k - 1]) &&
                            !(t_[k - 1] == "&" && !outline_.ends_operand(t_, k - 2));
    if (reads_item && !outline_.find_type(t_[k])) {
      draft_.set(k, parameter ? cat("ik_check_argument(", code, ", ik_length_", code)
                              : cat("ik_check_index(", code));
      draft_.set(k + 1, ", (");
      draft_.set(t_[k + 1].partner, cat("), ", label, ", ", site(k), ")"));
    } else if (parameter) {
      draft_.set(
          k, cat("ik_check_note(", code, ", ik_length_", code, ", ", array->second.second, ", ", label, ")"));
    }
  }

  bool is_whole_literal(Range range) const {
    const Token& token = t_[range.begin];
    return range.end == range.begin + 1 && token.kind == Token::Kind::number &&
           evaluate(std::span(&token, 1));
  }

  void right_operand(std::size_t k) {
    const bool shifts = t_[k].text[0] == '<' || t_[k].text[0] == '>';
    std::size_t end = t_[k].assigns() ? expression_end(t_, k + 1) : outline_.operand_end(t_, k + 1);
    while (shifts && t_[end].in("+ - * / %")) end = outline_.operand_end(t_, end + 1);
    if (is_whole_literal({k + 1, end})) {
      const std::int64_t value = evaluate(std::span(&t_[k + 1], 1)).value_or(0);
      if (shifts ? value < 32 : value > 0) return;
    }
    if (t_[k].assigns() && is_swizzle(t_[k - 1].text) && t_[k - 1].text.size() > 1 && t_[k - 2] == ".")
      return;
    wrap({k + 1, end}, "ik_check_right(", k);
  }

  void conversion(std::size_t k, DType to, Range value) {
    if (!is_whole_literal(value)) wrap(value, cat("ik_check_fits<", code_name(to), ">("), k);
  }

  void wrap(Range range, std::string_view call, std::size_t k) {
    if (range.begin >= range.end || range.end > t_.size()) return;
    draft_.wrap(range, std::string(call), cat(", ", site(k), ")"));
  }

  Draft& draft_;
  const Tokens& t_;
  const Unit& unit_;
  const Outline& outline_;
  std::map<std::string, std::pair<const Parameter*, std::ptrdiff_t>> arrays_;
  std::set<std::size_t> declared_;
  std::map<std::size_t, DType> assigned_;  ///< The `=` tokens that store an integer.
};

}  // namespace

void insert_checks(Draft& draft, const Unit& unit, Range range, std::span<const Parameter> parameters) {
  if (unit.target.checked) Checker(draft, unit, parameters).run(range);
}

}  // namespace isokern::language
