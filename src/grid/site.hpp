// What the graph's storages remember of grids, so that a plain array can be known for a field or an
// expression over fields.
#pragma once

#include <mutex>
#include <set>

#include "graph/storage.hpp"
#include "grid/partition.hpp"
#include "isokern/grid/field.hpp"

namespace isokern::grid {

struct GridOrigin : detail::Origin {
  explicit GridOrigin(Grid grid) : grid(std::move(grid)) {}
  const Grid grid;
};

/// Says that a new array lies on the grid.
Array placed_on(const Grid& grid, Array made);

/// A view that is a box of points, in some of the components of an array.
struct Window {
  Shape corner;
  Layout components;  ///< The view's leading axes, counted in components.
};
/// `whole` is in C order, but its rows may have gaps.
std::optional<Window> window_in(const Layout& whole, int ndim, const Layout& view);
/// Items from one component to the next.
std::int64_t component_stride(const Layout& whole, int ndim);

}  // namespace isokern::grid

ISOKERN_INTERNAL_BEGIN
namespace isokern::detail {

/// A field's memory, and which faces of its halo are out of date.
class FieldSite final : public grid::GridOrigin {
 public:
  FieldSite(const grid::Grid& grid, const grid::Field::Options& options, Layout padded);

  /// Null unless the storage is a field's.
  static FieldSite* of(const Storage& storage) {
    return storage.is_watched ? static_cast<FieldSite*>(storage.origin.get()) : nullptr;
  }
  static FieldSite& of(const grid::Field& field) { return *field.site_; }
  /// The field whose interior this is: a whole one, or a component.
  static std::optional<grid::Field> field_of(const Array& array);

  bool is_periodic(int axis) const { return options->edges[axis].low.kind == grid::Edge::Kind::periodic; }
  /// Warns or throws if a window of these extents reaches a stale face.
  void check(const grid::Window& window, const Shape& extents);
  void note_exchange(const Layout& view);
  bool has_users_halo() const;

  void note_read(DType dtype, const Layout& view) override;
  void note_write(DType dtype, const Layout& view) override;
  bool is_stale() const override;
  void set_stale(bool is_stale) override;

  const std::shared_ptr<const grid::Field::Options> options;
  const Layout padded;
  double time = 0;
  std::shared_ptr<const grid::HaloPlan> plan;  ///< From the first exchange on.

 private:
  enum class Face : char { current, stale, users };

  mutable std::mutex mutex_;
  std::vector<std::array<Face, 6>> faces_;  // For each component.
  std::set<std::string> warned_;
};

}  // namespace isokern::detail
ISOKERN_INTERNAL_END

namespace isokern::grid {
using Site = detail::FieldSite;
}
