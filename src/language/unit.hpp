// All the text of one kernel or program, read as far as isokern reads it.
#pragma once

#include <memory>

#include "language/builtins.hpp"
#include "language/globals.hpp"
#include "language/outline.hpp"
#include "language/translate.hpp"

namespace isokern::language {

/// Of a kernel made of snippets. The first piece is its preamble.
constexpr std::size_t arguments_piece = 1, first_snippet = 2;

struct Unit {
  /// The first text is at file scope; the others see its macros and types. Only a Program has
  /// `asked_for`: see globals.hpp.
  Unit(const std::vector<Snippet>& texts, const std::vector<std::string>& options,
       const std::vector<DType>& dtypes, Math math, Language language, const Target& target,
       const std::set<std::string>* asked_for = nullptr);

  const Tokens& file() const { return pieces[0]; }
  bool is_cuda_text() const { return language == Language::cuda; }
  bool to_opencl() const { return target.is_opencl_c(); }
  [[noreturn]] void fail(const Token& token, std::string_view message) const { map->fail(token.at, message); }

  /// What the rewritten file needs before it and after it. Call these last, when all uses are known.
  std::string prologue() const;
  std::string epilogue() const;

  Target target;
  Math math;
  Language language;
  std::shared_ptr<SourceMap> map;
  std::vector<Tokens> pieces;
  Outline outline{false};
  Builtins builtins{target, math, language};
  bool uses_vectors = false, uses_complex = false, has_dynamic_shared = false, keeps_in_step = false;
  bool has_half_class = false, has_complex_class = false;  ///< CUDA's C++ types, with operators.
  bool uses_exchange = false;  ///< Local memory of our own, for warps and collectives.
  /// The structs that skeletons and arguments name, each after those that it holds.
  std::vector<DType> structs;
  /// Names that are both a swizzle and a struct's field.
  std::set<std::string> shared_names;

  std::size_t moved_local_bytes = 0;
  std::vector<GlobalVariable> globals;
  /// Null unless it is in the buffer.
  const GlobalVariable* global_named(std::string_view name) const;
  bool has_globals() const;

  void need(DType dtype);

 private:
  void preprocess(const std::vector<Snippet>& texts, const std::vector<std::string>& options);
  void expand_cuda_functions();
  void find_given_structs();
  void resolve_overloads();
  bool is_defined(DType dtype) const;
  bool holds_defined(DType dtype) const;

  /// Built-ins that join the user's overloads, by how each is called, for calls that only a compiler can
  /// resolve.
  std::map<std::string, std::string> open_overloads_;
  std::set<std::string> defined_types_;  ///< By the file, not by a snippet.
};

}  // namespace isokern::language
