// Jacobi's iteration and LSQR, from products and linear combinations. Each device stops at the same step.
#include <cmath>
#include <set>

#include "common.hpp"

namespace ik = isokern;
using ik::Array;

constexpr double tolerance = 1e-10;
constexpr int most_steps = 1000;

struct Solution {
  Array x;
  int steps = 0;
};

double length(const Array& x) { return norm(x).item<double>(); }

Solution jacobi(const Array& a, const Array& b) {
  const Array x = zeros_like(b);
  const double goal = tolerance * length(b);
  for (int steps = 0;; ++steps) {
    const Array residual = b - matmul(a, x);
    if (length(residual) <= goal || steps == most_steps) return {x, steps};
    x += residual / diagonal(a);
  }
}

// Paige and Saunders's method: bidiagonalize, and solve the small problem by rotations.
Solution lsqr(const Array& a, const Array& b) {
  const auto unit = [](const Array& x) {
    const double size = length(x);
    return std::pair(ik::eval(x / (size == 0 ? 1 : size)), size);
  };
  auto [u, beta] = unit(b);
  auto [v, alpha] = unit(matmul(a.transpose(), u));
  const Array x = zeros_like(v), w = v.copy();
  double residual = beta, diagonal = alpha;
  int steps = 0;
  for (const double goal = tolerance * beta; residual > goal && steps < most_steps; ++steps) {
    std::tie(u, beta) = unit(matmul(a, v) - alpha * u);
    std::tie(v, alpha) = unit(matmul(a.transpose(), u) - beta * v);
    const double rho = std::hypot(diagonal, beta), cos = diagonal / rho, sin = beta / rho;
    ik::assign({{x, x + cos * residual / rho * w}, {w, v - sin * alpha / rho * w}});
    residual *= sin;
    diagonal = -cos * alpha;
  }
  return {x, steps};
}

// The relative residual, by a plain loop.
double residual_of(const std::vector<double>& a, const std::vector<double>& x, std::vector<double> b) {
  double before = 0, after = 0;
  for (std::size_t row = 0; row < b.size(); ++row) {
    before += b[row] * b[row];
    for (std::size_t column = 0; column < x.size(); ++column)
      b[row] -= a[row * x.size() + column] * x[column];
    after += b[row] * b[row];
  }
  return std::sqrt(after / before);
}

void solvers(const Flags& flags) {
  const std::int64_t n = flags.count("--size", 1000);
  std::set<std::tuple<std::string, int, std::vector<double>>> answers;
  for (const ik::Device device : flags.devices()) {
    ik::random::Philox rng(1, device);
    const Array a = ik::eval(rng.uniform({n, n}, ik::float64) + n * ik::eye(n, n, ik::float64, device));
    const Array b = ik::eval(rng.uniform({n}, ik::float64));
    for (const auto& [name, solve] : {std::pair("jacobi", &jacobi), std::pair("lsqr", &lsqr)}) {
      const auto [x, steps] = solve(a, b);
      const double residual =
          residual_of(a.to_vector<double>(), x.to_vector<double>(), b.to_vector<double>());
      std::printf("%s: %s leaves %.1e in %d steps\n", device.name().c_str(), name, residual, steps);
      check(residual < 2 * tolerance, "that is within the tolerance");
      answers.emplace(name, steps, x.to_vector<double>());
    }
  }
  check(answers.size() == 2, "every device takes as many steps, to the same bits");
}

int main(int, char** argv) { return run(solvers, argv, "[--size N] [--device NAME...]"); }
