#include "grid/step_replay.hpp"

#include "graph/storage.hpp"
#include "grid/walls.hpp"
#include "runtime/compile_policy.hpp"

namespace isokern::grid {
namespace {

// A recording compiles at once what the CPU would still interpret.
constexpr int plain_steps_on_a_cpu = 32, most_recorded_in_a_row = 4;

bool suits_replay(const Stages& stages) {
  const auto is_shared = [](const Stages::Part& part) {
    return detail::handle_of(part.y).storage->exported.load();
  };
  return !runtime::current_tape() && !stages.unknowns().empty() && stages.communicator().size() == 1 &&
         std::ranges::none_of(stages.fields(), has_edge_in_time) &&
         std::ranges::none_of(stages.unknowns(), is_shared);
}

struct RecordedStep final : detail::JitFunction {
  RecordedStep(Stages& stages, const std::function<void()>& step) : stages(stages), step(step) {}
  ~RecordedStep() override { stages.owns_tape = false; }
  detail::JitOutcome run(std::vector<Array>) override {
    stages.owns_tape = true;
    step();
    return {};
  }

  Stages& stages;
  const std::function<void()>& step;
};

}  // namespace

void StepReplay::run(Stages& stages, int stage_count, double dt, const std::function<void()>& step) {
  const std::optional<std::uint64_t> now = version && suits_replay(stages) ? version() : std::nullopt;
  const int parity = std::exchange(trades_, (trades_ + stage_count) % 2);
  if (!now) return step();
  if (now != known_.version || dt != known_.dt) known_ = {now, dt};
  const bool is_compiled = runtime::always_compiles(stages.unknowns()[0].y.device().context());
  if (known_.is_refused || known_.plain_steps < (is_compiled ? 1 : plain_steps_on_a_cpu)) {
    const std::uint64_t before = runtime::unrecordable_count();
    step();
    known_.is_refused |= runtime::unrecordable_count() != before;
    known_.plain_steps += !known_.is_refused;
    return;
  }
  if (!known_.recordings) known_.recordings = std::make_unique<detail::Recordings>();
  detail::JitCall call;
  call.key.add_bytes(parity);  // Each recording then finds its memory where it was.
  RecordedStep recorded(stages, step);
  known_.recordings->run(call, recorded);
  if (stages.owns_tape) {
    known_.is_refused = ++known_.recorded_in_a_row == most_recorded_in_a_row || version() != now;
  } else {
    known_.recorded_in_a_row = 0;
    stages.trade(stage_count);
  }
}

}  // namespace isokern::grid
