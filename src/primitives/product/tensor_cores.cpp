#include <map>
#include <mutex>

#include "primitives/kernel_family.hpp"
#include "primitives/product/plan.hpp"

namespace isokern::primitives {
namespace {

// NVIDIA does not say in which order they add.
bool try_tensor_cores(runtime::Context& context) {
  constexpr std::size_t rounds = 60, lanes = 32;
  const std::string name = "tensor core trial";
  const std::string text = language::with_library(language::device_text("product/mma_trial.h"),
                                                  target_of(context), Math::same_bits);
  const runtime::Kernel kernel(context, runtime::load_module(context, {text}, name), "ik_try_mma", name);
  const runtime::Buffer verdicts(context, rounds * lanes);
  const runtime::LaunchArgument argument = runtime::argument_for(&verdicts);
  kernel.launch({.groups = {rounds, 1, 1}, .threads = {lanes, 1, 1}}, {&argument, 1});
  std::vector<char> agrees(verdicts.bytes());
  verdicts.download(agrees.data(), 0, agrees.size());
  return std::ranges::count(agrees, 0) == 0;
}

}  // namespace

bool tensor_cores_chain(runtime::Context& context) {
  if (context.info().kind != DeviceKind::cuda) return false;
  static std::mutex mutex;
  static auto* const verdicts = new std::map<const runtime::Context*, bool>;
  const std::lock_guard lock(mutex);
  if (!verdicts->contains(&context)) {
    const auto find_out = [&] { verdicts->emplace(&context, try_tensor_cores(context)); };
    runtime::Tape* const tape = runtime::current_tape();
    tape ? tape->aside(find_out) : find_out();
  }
  return verdicts->at(&context);
}

}  // namespace isokern::primitives
