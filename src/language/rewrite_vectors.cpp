#include "core/text.hpp"
#include "language/rewrite.hpp"
#include "language/words.hpp"

namespace isokern::language {
namespace {

// The tag type in language/swizzle.h that chooses these lanes.
std::string selector(std::string_view name) {
  if (name == "lo" || name == "hi") return cat("ik_half_lanes<", int(name == "hi"), ", 1>");
  if (name == "even" || name == "odd") return cat("ik_half_lanes<", int(name == "odd"), ", 2>");
  const bool numbered = name[0] == 's' || name[0] == 'S';
  std::string text = "ik_lanes<";
  for (const char c : lowered(name.substr(numbered))) {
    text +=
        cat(text.back() == '<' ? "" : ", ", std::string_view(numbered ? "0123456789abcdef" : "xyzw").find(c));
  }
  return text + ">";
}

class VectorRewriter {
 public:
  VectorRewriter(Draft& draft, Unit& unit)
      : draft_(draft), t_(draft.t), unit_(unit), outline_(unit.outline) {}

  void run() {
    for (std::size_t k = 0; k < t_.size(); ++k) {
      if (is_literal(k)) {
        draft_.drop({k, t_.after(k)});
        draft_.set(k + 1, code_name(outline_.cast_at(t_, k).value_or(Type{}).dtype.value_or(DType())));
      } else if (t_[k].in(". ->") && is_swizzle(t_[k + 1].text) && !unit_.is_cuda_text()) {
        swizzle(k);
      }
    }
    if (unit_.is_cuda_text()) return;
    // These copy their arguments' text, so the innermost go first.
    for (std::size_t k = t_.size(); k-- > 0;) {
      if (t_[k] == "printf" && t_[k + 1] == "(" && !outline_.defines(t_[k])) print(k + 1);
    }
  }

 private:
  bool is_literal(std::size_t k) const {
    if (t_[k] != "(" || t_[t_[k].partner + 1] != "(") return false;
    const std::optional<Type> type = outline_.cast_at(t_, k), next = outline_.cast_at(t_, t_[k].partner + 1);
    return type && type->is_vector() && type->pointers == 0 && !next;
  }

  // Where the postfix expression that ends at `k` starts.
  std::size_t operand_start(std::size_t k) const {
    for (;;) {
      const std::size_t first = t_[k].closes() ? t_[k].partner : k;
      if (t_[first - 1] == ")" && is_literal(t_[first - 1].partner)) return t_[first - 1].partner;
      if (t_[first] == "{" && t_[first - 1] == ")") return t_[first - 1].partner;
      if (t_[first - 1].in(". ->")) {
        k = first - 2;
      } else if (t_[first].in("[ ++ --") || (t_[first] == "(" && outline_.ends_operand(t_, first - 1))) {
        k = first - 1;
      } else {
        return first;
      }
      if (k >= t_.size()) return 0;
    }
  }

  bool is_written(std::size_t name) const {
    std::size_t end = name + 1;
    for (int steps = 0; steps < 32 && (t_[end] == ")" || (t_[end] == "." && is_swizzle(t_[end + 1].text)));
         ++steps) {
      if (t_[end] == ")" && t_[std::size_t(t_[end].partner) - 1].is_word()) return false;
      end += t_[end] == ")" ? 1 : 2;
    }
    return t_[end].assigns() || t_[end].in("++ --");
  }

  void swizzle(std::size_t dot) {
    const std::string& name = t_[dot + 1].text;
    const bool follows_lanes = dot == last_written_ + 1;
    // x, y, z and w are members, as they are in many of the user's structs.
    if ((name.size() == 1 && !follows_lanes) || !(outline_.ends_operand(t_, dot - 1) || t_[dot - 1] == "}"))
      return;
    chain_ = dot == last_name_ + 1 ? chain_ + 1 : 0;
    last_name_ = dot + 1;
    if (chain_ > 16) unit_.fail(t_[dot], "more than 16 swizzles follow each other");
    const std::size_t start = operand_start(dot - 1);
    const bool written = is_written(dot + 1) || t_[start - 1].in("++ --");
    if (written) last_written_ = dot + 1;
    const std::string tag = cat(written ? "ik_lanes_write<" : "ik_lanes_read<", selector(name), ">()");
    draft_.set(dot, t_[dot] == "->" ? "[0]" : "");
    if (outline_.fields.contains(name)) {
      unit_.shared_names.insert(name);
      draft_.set(dot + 1, "");
      draft_.wrap({start, dot + 2}, cat("ik_member_", name, "("), cat(", ", tag, ")"));
    } else {
      draft_.set(dot + 1, cat("[", tag, "]"));
    }
  }

  // C's printf has no %v4f, so each lane gets a conversion and an argument of its own.
  void print(std::size_t open) {
    const std::vector<Range> arguments = t_.arguments(open);
    if (arguments.empty()) return;
    std::size_t next = 1;
    for (std::size_t k = arguments[0].begin; k < arguments[0].end && t_[k].kind == Token::Kind::string; ++k) {
      std::string format = t_[k].text;
      for (std::size_t at = format.find('%'); at != none; at = format.find('%', at + 1)) {
        const std::size_t end = format.find_first_of("diouxXfFeEgGaAcsp%", at + 1);
        if (end == none || next >= arguments.size()) break;
        const Range argument = arguments[next];
        next += format[end] != '%';
        const std::size_t v = std::string_view(format).substr(0, end).find('v', at);
        const long lanes = v == none ? 0 : std::strtol(&format[v + 1], nullptr, 10);
        if (lanes < 2 || lanes > 16 || argument.begin == argument.end) {
          at = end;
          continue;
        }
        const bool is_long = format[end - 1] == 'l' && format[end - 2] != 'h';
        const std::string size = is_long                  ? "l"
                                 : format[end - 1] != 'h' ? ""
                                 : format[end - 2] == 'h' ? "hh"
                                                          : "h";
        const std::string one = cat(format.substr(at, v - at), size, format[end]),
                          value = draft_.text(argument);
        std::string conversions = one, values;
        for (int lane = 1; lane < lanes; ++lane) {
          conversions += cat(",", one);
          values += cat(", (", value, ").v[", lane, "]");
        }
        grow(values.size(), t_[k]);
        format.replace(at, end + 1 - at, conversions);
        at += conversions.size() - 1;
        draft_.wrap(argument, "(", cat(").v[0]", values));
      }
      draft_.set(k, format);
    }
  }

  void grow(std::size_t bytes, const Token& token) {
    if ((copied_ += bytes) > limit::text_bytes) unit_.fail(token, "too many calls of printf are nested here");
  }

  Draft& draft_;
  const Tokens& t_;
  Unit& unit_;
  const Outline& outline_;

  std::size_t last_written_ = none - 1, last_name_ = none - 1, chain_ = 0, copied_ = 0;
};

}  // namespace

void rewrite_vectors(Draft& draft, Unit& unit) {
  if (unit.uses_vectors && !unit.to_opencl()) VectorRewriter(draft, unit).run();
}

}  // namespace isokern::language
