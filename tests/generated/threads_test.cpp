// Random programs on lazy arrays that several threads share, while they write to what those arrays read.
#include <barrier>
#include <numeric>
#include <thread>

#include "isokern/isokern.hpp"
#include "support/devices.hpp"
#include "support/dice.hpp"

namespace {

using ik::Array;
using Numbers = std::vector<std::int64_t>;

constexpr std::int64_t length = 64, threads = 4;

// An array, and what it must hold.
struct Known {
  Array array;
  Numbers numbers;

  Known plus(std::int64_t term) const {
    Known sum{array + term, numbers};
    for (std::int64_t& number : sum.numbers) number += term;
    return sum;
  }
  Known doubled() const {
    Known product{array * 2, numbers};
    for (std::int64_t& number : product.numbers) number *= 2;
    return product;
  }
};

Known counting_from(std::int64_t first) {
  Numbers numbers(length);
  std::iota(numbers.begin(), numbers.end(), first);
  return {ik::asarray(numbers), numbers};
}

// Gives an array that must keep its value.
Known use(support::Dice& dice, Known lazy) {
  switch (dice.below(7)) {
    case 0: return lazy;
    case 1: return lazy.plus(3);
    case 2: return {ik::eval(lazy.plus(0).array), lazy.numbers};
    case 3: return {ik::sum(lazy.array), {std::reduce(lazy.numbers.begin(), lazy.numbers.end())}};
    case 4:
      std::partial_sum(lazy.numbers.begin(), lazy.numbers.end(), lazy.numbers.begin());
      return {ik::cumsum(lazy.array), lazy.numbers};
    case 5:
      std::erase_if(lazy.numbers, [](std::int64_t number) { return number < 50; });
      return {ik::copy_if(lazy.array, lazy.array >= 50), lazy.numbers};
    default: {
      const Array copy = ik::empty_like(lazy.array);
      copy.assign(lazy.array);
      return {copy, lazy.numbers};
    }
  }
}

void overwrite(support::Dice& dice, Known& target, const Known& lazy) {
  const std::size_t how = dice.below(3), count = target.numbers.size();
  if (how == 0) {
    target.array += 5;
    for (std::int64_t& number : target.numbers) number += 5;
  } else if (how == 1 && count == length) {
    target.array.assign(lazy.array);
    target.numbers = lazy.numbers;
  } else {
    target.array.assign(-1);
    target.numbers.assign(count, -1);
  }
}

// Threads 0 and 1 each write a whole array, and 2 and 3 a half of the third.
struct World {
  std::vector<Known> targets, lazy;

  World() {
    for (std::int64_t k = 0; k < 3; ++k) {
      const Known stored = targets.emplace_back(counting_from(10 * k));
      lazy.push_back(stored.doubled());
      lazy.push_back(lazy.back().plus(1));
    }
    const Known both = targets.back();
    const auto middle = both.numbers.begin() + length / 2;
    targets.back() = {both.array[ik::Slice{0, length / 2}], {both.numbers.begin(), middle}};
    targets.push_back({both.array[ik::Slice{length / 2}], {middle, both.numbers.end()}});
  }
};

DEVICE_SUITE(RandomThreads);

TEST_P(RandomThreads, LazyArraysKeepTheirValues) {
  const std::uint64_t rounds =
      support::test_rounds(4) * (device().kind() == ik::DeviceKind::cpu ? 1000 : 100);
  World world;
  std::barrier next_round(threads, [&]() noexcept { world = World(); });
  const auto work = [&](std::int64_t thread) {
    for (std::uint64_t round = 0; round < rounds; ++round) {
      support::Dice dice(round, thread);
      std::vector<Known> kept;
      for (int action = 0; action < 4; ++action) {
        if (dice.below(4) == 0) std::this_thread::yield();
        const Known& lazy = dice.pick(world.lazy);
        dice.below(3) ? kept.push_back(use(dice, lazy)) : overwrite(dice, world.targets[thread], lazy);
      }
      kept.push_back(world.targets[thread]);
      for (const Known& known : kept) {
        EXPECT_EQ(known.array.to_vector<std::int64_t>(), known.numbers) << "round " << round;
      }
      if (HasFailure()) return next_round.arrive_and_drop();
      next_round.arrive_and_wait();
    }
  };
  std::vector<std::jthread> workers;
  for (std::int64_t thread = 0; thread < threads; ++thread) workers.emplace_back(work, thread);
}

}  // namespace
