#include "isokern/grid/field.hpp"

#include "core/text.hpp"
#include "grid/extension.hpp"
#include "grid/halo.hpp"
#include "grid/site.hpp"
#include "grid/walls.hpp"
#include "isokern/creation.hpp"
#include "isokern/views.hpp"

namespace isokern::grid {
namespace {

constexpr std::int64_t line_bytes = 64, shortest_aligned_row = 8 * line_bytes;

// It looks at no rank's own share, so that every rank throws the same.
Field::Options checked(const Grid& grid, Field::Options options) {
  if (options.dtype == float16) throw TypeError("Field: grids do not compute in float16: use float32");
  for (int axis = grid.ndim(); axis < 3; ++axis) options.halo[axis] = 0, options.edges[axis] = {};
  for (int axis = 0; axis < grid.ndim(); ++axis) {
    const std::int64_t width = options.halo[axis], share = grid.partition().least_share(axis);
    if (width < 0) throw ValueError(cat("Field: the halo ", text_of(grid, options.halo), " is negative"));
    if (width > share)
      throw ValueError(cat("Field: a halo of ", width, " along ", "xyz"[axis],
                           " is wider than a rank's share of ", share, " points"));
    for (Edge* edge : {&options.edges[axis].low, &options.edges[axis].high}) {
      if (Array* values = edge->varying ? std::get_if<Array>(&*edge->varying) : nullptr)
        *values = eval(values->to_device(grid.device()));
    }
    check_edges(grid, options, axis);
  }
  return options;
}

// Long rows are padded so that each one's interior starts a cache line, which allows wide loads and stores.
Array allocate_padded(const Grid& grid, const Field::Options& options) {
  Shape shape = options.components;
  for (int axis = 0; axis < grid.ndim(); ++axis)
    shape.push_back(grid.local_shape()[axis] + 2 * options.halo[axis]);
  const auto item = std::int64_t(options.dtype.size());
  const std::int64_t row = shape.back(), halo = options.halo[grid.ndim() - 1];
  const std::int64_t unit =
      halo && line_bytes % item == 0 && row * item >= shortest_aligned_row ? line_bytes / item : 1;
  Shape pitched = shape;
  pitched.back() = (row + unit - 1) / unit * unit;
  const std::int64_t lead = (unit - halo % unit) % unit;
  const Array memory = eval(zeros({lead + checked_size(pitched, item)}, options.dtype, grid.device()));
  return as_strided(memory, shape, Layout::contiguous(pitched).strides, lead);
}

}  // namespace

Field::Field(const Grid& grid, const Options& options) {
  const Options own = checked(grid, options);
  with_halos_ = allocate_padded(grid, own);
  const detail::Handle& handle = detail::handle_of(with_halos_);
  handle.storage->origin = site_ = std::make_shared<Site>(grid, own, handle.layout);
  handle.storage->is_watched = true;
  options_ = site_->options;
  Array::operator=(shifted(0));
}

Field::Field(Array with_halos, std::shared_ptr<Site> site)
    : with_halos_(std::move(with_halos)), site_(std::move(site)), options_(site_->options) {
  const Shape components = components_of(with_halos_.shape(), grid().ndim());
  if (components != options_->components)
    options_ = std::make_shared<Options>(Options{options_->dtype, halo(), components, options_->edges});
  Array::operator=(shifted(0));
}

Field Field::over(const Array& values) {
  if (std::optional<Field> whole = Site::field_of(values)) return *std::move(whole);
  const Grid grid = grid_under(values);
  const Shape shape = checked_shape("a field", values, local_points(grid));
  const Options options{values.dtype(), {}, components_of(shape, grid.ndim())};
  return {shape == values.shape() ? values : broadcast_to(values, shape),
          std::make_shared<Site>(grid, options, Layout::contiguous(shape))};
}

Field Field::over(const std::array<Array, 3>& gradient) { return over(stacked(gradient)); }

const Grid& Field::grid() const { return site_->grid; }
const Field::Options& Field::options() const { return *options_; }

Array Field::shifted(std::int64_t dx, std::int64_t dy, std::int64_t dz) const {
  const Triple shift = {dx, dy, dz};
  Box window;
  for (int axis = 0; axis < 3; ++axis) {
    if (shift[axis] < -halo()[axis] || shift[axis] > halo()[axis]) {
      throw ValueError(cat("the shift ",
                           to_string(Shape(shift.data(), shift.data() + std::max(axis + 1, grid().ndim()))),
                           " reaches past the field's halo of ", text_of(grid(), halo())));
    }
    if (axis >= grid().ndim()) continue;
    window.low.push_back(halo()[axis] + shift[axis]);
    window.high.push_back(window.low[axis] + grid().local_shape()[axis]);
  }
  return part_of(with_halos_, window);
}

Field Field::component(std::int64_t index) const {
  if (options_->components.empty()) throw IndexError("component: the field has no component axes");
  return {with_halos_[index], site_};
}

void Field::exchange_halos() const { fill_halos({this, 1}); }

void Field::exchange_halos_at(double time) const {
  site_->time = time;
  exchange_halos();
}

Field add_halos(const Grid& grid, const Array& values, const Triple& halo,
                const std::array<Edges, 3>& edges) {
  const Shape shape = checked_shape("add_halos", values, local_points(grid));
  Field field(grid, {values.dtype(), halo, components_of(shape, grid.ndim()), edges});
  field.assign(values);
  field.exchange_halos();
  return field;
}

}  // namespace isokern::grid
