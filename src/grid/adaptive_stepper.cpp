// An embedded pair with step-size control. The error is a maximum and the control takes only square roots, so
// neither the ranks nor the C library can change a step.
#include <cmath>

#include "core/text.hpp"
#include "grid/collective.hpp"
#include "grid/stages.hpp"
#include "isokern/elementwise.hpp"

namespace isokern::grid {
namespace {

constexpr int pair_stages = 6;
constexpr double pair_times[] = {0, 1. / 5, 3. / 10, 4. / 5, 8. / 9, 1};
// Row `s` weighs the rates up to stage `s`. The last but one gives the step, and the last its error.
constexpr double pair_weights[pair_stages + 1][pair_stages + 1] = {
    {1. / 5},
    {3. / 40, 9. / 40},
    {44. / 45, -56. / 15, 32. / 9},
    {19372. / 6561, -25360. / 2187, 64448. / 6561, -212. / 729},
    {9017. / 3168, -355. / 33, 46732. / 5247, 49. / 176, -5103. / 18656},
    {35. / 384, 0, 500. / 1113, 125. / 192, -2187. / 6784, 11. / 84},
    {71. / 57600, 0, -71. / 16695, 71. / 1920, -17253. / 339200, 22. / 525, -1. / 40}};

// A part keeps each stage's rate, and last the values at the start.
Array weighed(int stage, double dt, const Stages::Part& part, const Array& rate) {
  Array total = dt * pair_weights[stage][stage] * rate;
  for (int k = 0; k < stage; ++k) {
    if (pair_weights[stage][k] != 0) total = total + dt * pair_weights[stage][k] * part.kept[k];
  }
  return total;
}

// About error^(-1/5), within limits.
double growth_for(double error) {
  const double eighth = std::sqrt(std::sqrt(std::sqrt(error)));
  return std::clamp(0.9 / (eighth * std::sqrt(eighth)), 0.2, 5.0);
}

}  // namespace

struct AdaptiveStepper::State {
  // The error over what is allowed.
  double try_step(double time, double dt) {
    for (int stage = 0; stage < pair_stages; ++stage) {
      stages.run(
          time + pair_times[stage] * dt, [&](const Stages::Part& part, const Array& rate, auto& updates) {
            updates.push_back({part.kept[stage], rate.astype(rate.dtype())});
            if (stage == 0) updates.push_back({part.kept.back(), part.y});
            updates.push_back(
                {part.next, (stage == 0 ? part.y : part.kept.back()) + weighed(stage, dt, part, rate)});
          });
    }
    std::vector<Array> errors;
    stages.visit_rates(time + dt, [&](const Stages::Part& part, const Array& rate) {
      const Array error = abs(weighed(pair_stages, dt, part, rate));
      const Array allowed = atol + rtol * maximum(abs(part.y), abs(part.kept.back()));
      if (error.size() > 0) errors.push_back(max(where(error == 0, 0, error / allowed)));
    });
    eval(errors);
    double worst = 0;
    for (const Array& each : errors) {
      const auto error = each.item<double>();
      worst = std::max(worst, std::isnan(error) ? HUGE_VAL : error);
    }
    return std::ranges::max(from_all(stages.communicator(), worst));
  }

  Stages stages;
  double rtol, atol, next_dt = 0;
  std::int64_t rejected = 0;
};

AdaptiveStepper::AdaptiveStepper(const Unknowns& fields, Stepper::Rates rates, double rtol, double atol) {
  if (!(rtol >= 0 && atol >= 0 && rtol + atol > 0) || std::isinf(rtol + atol))
    throw ValueError(cat("AdaptiveStepper: the tolerances cannot be ", rtol, " and ", atol));
  state_ = std::make_shared<State>(State{{fields, std::move(rates), pair_stages + 1}, rtol, atol});
}

double AdaptiveStepper::step(double time, double dt) {
  if (dt == 0 || !std::isfinite(time + dt))
    throw ValueError(cat("AdaptiveStepper: cannot step by ", dt, " from ", time));
  State& state = *state_;
  const double shortest = std::max(std::abs(time) * 0x1p-49, std::abs(dt) * 0x1p-100);
  for (bool is_first = true;; is_first = false) {
    const double error = state.try_step(time, dt), growth = growth_for(error);
    if (error <= 1) {
      state.next_dt = dt * (is_first ? growth : std::min(growth, 1.0));
      state.stages.end_step(time + dt);
      return dt;
    }
    ++state.rejected;
    for (const Stages::Part& part : state.stages.unknowns()) part.y.assign(part.kept.back());
    state.stages.end_step(time);
    if (std::abs(dt *= growth) < shortest) {
      throw ConvergenceError(cat("AdaptiveStepper: at the time ", time, " no step is short enough: one of ",
                                 dt / growth, " has ", error, " times the error that is allowed"));
    }
  }
}

std::vector<double> AdaptiveStepper::advance(double start, double end, std::optional<double> dt) {
  if (!std::isfinite(end - start))
    throw ValueError(cat("AdaptiveStepper: cannot advance from ", start, " to ", end));
  double wanted = std::copysign(dt ? *dt : next_dt() != 0 ? next_dt() : (end - start) / 100, end - start);
  std::vector<double> times;
  for (double time = start; time != end; times.push_back(time)) {
    const double rest = end - time, taken = step(time, std::abs(wanted) >= std::abs(rest) ? rest : wanted);
    // A step that the end has cut short says little about the next.
    if (taken == rest && std::abs(wanted) > std::abs(next_dt())) state_->next_dt = wanted;
    time = taken == rest ? end : time + taken;
    wanted = next_dt();
  }
  return times;
}

double AdaptiveStepper::next_dt() const { return state_->next_dt; }
std::int64_t AdaptiveStepper::rejected() const { return state_->rejected; }

}  // namespace isokern::grid
