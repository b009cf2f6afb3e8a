#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "codegen/glue.hpp"
#include "core/layout.hpp"
#include "isokern/scalar.hpp"

namespace isokern::detail {

struct Node;
struct Operation;
class Storage;
using NodePtr = std::shared_ptr<const Node>;

/// One step of a lazy expression. It has no shape of its own: its leaves broadcast to the result's.
/// The graph's size is capped, which also bounds the recursion that walks and frees it.
struct Node {
  enum class Kind : std::uint8_t {
    items,      ///< of `storage`, under `layout`
    scalar,     ///< `value`
    index,      ///< each item's position under `layout`
    draw,       ///< `draw` at each item's position under `layout`, with the key in `value`
    gather,     ///< the item of `storage` at the position that inputs[0] gives; `layout` spans them all
    cast,       ///< inputs[0] as `dtype`
    operation,  ///< `operation` on the inputs
  };

  Node(Kind kind, DType dtype) : kind(kind), dtype(dtype) {}
  bool has_layout() const { return kind == Kind::items || kind == Kind::index || kind == Kind::draw; }

  Kind kind;
  DType dtype;
  /// Upper bounds on the nodes and on the kernel arguments under this one: shared ones may count twice.
  mutable std::atomic<std::uint32_t> size{1}, arguments{0};
  /// How many kernels have computed it.
  mutable std::atomic<std::uint32_t> runs{0};
  const Operation* operation = nullptr;
  const codegen::DrawFunction* draw = nullptr;
  NodePtr inputs[3];
  std::shared_ptr<Storage> storage;
  Layout layout;
  SmallVector<char, 32> value;
};

NodePtr items_node(std::shared_ptr<Storage> storage, DType dtype, const Layout& layout);
NodePtr scalar_node(const Scalar& value);
NodePtr index_node(const Layout& layout);
NodePtr draw_node(DType dtype, const Layout& layout, const codegen::DrawFunction& function,
                  const std::uint64_t* key);
NodePtr gather_node(std::shared_ptr<Storage> storage, DType dtype, NodePtr position);
NodePtr cast_node(NodePtr input, DType dtype);
NodePtr operation_node(const Operation& operation, DType dtype, std::span<const NodePtr> inputs);

/// Whether one kernel can take the graph.
bool fits_one_kernel(const Node& root);

/// The graph for a view of its result, whose shape is `shape`. Null unless every leaf is a scalar or is
/// contiguous with that shape.
NodePtr viewed(const NodePtr& root, const Shape& shape, const Layout& view);

/// A copy of the graph in which `change` may replace any leaf. It returns null to keep one.
NodePtr with_leaves(const NodePtr& root, const std::function<NodePtr(const Node&)>& change);
/// A leaf like this one, under another layout.
NodePtr with_layout(const Node& leaf, const Layout& layout);

/// Calls `visit` once for each distinct node, inputs first.
void for_each_node(const Node& root, const std::function<void(const Node&)>& visit);

}  // namespace isokern::detail
