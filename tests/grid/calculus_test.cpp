#include "grid/layouts.hpp"
#include "support/fourier.hpp"

namespace {

using grid::Field, grid::Scheme;
using support::largest, support::layouts, support::noise, support::spread;

constexpr double pi = std::numbers::pi;

DEVICE_SUITE(Calculus);

// These do not depend on the device: they check formulas, on kernels that other tests run everywhere.
class Formulas : public testing::Test {
  void SetUp() override { ik::set_default_device("cpu"); }
};

TEST_F(Formulas, DifferencesHaveTheirOrderAndTheirEigenvalues) {
  const grid::Grid grid({32, 16, 16}, {.box = {{2 * pi, pi, 4 * pi}}});
  const double k[] = {1, 2, 0.5};
  const ik::Array phase =
      eval(k[0] * grid.coordinates(0) + k[1] * grid.coordinates(1) + k[2] * grid.coordinates(2));
  const Field f = add_halos(grid, ik::sin(phase), {4, 4, 4}),
              v = add_halos(grid, ik::stack({f, f, f}), {4, 4, 4});
  for (const int order : {2, 4, 6, 8}) {
    double first = 0, second = 0;
    for (int axis = 0; axis < 3; ++axis) {
      first += grid::derivative_eigenvalue(k[axis], grid.spacing(axis), order);
      second += grid::second_derivative_eigenvalue(k[axis], grid.spacing(axis), order);
    }
    EXPECT_LT(largest(grid, eval(eval(laplacian(f, order)) - second * f)), 1e-12);
    EXPECT_LT(largest(grid, eval(eval(divergence(v, order)) - first * eval(ik::cos(phase)))), 1e-13);
    const auto order_of = [&](auto eigenvalue, double exact) {
      return std::log2((eigenvalue(1, 0.2, order) - exact) / (eigenvalue(1, 0.1, order) - exact));
    };
    EXPECT_NEAR(order_of(grid::derivative_eigenvalue, 1), order, 0.05);
    EXPECT_NEAR(order_of(grid::second_derivative_eigenvalue, -1), order, 0.05);
  }
}

TEST_F(Formulas, SchemesHaveTheirOrder) {
  // y' = y^2 cos t is solved by 1 / (2 - sin t).
  const grid::Grid grid({2, 2, 2}, {.communicator = grid::Communicator::self()});
  for (const auto& [scheme, order] :
       {std::pair{Scheme::rk54, 4}, {Scheme::rk3, 3}, {Scheme::rk4, 4}, {Scheme::ssp_rk3, 3}}) {
    double errors[2];
    for (const int finer : {0, 1}) {
      const Field y = add_halos(grid, ik::full({}, 0.5, ik::float64), {finer, 0, 0});
      grid::Stepper stepper(
          {y}, [&](double t) { return std::vector{ik::square(y) * std::cos(t)}; }, scheme);
      const int steps = 64 << finer;
      for (int step = 0; step < steps; ++step) stepper.step(2.0 * step / steps, 2.0 / steps);
      errors[finer] = y(1, 1, 1).item<double>() - 1 / (2 - std::sin(2));
    }
    EXPECT_NEAR(std::log2(errors[0] / errors[1]), order, 0.15) << int(scheme);
  }
}

TEST_F(Formulas, DerivativesAreSymbolic) {
  const auto function = [](const std::vector<ik::Array>& v) {
    const ik::Array &x = v[0], &y = v[1];
    return ik::pow(x, 4) / y - ik::exp(-x * y) + ik::sqrt(x) * ik::cos(y) + ik::tanh(x) * ik::log(y) +
           ik::where(x > y, x * x, y) + ik::pow(x, y) + ik::atan2(x, y) + ik::abs(x - 1) + ik::erf(y) +
           ik::asinh(x) * ik::maximum(x, y);
  };
  const grid::Formula formula(function, 2);
  const ik::Array x = ik::asarray({0.3, 1.7}), y = ik::asarray({0.9, 1.1});
  const auto value = [&](const ik::Array& a, const ik::Array& b) {
    return eval(formula.value({eval(a), eval(b)}));
  };
  constexpr double h = 1e-6;
  EXPECT_ITEMS(value(x, y), function({x, y}).to_vector<double>());
  EXPECT_LT(
      ik::max(ik::abs(eval(formula.derivative(0, {x, y})) - (value(x + h, y) - value(x - h, y)) / (2 * h)))
          .item<double>(),
      1e-7);
  EXPECT_LT(
      ik::max(ik::abs(eval(formula.derivative(1, {x, y})) - (value(x, y + h) - value(x, y - h)) / (2 * h)))
          .item<double>(),
      1e-7);
  EXPECT_THROW(grid::Formula([&](const auto& v) { return v[0] * x; }, 1), ik::ValueError);
  EXPECT_THROW(grid::Formula([](const auto& v) { return ik::lgamma(v[0]); }, 1), ik::ValueError);
}

std::vector<double> wave_after(const grid::Grid& grid, const std::vector<double>& start, int steps) {
  const Field f = add_halos(grid, spread(grid, start), {1, 1, 1}), g(grid);
  grid::Stepper stepper({f, g}, [&](double) { return std::vector<ik::Array>{g, laplacian(f)}; });
  for (int step = 0; step < steps; ++step) stepper.step(0.1 * step, 0.1);
  return f.to_vector<double>();
}

TEST_P(Calculus, WaveFollowsTheModeWithTheSameBitsOnAnyLayout) {
  const grid::Triple shape = {12, 10, 72};
  const grid::Grid alone(shape, {.device = "cpu", .communicator = grid::Communicator::self()});
  std::vector<double> start(alone.size());
  for (int k = 0; k < int(start.size()); ++k) {
    const int x = k / 720, y = k / 72;
    start[k] = std::sin(2 * pi * (x / 12.0 + y / 10.0 + k / 72.0));
  }
  const std::vector<double> want = wave_after(alone, start, 10);
  const double frequency = 2 * std::hypot(std::sin(pi / 12), std::sin(pi / 10), std::sin(pi / 72));
  for (std::size_t k = 0; k < start.size(); k += 97)
    EXPECT_NEAR(want[k], start[k] * std::cos(frequency), 1e-6);
  for (const grid::Grid& grid : layouts(shape))
    EXPECT_EQ(support::difference(wave_after(grid, start, 10), support::own_items(grid, want)), "")
        << support::label_of(grid);
}

TEST_P(Calculus, AStageIsOneKernelAndAllocatesNothing) {
  const grid::Grid grid({4, 4, 4}, {.communicator = grid::Communicator::self()});
  const Field f(grid, {.halo = {1, 0, 0}}), g(grid);
  grid::Stepper stepper(
      {f, g},
      [&](double) {
        return std::vector<ik::Array>{g, second_derivative(f, 0)};
      },
      Scheme::rk3);
  stepper.step(0, 0.1);
  const ik::Counters before = ik::counters();
  stepper.step(0.1, 0.2);
  EXPECT_EQ(ik::counters().launches - before.launches, 3);  // The halo along x takes plain copies.
  EXPECT_EQ(ik::counters().allocations, before.allocations);
  EXPECT_EQ(ik::counters().compiles, before.compiles);
}

TEST_P(Calculus, ScalarFieldsConserveEnergyUnlessSpaceExpands) {
  const grid::Grid grid({8, 8, 8}, {.box = {{5, 5, 5}}});
  grid::ScalarFields system(
      grid, 2, [](const auto& v) { return (v[0] * v[0] + v[1] * v[1] + ik::square(v[0] * v[1])) / 2; });
  system.values().assign(spread(grid, noise<double>(1024), {2}));
  const double start = system.energies().total();
  for (int step = 0; step < 20; ++step) system.step(0.01 * step, 0.01);
  EXPECT_NEAR(system.energies().total(), start, 1e-8 * start);
  EXPECT_GT(system.energies().kinetic, 0.1 * start);
  system.step(0, 0.01, [](double) { return grid::ScalarFields::Background{1, 2}; });
  EXPECT_LT(system.energies().total(), 0.99 * start);
}

class Spectra : public support::OnEachDevice {};
INSTANTIATE_TEST_SUITE_P(On, Spectra, testing::ValuesIn(support::test_devices()), support::label);

TEST_P(Spectra, PencilsGiveTheWholeTransform) {
  const std::vector<double> whole = noise<double>(std::size_t{2} * 5 * 6 * 4);
  const ik::Array all =
      ik::asarray(support::dft({whole.begin(), whole.end()}, {2, 5, 6, 4}, {1, 2, 3}), "cpu")
          .reshape({2, 5, 6, 4});
  std::vector<grid::Grid> grids = layouts({5, 6, 4});
  if (!device().info().is_gpu && device().kind() == ik::DeviceKind::opencl)
    grids.resize(1, grids[0]);  // PoCL is slow to plan.
  for (const grid::Grid& grid : grids) {
    const grid::Spectral spectral(grid);
    const ik::Array values = spread(grid, whole, {2}), modes = spectral.forward(values);
    const auto mine = [&](int axis) {
      return ik::Slice{spectral.local_mode_start()[axis],
                       spectral.local_mode_start()[axis] + spectral.local_mode_shape()[axis]};
    };
    EXPECT_LT(support::relative_error(support::as_spectrum(modes),
                                      support::as_spectrum(all(ik::Slice{}, mine(0), mine(1), mine(2)))),
              1e-14);
    EXPECT_LT(
        support::relative_error(support::as_spectrum(spectral.inverse(modes)), support::as_spectrum(values)),
        1e-14);
  }
}

TEST_F(Formulas, PoissonLeavesNoResidual) {
  for (const grid::Grid& grid : layouts({8, 9, 10}, {{3, 5, 7}})) {
    const ik::Array source = spread(grid, noise<double>(720));
    const grid::Spectral spectral(grid);
    for (const double mass_squared : {0.0, 1.2, 19.2}) {
      const ik::Array want =
          eval(source - (mass_squared == 0 ? grid.reduce(grid::Reduce::mean, source).item<double>() : 0));
      const ik::Array f = spectral.solve_poisson(source, mass_squared);
      EXPECT_LT(largest(grid, eval(spectral.laplacian(f) - mass_squared * f - want)), 1e-12);
      const Field g = add_halos(grid, spectral.solve_poisson(source, mass_squared, 4), {2, 2, 2});
      EXPECT_LT(largest(grid, eval(laplacian(g, 4) - mass_squared * g - want)), 1e-12);
    }
  }
}

TEST_F(Formulas, OnlyAnEvenSizeLosesItsHighestMode) {
  const grid::Grid grid({8, 9, 4}, {.box = {{2 * pi, 2 * pi, 1}}});
  const ik::Array x = grid.coordinates(0), y = grid.coordinates(1);
  for (const ik::DType dtype : {ik::float64, ik::complex128}) {
    const auto [along_x, along_y, along_z] =
        grid::Spectral(grid, dtype).gradient(ik::cos(4 * x) + ik::sin(3 * x) + ik::sin(4 * y));
    EXPECT_LT(largest(grid, along_x - 3 * ik::cos(3 * x)), 1e-13);
    EXPECT_LT(largest(grid, along_y - 4 * ik::cos(4 * y)), 1e-13);
    EXPECT_LT(largest(grid, along_z), 1e-13);
  }
}

}  // namespace
