// A chain of launches and copies as a CUDA graph. It is built node by node, since capturing a stream would
// take in other threads' work.
#include <utility>

#include "backends/cuda/card.hpp"

namespace isokern::cuda {
namespace {

using runtime::Command;
using Pointers = detail::SmallVector<void*, 32>;

// Each command has been launched before, so its shape is valid and its shared memory is granted.
KernelNode kernel_node(const Command& command, Pointers& pointers) {
  for (const runtime::LaunchArgument& argument : command.arguments)
    pointers.push_back(const_cast<void*>(argument.data));
  KernelNode node{.function = static_cast<const CudaFunction*>(command.function)->handle(),
                  .shared_bytes = unsigned(command.shape.shared_bytes),
                  .arguments = pointers.data()};
  std::ranges::copy(command.shape.groups, node.groups);
  std::ranges::copy(command.shape.threads, node.threads);
  return node;
}

CopyNode copy_node(const Command& command) {
  const auto side = [&](std::size_t argument, std::size_t offset) {
    return CopyNode::Side{
        .memory_type = device_memory,
        .device = address_of(*static_cast<const runtime::Memory*>(command.arguments[argument].data), offset)};
  };
  return {.from = side(1, command.from_offset),
          .to = side(0, command.to_offset),
          .width = command.bytes,
          .height = 1,
          .depth = 1};
}

class CudaGraph final : public runtime::Graph {
 public:
  CudaGraph(const Card& card, std::vector<const Command*> commands)
      : card_(card), commands_(std::move(commands)), nodes_(commands_.size()) {}
  // The driver lets a launch that is under way finish.
  ~CudaGraph() override {
    if (!driver_usable()) return;
    const Scope scope(card_);
    destroy();
  }

  void build() {
    const Scope scope(card_);
    destroy();
    check(api.cuGraphCreate(&graph_, 0), "make a graph");
    for (std::size_t k = 0; k < commands_.size(); ++k) {
      const Handle* const before = k ? &nodes_[k - 1] : nullptr;
      if (commands_[k]->function) {
        Pointers pointers;
        const KernelNode node = kernel_node(*commands_[k], pointers);
        check(api.cuGraphAddKernelNode_v2(&nodes_[k], graph_, before, k > 0, &node),
              "add a launch to a graph");
      } else {
        const CopyNode node = copy_node(*commands_[k]);
        check(api.cuGraphAddMemcpyNode(&nodes_[k], graph_, before, k > 0, &node, card_.context),
              "add a copy to a graph");
      }
    }
    Handle executable = nullptr;
    check(api.cuGraphInstantiateWithFlags(&executable, graph_, 0), "prepare a graph");
    executable_ = executable;
  }

  void update(std::size_t k) override {
    if (!executable_) return;
    const Scope scope(card_);
    if (commands_[k]->function) {
      Pointers pointers;
      const KernelNode node = kernel_node(*commands_[k], pointers);
      return check(api.cuGraphExecKernelNodeSetParams_v2(executable_, nodes_[k], &node), "update a graph");
    }
    // The driver refuses memory that is mapped in another way, as another library's may be.
    const CopyNode node = copy_node(*commands_[k]);
    if (api.cuGraphExecMemcpyNodeSetParams(executable_, nodes_[k], &node, card_.context) != 0) destroy();
  }

  void launch() override {
    if (!executable_) build();
    const Scope scope(card_);
    check(api.cuGraphLaunch(executable_, card_.stream), "launch a graph");
  }

 private:
  void destroy() {
    if (executable_) api.cuGraphExecDestroy(std::exchange(executable_, nullptr));
    if (graph_) api.cuGraphDestroy(std::exchange(graph_, nullptr));
  }

  const Card& card_;
  std::vector<const Command*> commands_;
  std::vector<Handle> nodes_;
  Handle graph_ = nullptr, executable_ = nullptr;
};

}  // namespace

std::unique_ptr<runtime::Graph> make_cuda_graph(const Card& card, std::vector<const Command*> commands) {
  auto graph = std::make_unique<CudaGraph>(card, std::move(commands));
  graph->build();
  return graph;
}

}  // namespace isokern::cuda
