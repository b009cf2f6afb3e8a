#include "runtime/tape.hpp"

#include <cstring>

#include "core/text.hpp"
#include "isokern/error.hpp"
#include "runtime/plan.hpp"

namespace isokern::runtime {
namespace {

thread_local Tape* own_tape = nullptr;
thread_local std::uint64_t unrecordable = 0;
std::atomic<std::uint64_t> tapes_made{0};

}  // namespace

std::atomic<int> live_tapes{0};
Tape* tape_of_this_thread() { return own_tape; }

void refuse_if_taping(std::string_view what) {
  ++unrecordable;
  if (own_tape) own_tape->refuse(what);
}

std::uint64_t unrecordable_count() { return unrecordable; }

detail::SmallVector<Memory, 16> memories_of(std::span<const Buffer* const> buffers) {
  detail::SmallVector<Memory, 16> memories;
  for (const Buffer* buffer : buffers) memories.push_back(buffer ? buffer->memory() : nullptr);
  return memories;
}

Tape::Tape() : id_(++tapes_made), plan_(std::make_unique<Plan>()) {
  own_tape = this;
  ++live_tapes;
}

Tape::~Tape() {
  own_tape = nullptr;
  --live_tapes;
}

Tape::Pause::Pause(Tape& tape) : tape(tape) { own_tape = nullptr; }
Tape::Pause::~Pause() { own_tape = &tape; }

std::unique_ptr<Plan> Tape::finish() {
  own_tape = nullptr;
  if (!refusal_.empty()) throw ValueError(refusal_);
  return is_spoilt_ ? nullptr : std::move(plan_);
}

void Tape::refuse(std::string_view what) {
  refusal_ = cat("jit: a recorded function cannot ", what);
  throw ValueError(refusal_);
}

Slot& Tape::add_scratch(const Buffer& buffer) {
  return plan_->slots.emplace_back(Slot{&buffer.context(), buffer.bytes()});
}

Slot& Tape::bind(const Buffer& buffer) {
  Slot& slot = add_scratch(buffer);
  slot.kind = Slot::Kind::given;
  return *(bound_[&buffer] = &slot);
}

void Tape::keep(const BufferPtr& constant) {
  if (slot_of(*constant)) return;
  Slot& slot = bind(*constant);
  slot.kind = Slot::Kind::constant;
  slot.memory = constant->memory();
  plan_->kept.push_back(constant);
}

Slot* Tape::slot_of(const Buffer& buffer) {
  if (Slot* const own = buffer.slot_on(*this)) return own;
  const auto found = bound_.find(&buffer);
  return found == bound_.end() ? nullptr : found->second;
}

Variable& Tape::add_variable(std::size_t bytes) { return plan_->variables.emplace_back(bytes); }

void Tape::add_step(Context& context) { plan_->steps.emplace_back().context = &context; }

void Tape::add_argument(const Buffer* buffer) {
  Step& step = plan_->steps.back();
  LaunchArgument& argument = step.arguments.emplace_back(argument_for(nullptr));
  if (!buffer) return;
  Slot* const slot = slot_of(*buffer);
  if (!slot) return spoil();  // Another thread has computed it.
  argument.data = &slot->memory;
  step.slots.push_back(slot);
  slot->last_step = plan_->steps.size() - 1;
  if (slot->uses++ == 0) slot->first_step = slot->last_step;
}

void Tape::add_launch(Context& context, const Kernel& kernel, const LaunchShape& shape,
                      std::span<const LaunchArgument> arguments) {
  add_step(context);
  Step& step = plan_->steps.back();
  step.kernel = kernel;
  step.function = &kernel.function();
  step.shape = shape;
  for (const LaunchArgument& argument : arguments) {
    if (argument.kind == LaunchArgument::Kind::memory) {
      add_argument(argument.buffer);
      continue;
    }
    step.arguments.push_back({argument.kind, nullptr, argument.size});
    if (!argument.data) continue;
    const auto* const bytes = static_cast<const char*>(argument.data);
    char* const value = step.values.emplace_back(bytes, bytes + argument.size).data();
    step.arguments.back().data = value;
    if (!argument.varying) continue;
    for (const Varying& part : *argument.varying)
      step.patches.emplace_back(value + part.offset, part.variable);
  }
}

void Tape::add_copy(const Buffer& to, std::size_t offset, const Buffer& from, std::size_t from_offset,
                    std::size_t bytes) {
  add_step(to.context());
  Step& step = plan_->steps.back();
  step.to_offset = offset, step.from_offset = from_offset, step.bytes = bytes;
  add_argument(&to);
  add_argument(&from);
  if (Slot* const slot = slot_of(from)) {
    slot->copied_from = std::min(slot->copied_from, from_offset);
    slot->copied_to = std::max(slot->copied_to, from_offset + bytes);
  }
}

void Tape::upload(Buffer& to, std::size_t offset, const void* from, std::size_t bytes,
                  std::span<const Varying> varying) {
  Context& context = to.context();
  if (!varying.empty()) {
    return call(context, {{&to}},
                [&context, offset, value = std::string(static_cast<const char*>(from), bytes),
                 parts = std::vector(varying.begin(), varying.end())](Memories memories) mutable {
                  for (const Varying& part : parts) std::ranges::copy(*part.variable, &value[part.offset]);
                  Buffer(context, memories[0], offset + value.size(), nullptr)
                      .upload(offset, value.data(), value.size());
                });
  }
  // The plan keeps the bytes on the device.
  BufferPtr constant;
  aside([&] {
    constant = std::make_shared<Buffer>(context, bytes);
    constant->upload(0, from, bytes);
  });
  keep(constant);
  context.queue.copy(to, offset, *constant, 0, bytes);
}

void Tape::call(Context& context, std::span<const Buffer* const> buffers, HostWork work) {
  const auto memories = memories_of(buffers);
  aside([&] { work({memories.data(), memories.size()}); });
  add_step(context);
  plan_->steps.back().work = std::move(work);
  for (const Buffer* buffer : buffers) add_argument(buffer);
}

}  // namespace isokern::runtime
