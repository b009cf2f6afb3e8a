// Work that was taken down once, and can run again on other memory.
#pragma once

#include <deque>
#include <optional>

#include "runtime/buffer.hpp"
#include "runtime/kernel_cache.hpp"

namespace isokern::runtime {

/// Stands for a buffer.
struct Slot {
  enum class Kind : std::uint8_t {
    scratch,   ///< The plan finds memory for it, which others have before its first step and after its last.
    constant,  ///< The plan holds its content.
    given,     ///< The caller sets `given` before each run.
    result,    ///< The same, but it has no content before the run.
  };
  Context* context;
  std::size_t bytes;
  Kind kind = Kind::scratch;
  bool is_written = false;
  /// Its memory is likely to change from run to run, and the plan may work on a copy of all its bytes.
  bool may_stage = false;
  Memory given = nullptr;
  Memory memory = nullptr;  ///< What the steps use.
  std::size_t uses = 0, first_step = 0, last_step = 0;
  std::size_t copied_from = SIZE_MAX, copied_to = 0;  ///< The bytes that copies read.
};

/// A launch, a copy, or work for the host, which may read results back.
struct Step : Command {
  Context* context = nullptr;
  std::optional<Kernel> kernel;
  HostWork work;
  std::vector<Slot*> slots;
  std::vector<std::vector<char>> values;                   ///< The arguments point into these.
  std::vector<std::pair<char*, const Variable*>> patches;  ///< So do these.
};

class Plan {
 public:
  /// Once the slots' kinds are final: shares out the scratch.
  void arrange();
  /// One thread at a time. It takes all its memory before the first step.
  void run();
  /// After a run has thrown: the steps that it had begun.
  std::size_t steps_begun() const { return begun_; }
  /// What it holds between runs, on the devices and on the host.
  std::size_t held_bytes() const { return held_bytes_; }

  std::deque<Slot> slots;
  std::deque<Step> steps;
  std::deque<Variable> variables;
  std::vector<BufferPtr> kept;

 private:
  struct Block {
    Context* context;
    std::size_t bytes;
    std::vector<Slot*> tenants;
  };
  // Steps in a row that make one of the driver's graphs, or else run one by one.
  struct Stretch {
    struct Mover {
      const Slot* slot;
      Memory known;
      std::vector<std::size_t> commands;
    };
    std::size_t begin, end;
    bool wants_graph = false;
    std::unique_ptr<Graph> graph;
    std::vector<Mover> movers;
    std::vector<std::size_t> stale, varying;
    std::uint64_t launches = 0;
  };

  std::vector<Block> share_scratch();
  void cut_into_stretches();
  void make_graph(Stretch& stretch);
  void run_graph(Stretch& stretch);
  void run_steps();
  void copy_staged_back(bool with_results);

  std::vector<Block> blocks_to_keep_, blocks_of_a_run_;
  std::vector<Slot*> direct_, staged_;
  std::vector<Stretch> stretches_;
  std::size_t begun_ = 0, held_bytes_ = 0;
};

}  // namespace isokern::runtime
