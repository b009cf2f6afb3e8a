// A CPU that replays as CUDA does: its graphs keep the arguments that they were last told of.
#pragma once

#include "runtime/context.hpp"

namespace support {

using namespace isokern::runtime;

class FrozenGraph final : public Graph {
 public:
  FrozenGraph(Backend& backend, std::vector<const Command*> commands)
      : backend_(backend), commands_(std::move(commands)), values_(commands_.size()) {
    for (std::size_t k = 0; k < commands_.size(); ++k) update(k);
  }
  void update(std::size_t k) override {
    values_[k].clear();
    for (const LaunchArgument& argument : commands_[k]->arguments) {
      const auto* bytes = static_cast<const char*>(argument.data);
      values_[k].emplace_back(bytes, bytes + argument.size);
    }
  }
  void launch() override {
    for (std::size_t k = 0; k < commands_.size(); ++k) {
      Command command = *commands_[k];
      for (std::size_t a = 0; a < values_[k].size(); ++a) command.arguments[a].data = values_[k][a].data();
      const auto memory = [&](int a) { return *static_cast<const Memory*>(command.arguments[a].data); };
      command.function ? command.function->launch(QueueId::main, command.shape, command.arguments)
                       : backend_.copy(QueueId::main, memory(0), command.to_offset, memory(1),
                                       command.from_offset, command.bytes);
    }
  }

 private:
  Backend& backend_;
  std::vector<const Command*> commands_;
  std::vector<std::vector<std::vector<char>>> values_;
};

class GraphBackend final : public Backend {
 public:
  GraphBackend() {
    info = cpu_.info, limits = cpu_.limits;
    info.name = "graphs";
    limits.has_graphs = true;
  }
  std::unique_ptr<Graph> make_graph(std::vector<const Command*> commands) override {
    return std::make_unique<FrozenGraph>(cpu_, std::move(commands));
  }

  Memory allocate(std::size_t bytes) override { return cpu_.allocate(bytes); }
  void release(Memory memory, std::size_t bytes) override { cpu_.release(memory, bytes); }
  HostMemory allocate_host(std::size_t bytes) override { return cpu_.allocate_host(bytes); }
  void upload(QueueId id, Memory to, std::size_t at, const void* from, std::size_t bytes) override {
    cpu_.upload(id, to, at, from, bytes);
  }
  void download(QueueId id, void* to, Memory from, std::size_t at, std::size_t bytes) override {
    cpu_.download(id, to, from, at, bytes);
  }
  void copy(QueueId id, Memory to, std::size_t at, Memory from, std::size_t from_at,
            std::size_t bytes) override {
    cpu_.copy(id, to, at, from, from_at, bytes);
  }
  std::string compiler_identity() override { return cpu_.compiler_identity(); }
  std::string compile(const Source& source) override { return cpu_.compile(source); }
  std::unique_ptr<Module> load(const std::string& binary, const Source& source) override {
    return cpu_.load(binary, source);
  }
  std::unique_ptr<Marker> mark(QueueId id) override { return cpu_.mark(id); }
  void follow(QueueId, Marker&) override {}
  void synchronize() override {}
  isokern::NativeHandles native() override { return {}; }

 private:
  Backend& cpu_ = isokern::Device("cpu").context().backend();
};

inline isokern::Device graph_device() {
  static auto* const context = new Context(std::make_unique<GraphBackend>());
  return isokern::Device(*context);
}

}  // namespace support
