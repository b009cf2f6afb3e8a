// Replays and the second queue, as the stand-in driver sees them. It runs copies, but no kernels.
#include "isokern/isokern.hpp"
#include "runtime/buffer.hpp"
#include "stand_in_cuda.hpp"
#include "support/devices.hpp"

namespace {

ik::Array on_card(int value) { return ik::asarray(std::vector<int>(8, value), "cuda"); }

TEST(Graphs, FollowTheirArgumentsToNewMemory) {
  for (const bool refuses : {false, true}) {
    if (refuses) setenv("STAND_IN_FIXED_COPIES", "1", 1);
    const StandInGraphs before = stand_in_graphs();
    {
      const auto copies =
          ik::jit([](const ik::Array& x) { return std::pair(x.copy().copy().copy(), x * 2); });
      std::vector<ik::Array> kept;
      kept.reserve(10);
      for (int k = 0; k < 5; ++k) kept.push_back(copies(kept.emplace_back(on_card(k))).first);
      for (int k = 0; k < 5; ++k) EXPECT_EQ(kept[2 * k + 1][7].item<int>(), k);
    }
    EXPECT_EQ(stand_in_graphs().launched - before.launched, 4);
    EXPECT_EQ(stand_in_graphs().prepared - before.prepared, refuses ? 4 : 1);
    EXPECT_EQ(stand_in_graphs().alive, before.alive);
    unsetenv("STAND_IN_FIXED_COPIES");
  }
}

TEST(Graphs, ManyLaunchesOnNewMemoryNeedNoUpdates) {
  const ik::ElementwiseKernel bump({.arguments = "int *x", .operation = "x[i] += 1"});
  const auto many = ik::jit([&](const ik::Array& x) {
    for (int k = 0; k < 100; ++k) bump(x);
  });
  many(on_card(0));
  const StandInGraphs before = stand_in_graphs();
  const std::uint64_t launches = ik::counters().launches;
  const ik::Array arrays[] = {on_card(1), on_card(2), on_card(3)};
  for (const ik::Array& x : arrays) many(x);
  EXPECT_EQ(stand_in_graphs().launched - before.launched, 3);
  EXPECT_EQ(stand_in_graphs().updates, before.updates);
  EXPECT_EQ(ik::counters().launches - launches, 300);
  EXPECT_EQ(arrays[1][0].item<int>(), 2);
}

TEST(Graphs, RunBetweenOtherLibrariesWork) {
  const ik::Array x = on_card(0);
  const auto step = ik::jit([&] {
    for (int k = 0; k < 3; ++k) x.assign(x + 1);
  });
  step();
  ik::export_memory(x);
  step();
  void* const stream = stand_in_stream();
  const int before = stand_in_work(stream);
  step();
  const int after = stand_in_work(stream);
  EXPECT_EQ(after, before + 4);
  EXPECT_TRUE(stand_in_precedes(before, before + 1));
  EXPECT_TRUE(stand_in_precedes(after - 1, after));
}

TEST(SideQueue, WaitsOnlyWhenItIsTold) {
  ik::runtime::Context& context = ik::Device("cuda").context();
  ik::runtime::Buffer a(context, 8), b(context, 8);
  const auto work_on = [&](ik::runtime::Queue& queue) {
    queue.copy(a, 0, b, 0, 8);
    return stand_in_next_work() - 1;
  };
  const int first = work_on(context.queue), second = work_on(context.side_queue);
  EXPECT_FALSE(stand_in_precedes(first, second));
  context.side_queue.follow(context.queue);
  const int third = work_on(context.side_queue);
  EXPECT_TRUE(stand_in_precedes(first, third));
  EXPECT_FALSE(stand_in_precedes(third, work_on(context.queue)));
  context.queue.follow(context.side_queue);
  EXPECT_TRUE(stand_in_precedes(third, work_on(context.queue)));
}

}  // namespace
