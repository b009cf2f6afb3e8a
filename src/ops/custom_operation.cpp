#include "isokern/detail/custom_operation.hpp"

#include <map>
#include <mutex>

#include "core/text.hpp"
#include "graph/expression.hpp"

namespace isokern::detail {
namespace {

// Kernels are found by their operations' addresses, so one never moves or ends.
const Operation& kept_operation(const std::array<std::string, 3>& texts, int cost) {
  static auto* const kept = new std::map<std::array<std::string, 3>, Operation>;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  const auto [at, is_new] = kept->try_emplace(texts, Operation{"", Operation::Typing::given, nullptr});
  const auto& [name, preamble, expression] = at->first;
  if (is_new) {
    at->second = {.name = name.c_str(),
                  .typing = Operation::Typing::given,
                  .for_real = expression.c_str(),
                  .cost = cost,
                  .preamble = preamble.c_str()};
  }
  return at->second;
}

}  // namespace

CustomOperation::CustomOperation(const std::string& name, const std::string& preamble,
                                 const std::string& expression, std::vector<DType> operands, DType result,
                                 int cost)
    : operation_(&kept_operation({name, preamble, expression}, cost)),
      operands_(std::move(operands)),
      result_(result) {}

Array CustomOperation::operator()(ListOf<Argument> arguments) const {
  if (arguments.size() != operands_.size() || arguments.size() == 0 || arguments.size() > 3)
    throw TypeError(cat(operation_->name, " takes ", operands_.size(), " operands"));
  SmallVector<const Argument*, 4> pointers;
  for (const Argument& argument : arguments) pointers.push_back(&argument);
  return lazy_operation(*operation_, {pointers.data(), pointers.size()}, operands_, result_);
}

std::string operation_pattern(std::string_view name, DType operand, DType result) {
  const Operation& found = operation(name);
  if (!found.text_for(operand)) throw TypeError(cat(name, " is not defined for ", operand.name()));
  const std::string operands[] = {"$0", "$1", "$2"};
  return operation_text(found, operand, result, operands);
}

std::string cast_pattern(DType from, DType to) {
  check_cast(from, to);
  return cast_text(from, to, "$0");
}

}  // namespace isokern::detail
