// Gives each expression the type that the text's own language gives it.
#pragma once

#include "language/syntax.hpp"

namespace isokern::language {

class Typing {
 public:
  Typing(const Syntax& syntax, const Unit& unit) : syntax_(syntax), unit_(unit) {}

  /// From the node's parts: its type, and its value if it is a constant.
  void settle(Node& node) const;
  /// What a call calls, and what that gives.
  void resolve(Node& call) const;
  /// Notes that a value initializes, is assigned to or is passed as something of this type.
  void convert(Node& value, const CType& to) const;

 private:
  CType truth() const;
  CType literal(Node& node) const;
  CType prefix(Node& node) const;
  CType binary(Node& node) const;
  CType conditional(Node& node) const;
  CType member(const Node& node) const;
  void fill(Node& list, std::size_t& next, const CType& type, std::size_t depth = 0) const;
  bool means_builtin(Node& call) const;

  const Syntax& syntax_;
  const Unit& unit_;
};

/// `type` with the qualifiers and the address space of `from` added.
CType with_qualifiers(CType type, const CType& from);

/// What a built-in function gives for these arguments.
CType builtin_result(const std::string& name, std::span<Node* const> arguments, const Unit& unit);

}  // namespace isokern::language
