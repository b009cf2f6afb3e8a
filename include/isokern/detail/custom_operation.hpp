// What the translator of Python functions needs from the graph.
#pragma once

#include <string>
#include <vector>

#include "isokern/array.hpp"

ISOKERN_API_BEGIN
namespace isokern::detail {

struct Operation;

/// An elementwise operation that fuses like the built-in ones.
class CustomOperation {
 public:
  /// `expression` is in up to three operands, $0 to $2, and may call what `preamble` defines. Names there
  /// must differ from those of other preambles. `cost` counts simple operations.
  CustomOperation(const std::string& name, const std::string& preamble, const std::string& expression,
                  std::vector<DType> operands, DType result, int cost);
  Array operator()(ListOf<Argument> arguments) const;

 private:
  const Operation* operation_;
  std::vector<DType> operands_;
  DType result_;
};

/// The kernel text of a built-in operation or a cast, in $0 to $2. Both throw TypeError if there is none.
std::string operation_pattern(std::string_view name, DType operand, DType result);
std::string cast_pattern(DType from, DType to);

}  // namespace isokern::detail
ISOKERN_API_END
