// Runs steps on the CPU at once, a cache-sized block at a time, through loops that are built into the
// library. The bits are those of a compiled kernel.
#pragma once

#include "graph/steps.hpp"
#include "primitives/walk.hpp"
#include "runtime/compile_policy.hpp"
#include "runtime/lookahead.hpp"

namespace isokern::interpreter {

/// A map; with `along`, a map over rows; with `results` too, a reduction. See graph/launch.hpp.
struct Launch {
  const detail::Steps& steps;
  runtime::Context& context;
  primitives::Operands operands;
  const Shape& shape;
  primitives::AxisMask along = 0;
  std::span<runtime::Buffer* const> results;
  bool continues = false;
};

/// Tells kernels apart about as their source does, and is the same in each process.
std::uint64_t fingerprint(const Launch& launch);

void interpret_until_it_pays(const Launch& launch, runtime::Account& account,
                             const std::function<void()>& compiled);

/// Interprets the launch, or calls `compiled` where that pays or is the only way.
template <class Compiled>
void run_or(const Launch& launch, const Compiled& compiled) {
  if (runtime::Lookahead::rehearsal()) [[unlikely]] {
    if (runtime::always_compiles(launch.context)) runtime::Lookahead::try_out(std::cref(compiled));
    return;
  }
  if (runtime::always_compiles(launch.context)) return compiled();
  runtime::Account& account = runtime::Account::of(fingerprint(launch));
  account.is_compiled() ? compiled() : interpret_until_it_pays(launch, account, std::cref(compiled));
}

}  // namespace isokern::interpreter
