#pragma once

#include "array/storage.hpp"

namespace isokern::detail {

/// Collects the operands of one lazy step, and makes the array that results.
class Expression {
 public:
  /// `name` is the operation's, for messages.
  explicit Expression(std::string_view name) : name_(name) {}

  /// The array's own graph if that should fuse into this step, else its items. Its shape joins the broadcast.
  NodePtr operand(const Array& array);
  /// The storage of an array that a gather reads.
  std::shared_ptr<Storage> table(const Array& array);
  void broadcast(const Shape& shape);
  void place_on(runtime::Context& context);

  /// Whether `root` may become a recipe. If not, the largest lazy operand has now been evaluated, and
  /// the step must be built again.
  bool admits(const Node& root);

  const Shape& shape() const { return recipe_.shape; }
  const Sources& sources() const { return recipe_.sources; }

  /// Under a Hold of the sources: whether the graphs that were fused still give their arrays' values. If
  /// not, another thread is writing, and the step must be built again.
  bool is_current() const { return !largest_ || detail::is_current(recipe_.sources); }
  /// For a step that writes to `storage` itself, once it has released that one's readers.
  void note_own_write(const Storage& storage);

  /// Nothing if the step must be built again.
  std::optional<Array> finish(NodePtr root);
  std::optional<Array> finish(NodePtr root, const Fold& fold, primitives::AxisMask along, DType dtype,
                              const Shape& result_shape);

 private:
  void add_source(const Source& source);

  std::string_view name_;
  runtime::Context* context_ = nullptr;
  Recipe recipe_;
  Storage* largest_ = nullptr;
  std::size_t largest_size_ = 0;
};

/// A lazy array whose graph `make(expression)` builds.
template <class Make>
Array lazy(std::string_view name, const Make& make) {
  for (;;) {
    Expression expression(name);
    NodePtr root = make(expression);
    if (!expression.admits(*root)) continue;
    if (std::optional<Array> result = expression.finish(std::move(root))) return std::move(*result);
  }
}

/// A lazy array of one leaf that reads no memory.
Array generated(runtime::Context& context, const Shape& shape, NodePtr leaf);

}  // namespace isokern::detail
