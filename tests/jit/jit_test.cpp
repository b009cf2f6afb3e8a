// A recorded function against the plain one, bit for bit. tests/python/test_jit.py has the rarer cases.
#include <map>
#include <thread>

#include "core/faults.hpp"
#include "graph_device.hpp"
#include "isokern/isokern.hpp"
#include "support/devices.hpp"

namespace {

using ik::Array;

std::vector<ik::Device> devices_and_graphs() {
  std::vector<ik::Device> all = support::test_devices();
  all.push_back(support::graph_device());
  return all;
}

class Replay : public support::OnEachDevice {
 protected:
  Array fresh(std::int64_t size = 100) { return ik::eval(source.uniform({size})); }
  ik::random::Philox source{1, device()};
};
INSTANTIATE_TEST_SUITE_P(On, Replay, testing::ValuesIn(devices_and_graphs()), support::label);

std::string bits(const Array& array) {
  std::string bytes(array.nbytes(), '\0');
  array.copy_to_host(bytes.data());
  return bytes;
}

Array smoothed(Array x, int rounds) {
  for (int k = 0; k < rounds; ++k) x = ik::eval(x * 0.5f + ik::mean(x));
  return x;
}

TEST_P(Replay, TakesContainersOnNewMemoryAndKeepsItsResults) {
  using Named = std::map<std::string, Array>;
  int runs = 0;
  const auto plain = [&](const Named& named, const std::vector<Array>& list, int rounds) {
    ++runs;
    return std::tuple(smoothed(named.at("x") + list[1], rounds), Named{{"view", list[0][ik::Slice{3}]}},
                      std::optional<Array>(), rounds);
  };
  const auto recorded = ik::jit(plain);
  std::vector<std::pair<Array, Array>> pairs;
  for (int call = 0; call < 6; ++call) {
    const Named named{{"x", fresh()}};
    const std::vector list{fresh(), fresh() + 1};
    const auto [value, views, nothing, rounds] = recorded(named, list, 2 + call % 2);
    pairs.emplace_back(value, ik::eval(std::get<0>(plain(named, list, 2 + call % 2))));
    EXPECT_TRUE(ik::may_share_memory(views.at("view"), list[0]));
    EXPECT_FALSE(nothing);
    EXPECT_EQ(rounds, 2 + call % 2);
  }
  EXPECT_EQ(runs, 6 + 2);
  for (const auto& [ours, theirs] : pairs) EXPECT_EQ(bits(ours), bits(theirs));
}

TEST_P(Replay, WritesAndDrawsFewTimesOrMany) {
  for (const int rounds : {4, 40}) {
    const auto walk = [rounds](const Array& total) {
      return [rounds, total](const Array& x, ik::random::Generator& generator) {
        Array path = ik::zeros(x.shape(), x.dtype());
        for (int k = 0; k < rounds; ++k) {
          x.assign(x + generator.uniform(x.shape()));
          path.assign(path + x);
        }
        total.assign(total + x);
        return path;
      };
    };
    const Array ours = ik::zeros({100}, ik::float32), theirs = ours.copy();
    ik::random::Philox our_draws(7), their_draws(7);
    const auto recorded = ik::jit(walk(ours));
    std::vector<Array> kept;
    for (int call = 0; call < 4; ++call) {
      const Array x = fresh(), y = x.copy(), old = x + ours, expected = ik::eval(y + theirs);
      const Array path = recorded(x, our_draws);
      EXPECT_EQ(bits(path), bits(walk(theirs)(y, their_draws)));
      EXPECT_EQ(bits(x), bits(y));
      EXPECT_EQ(bits(ours), bits(theirs));
      EXPECT_EQ(bits(old), bits(expected));
      kept.insert(kept.end(), {x, path});
    }
    EXPECT_EQ(our_draws.state(), their_draws.state());
  }
}

TEST_P(Replay, AnIndexErrorStopsItWhereThePlainCallStops) {
  const auto plain = [](const Array& x, const Array& index, ik::random::Generator& generator) {
    for (int k = 0; k < 20; ++k) x.assign(x + generator.uniform(x.shape()));
    Array picked = ik::eval(x[index]);
    x.assign(x + generator.uniform(x.shape()));
    return picked;
  };
  const auto recorded = ik::jit(plain);
  ik::random::Philox ours(3), theirs(3);
  for (const int last : {5, 6, 100, -100}) {
    const Array x = fresh(), y = x.copy(), index = ik::asarray(std::vector{1, last});
    if (last == 100) {
      EXPECT_EQ(support::message_of<ik::IndexError>([&] { recorded(x, index, ours); }),
                support::message_of<ik::IndexError>([&] { plain(y, index, theirs); }));
    } else {
      EXPECT_EQ(bits(recorded(x, index, ours)), bits(plain(y, index, theirs)));
    }
    EXPECT_EQ(bits(x), bits(y));
    EXPECT_EQ(ours.state(), theirs.state());
  }
}

TEST_P(Replay, ManyRoundsNeedNoMoreMemoryThanAFew) {
  const auto recorded = ik::jit(smoothed);
  const auto peak_of = [&](int rounds) {
    const Array x = fresh(1 << 19);
    recorded(x, rounds);
    const std::size_t before = device().memory_usage().in_use;
    device().reset_peak_memory();
    const Array result = recorded(x, rounds);
    const std::size_t peak = device().memory_usage().peak - before;
    EXPECT_EQ(bits(recorded(x, rounds)), bits(smoothed(x, rounds)));
    return peak;
  };
  EXPECT_EQ(peak_of(60), peak_of(4));
}

TEST_P(Replay, RunningOutOfMemoryChangesNothing) {
  ik::random::Philox generator(5);
  const auto recorded = ik::jit([&](const Array& x) {
    Array result = smoothed(x + generator.uniform(x.shape()), 3);
    x.assign(result);
    return result;
  });
  const Array x = fresh(1 << 19);
  recorded(x);
  const std::string before = bits(x);
  int failures = 0;
  for (;; ++failures) {
    ik::fault_countdown[int(ik::Fault::allocation)] = failures + 1;
    try {
      recorded(x);
      break;
    } catch (const ik::MemoryError&) {
      EXPECT_EQ(bits(x), before);
      EXPECT_EQ(generator.state().draws, 1);
    }
  }
  ik::fault_countdown[int(ik::Fault::allocation)] = 0;
  EXPECT_GE(failures, 3);
  EXPECT_NE(bits(x), before);
}

TEST_P(Replay, RefusesReadsAndLeaks) {
  EXPECT_CONTAINS(support::message_of<ik::ValueError>(
                      [&] { ik::jit([](const Array& x) { return ik::sum(x).item<float>(); })(fresh()); }),
                  "to the host");
  std::vector<Array> history;
  const auto keeps = ik::jit([&](const Array& x) { history.push_back(x * 2); });
  keeps(fresh());
  EXPECT_CONTAINS(support::message_of<ik::ValueError>([&] { keeps(fresh()); }), "keeps an array");
}

TEST_P(Replay, ThreadsShareAFunctionAndWhatItCaptures) {
  const Array weights = fresh();
  const auto plain = [&](const Array& x) { return smoothed(x * weights, 3); };
  const auto recorded = ik::jit(plain);
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int t = 0; t < 4; ++t) {
    threads.emplace_back([&] {
      for (int call = 0; call < 100; ++call) {
        const Array x = fresh(), expected = plain(x);
        EXPECT_EQ(bits((call % 10 ? recorded : ik::jit(plain))(x)), bits(expected));
      }
    });
  }
}

}  // namespace
