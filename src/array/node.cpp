#include "array/node.hpp"

#include <unordered_map>
#include <unordered_set>

#include "array/operations.hpp"
#include "array/storage.hpp"

namespace isokern::detail {
namespace {

// A kernel of this size compiles in a second or two, and its arguments fit every device.
constexpr std::uint32_t most_nodes = 1024, most_arguments = 96;

std::shared_ptr<Node> leaf(Node::Kind kind, DType dtype) {
  auto node = std::make_shared<Node>(kind, dtype);
  node->arguments.store(1, std::memory_order_relaxed);
  return node;
}

std::shared_ptr<Node> branch(Node::Kind kind, DType dtype, std::span<const NodePtr> inputs) {
  auto node = std::make_shared<Node>(kind, dtype);
  std::uint32_t size = 1, arguments = 0;
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    node->inputs[k] = inputs[k];
    size += inputs[k]->size.load(std::memory_order_relaxed);
    arguments += inputs[k]->arguments.load(std::memory_order_relaxed);
  }
  node->size.store(size, std::memory_order_relaxed);
  node->arguments.store(arguments, std::memory_order_relaxed);
  return node;
}

// Without its inputs.
std::shared_ptr<Node> copy_of(const Node& node) {
  auto copy = std::make_shared<Node>(node.kind, node.dtype);
  copy->size = node.size.load();
  copy->arguments = node.arguments.load();
  copy->operation = node.operation;
  copy->draw = node.draw;
  copy->storage = node.storage;
  copy->layout = node.layout;
  copy->value = node.value;
  return copy;
}

void walk(const Node& node, std::unordered_set<const Node*>& seen,
          const std::function<void(const Node&)>& visit) {
  if (!seen.insert(&node).second) return;
  for (const NodePtr& input : node.inputs) {
    if (input) walk(*input, seen, visit);
  }
  visit(node);
}

}  // namespace

NodePtr items_node(std::shared_ptr<Storage> storage, DType dtype, const Layout& layout) {
  auto node = leaf(Node::Kind::items, dtype);
  node->storage = std::move(storage);
  node->layout = layout;
  return node;
}

NodePtr scalar_node(const Scalar& value) {
  auto node = leaf(Node::Kind::scalar, value.dtype());
  node->value.append(static_cast<const char*>(value.data()), value.dtype().size());
  return node;
}

NodePtr index_node(const Layout& layout) {
  auto node = leaf(Node::Kind::index, int64);
  node->layout = layout;
  return node;
}

NodePtr draw_node(DType dtype, const Layout& layout, const codegen::DrawFunction& function,
                  const std::uint64_t* key) {
  auto node = leaf(Node::Kind::draw, dtype);
  node->layout = layout;
  node->draw = &function;
  node->value.append(reinterpret_cast<const char*>(key), codegen::draw_key_words * sizeof *key);
  return node;
}

NodePtr gather_node(std::shared_ptr<Storage> storage, DType dtype, NodePtr position) {
  auto node = branch(Node::Kind::gather, dtype, {&position, 1});
  node->layout = Layout::contiguous({std::int64_t(storage->bytes() / dtype.size())});
  node->storage = std::move(storage);
  ++node->arguments;
  return node;
}

NodePtr cast_node(NodePtr input, DType dtype) {
  if (input->dtype == dtype) return input;
  check_cast(input->dtype, dtype);
  return branch(Node::Kind::cast, dtype, {&input, 1});
}

NodePtr operation_node(const Operation& operation, DType dtype, std::span<const NodePtr> inputs) {
  auto node = branch(Node::Kind::operation, dtype, inputs);
  node->operation = &operation;
  return node;
}

void for_each_node(const Node& root, const std::function<void(const Node&)>& visit) {
  std::unordered_set<const Node*> seen;
  walk(root, seen, visit);
}

bool fits_one_kernel(const Node& root) {
  if (root.size <= most_nodes && root.arguments <= most_arguments) return true;
  std::uint32_t size = 0, arguments = 0;
  std::vector<const Node*> views;
  for_each_node(root, [&](const Node& node) {
    ++size;
    if (node.kind != Node::Kind::items) {
      arguments += node.kind <= Node::Kind::gather;
    } else if (std::none_of(views.begin(), views.end(), [&](const Node* seen) {
                 return seen->storage == node.storage && seen->layout == node.layout;
               })) {
      views.push_back(&node);
    }
  });
  root.size = size;
  root.arguments = arguments + views.size();
  return root.size <= most_nodes && root.arguments <= most_arguments;
}

NodePtr with_layout(const Node& leaf, const Layout& layout) {
  const auto copy = copy_of(leaf);
  copy->layout = layout;
  return copy;
}

NodePtr with_leaves(const NodePtr& root, const std::function<NodePtr(const Node&)>& change) {
  std::unordered_map<const Node*, NodePtr> copies;
  for_each_node(*root, [&](const Node& node) {
    NodePtr& result = copies[&node];
    if (!node.inputs[0] && (result = change(node))) return;
    const auto copy = copy_of(node);
    for (int k = 0; k < 3 && node.inputs[k]; ++k) {
      copy->inputs[k] = copies[node.inputs[k].get()];
      copy->size += copy->inputs[k]->size - node.inputs[k]->size;
      copy->arguments += copy->inputs[k]->arguments - node.inputs[k]->arguments;
    }
    result = copy;
  });
  return copies[root.get()];
}

NodePtr viewed(const NodePtr& root, const Shape& shape, const Layout& view) {
  bool possible = true;
  const NodePtr copy = with_leaves(root, [&](const Node& leaf) -> NodePtr {
    if (!leaf.has_layout() || leaf.layout.rank() == 0) return nullptr;
    possible = possible && leaf.layout.shape == shape && leaf.layout.is_contiguous();
    return with_layout(leaf, {view.shape, view.strides, view.offset + leaf.layout.offset});
  });
  return possible ? copy : nullptr;
}

}  // namespace isokern::detail
