#include "primitives/program/program.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "isokern/error.hpp"
#include "primitives/kernel_family.hpp"
#include "primitives/program/fibers.hpp"

namespace isokern::primitives {
namespace {

using Sizes = std::array<std::int64_t, 3>;
using Kind = language::WholeParameter::Kind;
using runtime::LaunchArgument;

// `ik_launch` in language/work_item.h.
struct Launch {
  Sizes offset{0, 0, 0}, global_size{1, 1, 1}, group_size{1, 1, 1}, groups{}, tile{}, tiles{};
  std::int64_t dimensions = 1, shared_bytes = 0;
};

constexpr std::int64_t most_items = std::int64_t(1) << 60;
constexpr std::int64_t usual_group = 256, cpu_tile = 4096;
constexpr Sizes cuda_grid = {INT32_MAX, UINT16_MAX, UINT16_MAX};  // The most groups in one launch.

std::int64_t product(const Sizes& sizes) { return sizes[0] * sizes[1] * sizes[2]; }

std::string show(const Sizes& sizes, std::size_t rank) {
  return to_string(std::vector<std::int64_t>(sizes.begin(), sizes.begin() + rank));
}

// The largest box of at most `items` that fits in the range, filled from the first dimension on.
Sizes fit(const Sizes& range, std::int64_t items, bool must_divide) {
  Sizes box{};
  for (int d = 0; d < 3; ++d) {
    box[d] = std::clamp<std::int64_t>(range[d], 1, d == 2 ? std::min<std::int64_t>(items, 64) : items);
    while (must_divide && range[d] % box[d] != 0) --box[d];
    items /= box[d];
  }
  return box;
}

Launch plan(const runtime::Context& context, const language::WholeKernel& kernel, const WorkRange& range,
            std::size_t kernel_threads) {
  const auto refuse = [&](const auto&... words) {
    throw ValueError(cat("kernel '", kernel.name, "': ", words...));
  };
  const std::size_t rank = range.global.size();
  if (rank < 1 || rank > 3)
    refuse("the global size ", to_string(range.global), " must have 1, 2 or 3 dimensions");
  for (const Shape* sizes : {&range.local, &range.offset}) {
    if (!sizes->empty() && sizes->size() != rank) {
      refuse(to_string(*sizes), " must have as many dimensions as the global size ", to_string(range.global));
    }
  }
  Launch launch{.dimensions = std::int64_t(rank)};
  std::copy(range.global.begin(), range.global.end(), launch.global_size.begin());
  std::copy(range.offset.begin(), range.offset.end(), launch.offset.begin());
  std::copy(range.local.begin(), range.local.end(), launch.group_size.begin());
  std::int64_t room = most_items;
  for (int d = 0; d < 3; ++d) {
    if (launch.global_size[d] < 0 || launch.global_size[d] > room || launch.offset[d] < 0 ||
        launch.offset[d] > most_items) {
      refuse("the global size ", to_string(range.global), " and its offset must be from 0 to 2^60 items");
    }
    room /= std::max<std::int64_t>(launch.global_size[d], 1);
  }
  const auto most_threads = std::int64_t(context.limits().group_threads);
  const auto chosen_threads = std::int64_t(std::min<std::size_t>(
      std::min(usual_group, most_threads), std::min(kernel_threads, kernel.most_items)));
  const bool is_fixed = kernel.required_group[0] > 0;
  if (range.local.empty()) {
    launch.group_size = is_fixed ? kernel.required_group : fit(launch.global_size, chosen_threads, true);
  }
  const auto local = [&] { return show(launch.group_size, is_fixed ? 3 : rank); };
  if (is_fixed && launch.group_size != kernel.required_group) {
    refuse("its text requires groups of ", show(kernel.required_group, 3), ", not ", local());
  }
  room = most_threads;
  for (int d = 0; d < 3; ++d) {
    if (launch.group_size[d] < 1 || launch.group_size[d] > room) {
      refuse("a group of ", local(), " must have from 1 to ", most_threads, " items on ",
             context.info().name);
    }
    room /= launch.group_size[d];
    if (launch.global_size[d] % launch.group_size[d] != 0) {
      refuse("the global size ", to_string(range.global), " is not a multiple of the local size ", local());
    }
    launch.groups[d] = launch.global_size[d] / launch.group_size[d];
  }
  launch.tile = launch.group_size;
  if (!kernel.sees_group && context.is_cpu()) {
    // Long rows vectorise, but a short range of costly items must still reach every core.
    const std::int64_t share = product(launch.global_size) / (4 * context.limits().compute_units);
    launch.tile = fit(launch.global_size,
                      std::clamp<std::int64_t>(share > 64 ? share / 64 * 64 : share, 1, cpu_tile), false);
  } else if (!kernel.sees_group &&
             (range.local.empty() || std::size_t(product(launch.tile)) > kernel.most_items)) {
    launch.tile = fit(launch.global_size, chosen_threads, false);
  }
  if (std::size_t(product(launch.tile)) > kernel.most_items) {
    refuse("each item needs ", kernel.private_bytes, " bytes of private memory, so a group on ",
           context.info().name, " may have ", kernel.most_items, " items, not ", local());
  }
  for (int d = 0; d < 3; ++d) launch.tiles[d] = (launch.global_size[d] + launch.tile[d] - 1) / launch.tile[d];
  return launch;
}

}  // namespace

Program::OnDevice& Program::on(runtime::Context& context) const {
  const std::lock_guard lock(mutex_);
  OnDevice& device = devices_[&context];
  if (!device.translation.source_map) {
    device.target = target_of(context);
    device.translation = language::translate_program(text_, device.target);
    for (auto& kernels : device.built) kernels.resize(device.translation.kernels.size());
  }
  return device;
}

const std::vector<language::WholeKernel>& Program::kernels(runtime::Context& context) const {
  return on(context).translation.kernels;
}

const std::vector<language::GlobalVariable>& Program::globals(runtime::Context& context) const {
  return on(context).translation.globals;
}

void Program::compile(runtime::Context& context, OnDevice& device, bool wide,
                      const language::WholeKernel* alone) const {
  const language::ProgramTranslation& translation = device.in_use();
  const std::vector<language::WholeKernel>& kernels = translation.kernels;
  std::shared_ptr<runtime::Module> module;
  try {
    module = runtime::load_module(
        context, {language::program_source(translation, device.target, wide, alone), translation.math, false},
        alone                 ? alone->name
        : kernels.size() == 1 ? kernels[0].name
                              : "program");
  } catch (const CompileError& error) {
    // The fault may be the loops'. If it is the user's, it is then shown in the text as it was written.
    if (!translation.has_loops) {
      throw CompileError(cat("the program does not compile for ", context.info().name, ":\n",
                             language::explain_errors(error.what(), *translation.source_map)));
    }
    device.obstacles[alone ? alone->name : ""] = "its types do not allow loops";
    device.with_fibers = language::translate_program(text_, device.target, device.obstacles);
    return compile(context, device, wide, nullptr);
  }
  for (std::size_t k = 0; k < kernels.size(); ++k) {
    if ((alone ? alone == &kernels[k] : kernels[k].own_entry.empty()) && !device.built[wide][k])
      device.built[wide][k].emplace(context, module, kernels[k].entry, kernels[k].name);
  }
}

const runtime::Kernel& Program::built(runtime::Context& context, bool wide, std::size_t number) const {
  OnDevice& device = on(context);
  const std::lock_guard lock(device.mutex);
  const std::optional<runtime::Kernel>& found = device.built[wide][number];
  while (!found) {
    const language::WholeKernel& kernel = device.in_use().kernels[number];
    compile(context, device, wide, kernel.own_entry.empty() ? nullptr : &kernel);
  }
  return *found;
}

void Program::build(runtime::Context& context) const {
  OnDevice& device = on(context);
  const std::lock_guard lock(device.mutex);
  if (std::ranges::none_of(device.built[0], [](const auto& kernel) { return kernel.has_value(); }))
    compile(context, device, false, nullptr);
}

std::string Program::source(runtime::Context& context) const {
  OnDevice& device = on(context);
  const std::lock_guard lock(device.mutex);
  language::ProgramTranslation whole = device.in_use();
  for (const language::WholeKernel& kernel : whole.kernels) whole.entries += kernel.own_entry;
  return language::program_source(whole, device.target, false);
}

void Program::launch(runtime::Context& context, const language::WholeKernel& kernel, const WorkRange& range,
                     std::span<const ProgramOperand> operands, const runtime::Buffer* globals) const {
  const auto entry = [&](bool wide) { return &built(context, wide, &kernel - kernels(context).data()); };
  const runtime::Kernel* const on_gpu = context.is_cpu() ? nullptr : entry(false);
  Launch launch = plan(context, kernel, range, on_gpu ? on_gpu->most_threads() : SIZE_MAX);
  const bool has_local_argument = context.info().kind == DeviceKind::opencl && kernel.takes_local;
  const std::size_t most_local = context.limits().most_local_bytes();
  std::size_t local_bytes = std::min<std::size_t>(range.shared_bytes, most_items);

  std::vector<std::int64_t> numbers;
  numbers.reserve(2 * operands.size());  // The arguments point into it.
  std::vector<LaunchArgument> arguments = {{LaunchArgument::Kind::value, &launch, sizeof launch}};
  if (context.is_cpu()) arguments.push_back({LaunchArgument::Kind::value, &fibers(), sizeof(Fibers)});
  if (has_local_argument) arguments.push_back({LaunchArgument::Kind::local, nullptr, 0});
  if (context.is_cpu() || globals) arguments.push_back(runtime::argument_for(globals));
  const auto add_number = [&](std::size_t number) {
    arguments.push_back({LaunchArgument::Kind::value, &numbers.emplace_back(number), sizeof(std::int64_t)});
  };
  for (std::size_t p = 0; p < operands.size(); ++p) {
    const ProgramOperand& operand = operands[p];
    const language::WholeParameter& parameter = kernel.parameters[p];
    if (parameter.kind == Kind::value) {
      arguments.push_back(
          {LaunchArgument::Kind::value, operand.value, operand.bytes, nullptr, &operand.varying});
    } else if (parameter.kind == Kind::local) {
      const std::size_t alignment =
          std::max<std::size_t>(16, parameter.dtype ? parameter.dtype->alignment() : 128);
      local_bytes = (local_bytes + alignment - 1) / alignment * alignment;
      add_number(local_bytes);
      local_bytes =
          std::min<std::size_t>(local_bytes + std::min<std::size_t>(operand.bytes, most_items), most_items);
    } else {
      const runtime::View* view = operand.view;
      arguments.push_back(runtime::argument_for(view ? view->buffer.get() : nullptr));
      add_number(view ? view->byte_offset() : 0);
      add_number(view ? view->bytes() : 0);
    }
  }
  const std::size_t all_local = local_bytes + (context.is_cpu() ? 0 : kernel.local_bytes);
  if (all_local > most_local) {
    throw ValueError(cat("kernel '", kernel.name, "' asks for ", all_local, " bytes of local memory, and ",
                         context.info().name, " has ", most_local));
  }
  launch.shared_bytes = local_bytes;
  if (has_local_argument) arguments[1].size = std::max<std::size_t>(local_bytes, 16);

  runtime::LaunchShape shape{.dimensions = int(launch.dimensions), .shared_bytes = local_bytes};
  std::copy(launch.tiles.begin(), launch.tiles.end(), shape.groups.begin());
  std::copy(launch.tile.begin(), launch.tile.end(), shape.threads.begin());
  if (__builtin_mul_overflow(kernel.cost + 1, product(launch.global_size), &shape.cost))
    shape.cost = SIZE_MAX;
  bool wide = false;
  for (int d = 0; d < 3; ++d) wide |= context.is_cpu() && launch.offset[d] + launch.global_size[d] > 1 << 30;
  const bool is_cuda = context.info().kind == DeviceKind::cuda;
  for (int d = 0; d < 3; ++d) wide |= is_cuda && launch.tiles[d] > cuda_grid[d];
  const auto* const chosen = on_gpu && !wide ? on_gpu : entry(wide);
  if (!wide || !is_cuda) return chosen->launch(shape, arguments);

  const Sizes all = launch.tiles;
  Sizes& before = launch.tiles;
  for (before[2] = 0; before[2] < all[2]; before[2] += cuda_grid[2]) {
    for (before[1] = 0; before[1] < all[1]; before[1] += cuda_grid[1]) {
      for (before[0] = 0; before[0] < all[0]; before[0] += cuda_grid[0]) {
        for (int d = 0; d < 3; ++d) shape.groups[d] = std::min(all[d] - before[d], cuda_grid[d]);
        chosen->launch(shape, arguments);
      }
    }
  }
}

}  // namespace isokern::primitives
