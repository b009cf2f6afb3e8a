// The stand-in's graphs. They must be chains, and keep the parameters that they were last given.
#include <cstdlib>
#include <variant>
#include <vector>

#include "backends/cuda/driver.hpp"
#include "stand_in_cuda.hpp"

using namespace isokern::cuda;

extern "C" {
int cuCtxGetCurrent(Handle*);
int cuMemcpyDtoDAsync_v2(Address, Address, std::size_t, Handle);
int cuLaunchKernel(Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle,
                   void**, void**);
}

namespace {

using Node = std::variant<KernelNode, CopyNode>;
using Chain = std::vector<Node>;

constexpr int refused = 1;
StandInGraphs counts{};

Chain& chain_in(Handle handle) { return *static_cast<Chain*>(handle); }
std::size_t count_through(Handle node) { return reinterpret_cast<std::size_t>(node); }

bool is_valid(const KernelNode& node) {
  return node.function && node.arguments && !node.extra &&
         node.groups[0] * node.groups[1] * node.groups[2] > 0;
}

bool is_valid(const CopyNode& node, Handle context) {
  Handle ours = nullptr;
  cuCtxGetCurrent(&ours);
  return context == ours && node.from.memory_type == device_memory && node.to.memory_type == device_memory &&
         node.from.device && node.to.device && node.width > 0 && node.height == 1 && node.depth == 1;
}

int append(Handle* out, Chain& chain, const Handle* before, std::size_t count, const Node& node) {
  if (count != !chain.empty() || (count && count_through(*before) != chain.size())) return refused;
  chain.push_back(node);
  *out = reinterpret_cast<Handle>(chain.size());
  return 0;
}

int replace(Chain& chain, Handle place, const Node& node) {
  Node& old = chain.at(count_through(place) - 1);
  if (old.index() != node.index()) return refused;
  old = node;
  ++counts.updates;
  return 0;
}

}  // namespace

extern "C" {

StandInGraphs stand_in_graphs() { return counts; }

int cuGraphCreate(Handle* out, unsigned) {
  *out = new Chain;
  ++counts.alive;
  return 0;
}
int cuGraphDestroy(Handle graph) {
  delete &chain_in(graph);
  --counts.alive;
  return 0;
}
int cuGraphAddKernelNode_v2(Handle* out, Handle graph, const Handle* before, std::size_t count,
                            const KernelNode* node) {
  return is_valid(*node) ? append(out, chain_in(graph), before, count, *node) : refused;
}
int cuGraphAddMemcpyNode(Handle* out, Handle graph, const Handle* before, std::size_t count,
                         const CopyNode* node, Handle context) {
  return is_valid(*node, context) ? append(out, chain_in(graph), before, count, *node) : refused;
}
int cuGraphInstantiateWithFlags(Handle* out, Handle graph, unsigned long long) {
  *out = new Chain(chain_in(graph));
  ++counts.prepared, ++counts.alive;
  return 0;
}
int cuGraphExecDestroy(Handle executable) { return cuGraphDestroy(executable); }
int cuGraphExecKernelNodeSetParams_v2(Handle executable, Handle place, const KernelNode* node) {
  return is_valid(*node) ? replace(chain_in(executable), place, *node) : refused;
}
int cuGraphExecMemcpyNodeSetParams(Handle executable, Handle place, const CopyNode* node, Handle context) {
  return is_valid(*node, context) && !std::getenv("STAND_IN_FIXED_COPIES")
             ? replace(chain_in(executable), place, *node)
             : refused;
}
int cuGraphLaunch(Handle executable, Handle stream) {
  ++counts.launched;
  for (const Node& node : chain_in(executable)) {
    int status = 0;
    if (const auto* copy = std::get_if<CopyNode>(&node)) {
      status = cuMemcpyDtoDAsync_v2(copy->to.device, copy->from.device, copy->width, stream);
    } else {
      const auto& [function, groups, threads, shared, arguments, extra, kernel, context] =
          std::get<KernelNode>(node);
      status = cuLaunchKernel(function, groups[0], groups[1], groups[2], threads[0], threads[1], threads[2],
                              shared, stream, nullptr, nullptr);
    }
    if (status != 0) return status;
  }
  return 0;
}
}
