#include "grid/site.hpp"

#include <cstdio>

#include "core/text.hpp"
#include "graph/call_site.hpp"
#include "isokern/grid/stencil.hpp"
#include "runtime/strict.hpp"

namespace isokern::grid {
namespace {

thread_local std::pair<const char*, int> calling_line;

std::string (*locate_user)() = [] {
  if (calling_line.first) return cat(calling_line.first, ":", calling_line.second, ": ");
  const std::string frames = detail::call_site();
  return frames.empty() ? frames : frames.substr(0, frames.find('\n')) + ": ";
};
void (*warn_user)(const std::string&) = [](const std::string& message) {
  std::fprintf(stderr, "isokern: warning: %s%s\n", locate_user().c_str(), message.c_str());
};

// The components and then the points between which a view of any dtype lies, if they are a box.
std::optional<Box> bounding_box(const Site& site, DType dtype, const Layout& view) {
  const int ndim = site.grid.ndim();
  const auto item = std::int64_t(site.options->dtype.size()), own = std::int64_t(dtype.size());
  const Layout& padded = site.padded;
  Shape strides = {component_stride(padded, ndim)}, limits = {checked_size(site.options->components, 1)};
  strides.append(padded.strides.end() - ndim, ndim);
  limits.append(padded.shape.end() - ndim, ndim);
  std::int64_t rest = view.bounds().first * own / item - padded.offset;
  if (rest < 0) return {};
  Box box;
  for (const std::int64_t stride : strides) {
    box.low.push_back(rest / stride);
    box.high.push_back(rest / stride + 1);
    rest %= stride;
  }
  for (std::size_t d = 0; d < view.rank(); ++d) {
    const std::int64_t step = std::abs(view.strides[d]) * own / item;
    const std::size_t axis =
        std::ranges::find_if(strides, [&](auto each) { return each <= step; }) - strides.begin();
    if (axis < strides.size()) box.high[axis] += step / strides[axis] * (view.shape[d] - 1);
  }
  for (std::size_t axis = 0; axis < limits.size(); ++axis) {
    if (box.high[axis] > limits[axis]) return {};
  }
  return box;
}

}  // namespace

Array placed_on(const Grid& grid, Array made) {
  detail::handle_of(made).storage->origin = std::make_shared<GridOrigin>(grid);
  return made;
}

std::int64_t component_stride(const Layout& whole, int ndim) {
  const std::size_t first = whole.rank() - ndim;
  return first > 0 ? whole.strides[first - 1] : std::max<std::int64_t>(1, whole.shape[0] * whole.strides[0]);
}

std::optional<Window> window_in(const Layout& whole, int ndim, const Layout& view) {
  if (int(std::min(view.rank(), whole.rank())) < ndim || view.offset < whole.offset) return {};
  const std::size_t first = view.rank() - ndim, own_first = whole.rank() - ndim;
  const std::int64_t component = component_stride(whole, ndim);
  Window window;
  window.components.offset = (view.offset - whole.offset) / component;
  for (std::size_t d = 0; d < first; ++d) {
    if (view.shape[d] > 1 && view.strides[d] % component != 0) return {};
    window.components.shape.push_back(view.shape[d]);
    window.components.strides.push_back(view.strides[d] / component);
  }
  std::int64_t rest = (view.offset - whole.offset) % component;
  for (int k = 0; k < ndim; ++k) {
    const std::int64_t stride = whole.strides[own_first + k], extent = view.shape[first + k];
    if ((extent > 1 && view.strides[first + k] != stride) ||
        rest / stride + extent > whole.shape[own_first + k])
      return {};
    window.corner.push_back(rest / stride);
    rest %= stride;
  }
  return window;
}

}  // namespace isokern::grid

namespace isokern::detail {

DefaultOrder::DefaultOrder(const char* file, int line) { grid::calling_line = {file, line}; }
DefaultOrder::~DefaultOrder() { grid::calling_line = {}; }

void set_stale_halo_reporter(std::string (*locate)(), void (*warn)(const std::string&)) {
  grid::locate_user = locate;
  grid::warn_user = warn;
}

FieldSite::FieldSite(const grid::Grid& grid, const grid::Field::Options& options, Layout padded)
    : GridOrigin(grid),
      options(std::make_shared<grid::Field::Options>(options)),
      padded(std::move(padded)),
      faces_(checked_size(options.components, 6)) {
  weight = is_periodic(0) && is_periodic(1) && is_periodic(2) ? 1 : 2;
}

std::optional<grid::Field> FieldSite::field_of(const Array& array) {
  const Handle& handle = handle_of(array);
  const FieldSite* site = of(*handle.storage);
  if (!site || handle.dtype != site->options->dtype) return {};
  const int ndim = site->grid.ndim();
  const std::optional<grid::Window> window = grid::window_in(site->padded, ndim, handle.layout);
  if (!window || window->corner != grid::on_axes(site->grid, site->options->halo) ||
      !window->components.is_contiguous() ||
      handle.layout.shape != grid::joined(window->components.shape, grid::local_points(site->grid)))
    return {};
  const std::int64_t component = grid::component_stride(site->padded, ndim);
  Layout layout = Layout::contiguous(window->components.shape,
                                     site->padded.offset + window->components.offset * component);
  for (std::int64_t& stride : layout.strides) stride *= component;
  layout.shape.append(site->padded.shape.end() - ndim, ndim);
  layout.strides.append(site->padded.strides.end() - ndim, ndim);
  return grid::Field(view_of(array, handle.dtype, layout),
                     std::static_pointer_cast<FieldSite>(handle.storage->origin));
}

void FieldSite::check(const grid::Window& window, const Shape& extents) {
  const auto [first, end] = window.components.bounds();
  std::unique_lock lock(mutex_);
  bool is_met = false;
  for (std::int64_t c = first; c < end; ++c) {
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
      const std::int64_t shift = window.corner[axis] - options->halo[axis];
      is_met |= shift < 0 && faces_[c][2 * axis] == Face::stale;
      is_met |= shift + extents[axis] > grid.local_shape()[axis] && faces_[c][2 * axis + 1] == Face::stale;
    }
  }
  lock.unlock();
  if (!is_met) return;
  const std::string message =
      "this reads a stale halo: the field has changed since it was filled. Call exchange_halos() first";
  runtime::refuse_if_strict(message);
  std::string place = grid::locate_user();
  if (const std::lock_guard again(mutex_); warned_.contains(place)) return;
  grid::warn_user(message);
  lock.lock();
  warned_.insert(std::move(place));
}

// Only a shifted interior counts. Whoever takes other parts of the halo is looking at it, or filling it.
void FieldSite::note_read(DType dtype, const Layout& view) {
  if (options->halo == grid::Triple{} || dtype != options->dtype) return;
  const Shape points = grid::local_points(grid);
  const std::optional<grid::Window> window = grid::window_in(padded, grid.ndim(), view);
  if (window && std::equal(points.begin(), points.end(), view.shape.end() - points.size()))
    check(*window, points);
}

void FieldSite::note_write(DType dtype, const Layout& view) {
  if (options->halo == grid::Triple{} || view.size() == 0) return;
  const std::optional<Box> box = grid::bounding_box(*this, dtype, view);
  if (!box) return set_stale(true);
  const int ndim = grid.ndim();
  int axes_outside = 0;
  std::array<bool, 3> is_outside{};
  std::array<bool, 6> reaches{};
  for (std::size_t axis = 0; axis < std::size_t(ndim); ++axis) {
    const std::int64_t low = box->low[axis + 1] - options->halo[axis],
                       high = box->high[axis + 1] - options->halo[axis], count = grid.local_shape()[axis];
    reaches[2 * axis] = low<0, reaches[2 * axis + 1] = high> count;
    axes_outside += is_outside[axis] = high <= 0 || low >= count;
  }
  const std::lock_guard lock(mutex_);
  for (std::int64_t c = box->low[0]; c < box->high[0]; ++c) {
    for (int face = 0; face < 2 * ndim; ++face) {
      Face& state = faces_[c][face];
      if (axes_outside == 0 && state == Face::current) state = Face::stale;
      if (reaches[face] && axes_outside == int(is_outside[face / 2])) state = Face::users;
    }
  }
}

void FieldSite::note_exchange(const Layout& view) {
  const auto [first, end] =
      grid::window_in(padded, grid.ndim(), view).value_or(grid::Window{}).components.bounds();
  const std::lock_guard lock(mutex_);
  for (std::int64_t c = first; c < end; ++c) faces_[c].fill(Face::current);
}

bool FieldSite::has_users_halo() const {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(faces_,
                             [](const auto& faces) { return std::ranges::count(faces, Face::users); });
}

bool FieldSite::is_stale() const {
  const std::lock_guard lock(mutex_);
  return std::ranges::all_of(faces_, [](const auto& faces) { return faces[0] == Face::stale; });
}

void FieldSite::set_stale(bool is_stale) {
  const std::lock_guard lock(mutex_);
  for (auto& faces : faces_)
    std::ranges::replace(faces, is_stale ? Face::current : Face::stale,
                         is_stale ? Face::stale : Face::current);
}

}  // namespace isokern::detail
