// Shares a launch's blocks among the threads.
#include "graph/interpreter/interpreter.hpp"

#include <cstring>

#include "core/hash.hpp"
#include "graph/interpreter/block.hpp"
#include "primitives/arithmetic.hpp"
#include "primitives/tuning.hpp"
#include "runtime/host_launch.hpp"

namespace isokern::interpreter {
namespace {

using primitives::divide_up;

// A piece of work is a band of neighbouring rows, and of each an aligned span of items.
class Interpretation {
 public:
  Interpretation(const Launch& launch, const Routine& routine, std::size_t cost)
      : launch_(launch), routine_(routine), cut_(launch, routine), cost_(cost) {
    for (Value value = 0; value < Value(routine.instructions.size()); ++value) {
      if (routine.instructions[value].fold && !launch.results.empty()) folds_.push_back(value);
    }
    bands_ = divide_up(cut_.rows.size(), cut_.width);
    span_ = primitives::power_above(cut_.row.size());
    if (routine.passes == 1 && runtime::is_worth_threads(cost) && bands_ > 0) {
      const std::int64_t wanted =
          divide_up(cpu_threads() * primitives::tuning::cpu_pieces_per_thread, bands_);
      span_ = std::max(cut_.depth, primitives::power_above(divide_up(cut_.row.size(), wanted)));
    }
    spans_ = std::max<std::int64_t>(1, divide_up(cut_.row.size(), span_));
  }

  void run() {
    if (bands_ == 0 || (folds_.empty() && cut_.row.size() == 0)) return;
    const std::string name = profile_name();
    const runtime::HostLaunch host(launch_.context, name, launch_.continues);
    for (std::size_t k = 0; k < folds_.size() && spans_ > 1; ++k)
      partials_.emplace_back(
          new Aligned[divide_up(spans_ * cut_.rows.size() * node_bytes(k), sizeof(Aligned))]);
    host.run(bands_ * spans_, cost_, [&](std::int64_t begin, std::int64_t end) {
      Block block(launch_, routine_, cut_);
      for (std::int64_t piece = begin; piece < end; ++piece) run_piece(block, piece % bands_, piece / bands_);
    });
    if (partials_.empty()) return;
    const Block block(launch_, routine_, cut_);
    for (std::size_t k = 0; k < folds_.size(); ++k) {
      const Instruction& instruction = routine_.instructions[folds_[k]];
      climb(*instruction.fold, partials_[k][0].bytes, spans_, cut_.rows.size() * instruction.lanes);
      block.finish(folds_[k], launch_.results[k]->memory(), partials_[k][0].bytes, cut_.rows.size());
    }
  }

 private:
  struct alignas(16) Aligned {
    char bytes[16];
  };

  std::int64_t node_bytes(std::size_t k) const {
    const Instruction& instruction = routine_.instructions[folds_[k]];
    return instruction.lanes * std::int64_t(instruction.fold->accumulator_bytes);
  }

  std::string profile_name() const {
    std::string name;
    for (const Value fold : folds_)
      name.append(name.empty() ? "" : "+") += routine_.instructions[fold].fold->name;
    return name.empty() ? "expression" : name;
  }

  void run_piece(Block& block, std::int64_t band, std::int64_t span) const {
    const Stretch rows{band * cut_.width, std::min(cut_.width, cut_.rows.size() - band * cut_.width)};
    const Stretch items{span * span_, std::min(span_, cut_.row.size() - span * span_)};
    for (int pass = 0; pass < routine_.passes; ++pass) block.run(pass, rows, items);
    for (std::size_t k = 0; k < folds_.size(); ++k) {
      const Value fold = folds_[k];
      if (spans_ > 1) {
        char* const nodes = reinterpret_cast<char*>(partials_[k].get());
        std::memcpy(nodes + (span * cut_.rows.size() + rows.first) * node_bytes(k), block.roots(fold),
                    rows.count * node_bytes(k));
      } else {
        char* const results = static_cast<char*>(launch_.results[k]->memory());
        block.finish(fold, results + rows.first * routine_.instructions[fold].bytes, block.roots(fold),
                     rows.count);
      }
    }
  }

  const Launch& launch_;
  const Routine& routine_;
  const Cut cut_;
  std::size_t cost_;
  detail::SmallVector<Value, 8> folds_;  // Those that are results.
  std::int64_t bands_, span_, spans_;
  std::vector<std::unique_ptr<Aligned[]>> partials_;
};

}  // namespace

// Every warm launch pays for this, so the words are mixed side by side and not in one chain.
std::uint64_t fingerprint(const Launch& launch) {
  static const detail::Operation* const table = detail::operations().data();
  std::uint64_t sum = launch.along << 9 | launch.shape.size() << 1 | launch.results.empty(), salt = 0;
  for (const Step& step : launch.steps.list()) {
    std::uint64_t links, kind = step.operation && !step.operation->preamble ? step.operation - table : 0;
    std::memcpy(&links, reinterpret_cast<const char*>(&step) + offsetof(Step, inputs), sizeof links);
    if (step.operand != detail::no_value) {
      const primitives::Operand& operand = launch.operands[step.operand];
      kind = operand.draw ? hash_bytes(operand.draw->name) : primitives::form_of(operand);
    }
    kind = (kind << 16 | std::uint64_t(step.code) << 8 | std::uint64_t(step.fold)) << 16 | step.dtype.id();
    salt += 0x9e3779b97f4a7c15;
    const auto product = static_cast<unsigned __int128>(links ^ salt) * (kind ^ 0xbf58476d1ce4e5b9);
    sum += std::uint64_t(product) ^ std::uint64_t(product >> 64);
  }
  return sum;
}

void interpret_until_it_pays(const Launch& launch, runtime::Account& account,
                             const std::function<void()>& compiled) {
  const Routine routine(launch);
  if (!routine.is_complete) return compiled();
  std::size_t cost = routine.cost * routine.passes;
  for (const std::int64_t extent : launch.shape) cost = primitives::saturating_product(cost, extent);
  const auto interpreted = [&] { Interpretation(launch, routine, cost).run(); };
  account.run(launch.context, {cost, routine.instructions.size()}, std::cref(interpreted), compiled);
}

}  // namespace isokern::interpreter
