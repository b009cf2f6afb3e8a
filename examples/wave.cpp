// The wave equation f'' = lap f on a periodic grid. The saved field has the same bits on any ranks.
//
//   mpirun -n 4 wave --grid 128 128 128 --ranks 2 2 1 --steps 100 --out f.npy
#include <cmath>
#include <cstdio>
#include <isokern/grid.hpp>

namespace ik = isokern;
using ik::grid::Field;

struct Settings {
  ik::grid::Triple shape = {128, 128, 128};
  ik::grid::Grid::Options options;
  std::int64_t steps = 100;
  std::string out;
};

Settings read_settings(char** word) {
  Settings settings;
  while (*++word) {
    const std::string flag = *word;
    const auto text = [&] {
      return word[1] ? std::string(*++word) : throw ik::ValueError(flag + " needs a value");
    };
    const auto number = [&] {
      char* end = nullptr;
      const std::string given = text();
      const std::int64_t value = std::strtoll(given.c_str(), &end, 10);
      return *end ? throw ik::ValueError(flag + " takes whole numbers, not " + given) : value;
    };
    if (flag == "--grid" || flag == "--ranks") {
      (flag == "--grid" ? settings.shape : settings.options.ranks) =
          ik::grid::Triple{number(), number(), number()};
    } else if (flag == "--steps") {
      settings.steps = number();
    } else if (flag == "--device" || flag == "--out") {
      (flag == "--out" ? settings.out : settings.options.device) = text();
    } else {
      throw ik::ValueError(
          "usage: wave [--grid NX NY NZ] [--ranks PX PY PZ] [--steps N] [--device NAME] [--out FILE]");
    }
  }
  return settings;
}

int main(int, char** argv) try {
  constexpr double dt = 0.1;
  const auto [shape, options, steps, out] = read_settings(argv);
  const ik::grid::Grid grid(shape, options);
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
} catch (const std::exception& error) {
  std::fprintf(stderr, "wave: %s\n", error.what());
  return 1;
}
