#include "language/macros.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace isokern::language {
namespace {

Token stringize(const std::vector<Token>& tokens, Location at) {
  Token out{.text = "\"", .at = at, .kind = Token::Kind::string};
  for (const Token& token : tokens) {
    if (token.spaced && &token != tokens.data()) out.text += ' ';
    for (char c : token.text) out.text += c == '"' || c == '\\' ? cat('\\', c) : cat(c);
  }
  out.text += '"';
  return out;
}

// Long tokens count for more, since pasting and quoting can double one at each level.
std::size_t weight(const Token& token) { return 1 + token.text.size() / 16; }

}  // namespace

void define_macro(MacroTable& table, std::span<const Token> line, Location at, const SourceMap& map) {
  if (line.empty() || !line[0].is_word() || line[0] == "defined") map.fail(at, "#define needs a name");
  Macro macro;
  std::size_t k = 1;
  if (line.size() > 1 && line[1] == "(" && !line[1].spaced) {
    macro.takes_arguments = true;
    const auto next_is = [&](std::string_view text) { return k < line.size() && line[k] == text && ++k; };
    ++k;
    if (!next_is(")")) {
      do {
        const bool named = k < line.size() && line[k].is_word();
        macro.parameters.push_back(named ? line[k++].text : "__VA_ARGS__");
        macro.variadic = next_is("...");
        if (!named && !macro.variadic) map.fail(line[k - 1].at, "a macro's parameter must follow");
        if (macro.parameters.size() > limit::nesting) {
          map.fail(at, cat("a macro has at most ", limit::nesting, " parameters"));
        }
      } while (!macro.variadic && next_is(","));
      if (!next_is(")")) map.fail(line[k - 1].at, "a ')' must end the macro's parameters");
    }
  }
  macro.body.assign(line.begin() + k, line.end());
  if (!macro.body.empty() && (macro.body.front() == "##" || macro.body.back() == "##")) {
    map.fail(at, "## needs a token on each side");
  }
  table[line[0].text] = std::move(macro);
}

MacroTable read_macros(std::string_view text) {
  SourceMap map;
  map.add_file("isokern", "");
  MacroTable table;
  const std::vector<Token> tokens = builtin_tokens(text, {});
  for (std::size_t begin = 0, end = 1; begin < tokens.size(); begin = end++) {
    while (end < tokens.size() && !tokens[end].starts_line) ++end;
    define_macro(table, std::span(tokens).subspan(begin + 2, end - begin - 2), {}, map);
  }
  return table;
}

const Macro* Expander::find(const std::string& name) const {
  if (const auto own = macros.find(name); own != macros.end()) return &own->second;
  const auto given = predefined_.find(name);
  return given == predefined_.end() || hidden_.contains(name) ? nullptr : &given->second;
}

void Expander::hide(const std::string& name) {
  macros.erase(name);
  hidden_[name] = true;
}

void Expander::spend(std::size_t steps, Location at) {
  steps_ += steps;
  if (steps_ > limit::expansion_steps) {
    map_.fail(at, cat("expanding macros takes more than ", limit::expansion_steps, " steps"));
  }
}

// The stack holds what is still to be read, last first. An `end` token lies under each expansion.
bool Expander::pop(std::vector<Token>& stack, Token& token) {
  for (; !stack.empty() && stack.back().kind == Token::Kind::end; stack.pop_back()) active_.pop_back();
  if (stack.empty()) return false;
  token = std::move(stack.back());
  stack.pop_back();
  if (token.is_word() && !active_.empty()) {
    token.frozen |= std::find(active_.begin(), active_.end(), find(token.text)) != active_.end();
  }
  return true;
}

Expander::Arguments Expander::read_arguments(std::vector<Token>& stack, const Token& name,
                                             const Macro& macro) {
  Arguments arguments(1);
  for (std::size_t depth = 0;;) {
    Token token;
    if (!pop(stack, token)) map_.fail(name.at, cat("the arguments of '", name.text, "' are never closed"));
    spend(weight(token), name.at);
    if (depth == 0 && token == ")") break;
    depth += token == "(" ? 1 : token == ")" ? -1 : 0;
    if (depth == 0 && token == "," && !(macro.variadic && arguments.size() == macro.parameters.size())) {
      arguments.emplace_back();
    } else {
      arguments.back().push_back(std::move(token));
    }
  }
  if (macro.parameters.empty() && arguments.size() == 1 && arguments[0].empty()) arguments.clear();
  if (macro.variadic && arguments.size() + 1 == macro.parameters.size()) arguments.emplace_back();
  if (arguments.size() != macro.parameters.size()) {
    map_.fail(name.at,
              cat("'", name.text, "' takes ", macro.parameters.size(), " arguments, not ", arguments.size()));
  }
  return arguments;
}

std::vector<Token> Expander::substitute(const Token& name, const Macro& macro, const Arguments& arguments) {
  const auto parameter = [&](std::size_t k) -> std::size_t {
    if (k >= macro.body.size()) return none;
    const auto found = std::find(macro.parameters.begin(), macro.parameters.end(), macro.body[k].text);
    return found == macro.parameters.end() ? none : found - macro.parameters.begin();
  };
  std::vector<std::optional<std::vector<Token>>> expanded(arguments.size());
  std::vector<Token> out;
  bool pasting = false, left_is_empty = false;
  for (std::size_t k = 0; k < macro.body.size(); ++k) {
    const Token& token = macro.body[k];
    if (token == "##") {
      pasting = true;
      continue;
    }
    std::vector<Token> piece;
    const std::size_t p = parameter(k);
    if (token == "#" && parameter(k + 1) != none) {
      piece = {stringize(arguments[parameter(++k)], name.at)};
    } else if (p == none) {
      piece = {token};
      piece[0].at = name.at;
    } else if (pasting || (k + 1 < macro.body.size() && macro.body[k + 1] == "##")) {
      piece = arguments[p];
    } else {
      if (!expanded[p]) expanded[p] = expand(arguments[p]);
      piece = expanded[p].value_or(piece);
    }
    spend(1, name.at);
    for (const Token& made : piece) spend(weight(made), name.at);
    if (!piece.empty()) piece[0].spaced = token.spaced;
    auto first = piece.begin();
    if (pasting && !left_is_empty) {
      if (out.back() == "," && macro.variadic && p + 1 == arguments.size()) {  // GNU's `, ## __VA_ARGS__`
        if (piece.empty()) out.pop_back();
      } else if (!piece.empty()) {
        const std::string text = out.back().text + first++->text;
        const std::vector<Token> joined = builtin_tokens(text, name.at);
        if (joined.size() != 1 || joined[0] != text) map_.fail(name.at, "## does not give one token here");
        out.back().text = text;
        out.back().kind = joined[0].kind;
        out.back().frozen = false;
        spend(weight(out.back()), name.at);
      }
    }
    left_is_empty = piece.empty() && (left_is_empty || !pasting || out.empty());
    pasting = false;
    out.insert(out.end(), first, piece.end());
    if (out.size() > limit::tokens) spend(limit::expansion_steps, name.at);
  }
  if (!out.empty()) {
    out[0].spaced = name.spaced;
    out[0].starts_line = name.starts_line;
  }
  return out;
}

std::vector<Token> Expander::expand(std::vector<Token> input) {
  std::vector<Token> stack = std::move(input), out;
  std::reverse(stack.begin(), stack.end());
  ++depth_;
  for (Token token; pop(stack, token);) {
    const Macro* macro = token.is_word() && !token.frozen ? find(token.text) : nullptr;
    Arguments arguments;
    if (macro && macro->takes_arguments) {
      Token next;
      const bool more = pop(stack, next);
      if (more && next == "(") {
        arguments = read_arguments(stack, token, *macro);
      } else {
        if (more) stack.push_back(std::move(next));
        macro = nullptr;
      }
    }
    if (!macro) {
      if (out.size() == limit::tokens) {
        map_.fail(token.at, cat("macros expand to more than ", limit::tokens, " tokens"));
      }
      if (token == "__LINE__") token = {cat(map_.line(token.at)), token.at, 0, 0, Token::Kind::number};
      if (token == "__FILE__") token = stringize({Token{map_.file_name(token.at.file)}}, token.at);
      out.push_back(std::move(token));
      continue;
    }
    if (depth_ + active_.size() > limit::nesting) {
      map_.fail(token.at, cat("macros nest more than ", limit::nesting, " deep"));
    }
    spend(1, token.at);
    std::vector<Token> body = substitute(token, *macro, arguments);
    active_.push_back(macro);
    stack.emplace_back();
    stack.insert(stack.end(), std::make_move_iterator(body.rbegin()), std::make_move_iterator(body.rend()));
  }
  --depth_;
  return out;
}

}  // namespace isokern::language
