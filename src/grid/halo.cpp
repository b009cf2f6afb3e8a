#include "grid/halo.hpp"

#include "graph/evaluate.hpp"
#include "graph/exports.hpp"
#include "graph/writes.hpp"
#include "grid/halo_plan.hpp"
#include "grid/site.hpp"
#include "grid/walls.hpp"
#include "primitives/map/listed_copy.hpp"
#include "primitives/map/map.hpp"

namespace isokern::grid {
namespace {

constexpr std::size_t most_wrapped_together = 8;
// A slab at the ends of long rows is up to this thick. A kernel that takes parts of cache lines is a third
// slower.
constexpr std::int64_t slab_bytes = 256;

struct Exchanged {
  const Field* field;
  const HaloPlan* plan;
  runtime::View padded;

  // Each component's first item.
  runtime::View components() const {
    return {padded.buffer,
            padded.dtype,
            {{checked_size(field->options().components, 1)},
             {component_stride(padded.layout, field->grid().ndim())},
             padded.layout.offset}};
  }
  runtime::View part(const Box& box) const {
    return {padded.buffer, padded.dtype, padded.layout.narrowed(box)};
  }
};

// Messages have all components of one point side by side.
runtime::View packed_like(const runtime::View& components, runtime::BufferPtr buffer) {
  return {std::move(buffer), components.dtype, Layout::contiguous(components.layout.shape)};
}

class HaloArrival final : public detail::Arrival {
 public:
  HaloArrival(std::unique_ptr<Shipment> shipment, const Exchanged& exchanged)
      : shipment_(std::move(shipment)),
        components_(exchanged.components()),
        halos_(detail::readable(exchanged.plan->halos)),
        padded_(Site::of(*exchanged.field).padded),
        points_(local_points(exchanged.field->grid())),
        margin_(exchanged.plan->margin),
        early_receives_(exchanged.plan->early_receives),
        early_points_(std::int64_t(exchanged.plan->early_points)) {
    std::int64_t& last = margin_[points_.size() - 1];
    std::int64_t thickness = slab_bytes / std::int64_t(components_.dtype.size());
    while (8 * thickness > points_.back()) thickness /= 2;
    if (last > 0) last = std::max(last, thickness);
  }

  void finish() override { unpack(SIZE_MAX, halos_.layout.size()); }
  void finish_last_axis() override { unpack(early_receives_, early_points_); }

  bool exclude(DType dtype, const Layout& view, Box& box) const override {
    const std::size_t ndim = points_.size();
    if (dtype != components_.dtype || !window_in(padded_, int(ndim), view) ||
        !std::equal(points_.begin(), points_.end(), view.shape.end() - ndim))
      return false;
    for (std::size_t k = 0, axis = box.low.size() - ndim; k < ndim; ++k, ++axis) {
      box.low[axis] = std::max(box.low[axis], margin_[k]);
      box.high[axis] = std::min(box.high[axis], points_[k] - margin_[k]);
    }
    return true;
  }

 private:
  void unpack(std::size_t receives, std::int64_t end) {
    if (end <= unpacked_) return;
    runtime::View packed = packed_like(components_, shipment_->finish(receives)), list = halos_;
    packed.layout.offset = unpacked_ * packed.layout.size();
    list.layout = list.layout.narrowed({{std::exchange(unpacked_, end)}, {end}});
    primitives::copy_listed({{{components_, packed}}}, &list, nullptr);
  }

  std::unique_ptr<Shipment> shipment_;
  runtime::View components_, halos_;
  Layout padded_;
  Shape points_;
  Triple margin_;
  std::size_t early_receives_;
  std::int64_t early_points_, unpacked_ = 0;
};

void wrap_alike(std::span<const Exchanged> alike) {
  const HaloPlan& plan = *alike[0].plan;
  if (plan.wraps.empty()) return;
  if (alike.size() == 1 && plan.wraps.size() == 2 &&
      alike[0].part(plan.wraps[0].halo).layout.is_contiguous()) {
    for (const auto& [halo, rim] : plan.wraps) primitives::copy(alike[0].part(halo), alike[0].part(rim));
    return;
  }
  std::vector<primitives::ListedCopy> copies;
  for (const Exchanged& each : alike) copies.push_back({each.components(), each.components()});
  const runtime::View to = detail::readable(plan.wrap_to), from = detail::readable(plan.wrap_from);
  primitives::copy_listed(copies, &to, &from);
}

void send_rims(const Exchanged& exchanged, bool is_used_at_once) {
  const HaloPlan& plan = *exchanged.plan;
  if (plan.margin == Triple{}) return;
  const runtime::View components = exchanged.components(), rims = detail::readable(plan.rims);
  detail::Transport& transport = exchanged.field->grid().communicator().transport();
  auto shipment = std::make_unique<Shipment>(
      transport, detail::Purpose::halos, rims.context(), plan.sends, plan.receives, components.bytes(),
      [&](const runtime::BufferPtr& buffer) {
        primitives::copy_listed({{{packed_like(components, buffer), components}}}, nullptr, &rims);
      });
  // A program's own MPI call could wait for a rank that waits for these messages.
  if (!is_used_at_once && !transport.is_only_user) shipment->send();
  auto arrival = std::make_unique<HaloArrival>(std::move(shipment), exchanged);
  detail::Storage& storage = *detail::handle_of(*exchanged.field).storage;
  if (storage.exported) return arrival->finish();  // Another library would not wait.
  storage.expect(std::move(arrival));
}

}  // namespace

void fill_halos(std::span<const Field> fields, ExchangeOptions options) {
  detail::ExportGuard exports;
  std::vector<Exchanged> all;
  for (const Field& field : fields) {
    if (field.halo() == Triple{} || field.size() == 0) continue;
    if (options.fills_walls) fill_walls(field);
    exports.add(*detail::handle_of(field).storage);
    all.push_back({&field, HaloPlan::of(field).get(), detail::writable(field.with_halos())});
  }
  for (std::size_t first = 0, end = 0; first < all.size(); first = end) {
    while (end < std::min(all.size(), first + most_wrapped_together) && all[end].plan == all[first].plan &&
           all[end].padded.dtype.size() == all[first].padded.dtype.size())
      ++end;
    wrap_alike(std::span(all).subspan(first, end - first));
  }
  for (const Exchanged& each : all) {
    send_rims(each, options.is_used_at_once);
    Site::of(*each.field).note_exchange(each.padded.layout);
  }
}

}  // namespace isokern::grid
