#include "language/cuda_memory.hpp"

#include <algorithm>
#include <utility>

#include "core/text.hpp"
#include "language/edits.hpp"

namespace isokern::language {
namespace {

class SharedRewriter {
 public:
  explicit SharedRewriter(const Unit& unit) : unit_(unit), t_(unit.file()) {}

  std::vector<Token> run() {
    std::size_t k = 0;
    const auto copy_file_scope = [&](std::size_t end) {
      while (k < end) {
        const std::optional<Declaration> array = dynamic_array(k);
        if (array) file_arrays_[t_[array->name].text] = {k, *array};
        const std::size_t next = array ? array->end + 1 : t_.after(k);
        if (!array) copy_methods({k, std::min(next, end)});
        k = std::min(next, end);
      }
    };
    for (const FunctionOutline& function : unit_.outline.functions) {
      if (function.body == none) continue;
      copy_file_scope(function.body);
      body(function);
      k = function.end;
    }
    copy_file_scope(t_.size());
    return std::move(out_);
  }

 private:
  void copy_methods(Range range) {
    for (std::size_t k = range.begin; k < range.end; ++k) {
      const std::optional<Declaration> array = unit_.to_opencl() ? std::nullopt : dynamic_array(k);
      array ? point_at_launch(std::exchange(k, array->end), *array, true) : out_.push_back(t_[k]);
    }
  }

  void put(std::string_view text, std::size_t k) {
    for (Token& token : builtin_tokens(text, t_[k].at)) out_.push_back(std::move(token));
  }

  std::optional<Declaration> dynamic_array(std::size_t k) const {
    const std::vector<Declaration> variables = unit_.outline.read_variables(t_, k);
    if (variables.size() != 1 || variables[0].type.space != Space::local) return std::nullopt;
    const Declaration& array = variables[0];
    const bool is_open = t_[array.name + 1] == "[" && t_[array.name + 2] == "]" && t_[array.name + 3] == ";";
    return is_open ? std::optional(array) : std::nullopt;
  }

  void point_at_launch(std::size_t begin, const Declaration& array, bool in_method = false) {
    const auto put_type = [&] {
      for (std::size_t k = begin; k < array.name; ++k) {
        if (t_[k] == "__attribute__") {
          k = t_.after(k + 1) - 1;
        } else if (t_[k] != "extern") {
          out_.push_back(t_[k]);
        }
      }
    };
    put_type();
    put("* const", array.name);
    out_.push_back(t_[array.name]);
    put("= (", array.name);
    put_type();
    put(in_method ? "*)ik_shared_for_methods();" : "*)ik_shared_memory(ik_item_state);", array.name);
    if (out_.size() > limit::tokens) unit_.fail(t_[array.name], "this array is used by too many functions");
  }

  void body(const FunctionOutline& function) {
    out_.push_back(t_[function.body]);
    std::set<std::string> named;
    for (std::size_t k = function.body; k < function.end; ++k) {
      const auto array = file_arrays_.find(t_[k].text);
      if (array != file_arrays_.end() && named.insert(array->first).second)
        point_at_launch(array->second.first, array->second.second);
    }
    std::size_t outer_statement = out_.size(), depth = 0;
    for (std::size_t k = function.body + 1; k < function.end; ++k) {
      if (depth == 0 && t_[k - 1].in("; }") && !t_[k].in("else while ; ,")) outer_statement = out_.size();
      if (const std::optional<Declaration> array = dynamic_array(k)) {
        point_at_launch(k, *array);
        k = array->end;
        continue;
      }
      const std::vector<Declaration> variables = unit_.outline.read_variables(t_, k);
      if (unit_.to_opencl() && depth > 0 && !variables.empty() && variables[0].type.space == Space::local &&
          t_[variables.back().end] == ";") {
        const std::size_t end = variables.back().end + 1;
        out_.insert(out_.begin() + outer_statement, t_.list().begin() + k, t_.list().begin() + end);
        outer_statement += end - k;
        k = end - 1;
        continue;
      }
      depth += t_[k].opens() ? 1 : t_[k].closes() ? -1 : 0;
      out_.push_back(t_[k]);
    }
  }

  const Unit& unit_;
  const Tokens& t_;
  std::vector<Token> out_;
  std::map<std::string, std::pair<std::size_t, Declaration>> file_arrays_;
};

// OpenCL has local variables in kernels alone. The others go into a block that each kernel declares.
void move_local_variables(Unit& unit) {
  const Tokens& t = unit.file();
  if (std::ranges::none_of(t.list(), [](const Token& token) { return token == "__local"; })) return;
  const Syntax syntax(unit, {});
  Edits edits;
  for (const Variable& variable : syntax.variables) {
    const CType* item = &variable.type;
    std::int64_t count = 1;
    for (; item->kind == CType::Kind::array; item = item->inner.get())
      count = item->count > 0 && item->count < (1 << 24) / count ? count * item->count : 1 << 24;
    if (item->space != Space::local || variable.definition.end == 0 ||
        (variable.routine && (variable.routine->is_kernel || variable.routine->owner)))
      continue;
    const std::optional<DType> dtype = unit.outline.read_declaration(t, variable.specifiers.begin).type.dtype;
    if (!dtype || count == 1 << 24)
      unit.fail(
          t[variable.name],
          "on OpenCL devices, a __shared__ variable outside a kernel needs a constant size and a plain type");
    const std::string type = cat("ik_local", variable.name);
    if (variable.declarator.begin == variable.specifiers.end) {
      for (std::size_t k = variable.specifiers.begin; k < variable.specifiers.end; k = t.after(k)) {
        if (t[k].in("static __local")) edits.replace(0, {k, k + 1}, "");
      }
      edits.replace(0, variable.specifiers, "typedef $0", {variable.specifiers});
    }
    edits.replace(0, {variable.name, variable.name + 1}, type);
    for (const Node* use : variable.uses)
      edits.replace(
          0, use->range,
          cat("(*(__local ", type, "*)(ik_moved_memory(ik_item_state) + ", unit.moved_local_bytes, "))"));
    unit.moved_local_bytes += (count * dtype->size() + 127) / 128 * 128;
  }
  if (edits.apply(unit)) unit.outline.read_types(unit.file());
}

}  // namespace

void adapt_cuda_memory(Unit& unit) {
  unit.pieces[0] = Tokens(SharedRewriter(unit).run(), *unit.map);
  unit.outline.read_file_scope(unit.file());
  if (!unit.to_opencl()) return;
  infer_address_spaces(unit);
  if (unit.pieces.size() == 1) move_local_variables(unit);
}

}  // namespace isokern::language
