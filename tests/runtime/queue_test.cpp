#include "graph/evaluate.hpp"
#include "isokern/isokern.hpp"
#include "support/devices.hpp"

namespace {

DEVICE_SUITE(Queues);

TEST_P(Queues, TheSideQueueKeepsTheOrderThatItIsGiven) {
  ik::runtime::Context& context = device().context();
  const ik::Array x = ik::zeros({1 << 20}, ik::int32), y = ik::zeros({1 << 20}, ik::int32);
  const ik::runtime::View from = ik::detail::readable(x), to = ik::detail::readable(y);
  for (int round = 1; round <= 20; ++round) {
    x.assign(y + 1);
    context.side_queue.follow(context.queue);
    context.side_queue.copy(*to.buffer, 0, *from.buffer, 0, from.bytes());
    context.queue.follow(context.side_queue);
  }
  EXPECT_EQ(ik::min(y).item<int>(), 20);
  int last = 0;
  context.side_queue.download(&last, *to.buffer, to.bytes() - sizeof last, sizeof last);
  EXPECT_EQ(last, 20);
}

}  // namespace
