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

void build(Store& store, std::span<const Store> all, bool in_one_kernel) {
  if (store.value.scalar()) {
    store.node = scalar_node(*store.value.scalar());
    return;
  }
  for (bool is_private = false;; is_private = true) {
    const Array& value = *store.value.array();
    Expression expression("assignment");
    expression.place_on(store.view.context());
    store.node = cast_node(expression.operand(value), store.target.dtype());
    bool reads_target = false, safe = true;
    for (const Store& other : all) {
      const Storage* written = handle_of(other.target).storage;
      const auto is_written = [&](const Storage* source) {
        return source == written || (source->exported && written->exported);
      };
      if (std::none_of(expression.sources().begin(), expression.sources().end(), is_written)) continue;
      reads_target = true;
      safe = safe && !conflicts(*store.node, other.target, in_one_kernel);
    }
    if (is_private || safe) {
      const Handle& handle = handle_of(value);
      if (reads_target && value.is_lazy() && &handle == &handle.storage->whole &&
          value.dtype() == store.target.dtype() && value.shape() == store.target.shape() &&
          !handle_of(store.target).storage->exported) {
        store.absorbed = storage_of(value);
      }
      return;
    }
    store.value = eval(value.is_lazy() ? value : value.copy());
  }
}

void run(std::span<Store> stores) {
  Lowering lowering;

  for (Store& store : stores) {
    lowering.touch(*handle_of(store.target).storage, store.view.dtype, store.view.layout);
    lowering.store(lowering.add(*store.node), store.view);
  }
  lowering.run_map(stores[0].view.context(), stores[0].target.shape());
}

void check_distinct(std::span<const Store> stores) {
  for (std::size_t k = 0; k < stores.size(); ++k) {
    for (std::size_t j = 0; j < k; ++j) {
      const Handle &a = handle_of(stores[j].target), &b = handle_of(stores[k].target);
      if (a.storage == b.storage && a.layout.size() && same_items(a.layout, b.layout))
        throw ValueError("assign: one array is the target twice");
    }
  }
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

  SmallVector<Storage*, 4> spared;
  for (Store& store : stores) {
    build(store, stores, in_one_kernel);
    if (store.absorbed) spared.push_back(store.absorbed.get());
  }
  for (Store& store : stores)
    release_readers(*handle_of(store.target).storage, {spared.data(), spared.size()});
  for (std::size_t k = 0; k < stores.size(); k += in_one_kernel ? stores.size() : 1) {
    run(std::span(stores).subspan(k, in_one_kernel ? stores.size() : 1));
  }
  for (Store& store : stores) {
    if (!store.absorbed) continue;
    const Handle& target = handle_of(store.target);
    Storage::set_recipe(store.absorbed, {items_node(storage_of(store.target), target.dtype, target.layout),
                                         {target.storage},
                                         {},
                                         target.layout.shape});
  }
}

void Array::assign(const Argument& value) const { isokern::assign({{*this, value}}); }

}  // namespace isokern
