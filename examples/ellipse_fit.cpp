// Fit an ellipse to noisy points. The cost is one kernel, called again and again with new scalars.
#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <set>

#include "common.hpp"

namespace ik = isokern;
using Ellipse = std::array<double, 5>;  // a, and the two foci

constexpr Ellipse truth = {2.5, 2, -1, -2, 1};

struct Fit {
  Ellipse best;
  std::vector<double> costs;
};

std::array<ik::Array, 2> points_on(ik::Device device, const Flags& flags, double noise) {
  const std::string csv = flags.text("--csv"), name = flags.text("--dtype", "float32");
  if (name != "float32" && name != "float64")
    throw ik::ValueError("--dtype is float32 or float64, not " + name);
  const ik::DType dtype = name == "float32" ? ik::float32 : ik::float64;
  if (!csv.empty()) return {ik::load_csv(csv, "x", {dtype}, device), ik::load_csv(csv, "y", {dtype}, device)};

  const ik::Shape shape = {flags.count("--points", 4096)};
  ik::random::Philox rng(1, device);
  const double a = truth[0], c = std::hypot(truth[1], truth[2]), ux = truth[1] / c, uy = truth[2] / c;
  const ik::Array angle = rng.uniform(shape, dtype, 0, 2 * std::numbers::pi);
  const ik::Array along = a * cos(angle), across = std::sqrt(a * a - c * c) * sin(angle);
  return {ik::eval(along * ux - across * uy + rng.normal(shape, dtype, 0, noise)),
          ik::eval(along * uy + across * ux + rng.normal(shape, dtype, 0, noise))};
}

// Tries a step along each axis, and halves it once none helps.
Fit descend(const std::function<double(const Ellipse&)>& cost, Ellipse best, double step) {
  double least = cost(best);
  std::vector<double> costs = {least};
  for (const double smallest = step * 1e-5; step > smallest;) {
    const double before = least;
    for (std::size_t axis = 0; axis < best.size(); ++axis) {
      for (const double move : {step, -step}) {
        Ellipse trial = best;
        trial[axis] += move;
        if (costs.emplace_back(cost(trial)) < least) best = trial, least = costs.back();
      }
    }
    if (least == before || std::isnan(least)) step /= 2;
  }
  return {best, costs};
}

Fit fit(const ik::Array& x, const ik::Array& y, double noise) {
  const double cx = mean(x).item<double>(), cy = mean(y).item<double>();
  const double r = max(hypot(x - cx, y - cy)).item<double>();
  const auto cost = [&](const Ellipse& ellipse) {
    const auto [a, x1, y1, x2, y2] = ellipse;
    const ik::Array miss = hypot(x - x1, y - y1) + hypot(x - x2, y - y2) - 2 * a;
    return mean(square(miss)).item<double>() + 0.1 * r * noise * std::exp(std::pow(a / r, 4));
  };
  return descend(cost, {r, cx + r / 2, cy, cx - r / 2, cy}, r / 4);
}

void ellipse_fit(const Flags& flags) {
  const double noise = flags.get("--noise", 0.02);
  std::set<std::vector<double>> histories;
  Fit found;
  for (const ik::Device device : flags.devices()) {
    const auto [x, y] = points_on(device, flags, noise);
    found = fit(x, y, noise);
    histories.insert(found.costs);
    const auto [a, x1, y1, x2, y2] = found.best;
    std::printf("%s: a = %.4f, foci (%.4f, %.4f) and (%.4f, %.4f), after %zu calls\n", device.name().c_str(),
                a, x1, y1, x2, y2, found.costs.size());
  }
  const auto is_near = [&](double got, double wanted) { return std::abs(got - wanted) <= 0.001 + 3 * noise; };
  check(std::ranges::min(found.costs) < found.costs[0], "the cost fell");
  if (flags.text("--csv").empty())
    check(std::ranges::equal(found.best, truth, is_near), "it recovers a = 2.5, (2, -1) and (-2, 1)");
  check(histories.size() == 1, "every device takes the same steps");
}

int main(int, char** argv) {
  return run(ellipse_fit, argv,
             "[--points N] [--noise S] [--dtype float32|float64] [--csv FILE] [--device NAME...]");
}
