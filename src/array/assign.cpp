#include <map>
#include <unordered_map>

#include "array/evaluate.hpp"
#include "array/expression.hpp"
#include "array/lowering.hpp"
#include "core/text.hpp"
#include "isokern/creation.hpp"
#include "isokern/views.hpp"

namespace isokern {
namespace {

using namespace detail;

constexpr std::size_t most_stores = 16;

struct Store {
  Array target;
  Argument value;
  runtime::View view;
  Expression expression{"assignment"};
  NodePtr node;
  // A lazy value that reads a target. Once stored, it is its own target's items, so it need not be computed
  // apart.
  std::shared_ptr<Storage> absorbed;
};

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

// Whether the kernel could read one of the target's items after another thread, or another kernel, wrote it.
bool conflicts(const Node& root, const Array& target, bool in_one_kernel) {
  const Handle& to = handle_of(target);
  bool found = false;
  for_each_node(root, [&](const Node& node) {
    if (!node.storage ||
        !may_overlap(*node.storage, node.dtype, node.layout, *to.storage, to.dtype, to.layout))
      return;
    const bool item_for_item = node.kind == Node::Kind::items && node.storage.get() == to.storage &&
                               node.dtype == to.dtype && same_items(node.layout, to.layout);
    found = found || !in_one_kernel || !item_for_item;
  });
  return found;
}

// The stores, by the memory that they write. All exported memory counts as one, since it may be the same.
class Targets {
 public:
  explicit Targets(std::span<const Store> stores)
      : few_(stores.size() <= most_stores ? stores : stores.first(0)) {
    for (const Store& store : stores.subspan(few_.size())) many_[key_of(store)].push_back(&store);
  }

  // Those that may write to `source`. Past `most_stores` of them, it stops.
  SmallVector<const Store*, 4> in(const Storage& source) const {
    SmallVector<const Store*, 4> found;
    for (const Store& store : few_) {
      if (key_of(store) == key_of(source)) found.push_back(&store);
    }
    if (const auto at = many_.find(key_of(source)); at != many_.end())
      found.append(at->second.data(), std::min(at->second.size(), most_stores + 1));
    return found;
  }

 private:
  static const Storage* key_of(const Storage& storage) { return storage.exported ? nullptr : &storage; }
  static const Storage* key_of(const Store& store) { return key_of(*handle_of(store.target).storage); }

  std::span<const Store> few_;
  std::unordered_map<const Storage*, std::vector<const Store*>> many_;
};

void build(Store& store, const Targets& targets, bool in_one_kernel) {
  store.absorbed = nullptr;
  if (store.value.scalar()) {
    store.node = scalar_node(*store.value.scalar());
    return;
  }
  for (bool is_private = false;; is_private = true) {
    const Array& value = *store.value.array();
    store.expression = Expression("assignment");
    store.expression.place_on(store.view.context());
    store.node = cast_node(store.expression.operand(value), store.target.dtype());
    bool reads_target = false, safe = true;
    for (const Source& source : store.expression.sources()) {
      const auto writers = targets.in(*source.storage);
      reads_target = reads_target || !writers.empty();
      safe = safe && writers.size() <= most_stores &&
             std::none_of(writers.begin(), writers.end(), [&](const Store* other) {
               return conflicts(*store.node, other->target, in_one_kernel);
             });
    }
    if (is_private || safe) {
      const Handle& handle = handle_of(value);
      if (in_one_kernel && reads_target && value.is_lazy() && &handle == &handle.storage->whole &&
          value.dtype() == store.target.dtype() && value.shape() == store.target.shape() &&
          !handle_of(store.target).storage->exported) {
        store.absorbed = storage_of(value);
      }
      return;
    }
    store.value = eval(value.is_lazy() ? value : value.copy());
  }
}

// While it lives, other threads wait for the absorbed values, whose recipes are wrong once the stores begin.
class Absorption {
 public:
  Absorption() = default;
  Absorption(const Absorption&) = delete;
  ~Absorption() {
    for (const Store* store : withdrawn_) store->absorbed->restore_recipe();
  }

  // False if another thread is at work on one of them. `held` are this thread's own holds.
  bool begin(std::span<const Store> stores, const Sources& held) {
    for (const Store& store : stores) {
      const auto is_same = [&](const Store* other) { return other->absorbed == store.absorbed; };
      if (!store.absorbed || std::any_of(withdrawn_.begin(), withdrawn_.end(), is_same)) continue;
      if (!store.absorbed->withdraw_recipe(*store.node)) return false;
      withdrawn_.push_back(&store);
    }
    return withdrawn_.empty() || std::all_of(stores.begin(), stores.end(), [&](const Store& store) {
             const Storage* target = handle_of(store.target).storage;
             const auto is_target = [&](const Source& source) { return source.storage == target; };
             return target->gate.holds() == std::count_if(held.begin(), held.end(), is_target);
           });
  }

  void finish() const {
    for (const Store* store : withdrawn_) {
      const Handle& target = handle_of(store->target);
      Storage::set_recipe(store->absorbed,
                          {items_node(storage_of(store->target), target.dtype, target.layout),
                           {{target.storage, target.storage->gate.writes()}},
                           {},
                           target.layout.shape});
    }
  }

 private:
  SmallVector<const Store*, 4> withdrawn_;
};

void run(std::span<Store> stores) {
  Lowering lowering;

  for (Store& store : stores) {
    lowering.touch(*handle_of(store.target).storage, store.view.dtype, store.view.layout);
    lowering.store(lowering.add(*store.node), store.view);
  }
  lowering.run_map(stores[0].view.context(), stores[0].target.shape());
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

// False, with nothing written, if a lazy value has to be evaluated first.
bool try_to_store(std::span<Store> stores, bool in_one_kernel) {
  const Targets targets(stores);
  SmallVector<Storage*, 4> spared, written;
  for (Store& store : stores) {
    build(store, targets, in_one_kernel);
    if (store.absorbed) spared.push_back(store.absorbed.get());
    written.push_back(handle_of(store.target).storage);
  }
  std::sort(written.begin(), written.end());
  const std::span<Storage*> distinct(written.begin(), std::unique(written.begin(), written.end()));
  for (Storage* storage : distinct) release_readers(*storage, {spared.data(), spared.size()});

  Sources sources;
  for (Store& store : stores) {
    for (const Source& source : store.expression.sources()) {
      if (std::binary_search(distinct.begin(), distinct.end(), source.storage))
        store.expression.note_own_write(*source.storage);
      sources.push_back(source);
    }
  }
  const Hold hold(sources);
  Absorption absorption;
  const auto is_current = [](const Store& store) { return store.expression.is_current(); };
  if (!std::all_of(stores.begin(), stores.end(), is_current) || !absorption.begin(stores, sources))
    return false;
  const std::size_t together = in_one_kernel ? stores.size() : 1;
  for (std::size_t k = 0; k < stores.size(); k += together) run(stores.subspan(k, together));
  absorption.finish();
  return true;
}

}  // namespace

void assign(ListOf<Assignment> assignments) {
  std::vector<Store> stores;
  for (const Assignment& assignment : assignments) {
    check_writable(assignment.target);
    Store store{assignment.target, fitted(assignment.target, assignment.value)};
    const Handle& target = handle_of(store.target);
    evaluate(*target.storage);
    store.view = {target.storage->buffer(), target.dtype, target.layout};
    if (!is_same_view(store)) stores.push_back(std::move(store));
  }
  if (stores.empty()) return;
  check_distinct(stores);
  const auto joins_first = [&](const Store& store) {
    return store.target.shape() == stores[0].target.shape() &&
           store.target.device() == stores[0].target.device();
  };
  const bool in_one_kernel =
      stores.size() <= most_stores && std::all_of(stores.begin(), stores.end(), joins_first);
  while (!try_to_store(stores, in_one_kernel)) {
    for (const Store& store : stores) {
      if (store.value.array()) eval(*store.value.array());
    }
  }
}

void Array::assign(const Argument& value) const { isokern::assign({{*this, value}}); }

}  // namespace isokern
