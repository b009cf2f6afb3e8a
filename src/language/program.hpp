// From a user's whole kernels, in OpenCL C or CUDA C, to text for one back end's compiler.
#pragma once

#include <array>
#include <map>
#include <optional>

#include "core/internal.hpp"
#include "language/globals.hpp"
#include "language/translate.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern::language {

struct ProgramText {
  std::string source;
  std::vector<std::string> options;
  Math math = Math::same_bits;
  Language language = Language::detect;
  std::set<std::string> asked_for{};  ///< The variables that the host has asked for.
};

struct WholeParameter {
  enum class Kind : std::uint8_t { array, value, local };
  std::string name;
  Kind kind;
  std::optional<DType> dtype;  ///< Absent for `void *`, and for pointers to what no dtype describes.
  bool is_const = false;
  bool written = true;  ///< The kernel may write to the array, whatever its declaration says.
};

/// Its entry point takes an `ik_launch`; then on the CPU an `ik_fibers`, and on OpenCL local memory if it
/// `takes_local`; then the buffer of the variables at file scope, on a GPU only if there are any; then for
/// each parameter a value, or an offset into the local memory, or a buffer, an offset into it and a length,
/// both in bytes.
struct WholeKernel {
  std::string name, entry;
  /// Loops over items are slow to compile. So among several kernels, one that has them is compiled by itself,
  /// from this entry point after the text that all share.
  std::string own_entry;
  std::string breach;  ///< How its text leaves the promise, if it does.
  std::vector<WholeParameter> parameters;
  std::array<std::int64_t, 3> required_group{};  ///< Zeros unless the text fixes it.
  bool sees_group = false;                       ///< Otherwise its items may be grouped in any way.
  bool takes_local = false;
  std::size_t cost = 0;
  std::size_t local_bytes = 0;                           ///< That its own variables take.
  std::size_t private_bytes = 0, most_items = SIZE_MAX;  ///< An item's, and how many such a group can hold.
};

struct ProgramTranslation {
  std::string text, entries;
  std::vector<WholeKernel> kernels;
  std::vector<GlobalVariable> globals;
  Math math = Math::same_bits;
  bool has_ambient_item = false, has_private_arrays = false;
  bool has_loops = false;  ///< For some kernel with barriers: see item_loops.hpp.
  std::shared_ptr<const SourceMap> source_map;
};

/// Reasons why kernels' items must be fibers on the CPU, by the kernel's name. That for "" holds for all.
using Obstacles = std::map<std::string, std::string>;
ProgramTranslation translate_program(const ProgramText& text, const Target& target, Obstacles obstacles = {});

/// The finished text. `wide` is for launches whose indices pass 2^30 on the CPU, or that CUDA runs in parts.
std::string program_source(const ProgramTranslation& translation, const Target& target, bool wide,
                           const WholeKernel* alone = nullptr);

}  // namespace isokern::language
ISOKERN_INTERNAL_END
