#include <algorithm>
#include <utility>

#include "language/parser.hpp"

namespace isokern::language {

Syntax::Syntax(const Unit& unit, const SnippetScope& scope) : pieces(unit.pieces) {
  Parser(*this, unit).run(scope);
  for (const Node& node : nodes) {
    if (node.variable) node.variable->uses.push_back(&node);
  }
  const auto allows_writing = [](const Variable* variable) {
    return variable->type.is_reference && !variable->type.is_const;
  };
  for (const Variable& variable : variables) has_writing_references |= allows_writing(&variable);
  for (const Routine& routine : routines) {
    has_writing_operators |=
        routine.name == "operator" &&
        (routine.owner || std::any_of(routine.parameters.begin(), routine.parameters.end(), allows_writing));
  }
}

std::vector<const Routine*> Syntax::bodies(const Node& call) const {
  std::vector<const Routine*> found;
  if (call.callees.empty()) return found;
  const std::size_t given = call.parts.size() - call.has_object;
  for (auto [each, end] = routines_by_name.equal_range(call.callees[0]->name); each != end; ++each) {
    const Routine& routine = *each->second;
    const auto declares = [&](const Routine* callee) {
      return (callee->owner == routine.owner || !routine.owner) &&
             std::equal(callee->parameters.begin(), callee->parameters.end(), routine.parameters.begin(),
                        routine.parameters.end(),
                        [](const Variable* a, const Variable* b) { return same_type(a->type, b->type); });
    };
    if (routine.body && routine.parameters.size() >= given &&
        std::any_of(call.callees.begin(), call.callees.end(), declares))
      found.push_back(&routine);
  }
  return found;
}

const Node& Node::bare() const {
  const Node* node = this;
  while (node->kind == Kind::group) node = node->parts[0];
  return *node;
}

const Node& Node::grouped() const {
  const Node* node = this;
  while (node->parent && node->parent->kind == Kind::group) node = node->parent;
  return *node;
}

// If the text cannot be read, all that was made of it is taken back.
template <class Read>
bool Parser::attempt(const Read& read) {
  const std::size_t begin = k_, scopes = scopes_.size(), unevaluated = unevaluated_;
  const std::size_t nodes = syntax_.nodes.size(), variables = syntax_.variables.size();
  const std::size_t statements = syntax_.statements.size(), routines = syntax_.routines.size();
  Routine* const routine = routine_;
  Statement* const statement = statement_;
  const CType result = result_;
  try {
    read();
    return true;
  } catch (const Unreadable&) {
    k_ = begin;
  }
  scopes_.resize(scopes);
  unevaluated_ = unevaluated;
  routine_ = routine;
  statement_ = statement;
  result_ = result;
  syntax_.nodes.erase(syntax_.nodes.begin() + std::ptrdiff_t(nodes), syntax_.nodes.end());
  syntax_.statements.resize(statements);
  for (std::size_t v = variables; v < syntax_.variables.size(); ++v)
    syntax_.variables[v].initializer = nullptr;
  for (std::size_t r = routines; r < syntax_.routines.size(); ++r) syntax_.routines[r].body = nullptr;
  return false;
}

void Parser::run(const SnippetScope& scope) {
  scopes_.emplace_back();
  items(t().size(), nullptr);
  if (unit_.pieces.size() <= arguments_piece) return;

  piece_ = arguments_piece;
  scopes_.emplace_back();
  for (const Range range : t().split({0, t().size()})) {
    k_ = range.begin;
    attempt([&] {
      const Declarator declared = declarator(specifiers().type);
      const CType& type = declared.type;
      Variable& argument = declare(t()[declared.name].text, type.is_address() ? type.plain() : type);
      argument.name = declared.name;
      argument.is_parameter = argument.is_private = true;
      syntax_.arguments[t()[declared.name].text] = &argument;
    });
  }
  const auto all_arguments = std::move(scopes_.back());
  scopes_.pop_back();

  for (piece_ = first_snippet; piece_ < unit_.pieces.size(); ++piece_) {
    const std::size_t snippet = piece_ - first_snippet;
    const bool sees_arrays = snippet >= scope.sees_arguments.size() || scope.sees_arguments[snippet];
    auto& names = scopes_.emplace_back(all_arguments);
    if (!sees_arrays)
      std::erase_if(names, [](const auto& each) {
        return !each.second.variable || each.second.variable->type.is_address();
      });
    const auto supply = [&](const char* name, DType dtype, bool hides) {
      if (hides || !names.contains(name)) declare(name, type_of(dtype)).is_private = true;
    };
    for (const char* name : {"i", "n"}) supply(name, int64, false);
    if (scope.operand && !sees_arrays) {
      for (const char* name : {"a", "b"}) supply(name, *scope.operand, true);
      supply("across_seg_boundary", bool_, true);
    } else if (scope.operand) {
      for (const char* name : {"item", "prev_item", "last_item"}) {
        if (!look_up(name)) supply(name, *scope.operand, false);
      }
      if (!look_up("N")) supply("N", int64, false);
    }
    scopes_.emplace_back();
    result_ = {.kind = CType::Kind::generic};
    for (k_ = 0; k_ < t().size();) {
      if (!attempt([&] { statement(); })) skip_statement(t().size());
    }
    scopes_.resize(1);
  }
}

void Parser::skip_statement(std::size_t end) {
  const std::size_t begin = k_;
  do {
    k_ = t().after(k_);
  } while (k_ < end && !next().closes() && t()[k_ - 1] != ";" &&
           !(t()[k_ - 1] == "}" && t()[std::size_t(t()[k_ - 1].partner) - 1] == ")" && next().is_word()));
  syntax_.unread.emplace_back(piece_, Range{begin, k_});
}

void Parser::item(std::size_t end, Record* record) {
  const std::size_t generics = generic_names_.size();
  const bool is_read = attempt([&] {
    const Depth depth(*this);
    while (is_cpp("template")) template_head();
    if (is_cpp("public private protected") && next(1) == ":") {
      k_ += 2;
    } else if (is_cpp("namespace") && (next(1) == "{" || next(2) == "{")) {
      k_ += next(1) == "{" ? 2 : 3;
      scopes_.emplace_back();
      items(t()[k_ - 1].partner, nullptr);
      ++k_;
      leave_scope(true);
    } else if (!accept(";")) {
      declaration(nullptr, record);
    }
  });
  generic_names_.resize(generics);
  if (is_read) return;
  if (record) record->is_plain = false;
  skip_statement(end);
}

const Statement* Parser::statement() {
  if (k_ >= t().size() || next().closes()) throw Unreadable{};
  const Statement fresh{.range = {k_, k_}, .parent = statement_, .routine = routine_};
  Statement& made = syntax_.statements.emplace_back(fresh);
  Statement* const outer = std::exchange(statement_, &made);
  if (!attempt([&] { read_statement(made); })) {
    made = fresh;
    skip_statement(t().size());
  }
  made.range.end = k_;
  statement_ = outer;
  return &made;
}

const Statement* Parser::statement_in_expression() {
  const std::size_t first = syntax_.statements.size();
  const Statement* made = statement();
  for (std::size_t s = first; s < syntax_.statements.size(); ++s)
    syntax_.statements[s].is_in_expression = true;
  return made;
}

// A snippet may leave out its last semicolon.
void Parser::end_statement() {
  if (k_ < t().size() && next() != "}") expect(";");
}

const Node* Parser::condition() {
  if (next() != "(") throw Unreadable{};
  const Node* value = nullptr;
  const auto read = [&] {
    ++k_;
    const Node* inside = expression();
    expect(")");
    value = inside;
  };
  if (attempt(read)) return value;
  syntax_.unread.emplace_back(piece_, Range{k_, t().after(k_)});
  k_ = t().after(k_);
  return nullptr;
}

void Parser::for_head(Statement& loop) {
  if (next() != "(") throw Unreadable{};
  const std::size_t end = t().after(k_);
  const auto read = [&] {
    ++k_;
    const Statement* start = statement();
    if (start->kind == Statement::Kind::unread) throw Unreadable{};
    const Node* test = next() == ";" ? nullptr : expression();
    expect(";");
    const Node* step = next() == ")" ? nullptr : expression();
    expect(")");
    loop.start = start;
    loop.value = test;
    loop.step = step;
  };
  if (!attempt(read)) syntax_.unread.emplace_back(piece_, Range{k_, end});
  k_ = end;
}

void Parser::read_statement(Statement& made) {
  using enum Statement::Kind;
  const Depth depth(*this);
  if (accept("{")) {
    made.kind = block;
    scopes_.emplace_back();
    while (!accept("}")) made.parts.push_back(statement());
    scopes_.pop_back();
  } else if (accept("if")) {
    made.kind = branch;
    accept("const");  // What `constexpr` has become.
    made.value = condition();
    made.parts.push_back(statement());
    if (accept("else")) made.parts.push_back(statement());
  } else if (next().in("while switch")) {
    made.kind = t()[k_++] == "while" ? loop : choice;
    made.value = condition();
    made.parts.push_back(statement());
  } else if (accept("do")) {
    made.kind = loop;
    made.parts.push_back(statement());
    expect("while");
    made.value = condition();
    end_statement();
  } else if (accept("for")) {
    made.kind = loop;
    scopes_.emplace_back();
    for_head(made);
    made.parts.push_back(statement());
    scopes_.pop_back();
  } else if (next().in("break continue goto return")) {
    made.kind = jump;
    k_ += next() == "goto" ? 2 : 1;
    if (k_ < t().size() && next() != ";") {
      Node* value = expression();
      typing_.convert(*value, result_);
      made.value = value;
    }
    end_statement();
  } else if (next() == "case" || (next().is_word() && next(1) == ":")) {
    made.kind = label;
    if (t()[k_++] == "case") binary(1);
    expect(":");
  } else if (starts_declaration()) {
    made.kind = Statement::Kind::declaration;
    Parser::declaration(&made, nullptr);
  } else {
    made.kind = plain;
    if (next() != ";") made.value = expression();
    end_statement();
  }
}

}  // namespace isokern::language
