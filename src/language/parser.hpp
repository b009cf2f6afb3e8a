// Builds a Syntax. Its three files read declarations, statements and expressions.
#pragma once

#include "language/syntax.hpp"
#include "language/typing.hpp"
#include "language/unit.hpp"

namespace isokern::language {

class Parser {
 public:
  Parser(Syntax& syntax, const Unit& unit) : syntax_(syntax), unit_(unit), typing_(syntax, unit) {}
  void run(const SnippetScope& scope);

 private:
  struct Unreadable {};
  /// A variable, or else a type.
  struct Meaning {
    Variable* variable = nullptr;
    CType type;
  };
  struct Specifiers {
    CType type;
    bool is_typedef = false, is_static = false, is_kernel = false, is_auto = false;
  };
  struct Declarator {
    CType type;
    std::size_t name = none, parameters = none;
  };
  /// Bounds the recursion, which text without brackets could otherwise drive to any depth.
  class Depth {
   public:
    explicit Depth(Parser& parser) : depth_(parser.depth_) {
      if (depth_ > 5 * limit::nesting) throw Unreadable{};
      ++depth_;
    }
    ~Depth() { --depth_; }

   private:
    std::size_t& depth_;
  };

  const Tokens& t() const { return unit_.pieces[piece_]; }
  const Token& next(std::size_t ahead = 0) const { return t()[k_ + ahead]; }
  bool accept(std::string_view text) { return next() == text && ++k_; }
  void expect(std::string_view text) {
    if (!accept(text)) throw Unreadable{};
  }
  bool is_cpp(std::string_view words) const { return unit_.is_cuda_text() && next().in(words); }

  // parse_declarations.cpp
  const Meaning* look_up(const std::string& name) const;
  void leave_scope(bool is_namespace);
  CType type_of(DType dtype);
  std::optional<CType> named_type(const Token& word);
  std::size_t past_scopes(std::size_t k) const;
  std::size_t past_angles(std::size_t k) const;
  bool starts_type(std::size_t k);
  bool starts_declaration();
  void skip_attributes();
  Specifiers specifiers();
  CType record();
  CType enumeration();
  CType type_in_brackets();
  Declarator declarator(CType type);
  CType type_name();
  Variable& declare(const std::string& name, const CType& type);
  void declaration(Statement* statement, Record* record);
  void initialize(Variable& variable, bool is_auto);
  void parameters(Routine& routine);
  bool function(const Specifiers& specified, const Declarator& declared, Range written, Record* record);
  void template_head();
  void items(std::size_t end, Record* record);

  // parse_statements.cpp
  template <class Read>
  bool attempt(const Read& read);
  void skip_statement(std::size_t end);
  void item(std::size_t end, Record* record);
  const Statement* statement();
  const Statement* statement_in_expression();
  void read_statement(Statement& statement);
  void for_head(Statement& statement);
  const Node* condition();
  void end_statement();

  // parse_expressions.cpp
  Node* make(Node::Kind kind, std::size_t begin, std::size_t at, std::vector<Node*> parts, CType type = {});
  Node* expression();
  Node* assignment();
  Node* binary(int lowest);
  Node* unary();
  Node* cast();
  Node* postfix(Node* operand);
  Node* primary();
  Node* named();
  Node* measure();
  Node* lambda();
  Node* braces(std::size_t begin, const CType& type);
  std::vector<Node*> arguments();

  Syntax& syntax_;
  const Unit& unit_;
  Typing typing_;
  std::size_t piece_ = 0, k_ = 0, depth_ = 0, unevaluated_ = 0;
  std::vector<std::map<std::string, Meaning, std::less<>>> scopes_;
  std::map<std::string, Record*, std::less<>> tags_;
  std::map<std::uint32_t, const Record*> given_;  ///< By the id of a dtype.
  std::vector<std::string> generic_names_;        ///< Of the template that is being read.
  Routine* routine_ = nullptr;
  Statement* statement_ = nullptr;
  CType result_;  ///< What `return` converts to.
};

}  // namespace isokern::language
