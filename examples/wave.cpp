// The wave equation f'' = lap f on a periodic grid. The saved field has the same bits on any ranks.
//
//   mpirun -n 4 wave --grid 128 128 128 --ranks 2 2 1 --steps 100 --out f.npy
#include <cmath>
#include <cstdio>
#include <isokern/grid.hpp>

#include "common.hpp"

namespace ik = isokern;
using ik::grid::Field;

void wave(const Flags& flags) {
  constexpr double dt = 0.1;
  const ik::grid::Triple shape = flags.get<std::int64_t, 3>("--grid", {128, 128, 128});
  const long steps = flags.get("--steps", 100L);
  const std::string out = flags.text("--out");
  const ik::grid::Grid grid(
      shape, {.ranks = flags.get<std::int64_t, 3>("--ranks", {}), .device = flags.text("--device")});
  const Field f(grid, {.halo = {1, 1, 1}}), velocity(grid);
  f.assign(grid.local_part(
      ik::random::Philox(1, grid.device()).uniform({shape[0], shape[1], shape[2]}, ik::float64)));
  const auto energy = [&] {
    f.exchange_halos();
    return grid.reduce(ik::grid::Reduce::mean, square(velocity) - f * laplacian(f)).item<double>() / 2;
  };

  const double start = energy();
  ik::grid::Stepper stepper({f, velocity}, [&](double) {
    return std::vector<ik::Array>{velocity, laplacian(f)};
  });
  for (long step = 1; step <= steps; ++step) {
    stepper.step(double(step - 1) * dt, dt);
    if (step % std::max(1L, steps / 10) != 0) continue;
    const double now = energy();
    if (grid.rank() == 0) std::printf("step %ld of %ld: energy %.9f\n", step, steps, now);
    std::fflush(stdout);
  }
  if (!out.empty()) ik::grid::save(out, f);

  // The scheme damps the shortest waves by a few parts in a million at each step.
  if (!(std::abs(energy() - start) <= 1e-5 * double(steps) * start))
    throw ik::Error("the energy was not conserved");
}

int main(int, char** argv) {
  return run(wave, argv, "[--grid NX NY NZ] [--ranks PX PY PZ] [--steps N] [--device NAME] [--out FILE]");
}
