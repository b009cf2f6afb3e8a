// The little that must be known of the user's declarations: types, functions and constants. It does not
// judge them: what it cannot read is left to the back end's compiler.
#pragma once

#include <map>
#include <set>

#include "isokern/dtype.hpp"
#include "language/source_map.hpp"

namespace isokern::language {

enum class Space : std::uint8_t { unstated, global, local, constant };

struct Type {
  std::optional<DType> dtype;  ///< Absent for void, and where the layout is not plain.
  int pointers = 0;
  std::size_t count = 0;  ///< Items of an array: 0 if it is not one, `none` if unknown.
  bool is_const = false, is_reference = false, is_known = false;
  Space space = Space::unstated;

  bool is_vector() const { return dtype && dtype->kind() == DType::Kind::vector; }
};

struct Declaration {
  Type type;
  std::size_t name = none;  ///< The token.
  std::size_t begin = 0;    ///< Of the declarator.
  std::size_t end = 0;      ///< The token after the declarator.
};

/// The comma, semicolon or closing bracket that ends the expression which starts at `k`.
std::size_t expression_end(const Tokens& t, std::size_t k);

/// The `>` or `>>` that ends the template arguments which open at `k`, or `none`.
std::size_t angle_end(const Tokens& t, std::size_t k);

/// A function at file scope. Its tokens are those of the preamble or the program.
struct FunctionOutline {
  std::string name;
  std::size_t begin, specifiers, name_at, parameters;  ///< `specifiers` follows a `template <...>`.
  std::size_t body = none, end = 0;
  bool is_kernel = false;
};

class Outline {
 public:
  explicit Outline(bool cuda) : cuda_(cuda) {}

  /// Notes the typedefs and structs, at any depth.
  void read_types(const Tokens& t);
  /// Notes the functions and variables at file scope.
  void read_file_scope(const Tokens& t);

  /// Reads qualifiers and a type's name, and moves `k` past them.
  Type read_specifiers(const Tokens& t, std::size_t& k) const;
  Declaration read_declarator(const Tokens& t, std::size_t k, Type base) const;
  Declaration read_declaration(const Tokens& t, std::size_t k) const;

  /// The variables that a statement declares, if one starts at `k` and declares any.
  std::vector<Declaration> read_variables(const Tokens& t, std::size_t k) const;

  /// What a word names, if it names a type.
  std::optional<Type> find_type(const Token& word) const;
  bool starts_type(const Token& word) const;
  /// The type of the cast that opens at `k`, if that is one.
  std::optional<Type> cast_at(const Tokens& t, std::size_t k) const;
  /// Whether an operand ends at `k`, so that an operator after it is binary.
  bool ends_operand(const Tokens& t, std::size_t k) const;
  /// The token after the operand of a cast or a unary operator, which starts at `k`.
  std::size_t operand_end(const Tokens& t, std::size_t k) const;
  bool defines(const Token& word) const { return !word.builtin && names.contains(word.text); }

  std::map<std::string, Type, std::less<>> typedefs, tags;
  std::map<std::string, DType, std::less<>> given_structs;  ///< Structs that the host defined.
  std::set<std::string, std::less<>> fields;
  std::set<std::string, std::less<>> names;  ///< Of functions, methods and variables at file scope.
  std::vector<FunctionOutline> functions;
  std::vector<Range> variables;

 private:
  void read_struct(const Tokens& t, std::size_t k, bool in_typedef);
  std::size_t read_item(const Tokens& t, std::size_t begin);

  bool cuda_;
  std::map<const Token*, Type> bodies_;                      ///< Structs, by their opening brace.
  std::map<std::string, std::vector<std::string>> forward_;  ///< Typedefs of a struct that comes later.
};

}  // namespace isokern::language
