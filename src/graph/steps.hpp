// One kernel's work for each item, as a list of steps over its operands. The list is also the kernel's key,
// so a warm launch builds no text.
#pragma once

#include <string>

#include "graph/folds.hpp"
#include "graph/operation.hpp"
#include "primitives/operand.hpp"

namespace isokern::detail {

/// A step's number, which stands for its result.
using Value = std::uint16_t;
inline constexpr Value no_value = 0xffff;

struct Step {
  enum class Code : std::uint8_t {
    item,    ///< The operand's item: from memory, an index or a draw. Positions of the last two may be
             ///< negative.
    scalar,  ///< The operand.
    gather,  ///< The operand's item at the position inputs[0]. If there is a bool inputs[1], 0 where that is
             ///< false.
    cast,    ///< inputs[0] as `dtype`.
    operation,  ///< `operation` on the inputs.
    store,      ///< Writes inputs[0] to the operand's item. All of an item's loads come before its stores.
    /// `fold` of inputs[0], with the index inputs[1] or the scalar divisor inputs[2], as `dtype`. In a
    /// reduction each fold is a result, in order. In a kernel over rows, later steps use it for every item of
    /// its row.
    fold,
  };

  const Operation* operation = nullptr;
  DType dtype;
  Value inputs[3] = {no_value, no_value, no_value};
  Value operand = no_value;
  Fold::Kind fold = Fold::Kind::none;
  Code code;
  std::uint16_t unused = 0;
};

class Steps {
 public:
  /// Gives an earlier step instead, if that computes the same.
  Value add(const Step& step);
  /// What the operand points at must outlive this object.
  Value add(Step step, const primitives::Operand& operand);

  std::span<const Step> list() const { return {steps_.data(), steps_.size()}; }
  const Step& operator[](Value value) const { return steps_[value]; }
  std::string_view key() const {
    return {reinterpret_cast<const char*>(steps_.data()), steps_.size() * sizeof(Step)};
  }

  /// Throws TypeError if the device lacks a dtype of the steps.
  void check_dtypes(const runtime::Context& context) const;

  static std::string name_of(Value value);
  /// "const float *x0, float x1"
  std::string arguments_text() const;
  /// "const float v0 = x0[i]; ..." for each value, then the stores.
  std::string statements_text() const;
  /// The line for one value or store.
  std::string statement_text(Value value) const;
  /// A line that gives the value's name to `text`.
  std::string definition_text(Value value, std::string_view text) const;
  FoldText fold_text(const Step& fold, const std::string& member = "") const;
  /// With the arguments and the struct dtypes.
  codegen::KernelText kernel_text(std::vector<codegen::Snippet> snippets = {}) const;

  primitives::OperandList operands;
  const char* operand_prefix = "x";  ///< Of their names in text.

 private:
  SmallVector<Step, 16> steps_;
};

}  // namespace isokern::detail
