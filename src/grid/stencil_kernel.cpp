// Each distinct `f[dx, dy, dz]` in the text becomes a parameter of its own, which is given a shifted view.
#include <algorithm>
#include <charconv>
#include <sstream>

#include "core/text.hpp"
#include "grid/partition.hpp"
#include "isokern/grid/stencil.hpp"
#include "language/source_map.hpp"

namespace isokern::grid {
namespace {

using language::Tokens;

constexpr const char* advice =
    "index a stencil's field by a whole number for each axis, as in f[1, 0, -1], or by i";

struct Parameter {
  std::string name, type;  // the type is the text before the name
  bool is_array;
};

struct Neighbour {
  std::size_t parameter;
  Triple shift;
  friend bool operator==(const Neighbour&, const Neighbour&) = default;
};

class Rewriter {
 public:
  explicit Rewriter(ElementwiseKernel::Definition& definition) : definition_(definition) {
    const Tokens tokens = tokens_of("arguments", definition.arguments);
    for (const auto [begin, end] : tokens.split({0, tokens.size()})) {
      if (begin == end) continue;
      const bool has_brackets = tokens[end - 1] == "]";
      const language::Token& name = tokens[has_brackets ? tokens[end - 1].partner - 1 : end - 1];
      const std::size_t first = tokens[begin].at.offset;
      const std::string type =
          definition.arguments.substr(first, name.at.offset - first) + (has_brackets ? "*" : "");
      parameters.push_back({name.text, type, type.find('*') != std::string::npos});
    }
  }

  void rewrite() {
    refuse_offsets_in("preamble", definition_.preamble);
    for (const std::string& option : definition_.options) {
      if (option.starts_with("-D")) refuse_offsets_in("options", option);
    }

    const Tokens tokens = tokens_of("operation", definition_.operation);
    std::string out;
    std::size_t copied = 0;
    for (std::size_t k = 0; k < tokens.size(); ++k) {
      const auto parameter = std::find_if(parameters.begin(), parameters.end(),
                                          [&](const Parameter& each) { return tokens[k] == each.name; });
      if (parameter == parameters.end() || !parameter->is_array || tokens[k - 1].in(". ->")) continue;
      if (tokens[k + 1] != "[") map_.fail(tokens[k].at, advice);
      const std::size_t close = tokens[k + 1].partner;
      if (close == k + 3 && tokens[k + 2] == "i") continue;
      const Triple shift = shift_at(tokens, k + 1);
      if (shift != Triple{} &&
          (tokens[close + 1].assigns() || tokens[close + 1].in("++ --") || tokens[k - 1].in("++ --")))
        map_.fail(tokens[k].at, "a stencil may write only its own point, [0, 0, 0]");
      const std::size_t from = tokens[k].at.offset, to = tokens[close].at.offset + 1;
      std::string item = name_for({std::size_t(parameter - parameters.begin()), shift}) + "[i]";
      item.resize(std::max(item.size(), to - from), ' ');  // Later errors keep their columns and lines.
      item.append(std::count(&definition_.operation[from], &definition_.operation[to], '\n'), '\n');
      out += definition_.operation.substr(copied, from - copied) + item;
      copied = to;
      k = close;
    }
    definition_.operation = out + definition_.operation.substr(copied);
  }

  std::vector<Parameter> parameters;
  std::vector<Neighbour> neighbours;
  int ndim = 0;  // How many offsets the text gives, if it has any.

 private:
  Tokens tokens_of(const char* name, const std::string& text) {
    return {language::tokenize(map_, map_.add_file(name, text)), map_};
  }

  // C would take `f[1, 0, 0]` in a macro for `f[0]`, without a word.
  void refuse_offsets_in(const char* name, const std::string& text) {
    std::string open;
    for (const language::Token& token : language::tokenize(map_, map_.add_file(name, text))) {
      if (token.opens()) open += token.text;
      if (token.closes() && !open.empty()) open.pop_back();
      if (token == "," && open.ends_with('['))
        map_.fail(token.at,
                  "a stencil's offsets must stand in its operation: pass the neighbours' values here");
    }
  }

  Triple shift_at(const Tokens& tokens, std::size_t open) {
    const std::vector<language::Range> entries = tokens.arguments(open);
    if (entries.empty() || entries.size() > 3 || (ndim && ndim != std::ssize(entries)))
      map_.fail(tokens[open].at, advice);
    ndim = int(entries.size());
    Triple shift{};
    for (int axis = 0; axis < ndim; ++axis) {
      std::string text;
      for (std::size_t k = entries[axis].begin + (tokens[entries[axis].begin] == "+"); k < entries[axis].end;
           ++k)
        text += tokens[k].text;
      const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), shift[axis]);
      if (error != std::errc() || end != text.data() + text.size())
        map_.fail(tokens[ndim == 1 ? open : entries[axis].begin].at, advice);
    }
    return shift;
  }

  std::string name_for(const Neighbour& neighbour) {
    const Parameter& parameter = parameters[neighbour.parameter];
    if (neighbour.shift == Triple{}) return parameter.name;
    const std::size_t number =
        std::find(neighbours.begin(), neighbours.end(), neighbour) - neighbours.begin();
    std::string name = cat(parameter.name, "_", number, "_");
    if (number == neighbours.size()) {
      neighbours.push_back(neighbour);
      definition_.arguments += cat(", ", parameter.type, name);
    }
    return name;
  }

  ElementwiseKernel::Definition& definition_;
  language::SourceMap map_;
};

// A compiler's message quotes lines of the rewritten text. This puts the user's own back.
std::string with_own_lines(std::string message, const std::string& own, const std::string& rewritten) {
  std::istringstream own_lines(own), rewritten_lines(rewritten);
  for (std::string line, changed; getline(own_lines, line) && getline(rewritten_lines, changed);) {
    if (changed == line) continue;
    changed.erase(changed.find_last_not_of(' ') + 1);
    for (std::size_t at = 0; !changed.empty() && (at = message.find(changed, at)) != std::string::npos;
         at += line.size())
      message.replace(at, changed.size(), line);
  }
  return message;
}

}  // namespace

struct StencilKernel::State {
  std::string name;
  std::vector<Parameter> parameters;
  std::vector<Neighbour> neighbours;
  ElementwiseKernel kernel;
  std::string operation, rewritten;
  int ndim;
};

StencilKernel::StencilKernel(ElementwiseKernel::Definition definition) {
  const std::string operation = definition.operation;
  Rewriter rewriter(definition);
  rewriter.rewrite();
  state_ = std::make_shared<State>(State{definition.name, rewriter.parameters, rewriter.neighbours,
                                         ElementwiseKernel(definition), operation, definition.operation,
                                         rewriter.ndim});
}

void StencilKernel::run(ListOf<Operand> operands) const {
  const auto& [name, parameters, neighbours, kernel, operation, rewritten, ndim] = *state_;
  if (operands.size() != parameters.size())
    throw TypeError(cat("kernel '", name, "' takes ", parameters.size(), " arguments, but ", operands.size(),
                        " were given"));
  const Array* first = nullptr;
  for (std::size_t k = 0; k < operands.size(); ++k) {
    const Array* array = operands[k].array();
    if (!first) first = array;
    if (const auto& field = operands[k].field; field && ndim && ndim != field->grid().ndim()) {
      throw CompileError(cat("kernel '", name, "' gives ", ndim, " offsets, but the grid of '",
                             parameters[k].name, "' has ", field->grid().ndim(), " axes: ", advice));
    }
    if (array && array->shape() != first->shape()) {
      throw ValueError(cat("kernel '", name, "': argument '", parameters[k].name, "' has shape ",
                           to_string(array->shape()), ", but the first array has ",
                           to_string(first->shape())));
    }
  }
  std::vector<Argument> arguments(operands.begin(), operands.end());
  for (const auto& [k, shift] : neighbours) {
    const std::string subject = cat("kernel '", name, "': argument '", parameters[k].name, "'");
    if (!operands[k].field)
      throw TypeError(cat(subject, " is read at ", to_string(Shape(shift.data(), shift.data() + ndim)),
                          ", so it must be a Field"));
    try {
      arguments.emplace_back(operands[k].field->shifted(shift[0], shift[1], shift[2]));
    } catch (const ValueError& error) {
      throw ValueError(cat(subject, ": ", error.what()));
    }
  }
  try {
    kernel.run(arguments);
  } catch (const CompileError& error) {
    throw CompileError(with_own_lines(error.what(), operation, rewritten));
  }
}

}  // namespace isokern::grid
