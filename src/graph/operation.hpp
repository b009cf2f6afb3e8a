#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/internal.hpp"
#include "isokern/array.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern::detail {

/// An elementwise operation: how it types its operands, and its text for each kind of number.
struct Operation {
  enum class Typing : std::uint8_t {
    same,      ///< Operands and result take the promoted dtype.
    counting,  ///< The same, but bools count as int8.
    inexact,   ///< The same, but integers become the smallest real that holds them.
    ratio,     ///< The same, but integers become float64.
    part,      ///< The same, but a complex number gives a real.
    test,      ///< The result is bool.
    logical,   ///< Operands and result are bool.
    given,     ///< The caller chooses.
  };

  const char* name;
  Typing typing;
  /// $0, $1 and $2 are the operands; $T their type; $U the unsigned type, of at least 32 bits, in which
  /// integers wrap; $B their bits; $F "f32" or "f64". Null where the kind is not supported.
  const char *for_real, *for_complex = nullptr, *for_signed = nullptr, *for_unsigned = nullptr,
                        *for_bool = nullptr;

  /// About how many simple operations it takes on reals.
  int cost = cost_of(name, typing);
  /// Only a user's operation has one. `for_real` is then its text for any dtype.
  const char* preamble = nullptr;

  const char* text_for(DType dtype) const;

 private:
  static constexpr int cost_of(std::string_view name, Typing typing) {
    if (name == "fma" || name == "rint" || name == "copysign") return 1;
    if (name == "sqrt" || name == "divide" || name == "reciprocal") return 3;
    const bool divides = name == "floor_divide" || name == "remainder" || name == "fmod";
    return typing == Typing::inexact || divides || name == "pow" || name == "angle" ? 24 : 1;
  }
};

/// Defined by the table in ops.
std::span<const Operation> operations();
const Operation& operation(std::string_view name);

/// Kernel text. Bools are `uchar` there.
std::string type_text(DType dtype);
std::string operation_text(const Operation& operation, DType operand_dtype, DType result,
                           std::span<const std::string> operands);
std::string cast_text(DType from, DType to, const std::string& operand);
/// Throws TypeError if there is no such cast.
void check_cast(DType from, DType to);

}  // namespace isokern::detail
ISOKERN_INTERNAL_END
