#include <filesystem>

#include "core/faults.hpp"
#include "grid/layouts.hpp"

namespace {

using grid::Edge, grid::Field, grid::Reduce;
using support::layouts, support::message_of, support::noise, support::own_items, support::spread;

DEVICE_SUITE(Fields);

constexpr grid::Triple shape = {13, 9, 11};
constexpr std::int64_t points = shape[0] * shape[1] * shape[2];

// The value at any index near the grid. Later axes reflect what earlier ones filled.
double extended(const double* whole, const std::array<grid::Edges, 3>& edges, grid::Triple at, int axis = 2) {
  if (axis < 0) return whole[(at[0] * shape[1] + at[1]) * shape[2] + at[2]];
  const std::int64_t index = at[axis], count = shape[axis];
  const Edge& edge = index < 0 ? edges[axis].low : edges[axis].high;
  if ((index >= 0 && index < count) || edge.kind == Edge::Kind::periodic) {
    at[axis] = (index + count) % count;
    return extended(whole, edges, at, axis - 1);
  }
  at[axis] = (index < 0 ? 0 : 2 * count) - 1 - index;
  const double mirror = extended(whole, edges, at, axis - 1);
  return edge.kind == Edge::Kind::dirichlet ? 2 * edge.value - mirror
                                            : mirror + edge.value * double(index - at[axis]);
}

TEST_P(Fields, HalosHoldNeighboursEdgesAndCorners) {
  const std::vector<double> whole = noise<double>(2 * points);
  const grid::Triple halo = {2, 1, 2};
  const grid::Edges mixed(Edge::dirichlet(3), Edge::neumann(0.5));
  for (const std::array<grid::Edges, 3>& edges :
       {std::array<grid::Edges, 3>{}, {mixed, Edge::periodic(), Edge::neumann(-2)}}) {
    for (const grid::Grid& grid : layouts(shape)) {
      SCOPED_TRACE(support::label_of(grid));
      const Field field = add_halos(grid, spread(grid, whole, {2}), halo, edges);
      const ik::Shape padded = field.with_halos().shape();
      std::vector<double> want(field.with_halos().size());
      for (std::int64_t k = 0; k < std::int64_t(want.size()); ++k) {
        grid::Triple at = {k / padded[3] / padded[2] % padded[1], k / padded[3] % padded[2], k % padded[3]};
        for (int axis = 0; axis < 3; ++axis) at[axis] += grid.local_start()[axis] - halo[axis];
        want[k] = extended(&whole[k / (padded[1] * padded[2] * padded[3]) * points], edges, at);
      }
      EXPECT_ITEMS(field.with_halos(), want);
      EXPECT_ITEMS(strip_halos(field), own_items(grid, whole, {2}));
    }
  }
}

TEST_P(Fields, StencilsRunWhileHalosArrive) {
  const std::vector<double> whole = noise<double>(points);
  std::vector<double> want(points);
  for (std::int64_t k = 0; k < points; ++k) {
    const auto [x, y, z] = grid::Triple{k / shape[2] / shape[1], k / shape[2] % shape[1], k % shape[2]};
    want[k] = extended(whole.data(), {}, {x + 1, y - 1, z + 1}) -
              2 * extended(whole.data(), {}, {x - 1, y + 1, z - 1});
  }
  const grid::StencilKernel kernel("const double *f, double s, double *out",
                                   "out[0, 0, 0] = f[1, -1, +1] - s * f[-1, 1, -1]");
  for (const grid::Grid& grid : layouts(shape)) {
    SCOPED_TRACE(support::label_of(grid));
    const Field out(grid), f = add_halos(grid, spread(grid, whole), {1, 1, 1});
    const auto launches = ik::counters().launches;
    out.assign(f.shifted(1, -1, 1) - 2 * f.shifted(-1, 1, -1));
    EXPECT_EQ(ik::counters().launches - launches > 1, grid.communicator().size() > 1);
    EXPECT_ITEMS(out, own_items(grid, want));
    out.assign(0);
    kernel(add_halos(grid, f, {1, 1, 1}), 2, out);
    EXPECT_ITEMS(out, own_items(grid, want));
  }
}

TEST_P(Fields, ReductionsFollowTheTreeOnAnyLayout) {
  const std::vector<float> whole = noise(2 * points);
  const auto reduced = [&](const auto& item, const auto& combine) {
    std::vector<float> results;
    for (const std::int64_t c : {0, 1}) {
      const auto row = [&](std::int64_t xy) {
        return support::tree(
            shape[2], [&](std::int64_t z) { return item(whole[c * points + xy * shape[2] + z]); }, combine);
      };
      const auto plane = [&](std::int64_t x) {
        return support::tree(
            shape[1], [&](std::int64_t y) { return row(x * shape[1] + y); }, combine);
      };
      results.push_back(support::tree(shape[0], plane, combine));
    }
    return results;
  };
  const auto same = [](float v) { return v; };
  std::vector<float> means = reduced([](float v) { return v * v; }, std::plus());
  for (float& mean : means) mean /= points;
  for (const grid::Grid& grid : layouts(shape)) {
    SCOPED_TRACE(support::label_of(grid));
    const ik::Array f = spread(grid, whole, {2});
    auto got = grid.reduce({{"sum", Reduce::sum, f},
                            {"power", Reduce::mean, f * f},
                            {"growth", Reduce::prod, 1 + f * 0.125},
                            {"low", Reduce::min, f},
                            {"high", Reduce::max, f}});
    EXPECT_ITEMS(got["sum"], reduced(same, std::plus()));
    EXPECT_ITEMS(got["power"], means);
    EXPECT_ITEMS(got["growth"], reduced([](float v) { return 1 + v * 0.125F; }, std::multiplies()));
    EXPECT_ITEMS(got["low"], reduced(same, [](float a, float b) { return std::min(a, b); }));
    EXPECT_ITEMS(got["high"], reduced(same, [](float a, float b) { return std::max(a, b); }));
  }
}

TEST_P(Fields, StatisticsDoNotCancel) {
  const grid::Grid grid({12, 5, 6});
  const ik::Statistics got = grid.statistics(1e9 + grid.coordinates(0));
  EXPECT_EQ(got.count, 360);
  EXPECT_EQ(got.min.item<double>(), 1e9);
  EXPECT_EQ(got.max.item<double>(), 1e9 + 11);
  EXPECT_EQ(got.mean.item<double>(), 1e9 + 5.5);
  EXPECT_EQ(got.variance.item<double>(), 143.0 / 12);
}

TEST_P(Fields, RandomFieldsScatterAndGather) {
  const ik::HostArray whole = to_host(ik::random::Philox(5, "cpu").uniform({2, 13, 9, 11}));
  for (const grid::Grid& grid : layouts(shape)) {
    const int root = grid.communicator().size() - 1;
    const ik::Array mine = grid.local_part(ik::random::Philox(5).uniform({2, 13, 9, 11}));
    EXPECT_ITEMS(grid.scatter(grid.rank() == root ? &whole : nullptr, root), mine.to_vector<float>());
    const auto gathered = grid.gather(mine, root);
    EXPECT_EQ(gathered.has_value(), grid.rank() == root);
    EXPECT_TRUE(!gathered || (gathered->bytes == whole.bytes && gathered->shape == whole.shape));
  }
}

std::string shared_path(const grid::Grid& grid) {
  const ik::Array id = grid.reduce(Reduce::max, ik::full({}, getpid(), ik::int64, "cpu"));
  return testing::TempDir() + "checkpoint-" + to_string(id.scalar()) + ".npy";
}

TEST_P(Fields, CheckpointsAreWholeAndLoadOnAnyLayout) {
  const std::vector<double> whole = noise<double>(2 * points);
  const std::vector<grid::Grid> grids = layouts(shape);
  const std::string path = shared_path(grids[0]);
  for (std::size_t k = 0; k < grids.size(); ++k) {
    const Field both = add_halos(grids[k], spread(grids[k], whole, {2}), {1, 1, 1});
    grid::save(path, {both.component(0), both.component(1)});
    if (grids[k].rank() == grids[k].communicator().size() - 1)
      ik::fault_countdown[int(ik::Fault::file_write)] = 1;
    EXPECT_CONTAINS(message_of<ik::IoError>([&] { grid::save(path, Field(grids[k])); }), "No space");
    EXPECT_ITEMS(ik::load(path), whole);
    const Field loaded(grids[(k + 1) % grids.size()], {.components = {2}});
    grid::load(path, loaded);
    EXPECT_ITEMS(loaded, own_items(loaded.grid(), whole, {2}));
    EXPECT_FALSE(std::filesystem::exists(path + ".partial"));
    EXPECT_CONTAINS(message_of<ik::ValueError>([&] { grid::load(path, Field(grids[k])); }),
                    "holds float64 of shape (2, 13, 9, 11)");
  }
  const Field kept = add_halos(grids[0], ik::ones({2, 1, 1, 1}, ik::float64), {});
  if (grids[0].rank() == 0) std::filesystem::resize_file(path, std::filesystem::file_size(path) - 1);
  grids[0].communicator().barrier();
  EXPECT_CONTAINS(message_of<ik::IoError>([&] { grid::load(path, kept); }), "truncated");
  EXPECT_ITEMS(kept, std::vector<double>(kept.size(), 1));
  if (grids[0].rank() == 0) std::filesystem::remove(path);
}

TEST_P(Fields, BadInputIsAnErrorOnEveryRank) {
  const int size = grid::Communicator::world().size();
  EXPECT_CONTAINS(message_of<ik::ValueError>([] {
                    grid::Grid(shape, {.ranks = {5, 1, 1}});
                  }),
                  "do not multiply to the " + std::to_string(size));
  const grid::Grid grid(shape, {.ranks = {0, 1, 1}});
  EXPECT_CONTAINS(message_of<ik::ValueError>([&] {
                    Field(grid, {.halo = {13 / size + 1, 0, 0}});
                  }),
                  "wider than a rank's share");
  const Field f(grid, {.halo = {1, 1, 1}}), out(grid);
  EXPECT_CONTAINS(message_of<ik::ValueError>([&] { laplacian(f, 4); }), "past the field's halo");
  EXPECT_CONTAINS(message_of<ik::ValueError>(
                      [&] { grid::StencilKernel("double *f, double *g", "g[i] = f[0, 2, 0]")(f, out); }),
                  "argument 'f': the shift (0, 2, 0) reaches past");
  EXPECT_CONTAINS(message_of<ik::CompileError>([] { grid::StencilKernel("double *f", "f[1, 0, 0] = 2"); }),
                  "only its own point");
  EXPECT_CONTAINS(message_of<ik::CompileError>([] { grid::StencilKernel("double *f", "f[i] = f[i + 1]"); }),
                  "operation:1:9");
  EXPECT_THROW(grid.reduce(Reduce::sum, f.with_halos()), ik::ValueError);
  EXPECT_CONTAINS(message_of<ik::ValueError>([&] { grid.scatter(nullptr); }), "no array");
  if (size > 1) {
    EXPECT_CONTAINS(message_of<ik::ValueError>([&] { grid::Grid({8, 8, 8 + grid.rank()}); }), "but rank 1");
  }
}

TEST(World, HasTheRanksThatWereStarted) {
  const char* started = std::getenv("ISOKERN_TEST_RANKS");
  if (!started) GTEST_SKIP() << "only CTest says how many it started";
  EXPECT_EQ(grid::Communicator::world().size(), std::atoi(started));
}

}  // namespace
