// Wraps translated snippets in functions that a skeleton can call.
#include <algorithm>

#include "codegen/glue.hpp"
#include "core/text.hpp"

namespace isokern::codegen {
namespace {

// The snippet's own function takes each name that it may use as a parameter. The wrapper supplies them.
class Signature {
 public:
  void add(std::string_view type, const std::string& name, std::string_view value) {
    if (std::find(names_.begin(), names_.end(), name) != names_.end())
      return;  // The first to claim a name keeps it.
    parameters_ += cat(names_.empty() ? "" : ", ", type, " ", name);
    values_ += cat(names_.empty() ? "" : ", ", value);
    names_.push_back(name);
  }

  void pass_through(std::span<const Local> locals) {
    for (const Local& local : locals) {
      add(local.type, local.name, local.name);
      passed_ += cat(", ", local.type, " ", local.name);
    }
  }

  std::string define(bool is_inlined, std::string_view result, std::string_view name,
                     std::string_view leading, std::string_view body) const {
    return cat(is_inlined ? "IK_FN " : "IK_CALLED ", result, " ", name, "_text(", parameters_, ") {", body,
               "}\nIK_FN ", result, " ", name, "(", leading, passed_, ") { ",
               result == "void" ? "" : "return ", name, "_text(", values_, "); }\n");
  }

 private:
  std::vector<std::string> names_;
  std::string parameters_, values_, passed_;
};

void list_fields(DType dtype, const std::string& path, const Target& target, std::vector<Local>& out) {
  if (dtype.is_complex()) {
    for (const char* part : {".real", ".imag"}) list_fields(dtype.element(), path + part, target, out);
  } else if (dtype.kind() == DType::Kind::vector) {
    for (int lane = 0; lane < dtype.lanes(); ++lane)
      list_fields(dtype.element(), path + lane_suffix(dtype, lane, target), target, out);
  } else if (dtype.is_number()) {
    out.push_back({code_name(dtype), path});
  }
  for (const Field& field : dtype.fields()) {
    const std::string member = cat(path, ".", code_name(field));
    if (field.count == 0) list_fields(field.dtype, member, target, out);
    for (std::size_t k = 0; k < field.count; ++k)
      list_fields(field.dtype, cat(member, "[", k, "]"), target, out);
  }
}

// Of members, such as ".first.count".
std::string code_path(std::string_view path) {
  const std::size_t last = path.rfind('.');
  return path.empty() ? ""
                      : cat(code_path(path.substr(0, last)), ".",
                            code_name(Field{std::string(path.substr(last + 1))}));
}

}  // namespace

std::string item_function(const Translation& translation, const Form& form, std::string_view result,
                          std::string_view name, std::string_view body, std::span<const Local> extra) {
  Signature signature;
  for (std::size_t k = 0; k < translation.parameters.size(); ++k) {
    const Parameter& parameter = translation.parameters[k];
    const Binding& binding = form.bindings[k];
    const std::string type = code_name(parameter.dtype);
    if (binding.source == Binding::Source::scalar) {
      signature.add(type, parameter.code_name, cat("ik_a->v.s", k));
    } else if (binding.source == Binding::Source::pointer) {
      signature.add(cat("IK_GLOBAL ", type, "*"), parameter.code_name, cat("ik_a->p", k));
      signature.add("long", "ik_length_" + parameter.code_name, cat("ik_a->v.length", k));
    } else if (binding.has_place()) {
      signature.add(type + "*", parameter.code_name,
                    cat("&ik_x->x", binding.same_as == Binding::none ? k : binding.same_as));
    }
  }
  signature.pass_through(extra);
  if (form.bindings.back().has_place())
    signature.add("long", "i", cat("ik_x->x", translation.parameters.size()));
  signature.add("long", "n", "ik_a->v.n");
  return signature.define(
      translation.is_inlined, result, name, "const ik_args* ik_a, ik_items* ik_x",
      translation.computing.empty() ? std::string(body) : cat("{ ", translation.computing, "{", body, "}}"));
}

std::string value_function(const Translation& translation, std::string_view result, std::string_view name,
                           std::string_view body, std::span<const Local> operands) {
  Signature signature;
  signature.pass_through(operands);
  for (std::size_t k = 0; k < translation.parameters.size(); ++k) {
    const Parameter& parameter = translation.parameters[k];
    if (!parameter.is_array)
      signature.add(code_name(parameter.dtype), parameter.code_name, cat("ik_a->v.s", k));
  }
  signature.add("long", "n", "ik_a->v.n");
  return signature.define(translation.is_inlined, result, name, "const ik_args* ik_a", body);
}

std::string statements(std::string_view snippet) { return cat(" do {", snippet, "; } while (0); "); }

std::string returning(std::string_view snippet) { return cat(" return", snippet, "; "); }

bool mentions(std::string_view snippet, std::string_view word) {
  const auto is_word_at = [&](std::size_t at) {
    return at < snippet.size() &&
           (std::isalnum(static_cast<unsigned char>(snippet[at])) || snippet[at] == '_');
  };
  for (std::size_t at = 0; (at = snippet.find(word, at)) != std::string_view::npos; ++at) {
    if (!is_word_at(at - 1) && !is_word_at(at + word.size())) return true;
  }
  return false;
}

std::string field_list(DType dtype, const Target& target, std::span<const std::string> constants) {
  constexpr std::size_t most_fields = 32;  // Past this, one array of whole values compiles and runs faster.
  std::vector<Local> fields;
  list_fields(dtype, "", target, fields);
  if (fields.size() > most_fields) fields = {{code_name(dtype), ""}};
  std::string out = "#define IK_FIELDS(X)";
  std::int64_t bits = 0;
  for (std::size_t k = 0; k < fields.size(); ++k) {
    out += cat(" X(", k, ", ", fields[k].type, ", ", fields[k].name, ")");
    const auto is_this = [&](const std::string& path) { return code_path(path) == fields[k].name; };
    bits |= std::int64_t(std::ranges::any_of(constants, is_this)) << k;
  }
  return cat(out, "\n#undef IK_CONSTANT_FIELDS\n", define("IK_CONSTANT_FIELDS", bits));
}

}  // namespace isokern::codegen
