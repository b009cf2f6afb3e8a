// The halo exchange. First a rank fills what it can alone: edges of the box, and axes that wrap within it.
// Then it sends to all its neighbours at once, those filled parts included, which makes the corners right.
#include "graph/exports.hpp"
#include "graph/storage.hpp"
#include "graph/writes.hpp"
#include "grid/partition.hpp"
#include "grid/shipment.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/grid/field.hpp"
#include "primitives/map/map.hpp"

namespace isokern::grid {
namespace {

constexpr int directions = 27;

runtime::View narrowed(runtime::View view, const Box& box) {
  view.layout = view.layout.narrowed(box);
  return view;
}

Box with_range(Box box, int axis, std::int64_t start, std::int64_t count) {
  box.low[axis] = start;
  box.high[axis] = start + count;
  return box;
}

class HaloArrival final : public detail::Arrival {
 public:
  HaloArrival(Shipment shipment, const Field& field, const Triple& margin)
      : shipment_(std::move(shipment)),
        dtype_(field.dtype()),
        padded_(detail::handle_of(field.with_halos()).layout),
        points_(field.grid().local_shape()),
        margin_(margin) {}

  void finish() override { shipment_.finish(); }

  bool exclude(DType dtype, const Layout& view, Box& box) const override {
    if (dtype != dtype_ || !is_window(view)) return false;
    for (std::size_t k = 0, axis = box.low.size() - 3; k < 3; ++k, ++axis) {
      if (margin_[k] == 0) continue;
      box.low[axis] = std::max(box.low[axis], margin_[k]);
      box.high[axis] = std::min(box.high[axis], points_[k] - margin_[k]);
    }
    return true;
  }

 private:
  // Whether it is the interior, shifted within the halo, of some components.
  bool is_window(const Layout& view) const {
    if (view.rank() < 3 || view.offset < padded_.offset) return false;
    const std::size_t first = view.rank() - 3, own_first = padded_.rank() - 3;
    const std::int64_t component = padded_.shape[own_first] * padded_.strides[own_first];
    for (std::size_t axis = 0; axis < first; ++axis) {
      if (view.strides[axis] % component != 0) return false;
    }
    std::int64_t rest = (view.offset - padded_.offset) % component;
    for (std::size_t k = 0; k < 3; ++k) {
      const std::int64_t stride = padded_.strides[own_first + k];
      if (view.shape[first + k] != points_[k] || view.strides[first + k] != stride ||
          rest / stride + points_[k] > padded_.shape[own_first + k]) {
        return false;
      }
      rest %= stride;
    }
    return true;
  }

  Shipment shipment_;
  DType dtype_;
  Layout padded_;
  Triple points_, margin_;
};

class Exchange {
 public:
  explicit Exchange(const Field& field)
      : field_(field),
        partition_(Partition::of(field.grid())),
        place_(partition_.place_of(field.grid().rank())),
        halo_(field.halo()),
        points_(field.grid().local_shape()),
        view_(detail::writable(field.with_halos())) {
    for (int axis = 0; axis < 3; ++axis) {
      filled_.low.push_back(halo_[axis]);
      filled_.high.push_back(halo_[axis] + points_[axis]);
    }
  }

  void fill_alone(int axis) {
    const std::int64_t width = halo_[axis], count = points_[axis];
    if (width == 0) return;
    for (const int side : {-1, 1}) {
      if (has_neighbour(axis, side)) continue;
      if (is_periodic(axis)) {
        primitives::copy(narrowed(view_, halo_on(filled_, axis, side)),
                         narrowed(view_, rim_on(filled_, axis, -side)));
      } else {
        reflect(axis, side);
      }
    }
    if (!has_neighbour(axis, -1)) filled_.low[axis] = 0;
    if (!has_neighbour(axis, 1)) filled_.high[axis] = count + 2 * width;
  }

  void start_with_neighbours() {
    Triple margin{};
    for (int axis = 0; axis < 3; ++axis) margin[axis] = partition_.ranks[axis] > 1 ? halo_[axis] : 0;
    if (margin == Triple{}) return;
    std::vector<Parcel> sends, receives;
    for (int tag = 0; tag < directions; ++tag) {
      const int sides[] = {tag / 9 - 1, tag / 3 % 3 - 1, tag % 3 - 1};
      Box rim = filled_, halo = filled_;
      Triple place = place_;
      bool exists = tag != directions / 2;
      for (int axis = 0; axis < 3; ++axis) {
        if (sides[axis] == 0) continue;
        exists = exists && margin[axis] > 0 && has_neighbour(axis, sides[axis]);
        place[axis] = (place[axis] + sides[axis] + partition_.ranks[axis]) % partition_.ranks[axis];
        rim = rim_on(rim, axis, sides[axis]);
        halo = halo_on(halo, axis, sides[axis]);
      }
      if (!exists) continue;
      sends.push_back({partition_.rank_at(place), tag, narrowed(view_, rim)});
      receives.push_back({partition_.rank_at(place), directions - 1 - tag, narrowed(view_, halo)});
    }
    Shipment shipment(field_.grid().communicator().transport(), detail::Purpose::halos, view_.context(),
                      sends, std::move(receives));
    detail::Storage& storage = *detail::handle_of(field_).storage;
    if (storage.exported) return shipment.finish();  // Another library would not wait.
    storage.expect(std::make_unique<HaloArrival>(std::move(shipment), field_, margin));
  }

 private:
  bool is_periodic(int axis) const { return field_.options().edges[axis].low.kind == Edge::Kind::periodic; }

  bool has_neighbour(int axis, int side) const {
    const std::int64_t count = partition_.ranks[axis], place = place_[axis] + side;
    return count > 1 && (is_periodic(axis) || (place >= 0 && place < count));
  }

  Box halo_on(const Box& box, int axis, int side) const {
    return with_range(box, axis, side < 0 ? 0 : halo_[axis] + points_[axis], halo_[axis]);
  }
  // The interior points that the neighbour on that side needs.
  Box rim_on(const Box& box, int axis, int side) const {
    return with_range(box, axis, side < 0 ? halo_[axis] : points_[axis], halo_[axis]);
  }

  // Each halo point follows from its mirror image in the face.
  void reflect(int axis, int side) const {
    const Edges& edges = field_.options().edges[axis];
    const Edge& edge = side < 0 ? edges.low : edges.high;
    const std::int64_t outermost = side < 0 ? halo_[axis] : halo_[axis] + points_[axis] - 1;
    const auto layer = [&](std::int64_t index) {
      return part_of(field_.with_halos(), with_range(filled_, axis, index, 1));
    };
    for (std::int64_t depth = 0; depth < halo_[axis]; ++depth) {
      const Array mirror = layer(outermost - side * depth);
      const double distance = double(side * (2 * depth + 1)) * field_.grid().spacing(axis);
      const bool is_odd = edge.kind == Edge::Kind::dirichlet;
      const auto constant = [&](double factor) { return Scalar(edge.value * factor).to(field_.dtype()); };
      layer(outermost + side * (depth + 1))
          .assign(is_odd            ? constant(2) - mirror
                  : edge.value == 0 ? mirror
                                    : constant(distance) + mirror);
    }
  }

  const Field& field_;
  Partition partition_;
  Triple place_, halo_, points_;
  runtime::View view_;
  Box filled_;
};

}  // namespace

void Field::exchange_halos() const {
  if (halo() == Triple{}) return;
  detail::ExportGuard exports;
  exports.add(*detail::handle_of(*this).storage);
  Exchange exchange(*this);
  for (int axis = 0; axis < 3; ++axis) exchange.fill_alone(axis);
  exchange.start_with_neighbours();
}

}  // namespace isokern::grid
