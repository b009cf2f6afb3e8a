// One unsigned operand makes an operation unsigned, so `a * b + c` becomes `(int)(a * (uint)b + c)`.
#include "core/text.hpp"
#include "language/meaning.hpp"
#include "language/unit.hpp"

namespace isokern::language {
namespace {

class Wrapper {
 public:
  Wrapper(const Syntax& syntax, const Unit& unit, Edits& edits)
      : syntax_(syntax), unit_(unit), edits_(edits) {}

  void run() {
    for (const Node& node : syntax_.nodes) {
      if (!node.is_evaluated || node.value) continue;
      const Token& op = syntax_.token(node);
      if (is_arithmetic(node)) {
        arithmetic(node);
      } else if (node.kind == Node::Kind::assignment && op.in("+= -= *=")) {
        const CType type = common_type(node.parts[0]->type, node.parts[1]->type);
        is_signed(type) ? make_unsigned(*node.parts[1], type.dtype) : leave_to_templates(node);
      } else if ((node.kind == Node::Kind::prefix || node.kind == Node::Kind::postfix) && op.in("++ --")) {
        step(node, op.text[0]);
      }
    }
  }

 private:
  static bool is_signed(const CType& type) { return type.is(int32) || type.is(int64); }

  bool is_arithmetic(const Node& node) const {
    const Token& op = syntax_.token(node);
    return (node.kind == Node::Kind::binary && op.in("+ - *")) ||
           (node.kind == Node::Kind::prefix && op == "-");
  }

  bool wraps(const Node& node) const {
    return is_arithmetic(node) && is_signed(node.type) && !node.value && !node.parts[0]->type.is_address();
  }

  // Whether the operation that takes its result is unsigned too, and as wide.
  bool stays_unsigned(const Node& node) const {
    const Node* user = node.grouped().parent;
    return wraps(node) && user && wraps(*user) && user->type.dtype == node.type.dtype;
  }

  void make_unsigned(const Node& operand, DType dtype) {
    const bool is_loose = operand.kind >= Node::Kind::binary && operand.kind <= Node::Kind::conditional;
    edits_.wrap(operand, cat("(", integer_like(dtype, false).c_name(), is_loose ? ")($0)" : ")$0"));
  }

  void arithmetic(const Node& node) {
    if (!wraps(node)) return leave_to_templates(node);
    if (!stays_unsigned(node.parts[0]->bare()) && !stays_unsigned(node.parts.back()->bare()))
      make_unsigned(*node.parts.back(), node.type.dtype);
    if (!stays_unsigned(node)) edits_.wrap(node, cat("(", node.type.dtype.c_name(), ")($0)"));
  }

  void step(const Node& node, char sign) {
    const CType& type = node.parts[0]->type;
    if (!type.is_known() && !unit_.to_opencl()) return edits_.wrap(*node.parts[0], "ik_stepping($0)");
    if (!is_signed(type) || type.is_enum) return;
    const std::string one = type.is(int32) ? "1u" : "1ul", stepped = cat("($0 ", sign, "= ", one, ")");
    edits_.replace(node.piece, node.range,
                   node.kind == Node::Kind::prefix ? stepped
                                                   : cat("((", type.dtype.c_name(), ")(", stepped,
                                                         sign == '+' ? " - " : " + ", one, "))"),
                   {node.parts[0]->range});
  }

  // In a template only the compiler knows the types.
  void leave_to_templates(const Node& node) {
    bool is_unknown = false;
    for (const Node* part : node.parts) {
      if (part->type.is_known() && !part->type.is_whole()) return;
      is_unknown |= !part->type.is_known();
    }
    if (is_unknown && !unit_.to_opencl() && node.parts.back()->kind != Node::Kind::braces)
      edits_.wrap(*node.parts.back(), "ik_wrapping($0)");
  }

  const Syntax& syntax_;
  const Unit& unit_;
  Edits& edits_;
};

}  // namespace

void wrap_overflow(const Syntax& syntax, const Unit& unit, Edits& edits) {
  Wrapper(syntax, unit, edits).run();
}

}  // namespace isokern::language
