#include <algorithm>

#include "core/text.hpp"
#include "language/meaning.hpp"
#include "language/unit.hpp"
#include "language/uses.hpp"

namespace isokern::language {
namespace {

class TypePinner {
 public:
  TypePinner(const Syntax& syntax, const Unit& unit, Edits& edits)
      : syntax_(syntax), unit_(unit), edits_(edits) {}

  void run() {
    for (const Node& node : syntax_.nodes) {
      if (node.kind == Node::Kind::conditional) choice(node);
      if (node.kind == Node::Kind::braces) braces(node);
      if (node.kind == Node::Kind::literal) character(node);
      if (node.type.is_volatile && !unit_.to_opencl()) volatile_place(node);
      if (unit_.is_cuda_text() == unit_.to_opencl() && is_typed_differently(node) && shows_type(node))
        own_type(node);
      if (node.type.is(bool_) && !unit_.is_cuda_text()) spread_bool(node);
    }
    if (!unit_.to_opencl()) return;
    // A negative value makes an enum an int, as it is to C++.
    for (const auto& [piece, close] : syntax_.unsigned_enums) {
      const char* comma = unit_.pieces[piece][close - 1] == "," ? "" : ",";
      edits_.replace(piece, {close, close + 1}, cat(comma, "ik_signed_", piece, "_", close, " = -1 $0"),
                     {{close, close + 1}});
    }
  }

 private:
  // C makes an int of each of these, and C++ something narrower.
  bool is_typed_differently(const Node& node) const {
    const Token& token = syntax_.token(node);
    if (node.type.is_enum) return node.kind != Node::Kind::group && !unit_.is_cuda_text();
    switch (node.kind) {
      case Node::Kind::literal: return token.kind == Token::Kind::character;
      case Node::Kind::prefix: return token == "!";
      case Node::Kind::binary: return token.in("< > <= >= == != && ||");
      case Node::Kind::conditional:
        if (!node.type.is_whole()) return false;
        return unit_.is_cuda_text()
                   ? node.type.dtype.size() < 4
                   : node.type.is(int32) && !(is_int(*node.parts[1]) || is_int(*node.parts[2]));
      default: return false;
    }
  }

  // Whether both languages take it for an int.
  bool is_int(const Node& node) const {
    const Node& bare = node.bare();
    return bare.type.is(int32) && bare.kind != Node::Kind::conditional && bare.kind != Node::Kind::comma &&
           !is_typed_differently(bare);
  }

  // Anywhere else the value is promoted or converted, and both languages agree again.
  bool shows_type(const Node& start) const {
    const Node* node = &start;
    while (node->parent && (node->parent->kind == Node::Kind::group ||
                            (node->parent->kind == Node::Kind::comma && node->parent->parts[1] == node)))
      node = node->parent;
    if (node->is_bound) return false;
    const Node* parent = node->parent;
    if (!parent) return node->initializes && unit_.is_cuda_text();  // It may be `auto`.
    if (parent->kind == Node::Kind::call)
      return parent->is_builtin ||
             (!start.type.is_enum && syntax_.routines_by_name.count(syntax_.token(*parent).text) > 1);
    return parent->kind == Node::Kind::measure ||
           (parent->kind == Node::Kind::conditional && parent->parts[0]->type.is_vector());
  }

  void own_type(const Node& node) {
    if (node.type.is_whole()) edits_.wrap(node, cat("((", node.type.dtype.c_name(), ")($0))"));
  }

  // OpenCL sets all the bits of an integer vector's lanes for `true`.
  void spread_bool(const Node& node) {
    const Node* parent = node.parent;
    const bool converts =
        parent && (parent->kind == Node::Kind::cast ||
                   (parent->kind == Node::Kind::vector && parent->parts.size() == 1) ||
                   (parent->kind == Node::Kind::assignment && syntax_.token(*parent) == "="));
    const CType& to = converts ? parent->type : node.initializes ? node.initializes->type : node.type;
    if (!to.is_vector()) return;
    edits_.wrap(node, cat("(", to.dtype.element().c_name(), ")", to.dtype.element().is_real() ? "" : "-(int)",
                          "($0)"));
  }

  // Where plain `char` is unsigned, a literal past 127 would be too.
  void character(const Node& node) {
    if (syntax_.token(node).kind == Token::Kind::character && node.value &&
        (*node.value < 0 || *node.value > 127))
      edits_.wrap(node, node.type.is(int8) ? "((char)$0)" : "((int)(char)$0)");
  }

  void choice(const Node& node) {
    const Node& test = *node.parts[0];
    const bool gives_address = node.parts[1]->type.is_address() || node.parts[2]->type.is_address();
    if (unit_.to_opencl()) {
      const bool may_be_real =
          test.type.is_known() ? test.type.is_scalar() && test.type.dtype.is_real() : !unit_.uses_vectors;
      if (may_be_real) edits_.wrap(test, "($0) != 0");
    } else if (test.type.is_vector() ||
               (!test.type.is_known() && !gives_address && unit_.uses_vectors && !unit_.is_cuda_text())) {
      edits_.replace(node.piece, node.range,
                     test.type.is_vector() ? "ik_choose($0, ($1), $2)" : "ik_either(($0), ($1), ($2))",
                     {test.range, node.parts[1]->range, node.parts[2]->range});
    }
  }

  static std::string zeros(int count) {
    std::string text;
    while (count-- > 0) text += ", 0";
    return text;
  }

  // The lanes that a vector's braces leave out are zero.
  void braces(const Node& node) {
    for (std::size_t k = 0; k < node.parts.size(); ++k) {
      const std::optional<DType> vector = node.parts[k]->starts_vector;
      if (!vector) continue;
      std::size_t last = k;
      while (int(last - k) + 1 < vector->lanes() && last + 1 < node.parts.size() &&
             node.parts[last + 1]->designator.empty())
        ++last;
      const Range lanes = {node.parts[k]->range.begin, node.parts[last]->range.end};
      edits_.replace(node.piece, lanes,
                     cat("(", vector->c_name(), ")($0", zeros(vector->lanes() - int(last - k) - 1), ")"),
                     {lanes});
    }
    if (!node.type.is_vector()) return;
    int given = 0;
    for (const Node* part : node.parts) {
      if (!part->designator.empty() || (!part->type.is_known() && !unit_.is_cuda_text())) return;
      given += part->type.is_vector() ? part->type.dtype.lanes() : 1;
    }
    if (given >= node.type.dtype.lanes()) return;
    const Range close = {node.range.end - 1, node.range.end};
    const bool has_comma = unit_.pieces[node.piece][close.begin - 1].in("{ ,");
    edits_.replace(node.piece, close, zeros(node.type.dtype.lanes() - given).substr(has_comma) + " $0",
                   {close});
  }

  // C++ cannot copy a volatile struct, and vectors are structs to it.
  void volatile_place(const Node& node) {
    if (node.type.is_scalar() || !(node.type.kind == CType::Kind::value || node.type.record)) return;
    if (node.kind == Node::Kind::group || node.kind == Node::Kind::cast || node.kind == Node::Kind::braces ||
        !node.is_evaluated)
      return;
    const Node* user = node.grouped().parent;
    const bool is_swizzled =
        node.kind == Node::Kind::member && !node.parts[0]->type.record && !node.parts[0]->type.is_address();
    const bool stays =
        user && (syntax_.token(*user) == "&" ? user->kind == Node::Kind::prefix
                                             : user->kind == Node::Kind::member && !node.type.is_vector());
    if (!is_swizzled && !stays && !node.grouped().is_bound) edits_.wrap(node, "ik_unqualified($0)");
  }

  const Syntax& syntax_;
  const Unit& unit_;
  Edits& edits_;
};

}  // namespace

void pin_types(const Syntax& syntax, const Unit& unit, Edits& edits) {
  TypePinner(syntax, unit, edits).run();
}

}  // namespace isokern::language
