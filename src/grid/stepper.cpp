// Runge-Kutta schemes with a fixed step.
#include "isokern/grid/stepper.hpp"

#include "grid/step_replay.hpp"
#include "isokern/elementwise.hpp"

namespace isokern::grid {
namespace {

// A low-storage stage is `k = a k + dt rate; y += b k`. The other schemes weigh the rate by `b` and `a`.
struct Stage {
  double time, a, b;
};

constexpr Stage rk54[] = {
    {0, 0, 1432997174477. / 9575080441755},
    {1432997174477. / 9575080441755, -567301805773. / 1357537059087, 5161836677717. / 13612068292357},
    {2526269341429. / 6820363962896, -2404267990393. / 2016746695238, 1720146321549. / 2090206949498},
    {2006345519317. / 3224310063776, -3550918686646. / 2091501179385, 3134564353537. / 4481467310338},
    {2802321613138. / 2924317926251, -1275806237668. / 842570457699, 2277821191437. / 14882151754819}};
constexpr Stage rk3[] = {{0, 0, 1. / 3}, {1. / 3, -5. / 9, 15. / 16}, {3. / 4, -153. / 128, 8. / 15}};
constexpr Stage rk4[] = {{0, 1. / 6, 1. / 2}, {1. / 2, 1. / 3, 1. / 2}, {1. / 2, 1. / 3, 1}, {1, 1. / 6, 0}};
constexpr Stage ssp_rk3[] = {{0, 0, 1}, {1, 3. / 4, 1. / 4}, {1. / 2, 1. / 3, 2. / 3}};

std::span<const Stage> stages_of(Scheme scheme) {
  switch (scheme) {
    case Scheme::rk54: return rk54;
    case Scheme::rk3: return rk3;
    case Scheme::rk4: return rk4;
    default: return ssp_rk3;
  }
}

void add_updates(Scheme scheme, const Stage& stage, double dt, const Stages::Part& part, const Array& rate,
                 std::vector<Assignment>& updates) {
  const Array &y = part.y, &next = part.next, &first = part.kept.front(), &second = part.kept.back();
  const bool is_first = &stage == &stages_of(scheme).front(), is_last = &stage == &stages_of(scheme).back();
  if (scheme == Scheme::rk54 || scheme == Scheme::rk3) {
    const Array k = is_first ? dt * rate : stage.a * first + dt * rate;
    if (!is_last) updates.push_back({first, k});
    updates.push_back({next, y + stage.b * k});
    return;
  }
  if (is_first) updates.push_back({first, y});
  if (scheme == Scheme::ssp_rk3) {
    updates.push_back({next, is_first ? y + dt * rate : stage.a * first + stage.b * (y + dt * rate)});
    return;
  }
  const Array total = (is_first ? y : second) + stage.a * dt * rate;
  if (!is_last) updates.push_back({second, total});
  updates.push_back({next, is_last ? total : (is_first ? y : first) + stage.b * dt * rate});
}

}  // namespace

struct Stepper::State {
  Stages stages;
  Scheme scheme;
  StepReplay replay;
};

Stepper::Stepper(const Unknowns& fields, Rates rates, Scheme scheme)
    : state_(
          std::make_shared<State>(State{{fields, std::move(rates), scheme == Scheme::rk4 ? 2 : 1}, scheme})) {
}

void Stepper::allow_replay(Version version) { state_->replay.version = std::move(version); }

void Stepper::step(double time, double dt) {
  State& state = *state_;
  const std::span<const Stage> stages = stages_of(state.scheme);
  state.replay.run(state.stages, int(stages.size()), dt, [&] {
    for (const Stage& stage : stages) {
      state.stages.run(time + stage.time * dt,
                       [&](const Stages::Part& part, const Array& rate, auto& updates) {
                         add_updates(state.scheme, stage, dt, part, rate, updates);
                       });
    }
  });
  state.stages.end_step(time + dt);
}

}  // namespace isokern::grid
