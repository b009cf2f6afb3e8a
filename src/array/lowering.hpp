#pragma once

#include <string>

#include "array/storage.hpp"
#include "primitives/reduce.hpp"

namespace isokern::detail {

/// Turns expression graphs into one kernel's operands and steps. The steps are also the kernel's key, so
/// a warm launch builds no text.
class Lowering {
 public:
  using Value = std::uint16_t;
  static constexpr Value none = 0xffff;

  explicit Lowering(bool counts_as_run = true) : counts_as_run_(counts_as_run) {}

  /// The graph must outlive this object.
  Value add(const Node& node);
  /// Stores a value to a view, which must outlive this object too.
  void store(Value value, const runtime::View& view);
  /// Notes that the kernel touches these items, which must outlive this object too.
  void touch(Storage& storage, DType dtype, const Layout& layout);
  /// Reduces a value. `index` and `divisor` are `none` unless the fold needs them.
  void fold(Fold::Kind kind, Value value, Value index, Value divisor, DType result);

  /// Throws TypeError if the device lacks a dtype of the steps.
  void check_dtypes(const runtime::Context& context) const;
  void run_map(runtime::Context& context, const Shape& shape);
  void run_reduce(runtime::Context& context, const Shape& shape, primitives::AxisMask along,
                  std::span<runtime::Buffer* const> results);

  /// For other algorithms, which add their own parameters and steps around the same text.
  std::string_view key() const {
    return {reinterpret_cast<const char*>(steps_.data()), steps_.size() * sizeof(Step)};
  }
  const primitives::OperandList& operands() const {
    finish_arrivals();
    return operands_;
  }
  /// "const float *x0, float x1"
  std::string arguments_text() const;
  /// "const float v0 = x0[i]; ..." with `value_name(value)` for each value, then the stores.
  std::string statements_text() const;
  static std::string value_name(Value value);
  std::vector<DType> struct_dtypes() const;

  std::string describe() const;

 private:
  enum class Code : std::uint8_t { item, scalar, gather, cast, operation, store, fold };
  struct Step {
    const Operation* operation;
    DType dtype;
    Value inputs[3] = {none, none, none};
    Value operand = none;
    std::uint16_t fold = 0;
    Code code;
    std::uint8_t unused = 0;
  };
  struct Known {
    const Node* node;
    Value value;
  };

  struct Awaited {
    Storage* storage;
    DType dtype;
    const Layout* layout;
  };

  void finish_arrivals() const;
  void run_around_arrivals(const primitives::KernelFamily& family, runtime::Context& context,
                           const Shape& shape);
  Value push(Code code, DType dtype, const primitives::Operand& operand);
  Value push(const Step& step);
  Value lower(const Node& node);
  std::string value_text(const Step& step) const;
  std::shared_ptr<primitives::Reducer> make_reducer() const;
  primitives::Operands closed_operands();

  SmallVector<Step, 16> steps_;
  SmallVector<Known, 16> known_;
  primitives::OperandList operands_;
  std::vector<Awaited> awaited_;
  ExportGuard exports_;
  bool counts_as_run_;
};

}  // namespace isokern::detail
