#include "language/unit.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "isokern/error.hpp"
#include "language/call_graph.hpp"
#include "language/complex_class.hpp"
#include "language/cooperative_groups.hpp"
#include "language/cuda_memory.hpp"
#include "language/halves.hpp"
#include "language/normalize.hpp"
#include "language/preprocessor.hpp"
#include "language/supplied.hpp"
#include "language/syntax.hpp"
#include "language/words.hpp"

namespace isokern::language {
namespace {

bool is_struct(DType dtype) { return dtype.kind() == DType::Kind::structure; }

std::string definition(DType dtype) {
  std::string text = cat("typedef struct ", code_name(dtype), " {");
  for (const Field& field : dtype.fields()) {
    text += cat(" ", code_name(field.dtype), " ", code_name(field),
                field.count ? cat("[", field.count, "];") : ";");
  }
  return cat(text, " } ", code_name(dtype), ";\n");
}

}  // namespace

Unit::Unit(const std::vector<Snippet>& texts, const std::vector<std::string>& options,
           const std::vector<DType>& dtypes, Math math, Language language, const Target& target,
           const std::set<std::string>* asked_for)
    : target(target), math(math), language(language) {
  preprocess(texts, options);
  builtins = Builtins(target, this->math, this->language);
  outline = Outline(is_cuda_text());
  outline.read_file_scope(file());
  supply_functions(*this);
  expand_cuda_functions();
  for (const DType dtype : dtypes) need(dtype);
  for (const DType dtype : structs) outline.given_structs[dtype.name()] = dtype;
  find_given_structs();
  outline.read_types(file());
  outline.read_file_scope(file());
  for (const auto* types : {&outline.typedefs, &outline.tags}) {
    for (const auto& [name, type] : *types) defined_types_.insert(name);
  }
  for (std::size_t k = 1; k < pieces.size(); ++k) outline.read_types(pieces[k]);
  if (asked_for) find_globals(*this, *asked_for);
  if (is_cuda_text()) {
    resolve_overloads();
    adapt_cuda_memory(*this);
  }
  move_globals(*this);
  for (const auto& [name, dtype] : outline.given_structs) {
    if (!is_defined(dtype)) need(dtype);
  }
  for (const Tokens& piece : pieces) {
    for (const Token& token : piece.list()) {
      if (!token.is_word()) continue;
      const std::optional<Type> type = outline.find_type(token);
      uses_vectors |= (type && type->is_vector()) || implies_vectors(token.text);
      has_dynamic_shared |= token.in("ik_shared_memory ik_shared_for_methods");
      has_half_class |= token == "ik_half_of_bits" && !to_opencl();
      uses_exchange |= token == "ik_exchange" || (target.lanes() == 1 && is_warp_function(token));
      uses_complex |= token.text.starts_with("cfloat_") || token.text.starts_with("cdouble_");
    }
  }
}

void Unit::preprocess(const std::vector<Snippet>& texts, const std::vector<std::string>& options) {
  const BuildOptions parsed = parse_options(options);
  if (parsed.native_math) math = Math::native;
  std::vector<std::vector<Token>> lists;
  const auto run = [&](Language as) {
    map = std::make_shared<SourceMap>();
    lists.clear();
    Preprocessor preprocessor(*map, parsed, target, as);
    for (const Snippet& text : texts) lists.push_back(preprocessor.run(text.name, text.text));
  };
  const auto is_cuda = [&] { return std::ranges::any_of(lists, has_cuda_keywords); };
  try {
    run(language);
  } catch (const CompileError&) {
    // CUDA C may refuse other compilers, as by `#error` without `__CUDACC__`.
    const auto names_cuda = [](const Snippet& text) { return text.text.find("__CUDA") != none; };
    if (language != Language::detect || std::ranges::none_of(texts, names_cuda)) throw;
    run(language = Language::cuda);
    if (!is_cuda()) throw;
  }
  if (language == Language::detect) {
    language = is_cuda() ? Language::cuda : Language::opencl;
    if (is_cuda_text()) run(language);
  }
  mark_half_type(lists);
  uses_complex = has_complex_class = is_cuda_text() && names_complex_class(lists);
  for (std::vector<Token>& list : lists) {
    Tokens tokens(std::move(list), *map);
    if (is_cuda_text()) tokens = lower_cooperative_groups(tokens, *map);
    if (has_complex_class) tokens = lower_complex_class(tokens, target, *map);
    pieces.push_back(normalize(tokens, language, parsed.float_literals || !target.has_double, *map));
  }
}

// These wait until the user's functions are known, since one of those may have the same name.
void Unit::expand_cuda_functions() {
  Expander expander(cuda_functions(language), *map);

  for (Tokens& piece : pieces) {
    const auto is_macro = [&](const Token& token) { return token.is_word() && expander.find(token.text); };
    if (std::none_of(piece.list().begin(), piece.list().end(), is_macro)) continue;
    std::vector<Token> list = piece.list();
    for (Token& token : list) token.frozen |= outline.defines(token);
    piece = Tokens(expander.expand(std::move(list)), *map);
  }
}

// A function of the user's does not hide CUDA's own of that name. The calls that mean CUDA's are marked so.
void Unit::resolve_overloads() {
  if (std::none_of(outline.names.begin(), outline.names.end(), cuda_arity)) return;
  std::vector<std::vector<Token>> lists;
  lists.reserve(pieces.size());
  for (const Tokens& piece : pieces) lists.push_back(piece.list());
  const Syntax syntax(*this, {});
  for (const Node& node : syntax.nodes) {
    Token& name = lists[node.piece][node.at];
    if (node.is_builtin && outline.defines(name)) {
      name.builtin = true;
      name.frozen = false;
    } else if (node.is_open && !to_opencl()) {
      if (std::string code = builtins.use(name.text); !code.empty())
        open_overloads_[name.text] = std::move(code);
    }
  }
  for (std::size_t k = 0; k < pieces.size(); ++k) pieces[k] = Tokens(std::move(lists[k]), *map);
  expand_cuda_functions();
  outline.read_file_scope(file());
}

// A struct that the host defined is known by its name, unless the text has a variable of that name.
void Unit::find_given_structs() {
  std::map<std::string_view, bool> may_be_type;
  for (const Tokens& t : pieces) {
    for (std::size_t k = 0; k < t.size(); ++k) {
      if (!t[k].is_word() || t[k - 1].in(". ->")) continue;
      const bool is_variable =
          t[k + 1].in("= [ .") || is_type_keyword(t[k - 1].text) || outline.defines(t[k]);
      may_be_type.emplace(t[k].text, true).first->second &= !is_variable;
    }
  }
  for (const auto& [name, may_be] : may_be_type) {
    if (name.starts_with("packed_")) cuda_vector_name(std::string(name.substr(7)));
    const std::optional<DType> dtype = may_be ? DType::find(name) : std::nullopt;
    if (dtype && is_struct(*dtype)) outline.given_structs.emplace(name, *dtype);
  }
}

const GlobalVariable* Unit::global_named(std::string_view name) const {
  const auto found = std::ranges::find(globals, name, &GlobalVariable::name);
  return found != globals.end() && found->is_in_buffer ? &*found : nullptr;
}

bool Unit::has_globals() const { return std::ranges::any_of(globals, &GlobalVariable::is_in_buffer); }

void Unit::need(DType dtype) {
  uses_vectors |= dtype.kind() == DType::Kind::vector;
  uses_complex |= dtype.is_complex();
  const auto has_name = [&](DType other) { return other.name() == dtype.name(); };
  if (!is_struct(dtype) || std::any_of(structs.begin(), structs.end(), has_name)) return;
  for (const Field& field : dtype.fields()) {
    outline.fields.insert(field.name);
    need(field.dtype);
  }
  structs.push_back(dtype);
}

bool Unit::is_defined(DType dtype) const { return defined_types_.contains(dtype.name()); }

bool Unit::holds_defined(DType dtype) const {
  return std::any_of(dtype.fields().begin(), dtype.fields().end(), [&](const Field& field) {
    return is_struct(field.dtype) && (is_defined(field.dtype) || holds_defined(field.dtype));
  });
}

std::string Unit::prologue() const {
  // C lets an initializer list narrow.
  std::string text = target.kind == DeviceKind::cpu    ? "#pragma GCC diagnostic ignored \"-Wnarrowing\"\n"
                     : target.kind == DeviceKind::cuda ? "#pragma nv_diag_suppress 2361\n"
                                                       : "";
  if (target.kind == DeviceKind::cpu && is_cuda_text())
    text += "#ifdef __clang__\n#pragma clang diagnostic ignored \"-Winvalid-constexpr\"\n#endif\n";
  // These come first, since they change types that the rest of the library names.
  text += cat(has_half_class ? "IK_HALF_CLASS\n" : "",
              has_complex_class ? "IK_COMPLEX_CLASS IK_COMPLEX_OPERATORS\n" : "");
  text += builtins.definitions(uses_vectors, uses_complex);
  for (const auto& [name, code] : open_overloads_) {
    text += cat("template <class... A> IK_FN auto ", user_name(name), "(A... a) -> decltype(", code,
                "(a...)) { return ", code, "(a...); }\n");
  }
  for (const std::string& name : shared_names) text += cat("IK_FIELD_OR_LANES(", name, ")\n");
  for (const DType dtype : structs) {
    if (!is_defined(dtype) && !holds_defined(dtype)) text += definition(dtype);
  }
  return text;
}

std::string Unit::epilogue() const {
  std::string text = "#line 1\n";
  for (const DType dtype : structs) {
    const std::string name = code_name(dtype);
    if (!is_defined(dtype)) {
      if (holds_defined(dtype)) text += definition(dtype);
      continue;
    }
    if (!is_cuda_text() && !outline.typedefs.contains(dtype.name()))
      text += cat("typedef struct ", name, " ", name, ";\n");
    text +=
        cat(to_opencl() ? "_Static_assert" : "static_assert", "(sizeof(", name, ") == ", dtype.size(),
            ", \"the text's ", dtype.name(), " must take ", dtype.size(), " bytes, as that dtype does\");\n");
  }
  return text;
}

}  // namespace isokern::language
