// A European call by Monte Carlo. Each path draws its own random numbers inside the kernel.
#include <cmath>
#include <numbers>

#include "common.hpp"

namespace ik = isokern;

constexpr double spot = 100, strike = 105, rate = 0.05, volatility = 0.2, years = 1;

double black_scholes() {
  const auto normal_cdf = [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; };
  const double owed = strike * std::exp(-rate * years), spread = volatility * std::sqrt(years);
  const double d = std::log(spot / owed) / spread + spread / 2;
  return spot * normal_cdf(d) - owed * normal_cdf(d - spread);
}

void option_price(const Flags& flags) {
  const std::int64_t paths = flags.count("--paths", 1'000'000), steps = flags.count("--steps", 100);
  const ik::ElementwiseKernel simulate(
      "float *payoff, ulong seed, int steps, float spot, float strike, float drift, float spread", R"(
    float price = spot;
    for (int step = 0; step < steps; ++step) price *= exp(drift + spread * philox_normal(seed, step, i));
    payoff[i] = max(price - strike, 0.f)
  )");
  const double dt = years / double(steps);
  const ik::Array payoff = ik::empty({paths}, ik::float32, flags.device());
  simulate(payoff, 1, steps, spot, strike, (rate - volatility * volatility / 2) * dt,
           volatility * std::sqrt(dt));

  const ik::Statistics found = statistics(std::exp(-rate * years) * payoff);
  const double price = found.mean.item<double>(),
               error = std::sqrt(found.variance.item<double>() / double(paths));
  std::printf("price %.5f +- %.5f; Black-Scholes gives %.5f\n", price, error, black_scholes());
  check(std::abs(price - black_scholes()) < 4 * error, "they agree within four standard errors");
}

int main(int, char** argv) { return run(option_price, argv, "[--paths N] [--steps N] [--device NAME]"); }
