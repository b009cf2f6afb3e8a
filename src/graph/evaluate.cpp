#include "graph/evaluate.hpp"

#include <chrono>
#include <thread>

#include "core/text.hpp"
#include "graph/orphans.hpp"
#include "graph/rounds.hpp"
#include "graph/run.hpp"
#include "isokern/device.hpp"

namespace isokern {
namespace detail {
namespace {

constexpr std::size_t fewest_values_in_a_loop = 24, most_values_planned = 1024;

std::atomic<void (*)()> interrupt_check{nullptr};

// What a first schedule may be given up for.
struct Chores {
  bool rounds = true, orphans = true;
  bool counts = true;  // Otherwise what it computes is not noted as used.
};

// Schedules the graph under the roots, and holds its sources. `ask` tells the schedule what is wanted.
template <class Ask>
Kernels scheduled(std::span<Storage* const> roots, Chores chores, const Ask& ask);

void store_all(std::span<Storage* const> storages, Chores chores) {
  Kernels kernels = scheduled(storages, chores, [&](Schedule& schedule) {
    for (const Storage* storage : storages) schedule.store(*storage);
  });
  for (FusedKernelPtr& kernel : kernels) {
    if (!chores.rounds && !chores.orphans) {
      for (Output& output : kernel->outputs) output.is_left_to_readers = false;  // They are next in turn.
    }
  }
  run(kernels);
}

SmallVector<Storage*, 8> pointers_to(const std::vector<StoragePtr>& storages) {
  SmallVector<Storage*, 8> pointers;
  for (const StoragePtr& storage : storages) pointers.push_back(storage.get());
  return pointers;
}

template <class Ask>
Kernels scheduled(std::span<Storage* const> roots, Chores chores, const Ask& ask) {
  for (int turn = 0;; ++turn) {
    Kernels kernels;
    std::vector<StoragePtr> overdue;
    std::unique_lock lock(graph_lock());
    Survey survey;
    bool must_wait =
        !std::all_of(roots.begin(), roots.end(), [&](Storage* root) { return survey.add(*root); });
    bool finds_rounds = chores.rounds && survey.lazy_count() > most_values_planned;
    bool is_uneven = false;
    if (!must_wait && !finds_rounds) {
      Schedule schedule(survey, kernels);
      ask(schedule);
      schedule.decide();
      must_wait = schedule.must_yield();
      is_uneven = chores.rounds && schedule.has_uneven_rounds();
      finds_rounds = is_uneven || (chores.rounds && may_have_rounds(survey, kernels));
      if (!must_wait && !finds_rounds) {
        if (chores.orphans && has_orphans()) find_overdue_readers(survey, schedule, overdue);
        if (overdue.empty()) {
          schedule.accept(chores.counts);
          return kernels;
        }
      }
    }
    lock.unlock();
    kernels.clear();
    if (must_wait) {
      pause_for_turn(turn);
    } else if (finds_rounds) {
      chores.rounds = false;
      run_rounds(roots, is_uneven);
    } else {
      chores.orphans = false;
      const auto pointers = pointers_to(overdue);
      store_all({pointers.data(), pointers.size()}, {.orphans = false});
    }
  }
}

SmallVector<Storage*, 8> storages_of(ListOf<Array> arrays) {
  SmallVector<Storage*, 8> storages;
  for (const Array& array : arrays) {
    if (array.is_lazy()) storages.push_back(handle_of(array).storage);
  }
  return storages;
}

}  // namespace

void pause_for_turn(int turn) {
  turn < 64 ? std::this_thread::yield() : std::this_thread::sleep_for(std::chrono::microseconds(100));
}

bool may_have_rounds(const Survey& survey, const Kernels& kernels) {
  return kernels.size() > 1 && survey.lazy_count() >= fewest_values_in_a_loop;
}

void evaluate(std::span<Storage* const> storages) {
  if (!storages.empty()) store_all(storages, {});
}

void evaluate(const std::vector<StoragePtr>& storages) {
  const auto pointers = pointers_to(storages);
  evaluate({pointers.data(), pointers.size()});
}

void preview(ListOf<Array> arrays) {
  const auto storages = storages_of(arrays);
  if (!storages.empty()) store_all({storages.data(), storages.size()}, {.counts = false});
}

void run_rounds(std::span<Storage* const> roots, bool to_the_last) {
  Rounds rounds;
  {
    const std::lock_guard lock(graph_lock());
    find_rounds(roots, to_the_last, rounds);
  }
  using Clock = std::chrono::steady_clock;
  Clock::time_point checked = Clock::now();
  for (std::vector<StoragePtr>& round : rounds) {
    const auto pointers = pointers_to(round);
    store_all({pointers.data(), pointers.size()}, {false, false});
    round.clear();
    if (!interrupt_check || Clock::now() - checked < std::chrono::milliseconds(50)) continue;
    interrupt_check.load()();
    checked = Clock::now();
  }
}

void work_off_backlog(Storage& newest) {
  // The count goes stale as values under it are stored.
  const auto is_piled_up = [&] {
    const std::lock_guard lock(graph_lock());
    Survey survey;
    if (!survey.add(newest)) return false;
    for (const Node& node : survey.nodes()) node.storage->count_backlog();
    return newest.backlog > longest_backlog * 3 / 4;
  };
  Storage* const root = &newest;
  if (is_piled_up()) run_rounds({&root, 1});
  if (!is_piled_up()) return;
  // No loop shows. The newest value may be a temporary that is too large to store, so cut below it.
  std::vector<StoragePtr> below;
  {
    const std::lock_guard lock(graph_lock());
    Survey survey;
    if (!survey.add(newest)) return;
    const std::span<Node> nodes = survey.nodes();
    const auto deepest = std::max_element(nodes.begin(), nodes.end() - 1, [](const Node& a, const Node& b) {
      const auto depth = [](const Node& node) {
        return node.is_lazy && !node.is_expanding() ? node.storage->backlog.load() : 0;
      };
      return depth(a) < depth(b);
    });
    below.push_back(deepest->storage->backlog > longest_backlog / 2 ? deepest->storage->shared_from_this()
                                                                    : newest.shared_from_this());
  }
  const auto pointers = pointers_to(below);
  store_all({pointers.data(), pointers.size()}, {.rounds = false});
  is_piled_up();
}

void free_overdue_orphans(DType dtype, std::int64_t size) {
  if (!has_orphans()) return;
  std::vector<StoragePtr> overdue;
  {
    const std::lock_guard lock(graph_lock());
    find_overdue_readers(stored_signature(dtype, size), overdue);
  }
  evaluate(overdue);
}

bool free_orphans(bool all) {
  if (!has_orphans()) return false;
  std::vector<StoragePtr> readers;
  {
    const std::lock_guard lock(graph_lock());
    find_readers_left_behind(all, readers);
  }
  evaluate(readers);
  return !readers.empty();
}

runtime::View readable(const Array& array) {
  const Handle& handle = handle_of(array);
  evaluate(*handle.storage);
  handle.storage->finish_arrival();
  return {handle.storage->buffer(), handle.dtype, handle.layout};
}

FusedInputs::FusedInputs(runtime::Context& context, const Shape& shape, std::span<const Input> inputs,
                         primitives::AxisMask along) {
  SmallVector<Storage*, 4> roots;
  for (const Input& input : inputs) roots.push_back(input.storage.get());
  Kernels kernels = scheduled({roots.data(), roots.size()}, {}, [&](Schedule& schedule) {
    FusedKernel& kernel = schedule.last_kernel(context, shape, FusedKernel::Kind::inputs);
    kernel.along = along;
    terms_.clear();
    for (const Input& input : inputs) terms_.push_back(schedule.want(kernel, input));
  });
  kernel_ = std::move(kernels.back());
  kernels.pop_back();
  run(kernels);
}

}  // namespace detail

void set_interrupt_check(void (*check)()) { detail::interrupt_check = check; }

void eval(ListOf<Array> arrays) {
  const auto storages = detail::storages_of(arrays);
  detail::evaluate({storages.data(), storages.size()});
}

std::string explain(ListOf<Array> arrays) {
  const auto storages = detail::storages_of(arrays);
  detail::Kernels kernels;
  detail::wait_until([&] {
    const std::lock_guard lock(detail::graph_lock());
    detail::Survey survey;
    if (!std::all_of(storages.begin(), storages.end(), [&](auto* root) { return survey.add(*root); }))
      return false;
    detail::Schedule schedule(survey, kernels);
    for (const detail::Storage* storage : storages) schedule.store(*storage);
    schedule.decide();
    return true;
  });
  std::string out;
  for (std::size_t k = 0; k < kernels.size(); ++k)
    out += cat("kernel ", k + 1, " on ", describe(*kernels[k]));
  return out.empty() ? "no kernels: the values are already computed\n" : out;
}

}  // namespace isokern
