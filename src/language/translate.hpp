// From the text that a user wrote to text that means the same to one back end's compiler.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/internal.hpp"
#include "isokern/dtype.hpp"
#include "language/target.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern::language {

/// A statement list or an expression. Errors call it by `name`, such as "map_expr".
struct Snippet {
  std::string name, text;
  /// Whether the arguments are in scope. Where they are not, `a` may be an operand and an array too.
  bool sees_arguments = true;
};

/// Generated text that computes the items of some of a kernel's arrays, in place of loading them.
struct ComputedArguments {
  struct Item {
    std::size_t parameter;
    std::string value;  ///< One that `statements` define.
  };
  std::string arguments;  ///< They follow the kernel's own.
  std::string statements;
  std::vector<Item> items;
};

/// Everything that was written for one kernel, by a user or by the expression fuser.
struct KernelText {
  std::string arguments;  ///< "const float *x, float s"
  std::string preamble;
  std::vector<Snippet> snippets;
  std::vector<std::string> options;  ///< -D, -I and the like
  std::vector<DType>
      dtypes;  ///< Types that the skeleton will name. The first is that of `a`, `b` and `item`.
  Math math = Math::same_bits;
  Language language = Language::detect;
  /// isokern wrote it, and left nothing to a compiler's choice: no signed overflow, no effects in operands.
  bool is_generated = false;
  ComputedArguments computed;
};

struct Parameter {
  std::string name;       ///< As written, for messages.
  std::string code_name;  ///< As translated text spells it.
  DType dtype;
  bool is_array = false;
  /// The array appears only as `name[i]`, in every snippet, and no snippet changes or hides `i`.
  /// Translated text then spells the item `(*name)`: the skeleton passes a pointer to a private copy.
  bool item_only = false;
  bool used = false;     ///< Some snippet names it.
  bool written = false;  ///< Some snippet may write to the array. False only where that is certain.
};

class SourceMap;

struct Translation {
  std::vector<Parameter> parameters;
  /// Definitions of the struct dtypes in use, then the preamble. It opens no scope that it leaves open.
  std::string preamble;
  /// In the order given. Each starts and ends with a line break and has no macros of the user's left.
  std::vector<std::string> snippets;
  /// Statements that define the computed arguments, for snippets that see them.
  std::string computing;
  Math math = Math::same_bits;  ///< `native` if the text or one of its options asked for it.
  std::string breach;           ///< How the text leaves the promise, if it does.
  /// About how many simple operations the snippets take, counting the functions that they call.
  std::size_t cost = 0;
  std::vector<std::size_t> snippet_costs;
  bool is_inlined = true;  ///< Otherwise the snippets must stay functions of their own.
  bool is_generated = false, has_private_arrays = false;
  std::shared_ptr<const SourceMap> source_map;
};

/// Throws CompileError at the user's line for what the tokenizer and the preprocessor can see.
Translation translate(const KernelText& text, const Target& target);

/// How translated text spells a dtype, and a field of a struct. `bool` is one byte everywhere, but an
/// OpenCL kernel cannot take one by value: pass a `uchar`.
std::string code_name(DType dtype);
std::string code_name(const Field& field);
/// What follows a vector to name one of its lanes: ".s3" or ".v[3]".
std::string lane_suffix(DType vector, int lane, const Target& target);

/// A compiler's log as errors at the user's own lines and columns, each shown with its line.
std::string explain_errors(std::string_view log, const SourceMap& map);

}  // namespace isokern::language
ISOKERN_INTERNAL_END
