// The C++ side of what tests/python/grid_checks.py checks at length.
#include <filesystem>

#include "grid/layouts.hpp"
#include "support/compile_mode.hpp"

namespace {

using grid::Edge, grid::Field, grid::Grid, grid::Reduce;
using support::largest;

// These check formulas, so they need few kernels.
class Simulation : public testing::Test {
  void SetUp() override { ik::set_default_device("cpu"); }
  support::Compiling only_if_it_pays_{support::CompileMode::automatic};
};

TEST_F(Simulation, StencilsComposeInOneAndTwoDimensions) {
  const Grid line({16}), plane({16, 12}, {.box = {{4, 3}}});
  EXPECT_EQ(plane.shape(), (grid::Triple{16, 12, 1}));
  const Field wave = add_halos(line, ik::sinpi(line.coordinates(0) / 2), {1});
  EXPECT_LT(largest(line, grid::laplacian(2 * wave) + 4 * wave), 1e-14);

  const ik::Array x = plane.coordinates(0), y = plane.coordinates(1);
  const Field f = add_halos(plane, ik::sinpi(x) + ik::sinpi(2 * y), {1, 1}),
              k = add_halos(plane, ik::full({}, 3, ik::float64), {});
  const auto [along_x, along_y, none] = gradient(f);
  EXPECT_EQ(along_y.shape(), (ik::Shape{plane.local_shape()[0], plane.local_shape()[1]}));
  EXPECT_FALSE(none.handle());
  EXPECT_LT(largest(plane, grid::divergence(k * gradient(f)) + 24 * ik::sinpi(x) + 48 * ik::sinpi(2 * y)),
            1e-12);
}

TEST_F(Simulation, AStaleHaloIsReportedOnceWithItsLine) {
  const Field f(Grid({8, 8}), {.halo = {1, 1}});
  f.exchange_halos();
  f *= 2;
  testing::internal::CaptureStderr();
  for (int round = 0; round < 2; ++round) laplacian(f);
  const int line = __LINE__ - 1;
  const std::string said = testing::internal::GetCapturedStderr();
  EXPECT_CONTAINS(said, "simulation_test.cpp:" + std::to_string(line) + ": this reads a stale halo");
  EXPECT_EQ(std::ranges::count(said, '\n'), 1);
  testing::internal::CaptureStderr();
  laplacian(f, 2);
  EXPECT_CONTAINS(testing::internal::GetCapturedStderr(), "warning: @0x");
  const ik::Strict strict;
  EXPECT_THROW(laplacian(f), ik::StrictError);
}

TEST_F(Simulation, TheDifferencesHaveTheirReleasedTypes) {
  static_assert(std::same_as<decltype(grid::derivative), ik::Array(const Field&, int, int)>);
  static_assert(std::same_as<decltype(grid::second_derivative), decltype(grid::derivative)>);
  static_assert(std::same_as<decltype(grid::gradient), std::array<ik::Array, 3>(const Field&, int)>);
  static_assert(std::same_as<decltype(grid::divergence), decltype(grid::laplacian)>);
  ik::Array (*const curvature)(const Field&, int) = grid::laplacian;
  const Grid line({16});
  const Field wave = add_halos(line, ik::sinpi(line.coordinates(0) / 2), {1});
  EXPECT_LT(largest(line, curvature(std::cref(wave), 2) + 2 * wave), 1e-14);
}

TEST_F(Simulation, AnExpressionStandsForAFieldWithNoHalo) {
  static_assert(!std::is_assignable_v<Field&, ik::Array> && std::is_assignable_v<Field&, Field>);
  const Grid plane({4, 6});
  const Field f(plane, {.halo = {1, 1}, .components = {2}});
  const Field sum = f + plane.coordinates(1), x = plane.coordinates(0), whole = f[1];
  EXPECT_EQ(sum.halo(), grid::Triple{});
  EXPECT_EQ(whole.halo(), f.halo());
  sum.exchange_halos();
  EXPECT_EQ(plane.reduce(Reduce::sum, sum.component(1).shifted(0)).item<double>(), 4 * 15);
  EXPECT_EQ(plane.reduce(Reduce::sum, strip_halos(x)).item<double>(), 6 * 6);
  EXPECT_THROW(grid::laplacian(ik::zeros({4, 6}, ik::float64)), ik::TypeError);
}

TEST_F(Simulation, EdgesFollowTheStagesTimes) {
  // The heat equation is solved by x^2 + 2 t, which the differences have exactly.
  const Grid line({8}, {.box = {{1}}});
  const auto wall = [](double time) { return 1 + 2 * time + 1. / 256; };
  const Field f = add_halos(line, ik::square(line.coordinates(0, ik::float64, 0.5)), {1},
                            {grid::Edges(Edge::robin(0, 1), Edge::dirichlet(wall))});
  const ik::Array start = f.copy(), clock = ik::zeros({}, ik::float64);
  grid::AdaptiveStepper stepper({f, clock}, [&](double) {
    return std::vector{laplacian(f), line.reduce(Reduce::mean, laplacian(f))};
  });
  EXPECT_EQ(stepper.advance(0, 0.05).back(), 0.05);
  EXPECT_LT(largest(line, f - start - 0.1), 1e-6);
  EXPECT_NEAR(clock.item<double>(), 0.1, 1e-6);
}

TEST_F(Simulation, AStepReplaysOnlyWhereThatIsAllowed) {
  const Grid alone({4, 5}, {.communicator = grid::Communicator::self()});
  std::vector<double> results[2];
  for (const bool replays : {false, true}) {
    const Field f = add_halos(alone, ik::random::Philox(1).uniform({4, 5}, ik::float64), {1, 1});
    int calls = 0;
    grid::Stepper stepper(
        {f}, [&](double) { return ++calls, std::vector{laplacian(f)}; }, grid::Scheme::rk3);
    if (replays) stepper.allow_replay();
    for (int step = 0; step < 45; ++step) stepper.step(0, 0.01);
    EXPECT_EQ(calls, 3 * (replays ? 34 : 45));
    results[replays] = f.to_vector<double>();
  }
  EXPECT_EQ(results[0], results[1]);
}

TEST_F(Simulation, MultigridSolvesAndACheckpointKeepsIt) {
  const Grid plane({40, 33}, {.box = {{1, 1}}});
  grid::Multigrid solver(plane, {Edge::dirichlet(1), Edge::periodic()}, 2 + plane.coordinates(0));
  ik::random::Philox rng(3), later(0);
  const ik::Array rho = plane.local_part(rng.normal({40, 33}, ik::float64));
  const Field f = solver.solve(rho), loaded(plane);
  EXPECT_LE(solver.residuals().size(), 12);
  EXPECT_LT(largest(plane, solver.apply(f) - rho), 1e-5);
  EXPECT_THROW(solver.solve(rho, {.max_cycles = 2}), grid::ConvergenceError);

  const std::string path =
      plane.communicator().broadcast(testing::TempDir() + std::to_string(getpid()) + ".npz");
  grid::save(path, {{"f", f}, {"rng", rng}, {"peak", plane.argmax(f)}});
  const auto others = grid::load(path, {{"rng", later}, {"f", loaded}});
  EXPECT_ITEMS(loaded, f.to_vector<double>());
  EXPECT_EQ(later.state(), rng.state());
  EXPECT_ITEMS(ik::asarray(others.at("peak")), plane.argmax(loaded).to_vector<std::int64_t>());
  if (plane.rank() == 0) std::filesystem::remove(path);
}

}  // namespace
