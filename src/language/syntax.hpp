// Kernel text as statements and typed expressions. Like the outline it does not judge: a statement that it
// cannot read is `unread`, a type that it cannot tell is unknown, and the back end's compiler has the last
// word.
#pragma once

#include <deque>

#include "language/c_type.hpp"

namespace isokern::language {

struct Node;
struct Routine;
struct Statement;
struct Unit;

struct Variable {
  CType type;
  std::size_t piece = 0, name = none;  ///< Where it is declared.
  const Routine* routine = nullptr;    ///< Null at file scope, in a struct and in a snippet.
  std::optional<std::int64_t> value;   ///< Of an integer constant.
  /// In a statement: which one, the specifiers there, and the declarator without and with its initializer.
  const Statement* statement = nullptr;
  Range specifiers, declarator, definition;
  bool is_parameter = false;
  bool is_private = false;  ///< Each call of its function has its own.
  bool is_enumerator = false;
  const Node* initializer = nullptr;
  std::vector<const Node*> uses;
};

/// A declaration or a definition of a function or a method.
struct Routine {
  std::string name;
  CType result;
  Range specifiers;
  std::vector<Variable*> parameters;
  std::size_t required = 0;  ///< Parameters without a default.
  const Statement* body = nullptr;
  const Record* owner = nullptr;  ///< Of a method.
  bool is_kernel = false;
};

struct Node {
  enum class Kind : std::uint8_t {
    literal,
    name,
    group,
    prefix,
    postfix,
    binary,
    comma,
    assignment,
    conditional,
    call,  ///< Its parts are its arguments, after the object or the expression that is called, if any.
    subscript,
    member,
    cast,
    vector,   ///< `(int2)(a, b)`
    braces,   ///< An initializer list, with or without a type before it.
    measure,  ///< `sizeof` and its like.
    block     ///< A lambda or a statement expression.
  };

  Kind kind;
  std::size_t piece;
  Range range;
  std::size_t at;  ///< The operator, the name, or the bracket that opens.
  std::vector<Node*> parts;
  CType type;                         ///< By the rules of the text's own language.
  std::optional<std::int64_t> value;  ///< Of an integer constant expression.
  Node* parent = nullptr;
  const Statement* statement = nullptr;
  const Routine* routine = nullptr;
  Variable* variable = nullptr;           ///< That a name names.
  const Variable* initializes = nullptr;  ///< That this is the initial value of.
  std::vector<const Routine*> callees;    ///< The user's functions that a call may mean.
  std::string designator;                 ///< `.name =` before it in braces, or "[" for any other.
  bool has_object = false;                ///< Of a call: its first part is not an argument.
  bool is_open = false;                   ///< Of a call: it may mean a built-in as well as its `callees`.
  bool is_bound = false;                  ///< It may be given to a reference that allows writing.
  bool is_viewed = false;                 ///< It may be given to any reference.
  bool is_builtin = false;                ///< Of a call.
  bool is_evaluated = true;
  std::optional<DType>
      starts_vector;  ///< In braces: it is the first lane of one whose own braces are left out.

  const Node& bare() const;  ///< Without its parentheses.
  /// The outermost parentheses around it, or itself.
  const Node& grouped() const;
};

struct Statement {
  enum class Kind : std::uint8_t { unread, plain, declaration, block, branch, loop, choice, jump, label };

  Kind kind = Kind::unread;
  Range range;
  const Statement* parent = nullptr;
  const Routine* routine = nullptr;
  const Node* value = nullptr;       ///< The expression, the condition or what is returned.
  const Statement* start = nullptr;  ///< Of a `for`.
  const Node* step = nullptr;
  std::vector<const Statement*> parts;
  std::vector<const Variable*> variables;
  bool is_in_expression = false;  ///< In a lambda or a statement expression.
};

/// What a kernel's snippets see besides their arguments: `a`, `b`, `item` and their like have this type.
struct SnippetScope {
  std::optional<DType> operand;
  std::vector<bool> sees_arguments;
};

struct Syntax {
  /// Reads all of a unit's pieces. A change to their tokens outdates the result.
  Syntax(const Unit& unit, const SnippetScope& scope);
  Syntax(const Syntax&) = delete;
  Syntax& operator=(const Syntax&) = delete;

  const Token& token(const Node& node) const { return pieces[node.piece][node.at]; }
  /// The definitions that a call may reach.
  std::vector<const Routine*> bodies(const Node& call) const;

  const std::vector<Tokens>& pieces;
  std::deque<Node> nodes;  ///< Each after its parts.
  std::deque<Statement> statements;
  std::deque<Variable> variables;
  std::deque<Routine> routines;
  std::deque<Record> records;
  std::multimap<std::string, const Routine*, std::less<>> routines_by_name;
  std::map<std::string, const Variable*, std::less<>> arguments;  ///< Of a kernel made of snippets.
  std::vector<std::pair<std::size_t, Range>> unread;  ///< Pieces, and their tokens that have no nodes.
  /// The closing braces of enums whose values C would hold in an unsigned integer, with their pieces.
  std::vector<std::pair<std::size_t, std::size_t>> unsigned_enums;
  bool has_writing_references = false;
  bool has_writing_operators = false;  ///< The text defines one that may change an operand.
};

}  // namespace isokern::language
