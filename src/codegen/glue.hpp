// The generated text between a skeleton and a kernel's own snippets. A skeleton sees:
//
//   IK_RANK, IK_FAST, IK_RUN         the dimensions; the one that Binding::step describes; items in a run
//   IK_PARAMETERS, IK_BIND(a)        a GPU kernel's parameters; declares `a`, a `const ik_args*`, from them
//   IK_EXTRA(type, name)             one of the skeleton's own buffers, as a pointer to `type`
//   a->v.extent[d], a->v.NAME        the extents, and the numbers that the host passes to the skeleton
//   ik_size                          an int where all places and counts fit one, and otherwise a long
//   ik_origin(), ik_step(a, p, d, k) a place, which says where one item of each operand lies; moving it
//   ik_load(a, p), ik_store(a, p, x) the `ik_items` at a place: private copies that snippets work on
//   ik_load_run, ik_store_run        GPU: the same for IK_RUN places along the last dimension
//   ik_fill_stage, ik_load_staged    CPU: up to IK_STAGE places along IK_FAST, with draws made in bulk
//   ik_prefetch(a, p)                CPU
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "codegen/names.hpp"
#include "language/library.hpp"
#include "language/translate.hpp"

namespace isokern::codegen {

using namespace language;

/// A device function `void name(const ulong* key, ulong block, T* out)` that yields `group` items. The CPU
/// calls `name_blocks(key, first, count, out)` too.
struct DrawFunction {
  const char* name;
  int group;
  int cost;  ///< Simple operations for each item.
};
inline constexpr int draw_key_words = 4;

/// How one parameter reaches the kernel. Source text depends on this, never on values or extents.
struct Binding {
  enum class Source : std::uint8_t { unused, scalar, pointer, item, index, draw };
  /// `across`: read-only and consecutive along the dimension before, so a CPU map copies it a tile at a time.
  enum class Step : std::uint8_t { any, one, zero, across };
  static constexpr std::uint16_t none = 0xffff;

  const DrawFunction* draw = nullptr;
  std::uint16_t buffer = 0, strides = 0;  ///< Operands with equal strides share one set.
  std::uint16_t same_as = none;           ///< An earlier operand that names the very same items.
  Source source = Source::unused;
  Step step : 7 = Step::any;
  bool aligned : 1 = false;  ///< Every run can be moved at once.

  bool has_place() const { return source >= Source::item; }
};

struct Form {
  std::span<const Binding> bindings;  ///< One for each parameter, then one for `i`.
  int rank = 1, fast = 0, run = 1;
  int buffers = 0, stride_sets = 0;
  Names names;
  std::span<const int> constants;
  /// Strides that the text states, for each set: along IK_FAST, then along the dimensions before. Others are
  /// `unknown`.
  std::span<const std::int8_t> known_strides;
  static constexpr int stated_dimensions = 3;
  static constexpr std::int8_t unknown = INT8_MIN;
  bool has_int_sizes = false;     ///< `ik_size` is an int, and the values have each extent's inverse.
  bool values_in_memory = false;  ///< They are too many to pass as an argument.
};

/// The alignment that a run of such items needs for the widest loads.
inline std::size_t run_alignment(std::size_t item_bytes, int run) {
  const std::size_t bytes = item_bytes * run;
  return std::min<std::size_t>(16, bytes & -bytes);
}

/// A whole source: the library, the preamble, the constants, everything listed above, then `skeleton`.
std::string assemble(const Translation& translation, const Form& form, const Target& target,
                     std::string_view skeleton);

/// Whether it is generated text, and its math routines are few enough to write out at each call.
bool has_few_calls(const Translation& translation);
/// For generated text with very many math calls: makes those after it go to one copy of each routine.
std::string shared_routines(const Translation& translation);

/// Defines `result name(const ik_args*, ik_items*, extra...)`. `body` sees the parameters, `i` and `n`.
struct Local {
  std::string type, name;
};
std::string item_function(const Translation& translation, const Form& form, std::string_view result,
                          std::string_view name, std::string_view body, std::span<const Local> extra = {});

/// Defines `result name(const ik_args*, operands...)`. `body` sees the operands, `n` and the scalars.
std::string value_function(const Translation& translation, std::string_view result, std::string_view name,
                           std::string_view body, std::span<const Local> operands = {});

/// Function bodies from a snippet.
std::string statements(std::string_view snippet);
std::string returning(std::string_view snippet);

/// `#define IK_FIELDS(X) X(0, float, .v) ...`: the numbers inside a dtype, so that the CPU can keep one
/// array for each. IK_CONSTANT_FIELDS has a bit for each whose path is among `constants`.
std::string field_list(DType dtype, const Target& target, std::span<const std::string> constants = {});

std::string define(std::string_view name, std::int64_t value);

/// Whether a translated snippet has this word.
bool mentions(std::string_view snippet, std::string_view word);

}  // namespace isokern::codegen
