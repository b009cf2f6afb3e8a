// A wrong guess here cannot change a result: OpenCL refuses a pointer into another space.
#include <algorithm>

#include "core/text.hpp"
#include "language/cuda_memory.hpp"

namespace isokern::language {
namespace {

using Spaces = std::vector<Space>;  // One for each parameter.

struct Located {
  Space space = Space::unstated;  ///< Of what a pointer points at; else its own.
  int depth = 0;                  ///< The subscripts that it takes to reach a value.
  std::size_t waiting = none;     ///< The name of a pointer that has not been given a value yet.
};
using Scope = std::map<std::string, Located>;

int depth_of(const Tokens& t, const Declaration& variable) {
  int depth = variable.type.pointers;
  for (std::size_t k = variable.name + 1; k < variable.end; k = t.after(k)) depth += t[k] == "[";
  return depth;
}

class Inference {
 public:
  explicit Inference(Unit& unit) : unit_(unit), outline_(unit.outline), file_(unit.file()) {
    for (const Range range : outline_.variables) {
      for (const Declaration& variable : outline_.read_variables(file_, range.begin)) {
        const std::string& name = file_[variable.name].text;
        constants_[name] = {unit.global_named(name)               ? Space::global
                            : variable.type.space == Space::local ? Space::local
                                                                  : Space::constant,
                            depth_of(file_, variable)};
      }
    }
    for (const FunctionOutline& function : outline_.functions) by_name_[function.name].push_back(&function);
  }

  void run() {
    for (const FunctionOutline& function : outline_.functions) {
      if (!function.is_kernel) continue;
      Spaces spaces;
      for (const Declaration& parameter : parameters(function))
        spaces.push_back(takes_pointer(parameter) ? Space::global : Space::unstated);
      request(function.name, spaces);
    }
    for (std::size_t s = first_snippet; s < unit_.pieces.size(); ++s) snippet(unit_.pieces[s]);
    instantiate_wanted();
    // A function that nothing calls must still find those that it calls.
    for (auto function = outline_.functions.rbegin(); function != outline_.functions.rend(); ++function) {
      if (copies_.contains(&*function)) continue;
      request(function->name, Spaces(parameters(*function).size(), Space::unstated));
      instantiate_wanted();
    }
    std::vector<Token> out;
    std::size_t k = 0;
    for (const FunctionOutline& function : outline_.functions) {
      const auto copies = copies_.find(&function);
      if (copies == copies_.end()) continue;
      out.insert(out.end(), file_.list().begin() + k, file_.list().begin() + function.begin);
      out.insert(out.end(), copies->second.begin(), copies->second.end());
      k = function.end;
    }
    out.insert(out.end(), file_.list().begin() + k, file_.list().end());
    unit_.pieces[0] = Tokens(std::move(out), *unit_.map);
  }

 private:
  // What goes before a token.
  struct Edits {
    std::map<std::size_t, Space> qualifiers;
    std::map<std::size_t, Range> new_statements;  ///< In place of a comma: the specifiers again.
  };

  static bool takes_pointer(const Declaration& parameter) {
    return parameter.type.pointers > 0 || parameter.type.count > 0;
  }

  std::vector<Declaration> parameters(const FunctionOutline& function) const {
    std::vector<Declaration> all;
    for (const Range range : file_.arguments(function.parameters)) {
      if (file_[range.begin] != "void" || range.end > range.begin + 1)
        all.push_back(outline_.read_declaration(file_, range.begin));
    }
    return all;
  }

  void request(const std::string& name, const Spaces& given) {
    for (const FunctionOutline* function : by_name_[name]) {
      const std::vector<Declaration> all = parameters(*function);
      if (all.size() != given.size()) continue;
      Spaces spaces = given;
      for (std::size_t p = 0; p < all.size(); ++p) {
        if (!takes_pointer(all[p])) spaces[p] = Space::unstated;
      }
      if (requested_.emplace(function, spaces).second) wanted_.emplace_back(function, spaces);
    }
  }

  void instantiate_wanted() {
    while (!wanted_.empty()) {
      const auto [function, spaces] = wanted_.back();
      wanted_.pop_back();
      instantiate(*function, spaces);
    }
  }

  const Located* find(const Scope& scope, const Token& word) const {
    if (const auto own = scope.find(word.text); own != scope.end()) return &own->second;
    const auto constant = constants_.find(word.text);
    return constant == constants_.end() ? nullptr : &constant->second;
  }

  // The space of the first thing in an expression that is an address.
  std::optional<Space> space_of(const Tokens& t, Range range, const Scope& scope) const {
    for (std::size_t k = range.begin; k < range.end; k = t.after(k)) {
      if (t[k] == "?") range.begin = k + 1;
    }
    std::optional<Space> of_member;  // `s[i].row` is an address too, if `row` is an array.
    for (std::size_t k = range.begin; k < range.end; ++k) {
      if (t[k] == "[" || t[k - 1] == "sizeof") k = t.after(k) - 1;
      const Located* variable = t[k].is_word() && !t[k - 1].in(". ->") ? find(scope, t[k]) : nullptr;
      if (!variable) continue;
      std::size_t first = k, end = k + 1;
      while (t[first - 1] == "(" && first > range.begin) --first;
      int depth = variable->depth - (t[first - 1] == "*" && !outline_.ends_operand(t, first - 2));
      for (; t[end] == "["; end = t.after(end)) --depth;
      const bool is_address = t[first - 1] == "&" && !outline_.ends_operand(t, first - 2);
      if (is_address || depth > 0) return variable->space;
      if (!of_member && t[end] == ".") of_member = variable->space;
    }
    return of_member;
  }

  void declare(const Tokens& t, std::size_t begin, const std::vector<Declaration>& variables, Scope& scope,
               Edits& edits) {
    const bool is_mixed = std::any_of(variables.begin(), variables.end(),
                                      [](const Declaration& v) { return v.type.pointers > 0; });
    for (const Declaration& declared : variables) {
      const bool is_first = &declared == variables.data();
      const std::size_t statement = is_first ? begin : declared.begin;
      if (!is_first && is_mixed && t[begin - 1] != "(")
        edits.new_statements[declared.begin - 1] = {begin, variables[0].begin};
      Located variable{declared.type.space, depth_of(t, declared)};
      const std::optional<Space> space =
          space_of(t, {declared.end + 1, expression_end(t, declared.end)}, scope);
      if (t[declared.begin - 1] == "auto" && space) {
        variable = {*space, 1};
      } else if (declared.type.pointers > 0 && declared.type.space == Space::unstated) {
        variable.space = edits.qualifiers[statement] = space.value_or(Space::unstated);
        if (!space) variable.waiting = statement;
      }
      scope[t[declared.name].text] = variable;
    }
  }

  void walk(const Tokens& t, Range range, Scope scope, Edits& edits) {
    for (std::size_t k = range.begin; k < range.end; ++k) {
      if (t[k] != "typedef") declare(t, k, outline_.read_variables(t, k), scope, edits);
      if (const std::optional<Type> cast = outline_.cast_at(t, k);
          cast && cast->pointers > 0 && cast->space == Space::unstated) {
        const Range operand = {t.after(k), outline_.operand_end(t, t.after(k))};
        edits.qualifiers[k + 1] = space_of(t, operand, scope).value_or(Space::unstated);
      }
      if (!t[k].is_word() || t[k - 1].in(". ->")) continue;
      if (const auto found = scope.find(t[k].text); found != scope.end()) {
        Located& variable = found->second;
        const std::size_t equals = t[k + 1] == "[" && variable.depth > 1 ? t.after(k + 1) : k + 1;
        if (variable.waiting == none || t[equals] != "=" || t[k - 1] == "*") continue;
        if (const std::optional<Space> space = space_of(t, {equals + 1, expression_end(t, equals)}, scope)) {
          variable.space = edits.qualifiers[variable.waiting] = *space;
          variable.waiting = none;
        }
      } else if (t[k + 1] == "(" && by_name_.contains(t[k].text) && !t[k].builtin) {
        Spaces spaces;
        for (const Range argument : t.arguments(k + 1))
          spaces.push_back(space_of(t, argument, scope).value_or(Space::unstated));
        request(t[k].text, spaces);
      }
    }
  }

  void write(const Tokens& t, Range range, const Edits& edits, std::vector<Token>& out) {
    const std::size_t before = out.size();
    const auto put = [&](std::string_view text, std::size_t k) {
      for (Token& token : builtin_tokens(text, t[k].at)) out.push_back(std::move(token));
    };
    for (std::size_t k = range.begin; k < range.end; ++k) {
      if (const auto found = edits.qualifiers.find(k); found != edits.qualifiers.end()) {
        constexpr const char* words[] = {"", "__global", "__local", "__constant"};
        put(words[int(found->second)], k);
      }
      if (const auto found = edits.new_statements.find(k); found != edits.new_statements.end()) {
        put(";", k);
        out.insert(out.end(), t.list().begin() + found->second.begin, t.list().begin() + found->second.end);
      } else {
        out.push_back(t[k]);
      }
      if (written_ + out.size() - before > 2 * limit::tokens) {
        unit_.fail(t[k], "too many copies of this are needed, one for each mix of address spaces");
      }
    }
    written_ += out.size() - before;
  }

  void snippet(Tokens& t) {
    Scope scope;
    const Tokens& arguments = unit_.pieces[arguments_piece];
    for (const Range range : arguments.split({0, arguments.size()})) {
      const Declaration argument = outline_.read_declaration(arguments, range.begin);
      if (takes_pointer(argument)) scope[arguments[argument.name].text] = {Space::global, 1};
    }
    Edits edits;
    walk(t, {0, t.size()}, scope, edits);
    std::vector<Token> out;
    write(t, {0, t.size()}, edits, out);
    t = Tokens(std::move(out), *unit_.map);
  }

  void instantiate(const FunctionOutline& function, const Spaces& spaces) {
    Scope scope;
    Edits edits;
    const std::vector<Declaration> all = parameters(function);
    const std::vector<Range> ranges = file_.arguments(function.parameters);
    for (std::size_t p = 0; p < all.size(); ++p) {
      if (all[p].name != none) scope[file_[all[p].name].text] = {spaces[p], depth_of(file_, all[p])};
      if (all[p].type.space == Space::unstated) edits.qualifiers[ranges[p].begin] = spaces[p];
      // A pointer that is returned is taken to come from the first that is given.
      if (takes_pointer(all[p]) && file_[function.name_at - 1] == "*")
        edits.qualifiers.emplace(function.specifiers, spaces[p]);
    }
    if (function.body != none) walk(file_, {function.body, function.end}, std::move(scope), edits);
    write(file_, {function.begin, function.end}, edits, copies_[&function]);
  }

  Unit& unit_;
  const Outline& outline_;
  const Tokens& file_;
  Scope constants_;
  std::map<std::string, std::vector<const FunctionOutline*>> by_name_;
  std::set<std::pair<const FunctionOutline*, Spaces>> requested_;
  std::vector<std::pair<const FunctionOutline*, Spaces>> wanted_;
  std::map<const FunctionOutline*, std::vector<Token>> copies_;
  std::size_t written_ = 0;
};

}  // namespace

void infer_address_spaces(Unit& unit) {
  Inference(unit).run();
  unit.outline.read_file_scope(unit.file());
}

}  // namespace isokern::language
