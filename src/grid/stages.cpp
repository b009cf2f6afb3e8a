#include "grid/stages.hpp"

#include <unordered_set>

#include "core/text.hpp"
#include "graph/evaluate.hpp"
#include "graph/exports.hpp"
#include "graph/journal.hpp"
#include "graph/writes.hpp"
#include "grid/halo.hpp"
#include "grid/site.hpp"
#include "isokern/creation.hpp"
#include "isokern/views.hpp"
#include "primitives/map/map.hpp"

namespace isokern::grid {
namespace {

// A component shares its memory with others, and exported memory must stay where it is.
bool can_trade(const Field& field, const Field& spare) {
  const detail::Storage& ours = *detail::handle_of(field).storage;
  return !ours.exported && ours.bytes() == detail::handle_of(spare).storage->bytes();
}

void trade_memory(const Field& field, const Field& spare) {
  detail::writable(field);
  detail::writable(spare);
  detail::handle_of(field).storage->swap_buffer(*detail::handle_of(spare).storage);
}

// The lazy values of one item that a large expression reads, such as `a' / a`. Needs the graph's lock.
void find_single_values(const detail::StoragePtr& storage, std::unordered_set<const detail::Storage*>& seen,
                        std::vector<detail::StoragePtr>& found) {
  if (!storage || storage->is_ready() || !storage->notes.reads_memory || !seen.insert(storage.get()).second)
    return;
  if (storage->size == 1) return found.push_back(storage);
  for (const detail::Input& input : storage->recipe().inputs) find_single_values(input.storage, seen, found);
}

}  // namespace

Stages::Stages(const Unknowns& unknowns, Stepper::Rates rates, int copies) : rates_(std::move(rates)) {
  for (const Array& y : unknowns.arrays) {
    if (!y.dtype().element().is_real())
      throw TypeError(cat("Stepper: the fields must be real or complex, not ", y.dtype().name()));
    detail::check_writable(y);
    for (const Part& earlier : whole_) {
      if (may_share_memory(earlier.y, y))
        throw ValueError("Stepper: a field is given twice, or with one of its components");
    }
    Part part{eval(y), y};
    for (int k = 0; k < copies; ++k) part.kept.push_back(empty_like(y));
    const std::optional<Field> field = Site::field_of(y);
    if (field) fields_.push_back(*field);
    if (field && field->halo() != Triple{}) {
      const Field spare(field->grid(), {field->dtype(), field->halo(), field->options().components});
      part.next = with_spares_.emplace_back(*field, spare).second;
    }
    whole_.push_back(part);
    const bool has_components = field && !field->options().components.empty();
    if (!has_components) by_component_.push_back(part);
    for (std::int64_t k = 0; has_components && k < y.shape()[0]; ++k) {
      Part& component = by_component_.emplace_back(Part{part.y[k], part.next[k]});
      for (const Array& copy : part.kept) component.kept.push_back(copy[k]);
    }
  }
  if (fields_.empty()) return;
  const Grid& grid = fields_[0].grid();
  if (grid.device().info().is_gpu && grid.ndim() > 1 && grid.communicator().size() == 1 &&
      !grid.has_loopback())
    turns_axis_ = -grid.ndim();
}

Communicator Stages::communicator() const {
  return fields_.empty() ? Communicator::self() : fields_[0].grid().communicator();
}

void Stages::visit_rates(double time, const std::function<void(const Part&, const Array&)>& visit) const {
  for (const Field& field : fields_) Site::of(field).time = time;
  fill_halos(fields_, {.is_used_at_once = true});
  const std::vector<Array> given = rates_(time);
  if (given.size() != whole_.size() && given.size() != by_component_.size()) {
    throw ValueError(cat("Stepper: there are ", whole_.size(), " fields with ", by_component_.size(),
                         " components in all, but ", given.size(), " rates"));
  }
  const std::vector<Part>& parts = given.size() == whole_.size() ? whole_ : by_component_;
  for (std::size_t k = 0; k < parts.size(); ++k) {
    const Array& y = parts[k].y;
    if (given[k].dtype().is_complex() && !y.dtype().is_complex())
      throw TypeError(cat("Stepper: rate ", k, " is complex, but its field is ", y.dtype().name()));
    if (given[k].size() > y.size() || !broadcasts_to(given[k].shape(), y.shape())) {
      throw ValueError(cat("Stepper: rate ", k, " has shape ", to_string(given[k].shape()),
                           ", but its unknown has ", to_string(y.shape())));
    }
    const Array rate = given[k].to_device(y.device());
    visit(parts[k], rate.dtype() == y.dtype() ? rate : rate.astype(y.dtype()));
  }
}

// The largest shape is written in place. The others are computed first, together with the single values that
// it reads, and copied last.
void Stages::store(std::vector<Assignment> updates) {
  if (updates.empty()) return;
  const detail::journal::Quiet quiet;
  const Array largest =
      std::ranges::max(updates, {}, [](const Assignment& each) { return each.target.size(); }).target;
  std::vector<Assignment> large, small;
  std::vector<detail::StoragePtr> first;
  for (Assignment& update : updates) {
    const bool is_large =
        update.target.shape() == largest.shape() && update.target.device() == largest.device();
    if (!is_large) first.push_back(detail::handle_of(*update.value.array()).owner);
    (is_large ? large : small).push_back(std::move(update));
  }
  if (!small.empty()) {
    std::vector<detail::StoragePtr> roots;
    roots.reserve(large.size());
    for (const Assignment& update : large) roots.push_back(detail::handle_of(*update.value.array()).owner);
    std::unordered_set<const detail::Storage*> seen;
    std::unique_lock lock(detail::graph_lock());
    for (const detail::StoragePtr& root : roots) find_single_values(root, seen, first);
    lock.unlock();
    std::erase_if(first, [](const detail::StoragePtr& storage) { return storage->is_ready(); });
    detail::evaluate(std::exchange(first, {}));
  }
  // Every other stage runs backwards, and so starts with what the last one has left in the cache.
  if (turns_axis_ && stages_run_++ % 2 == 1 && int(largest.ndim()) >= -*turns_axis_) {
    for (auto& [target, value] : large) {
      value = flip(broadcast_to(*value.array(), target.shape()), Shape{*turns_axis_}).astype(target.dtype());
      target = flip(target, Shape{*turns_axis_});
    }
  }
  assign(std::exchange(large, {}));
  for (const auto& [target, value] : small) {
    if (!target.is_contiguous() || value.array()->shape() != target.shape()) {
      target.assign(value);
      continue;
    }
    detail::ExportGuard exports;
    exports.add(*detail::handle_of(target).storage);
    primitives::copy(detail::writable(target), detail::readable(*value.array()));
  }
}

void Stages::run(double time, const Update& update) {
  // Nothing lazy may outlive the updates, or it would be computed before they overwrite what it reads.
  std::vector<Assignment> updates;
  visit_rates(time, [&](const Part& part, const Array& rate) { update(part, rate, updates); });
  store(std::move(updates));
  // Another's recording expects the memory to stay where it is.
  const bool may_trade = owns_tape || !runtime::current_tape();
  for (const auto& [field, spare] : with_spares_)
    may_trade&& can_trade(field, spare) ? trade_memory(field, spare) : field.assign(spare);
}

void Stages::trade(int stages) {
  for (const auto& [field, spare] : with_spares_) {
    if (stages % 2 == 1 && can_trade(field, spare)) trade_memory(field, spare);
  }
}

void Stages::end_step(double time) {
  stages_run_ = 0;  // So every step has the same kernels.
  for (const Field& field : fields_) {
    Site::of(field).time = time;
    detail::note_write(detail::handle_of(field));
  }
}

}  // namespace isokern::grid
