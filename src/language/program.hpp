// From a user's whole kernels, in OpenCL C or CUDA C, to text for one back end's compiler.
#pragma once

#include <array>
#include <optional>

#include "core/internal.hpp"
#include "language/translate.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern::language {

struct ProgramText {
  std::string source;
  std::vector<std::string> options;
  Math math = Math::same_bits;
  Language language = Language::detect;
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
/// `takes_local`; then for each parameter a value, or an offset into the local memory, or a buffer, an
/// offset into it and a length, both in bytes.
struct WholeKernel {
  std::string name, entry;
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
  std::string text;
  std::vector<WholeKernel> kernels;
  Math math = Math::same_bits;
  bool has_ambient_item = false, has_private_arrays = false;
  std::shared_ptr<const SourceMap> source_map;
};

ProgramTranslation translate_program(const ProgramText& text, const Target& target);

/// The finished text. `wide` is for launches whose indices pass 2^30 on the CPU, or that CUDA runs in parts.
std::string program_source(const ProgramTranslation& translation, const Target& target, bool wide);

}  // namespace isokern::language
ISOKERN_INTERNAL_END
