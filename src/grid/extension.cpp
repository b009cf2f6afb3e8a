#include "grid/extension.hpp"

#include <deque>
#include <unordered_map>

#include "core/text.hpp"
#include "graph/expression.hpp"
#include "grid/collective.hpp"
#include "grid/site.hpp"
#include "isokern/views.hpp"

namespace isokern::grid {
namespace {

using detail::Input, detail::Recipe, detail::Storage, detail::StoragePtr;

class Extension {
 public:
  Extension(const Grid& grid, const Array& values, const Triple& halo)
      : grid_(grid), ndim_(grid.ndim()), points_(local_points(grid)), halo_(halo) {
    const detail::Handle& handle = detail::handle_of(values);
    root_ = {.dtype = handle.dtype, .converted_to = handle.dtype, .layout = handle.layout};
    const Shape shape = checked_shape("a difference", values, points_);
    const std::lock_guard lock(detail::graph_lock());
    root_.node = &survey(handle.owner);
    place(root_, shape);
  }

  Array build() {
    check_grids();
    reach(root_, halo_);
    for (auto node = order_.rbegin(); node != order_.rend(); ++node) {
      if (!(*node)->is_wanted) continue;
      if (const Site* site = (*node)->site; site && (*node)->pad != Triple{})
        exchanges_ += cat(to_string(site->options->components), text_of(grid_, (*node)->pad), "wider ");
      for (Link& link : (*node)->inputs) reach(link, (*node)->pad);
    }
    // What is still lazy may differ between ranks. They then take the expression as one array.
    if (!is_common(grid_.communicator(), exchanges_)) root_.window.reset(), root_.is_flat = false;
    return built(root_, halo_);
  }

 private:
  struct Node;
  struct Link {
    Node* node = nullptr;  // Null for a number.
    DType dtype, converted_to;
    Layout layout;
    std::optional<Scalar> number;
    Shape shape;                   // As its reader takes it.
    std::optional<Window> window;  // If the node can be extended, and this is a box of it.
    bool is_flat = false;          // It is the same at all points.
  };
  struct Node {
    StoragePtr storage;
    Site* site = nullptr;
    Recipe recipe;  // Without its inputs.
    std::vector<Link> inputs;
    bool is_open = false, is_wanted = false;
    Triple pad{};
    Array result;

    const Layout& whole() const { return site ? site->padded : storage->layout; }
  };

  Shape last_of(const Shape& shape) const { return {shape.end() - ndim_, shape.end()}; }
  Shape padded(Shape shape, const Triple& pad) const {
    for (int axis = 0; axis < ndim_; ++axis) shape.end()[axis - ndim_] += 2 * pad[axis];
    return shape;
  }

  void place(Link& link, const Shape& shape) const {
    link.shape = shape;
    const Layout view = link.layout.broadcast_to(shape);
    if (link.node->is_open && link.dtype == link.node->storage->dtype)
      link.window = window_in(link.node->whole(), ndim_, view);
    link.is_flat = !link.window;
    for (int axis = 0; axis < ndim_ && !link.node->storage->shape().empty(); ++axis) {
      const std::int64_t extent = shape.end()[axis - ndim_];
      const bool is_clear = grid_.partition().least_share(axis) > 1 || extent > points_[axis];
      if (halo_[axis] > 0 && (!is_clear || view.strides.end()[axis - ndim_] != 0)) link.is_flat = false;
    }
  }

  // A node is open if it is a field, or works point by point on fields and on what can be given a halo.
  Node& survey(const StoragePtr& storage) {
    const auto [at, is_new] = nodes_.try_emplace(storage.get());
    Node& node = at->second;
    if (!is_new) return node;
    node.storage = storage;
    node.is_open = (node.site = Site::of(*storage)) != nullptr;
    const Recipe& recipe = storage->recipe();
    if (!storage->is_ready() && storage->origin && storage->origin->weight > 0 && is_pointwise(*storage)) {
      node.recipe = {recipe.kind, recipe.axis, recipe.operation, nullptr, recipe.fold, recipe.along};
      bool fits = true;
      for (const Input& input : recipe.inputs) {
        Link link{.dtype = input.dtype, .converted_to = input.converted_to};
        if (!input.storage) {
          link.number.emplace(input.dtype, input.number.data());
        } else {
          link.node = &survey(input.storage);
          link.layout = input.layout();
          place(link, recipe.kind <= Recipe::Kind::operation ? storage->shape() : link.layout.shape);
          node.is_open |= link.window.has_value();
          fits = fits && (link.window || link.is_flat || last_of(link.shape) == points_);
        }
        node.inputs.push_back(std::move(link));
      }
      node.is_open &= fits;
    }
    order_.push_back(&node);
    return node;
  }

  bool is_pointwise(const Storage& storage) const {
    const Recipe& recipe = storage.recipe();
    const int rank = int(storage.shape().size());
    if (rank < ndim_) return false;
    if (recipe.kind == Recipe::Kind::join) return recipe.axis < rank - ndim_;
    if (recipe.kind != Recipe::Kind::fold) return recipe.kind <= Recipe::Kind::operation;
    const int given = int(recipe.inputs[0].layout().rank());
    return given > ndim_ && recipe.along >> (given - ndim_) == 0;
  }

  void check_grids() {
    for (const Node* node : order_) {
      if (!node->site) continue;
      const Grid& other = node->site->grid;
      if (other.partition() != grid_.partition() || other.box() != grid_.box())
        throw ValueError("a difference takes fields of one grid, but this expression has several");
      for (int axis = 0; axis < ndim_; ++axis) {
        if (!node->site->is_periodic(axis)) edges_[axis] = Edge::neumann();
      }
    }
  }

  void reach(Link& link, const Triple& pad) {
    if (!link.node || link.is_flat) return;
    if (!link.window) {
      exchanges_ += cat(to_string(components_of(link.layout.shape, ndim_)), text_of(grid_, pad),
                        link.dtype.name(), int(has_lost_walls(link, pad)));
      return;
    }
    Node& node = *link.node;
    node.is_wanted = true;
    const Shape has = last_of(node.whole().shape), wanted = last_of(link.shape);
    for (int axis = 0; axis < ndim_; ++axis) {
      const std::int64_t low = link.window->corner[axis];
      node.pad[axis] =
          std::max({node.pad[axis], pad[axis] - low, low + wanted[axis] + pad[axis] - has[axis]});
    }
  }

  static bool has_lost_walls(const Link& link, const Triple& pad) {
    const auto* site = dynamic_cast<const Site*>(link.node->storage->origin.get());
    for (int axis = 0; site && axis < 3; ++axis) {
      if (pad[axis] > 0 && !site->is_periodic(axis)) return true;
    }
    return false;
  }

  static Array view_in(const Node& node, DType dtype, const Layout& layout) {
    return detail::view_of(detail::array_of(node.storage), dtype, layout);
  }

  Array built(const Link& link, const Triple& pad) {
    const Shape shape = padded(link.shape, pad);
    if (link.is_flat) {
      Layout layout = link.layout.broadcast_to(link.shape);
      for (int axis = 0; axis < ndim_; ++axis) layout.strides.end()[axis - ndim_] *= pad[axis] == 0;
      layout.shape = shape;
      return view_in(*link.node, link.dtype, layout);
    }
    if (!link.window) {
      if (has_lost_walls(link, pad)) {
        throw ValueError(
            "a difference needs values beyond a wall, but its array is no longer an expression over the "
            "field "
            "that has the wall. Write the expression in the call, or give add_halos the array and its edges");
      }
      const Array values = view_in(*link.node, link.dtype, link.layout);
      return broadcast_to(pad == Triple{} ? values : add_halos(grid_, values, pad, edges_).with_halos(),
                          shape);
    }
    Node& node = *link.node;
    if (!node.result.handle()) node.result = node.site ? widened(node) : rebuilt(node);
    const Layout& whole = detail::handle_of(node.result).layout;
    const std::int64_t component = component_stride(whole, ndim_);
    Window window = *link.window;
    Layout layout{shape, window.components.strides, whole.offset + window.components.offset * component};
    for (std::int64_t& stride : layout.strides) stride *= component;
    for (int axis = 0; axis < ndim_; ++axis) {
      window.corner[axis] += node.pad[axis] - pad[axis];
      layout.strides.push_back(whole.strides.end()[axis - ndim_]);
      layout.offset += window.corner[axis] * layout.strides.back();
    }
    if (node.site && node.pad == Triple{}) node.site->check(window, last_of(shape));
    return detail::view_of(node.result, link.dtype, layout);
  }

  Array widened(const Node& node) const {
    Array own = view_in(node, node.storage->dtype, node.site->padded);
    if (node.pad == Triple{}) return own;
    Field::Options options = *node.site->options;
    Box interior{on_axes(grid_, options.halo), points_};
    for (int axis = 0; axis < ndim_; ++axis)
      interior.high[axis] += options.halo[axis], options.halo[axis] += node.pad[axis];
    if (node.site->has_users_halo()) {
      throw ValueError(cat("a difference reaches past a halo that was not filled by an exchange: it needs ",
                           text_of(grid_, options.halo)));
    }
    const Field wider(grid_, options);
    wider.assign(part_of(own, interior));
    wider.exchange_halos_at(node.site->time);
    return wider.with_halos();
  }

  Array rebuilt(const Node& node) {
    const Recipe& recipe = node.recipe;
    const DType dtype = node.storage->dtype;
    const Shape shape = padded(node.storage->shape(), node.pad);
    std::vector<Array> arrays;
    std::deque<Argument> arguments;
    std::vector<const Argument*> pointers;
    std::vector<DType> dtypes;
    for (const Link& link : node.inputs) {
      pointers.push_back(link.number ? &arguments.emplace_back(*link.number)
                                     : &arguments.emplace_back(arrays.emplace_back(built(link, node.pad))));
      dtypes.push_back(link.converted_to);
    }
    switch (recipe.kind) {
      case Recipe::Kind::operation: return detail::lazy_operation(*recipe.operation, pointers, dtypes, dtype);
      case Recipe::Kind::join: return detail::lazy_join(arrays, recipe.axis, dtype, shape);
      case Recipe::Kind::fold:
        return detail::lazy_fold(recipe.fold, arrays[0], recipe.along, dtypes[0], dtype, shape);
      default: return detail::lazy_copy(arrays[0], dtype);
    }
  }

  const Grid& grid_;
  int ndim_;
  Shape points_;
  Triple halo_;
  std::unordered_map<const Storage*, Node> nodes_;
  std::vector<Node*> order_;  // Inputs come before their readers.
  Link root_;
  std::array<Edges, 3> edges_{};
  std::string exchanges_;
};

}  // namespace

Grid grid_under(const Array& values) {
  const auto* origin = dynamic_cast<const GridOrigin*>(detail::handle_of(values).storage->origin.get());
  if (!origin)
    throw TypeError(
        "the array lies on no grid: this needs a Field, such as add_halos makes, or an expression over "
        "fields");
  return origin->grid;
}

Array stacked(const std::array<Array, 3>& gradient) {
  return stack(
      {gradient.begin(), std::ranges::find_if(gradient, [](const Array& a) { return !a.handle(); })});
}

Array extended(const Grid& grid, const Array& values, const Triple& halo) {
  return Extension(grid, values, halo).build();
}

}  // namespace isokern::grid
