#include <map>
#include <unordered_map>

#include "core/text.hpp"
#include "graph/evaluate.hpp"
#include "graph/expression.hpp"
#include "graph/journal.hpp"
#include "graph/writes.hpp"

namespace isokern {
namespace {

using namespace detail;

constexpr std::size_t most_stores = 16;

// NumPy drops leading axes of extent 1 from a value that has too many.
Argument fitted(const Array& target, const Argument& argument) {
  if (argument.scalar()) return argument.scalar()->to(target.dtype());
  Array value = *argument.array();
  while (value.ndim() > target.ndim() && value.shape()[0] == 1) value = value[0];
  try {
    if (value.shape() != target.shape()) handle_of(value).layout.broadcast_to(target.shape());
  } catch (const ValueError&) {
    throw ValueError(cat("cannot assign an array of shape ", to_string(argument.array()->shape()),
                         " to one of shape ", to_string(target.shape())));
  }
  return value;
}

bool is_same_view(const Store& store) {
  if (!store.value.array()) return false;
  const Handle &target = handle_of(store.target), &value = handle_of(*store.value.array());
  return target.storage == value.storage && target.dtype == value.dtype &&
         same_items(target.layout, value.layout);
}

void check_distinct(std::span<const Store> stores) {
  if (stores.size() == 1) return;
  std::multimap<std::pair<const Storage*, std::int64_t>, const Layout*> starts;
  for (const Store& store : stores) {
    const Handle& target = handle_of(store.target);
    if (target.layout.size() == 0) continue;
    const std::pair<const Storage*, std::int64_t> start{target.storage, target.layout.offset};
    for (auto [at, end] = starts.equal_range(start); at != end; ++at) {
      if (same_items(*at->second, target.layout)) throw ValueError("assign: one array is the target twice");
    }
    starts.emplace(start, &target.layout);
  }
}

// Each store then takes a kernel of its own, so no value may be left that an earlier one could change.
void set_values_aside(std::span<Store> stores) {
  // All exported memory counts as one, since it may be the same.
  const auto key_of = [](const Handle& handle) {
    return handle.storage->exported ? nullptr : handle.storage;
  };
  std::unordered_map<const Storage*, std::vector<const Handle*>> targets;
  for (const Store& store : stores)
    targets[key_of(handle_of(store.target))].push_back(&handle_of(store.target));
  for (const auto& [storage, views] : targets) {
    if (storage) release_readers(*views[0]->storage);
  }
  for (Store& store : stores) {
    if (!store.value.array()) continue;
    const Handle& value = handle_of(*store.value.array());
    const auto found = targets.find(key_of(value));
    if (found == targets.end()) continue;
    const auto overlaps = [&](const Handle* target) {
      return may_overlap(*value.storage, value.dtype, value.layout, *target->storage, target->dtype,
                         target->layout);
    };
    if (found->second.size() > most_stores || std::ranges::any_of(found->second, overlaps))
      store.value = store.value.array()->copy();
  }
}

}  // namespace

void assign(ListOf<Assignment> assignments) {
  std::vector<Store> stores;
  for (const Assignment& assignment : assignments) {
    check_writable(assignment.target);
    Store store{assignment.target, fitted(assignment.target, assignment.value)};
    Storage& target = *handle_of(store.target).storage;
    if (const Array* value = store.value.array()) {
      check_device("assignment", target.context, *value);
      check_cast(value->dtype(), store.target.dtype());
    }
    if (journal::is_open()) journal::note_assignment(store.target, store.value);
    if (assignments.size() == 1 && !is_same_view(store) && try_to_redefine(store.target, store.value)) return;
    evaluate(target);
    if (!is_same_view(store)) stores.push_back(std::move(store));
  }
  if (stores.empty()) return;
  const journal::Quiet quiet;
  check_distinct(stores);
  const auto joins_first = [&](const Store& store) {
    return store.target.shape() == stores[0].target.shape() &&
           store.target.device() == stores[0].target.device();
  };
  if (stores.size() <= most_stores && std::all_of(stores.begin(), stores.end(), joins_first))
    return store_together(stores);
  set_values_aside(stores);
  for (Store& store : stores) store_together({&store, 1});
}

void Array::assign(const Argument& value) const { isokern::assign({{*this, value}}); }

}  // namespace isokern
