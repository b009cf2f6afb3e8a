// Grids on one rank, and Fourier transforms.
#pragma once

#include <numbers>

#include "common.hpp"

namespace released {

using ik::grid::Communicator;
using ik::grid::Edge;
using ik::grid::Field;
using ik::grid::Grid;
using ik::grid::Reduce;
using ik::grid::Triple;

static_assert(requires(Communicator ranks) {
  Communicator::from_mpi(0);
  ranks.abort();
  ranks.abort(2);
});

/// Its points lie 0.5 apart along z.
inline Grid line() {
  return Grid({1, 1, 4}, {.ranks = {1, 0, 1},
                          .box = {{1, 1, 2}},
                          .device = ik::Device().name(),
                          .communicator = Communicator::self()});
}
inline ik::Array on_line(const Values& values) { return ik::asarray(values).reshape({1, 1, 4}); }

inline void grid_layout() {
  const Communicator world = Communicator::world();
  CHECK(world.rank() == 0 && world.size() == 1 && world.node_rank() == 0 && world.node_size() == 1);
  CHECK(world.pick_device() == ik::Device() && world.pick_device("cpu").name() == "cpu");
  world.barrier();
  const Grid grid = line();
  CHECK(grid.shape() == Triple{1, 1, 4} && grid.local_shape() == grid.shape() &&
        grid.local_start() == Triple{});
  CHECK(grid.ranks() == Triple{1, 1, 1} && grid.box()[2] == 2 && grid.spacing(2) == 0.5 && grid.size() == 4);
  CHECK(grid.rank() == 0 && grid.communicator().size() == 1 && grid.device() == ik::Device());
  EXPECT(grid.coordinates(2, ik::float64, 0.5), {0.25, 0.75, 1.25, 1.75});
  const ik::Array x = grid.local_part(on_line({1, 2, 4, 5}));
  const ik::HostArray whole = grid.gather(x, 0).value_or(ik::HostArray{});
  EXPECT(grid.scatter(&whole, 0), {1, 2, 4, 5});
  const auto found = grid.reduce({{"mean", Reduce::mean, x},
                                  {"prod", Reduce::prod, x},
                                  {"min", Reduce::min, x},
                                  ik::grid::Reduction{.name = "max", .kind = Reduce::max, .values = x}});
  EXPECT(ik::stack({found.at("mean"), found.at("prod"), found.at("min"), found.at("max")}), {3, 40, 1, 5});
  EXPECT(grid.statistics(x).variance, {2.5});
}

inline void grid_stencils() {
  const Grid grid = line();
  const ik::grid::Edges ends(Edge::dirichlet(2), Edge::neumann(4));
  CHECK(ends.low.kind == Edge::Kind::dirichlet && ends.high.value == 4 &&
        Edge{}.kind == Edge::Kind::periodic);
  const Field vector(
      grid,
      {.dtype = ik::float64, .halo = {0, 0, 1}, .components = {3}, .edges = {Edge::periodic(), {}, ends}});
  CHECK(vector.halo() == Triple{0, 0, 1} && vector.options().components == ik::Shape{3} &&
        vector.grid().size() == 4);
  vector.component(2).assign(on_line({1, 2, 4, 5}));
  vector.exchange_halos();
  EXPECT(vector.component(2).with_halos(), {3, 1, 2, 4, 5, 7});
  EXPECT(ik::grid::divergence(vector, 2), {-1, 3, 3, 3});

  const Field f = ik::grid::add_halos(grid, on_line({1, 2, 4, 5}), {0, 0, 1}), out(grid);
  EXPECT(ik::grid::strip_halos(f), {1, 2, 4, 5});
  EXPECT(f.shifted(0, 0, 1), {2, 4, 5, 1});
  EXPECT(ik::grid::derivative(f, 2, 2), {-3, 3, 3, -3});
  EXPECT(ik::grid::gradient(f, 2)[2], {-3, 3, 3, -3});
  EXPECT(ik::grid::second_derivative(f, 2, 2), {20, 4, -4, -20});
  EXPECT(ik::grid::laplacian(f, 2), {20, 4, -4, -20});
  CHECK(std::abs(ik::grid::derivative_eigenvalue(3, 0.5, 2) - 2 * std::sin(1.5)) < 1e-13);
  CHECK(std::abs(ik::grid::second_derivative_eigenvalue(3, 0.5, 2) - 8 * (std::cos(1.5) - 1)) < 1e-13);
  const std::string arguments = "const double *f, double *out, double s",
                    text = "out[0, 0, 0] += s * f[0, 0, -1]";
  ik::grid::StencilKernel(arguments, text)(f, out, 1);
  ik::grid::StencilKernel({.arguments = arguments, .operation = text, .name = "stencil"}).run({f, out, 10});
  EXPECT(out, {55, 11, 22, 44});
}

inline void grid_steps() {
  using ik::grid::ScalarFields;
  using ik::grid::Scheme;
  const Grid grid = line();
  for (const Scheme scheme : {Scheme::rk4, Scheme::ssp_rk3}) {
    const Field f(grid);
    const ik::grid::Stepper::Rates rates = [&](double) { return std::vector<ik::Array>{1 - f}; };
    ik::grid::Stepper({f}, rates, scheme).step(0, 0.01);
    EXPECT(f, Values(4, 1 - std::exp(-0.01)), 1e-8);
  }
  const ik::grid::Formula::Function cube = [](const std::vector<ik::Array>& p) { return p[0] * p[0] * p[0]; };
  const ik::grid::Formula formula(cube, 1, ik::float64, ik::Device());
  const ik::Array x = on_line({1, 2, 4, 5});
  EXPECT(formula.value({x}), {1, 8, 64, 125});
  EXPECT(formula.derivative(0, {x}), {3, 12, 48, 75});

  ScalarFields system(grid, 1, cube, {.dtype = ik::float64, .order = 2, .scheme = Scheme::rk3});
  system.values().assign(x);
  system.velocities().assign(2);
  const ScalarFields::Energies energies = system.energies(2);
  CHECK(energies.kinetic == 0.5 && energies.gradient == 2.75 && energies.potential == 49.5 &&
        energies.total() == 52.75);
  system.step(0, 1e-7, [](double) { return ScalarFields::Background{.scale_factor = 2, .hubble = 0.5}; });
  EXPECT(system.velocities(), {2 + 6e-7, 2 - 46e-7, 2 - 198e-7, 2 - 322e-7}, 1e-11);
  CHECK(ScalarFields(grid, 2, cube).values().shape() == ik::Shape{2, 1, 1, 4});
}

inline void transforms() {
  namespace fft = ik::fft;
  const ik::Array x = ik::asarray({1.0, 2.0, 4.0, 5.0}), square = x.reshape({2, 2});
  const Values items = {1, 2, 4, 5}, as_complex = {1, 0, 2, 0, 4, 0, 5, 0},
               of_square = {12, 0, -2, 0, -6, 0, 0, 0};
  const double near = 1e-13;
  EXPECT(fft::fft(x), {12, 0, -3, 3, -2, 0, -3, -3}, near);
  EXPECT(fft::rfft(x, 4, 0, fft::Norm::forward), {3, 0, -0.75, 0.75, -0.5, 0}, near);
  EXPECT(fft::ifft(fft::fft(x), 4, -1, fft::Norm::backward), as_complex, near);
  EXPECT(fft::irfft(fft::rfft(x, {}, 0, fft::Norm::ortho), 4, 0, fft::Norm::ortho), items, near);
  const fft::Sizes sizes = ik::Shape{2, 2};
  for (const ik::Array& modes : {fft::fft2(square), fft::fftn(square, sizes, ik::Shape{0, 1}),
                                 fft::rfft2(square, sizes, {0, 1}), fft::rfftn(square)})
    EXPECT(modes, of_square, near);
  const ik::Array modes = fft::fft2(square);
  for (const ik::Array& back : {fft::ifft2(modes), fft::ifftn(modes)}) EXPECT(back, as_complex, near);
  for (const ik::Array& back : {fft::irfft2(modes), fft::irfftn(modes, sizes)}) EXPECT(back, items, near);
  EXPECT(fft::fftfreq(4, 0.5, ik::float64, ik::Device()), {0, 0.5, -1, -0.5});
  EXPECT(fft::rfftfreq(4), {0, 0.25, 0.5});
  EXPECT(fft::fftshift(ik::asarray({1.0, 2.0, 3.0}), ik::Shape{0}), {3, 1, 2});
  EXPECT(fft::ifftshift(ik::asarray({1.0, 2.0, 3.0})), {2, 3, 1});
}

inline void spectral() {
  const ik::grid::Spectral spectral(line(), ik::float64);
  CHECK(spectral.mode_shape() == Triple{1, 1, 3} && spectral.local_mode_shape() == spectral.mode_shape());
  CHECK(spectral.local_mode_start() == Triple{} && spectral.grid().size() == 4);
  const double k = std::numbers::pi, near = 1e-13;
  const ik::Array sine = on_line({0, 1, 0, -1});
  EXPECT(spectral.wavenumbers(2), {0, k, 2 * k}, near);
  EXPECT(spectral.forward(sine), {0, 0, 0, -2, 0, 0}, near);
  EXPECT(spectral.inverse(spectral.forward(sine)), {0, 1, 0, -1}, near);
  for (const ik::Array& slope : {spectral.derivative(sine, 2), spectral.gradient(sine)[2],
                                 spectral.divergence(ik::stack({sine, sine, sine}))})
    EXPECT(slope, {k, 0, -k, 0}, near);
  EXPECT(spectral.laplacian(sine), {0, -k * k, 0, k * k}, near);
  EXPECT(spectral.solve_poisson(sine, 2, 2), {0, -0.1, 0, 0.1}, near);
}

}  // namespace released
