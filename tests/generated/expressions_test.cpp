// Random expressions give the same bits fused, step by step, strided and interpreted, on each device.
#include <cstdio>

#include "core/hash.hpp"
#include "generated/random_expression.hpp"
#include "support/compile_mode.hpp"
#include "support/devices.hpp"

namespace generated {
namespace {

using ik::Array;
using Arrays = std::vector<Array>;

class Round {
 public:
  static constexpr std::size_t expressions = 8, steps_each = 4;

  explicit Round(std::uint64_t number) {
    support::Dice dice(number);
    inputs_ = special_inputs(dice);
    for (std::size_t k = 0; k < expressions; ++k) steps_.push_back(random_steps(dice, inputs_, steps_each));
    // Each step's operands come from memory, which leaves a compiler nothing to fold.
    stepwise_.assign(expressions, inputs_);
    for (std::size_t step = 0; step < steps_each; ++step) {
      Arrays made;
      for (std::size_t k = 0; k < expressions; ++k)
        made.push_back(stepwise_[k].emplace_back(steps_[k][step](stepwise_[k])));
      ik::eval(made);
    }
  }

  std::string results() const {
    std::string all;
    for (const Arrays& values : stepwise_) all += bytes_of(values.back());
    return all;
  }

  void check(ik::Device device, bool strided, bool together) const {
    Arrays inputs, results;
    for (const Array& input : inputs_)
      inputs.push_back(strided ? spread_out(input, device) : input.to_device(device));
    for (const Steps& steps : steps_) {
      Arrays values = inputs;
      for (const Step& step : steps) values.push_back(step(values));
      results.push_back(values.back());
    }
    if (together) ik::eval(results);
    for (std::size_t k = 0; k < expressions; ++k) {
      const std::string got = bytes_of(results[k]), want = bytes_of(stepwise_[k].back());
      if (got == want) continue;
      const auto item =
          (std::ranges::mismatch(got, want).in1 - got.begin()) / std::int64_t(results[k].dtype().size());
      ADD_FAILURE() << device.name() << (strided ? ", strided" : "") << ": item " << item << " is "
                    << results[k][item] << "\n"
                    << story(k, item);
    }
  }

 private:
  // The same items, as every second one backwards.
  static Array spread_out(const Array& input, ik::Device device) {
    const std::string bytes = bytes_of(input);
    const std::size_t size = input.dtype().size();
    std::string spread(2 * bytes.size(), '\0');
    for (std::size_t at = 0; at < bytes.size(); at += size)
      spread.replace(spread.size() - 2 * at - size, size, bytes, at, size);
    return ik::from_host(spread.data(), {2 * items}, input.dtype(), device)[ik::Slice{.step = -2}];
  }

  std::string story(std::size_t k, std::int64_t item) const {
    std::string text;
    for (std::size_t at = 0; at < steps_each; ++at) {
      text += steps_[k][at].name + ":";
      for (const std::size_t operand : steps_[k][at].operands)
        text += " " + to_string(stepwise_[k][operand][item].scalar());
      text += " gives " + to_string(stepwise_[k][inputs_.size() + at][item].scalar()) + "\n";
    }
    return text;
  }

  Arrays inputs_;
  std::vector<Steps> steps_;
  std::vector<Arrays> stepwise_;
};

TEST(RandomExpressions, HaveTheSameBitsHoweverTheyRun) {
  std::string all;
  for (std::uint64_t number = 0; number < support::test_rounds(4); ++number) {
    SCOPED_TRACE("seed " + std::to_string(support::test_seed()) + ", round " + std::to_string(number));
    const Round round(number);
    all += round.results();
    for (const ik::Device device : support::test_devices()) {
      // One scalar operation keeps a whole kernel from being vectorised, so on the CPU each runs alone.
      round.check(device, /*strided=*/false, /*together=*/device.kind() != ik::DeviceKind::cpu);
      round.check(device, /*strided=*/true, /*together=*/true);
      if (device.kind() != ik::DeviceKind::cpu) continue;
      SCOPED_TRACE("interpreted");
      const support::Compiling compiling(support::CompileMode::never);
      for (const bool strided : {false, true}) round.check(device, strided, /*together=*/strided);
    }
  }
  std::printf("digest of the expressions: %016lx\n", ik::hash_bytes(all));
}

}  // namespace
}  // namespace generated
