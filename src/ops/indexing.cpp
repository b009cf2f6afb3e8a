// NumPy's indexing. Integers and slices make a view; index arrays then gather from it or scatter into it.
#include "core/lru_cache.hpp"
#include "core/text.hpp"
#include "graph/capture.hpp"
#include "graph/expression.hpp"
#include "graph/operation.hpp"
#include "graph/writes.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/kernel.hpp"
#include "isokern/reductions.hpp"
#include "isokern/selection.hpp"
#include "isokern/views.hpp"

namespace isokern {

using namespace detail;

namespace {

[[noreturn]] void refuse_index(const Scalar& index, std::size_t axis, std::int64_t extent) {
  throw IndexError(
      cat("index ", to_string(index), " is out of bounds for axis ", axis, " with size ", extent));
}

// As int64, counted from the start. Waits for the device, so that an error comes from the line that caused
// it.
Array checked_indices(const Array& indices, std::size_t axis, std::int64_t extent) {
  if (!indices.dtype().is_integer())
    throw IndexError(cat("an index array must hold integers or bools, not ", indices.dtype().name()));
  if (indices.size() == 0) return indices.astype(int64);
  read_back({min(indices), max(indices)}, [axis, extent](std::span<const Scalar> ends) {
    if (ends[0].as<double>() < -double(extent)) refuse_index(ends[0], axis, extent);
    if (ends[1].as<double>() >= double(extent)) refuse_index(ends[1], axis, extent);
  });
  const Array wide = indices.astype(int64);
  return where(wide < 0, wide + extent, wide);
}

bool is_mask(const Index& entry) {
  return std::holds_alternative<Array>(entry) && std::get<Array>(entry).dtype() == bool_;
}

// An index, worked out against one array.
class Selection {
 public:
  Selection(const Array& array, ListOf<Index> index) : array_(array), source_(handle_of(array).layout) {
    std::size_t consumed = 0, ellipses = 0;
    for (const Index& entry : index) {
      const auto* indices = std::get_if<Array>(&entry);
      ellipses += std::holds_alternative<Ellipsis>(entry);
      consumed += is_mask(entry)
                      ? indices->ndim()
                      : !std::holds_alternative<Ellipsis>(entry) && !std::holds_alternative<NewAxis>(entry);
      has_arrays_ = has_arrays_ || indices;
    }
    if (ellipses > 1) throw IndexError("an index can have only one ellipsis");
    if (consumed > array.ndim())
      throw IndexError(cat("too many indices: the array is ", array.ndim(), "-dimensional, but ", consumed,
                           " were indexed"));
    rest_.offset = source_.offset;
    for (const Index& entry : index) {
      const bool is_advanced =
          std::holds_alternative<Array>(entry) || std::holds_alternative<std::int64_t>(entry);
      if (is_advanced && !insert_at_) insert_at_ = rest_.rank();
      if (is_advanced && interrupted_) insert_at_ = 0;  // Indices set apart put their axes first.
      interrupted_ = interrupted_ || (!is_advanced && insert_at_);
      std::visit([&](const auto& alternative) { apply(alternative, array.ndim() - consumed); }, entry);
    }
    apply(ellipsis, array.ndim() - axis_);
  }

  Array read() const {
    if (!has_arrays_) return view_of(array_, array_.dtype(), rest_);
    return lazy_gather(array_, positions());
  }

  void write(const Argument& value) const {
    if (!has_arrays_) return read().assign(value);
    check_writable(array_);
    const Array where = positions(), values = empty(where.shape(), array_.dtype(), array_.device());
    values.assign(value);
    if (values.size() == 0) return;
    const auto capacity = std::int64_t(handle_of(array_).storage->bytes() / array_.dtype().size());
    const Array memory = view_of(array_, array_.dtype(), Layout::contiguous({capacity}));
    (*scatter_kernel(array_.dtype()))(may_repeat_ ? isokern::where(spread(is_last()), where, -1) : where,
                                      values, memory);
  }

 private:
  void keep(std::int64_t extent, std::int64_t stride) {
    rest_.shape.push_back(extent);
    rest_.strides.push_back(stride);
  }
  void apply(NewAxis, std::size_t) { keep(1, 0); }
  void apply(Ellipsis, std::size_t axes) {
    for (; axes > 0; --axes, ++axis_) keep(source_.shape[axis_], source_.strides[axis_]);
  }
  void apply(const Slice& slice, std::size_t) {
    const Progression range = progression(slice, source_.shape[axis_]);
    rest_.offset += range.start * source_.strides[axis_];
    keep(range.count, range.step * source_.strides[axis_++]);
  }
  void apply(std::int64_t index, std::size_t) {
    const std::int64_t extent = source_.shape[axis_];
    if (index < -extent || index >= extent) refuse_index(index, axis_, extent);
    rest_.offset += (index < 0 ? index + extent : index) * source_.strides[axis_++];
  }
  void apply(const Array& indices, std::size_t) {
    if (indices.device() != array_.device()) {
      throw ValueError(cat("the index array is on ", indices.device().name(), " and the array on ",
                           array_.device().name()));
    }
    if (indices.dtype() != bool_) {
      may_repeat_ = true;
      return advance(checked_indices(indices, axis_, source_.shape[axis_]));
    }
    for (std::size_t d = 0; d < indices.ndim(); ++d) {
      if (indices.shape()[d] == source_.shape[axis_ + d]) continue;
      throw IndexError(cat("a mask of shape ", to_string(indices.shape()), " does not match axis ", axis_ + d,
                           " with size ", source_.shape[axis_ + d]));
    }
    if (indices.ndim() == 0) return accumulate(zeros({indices.item<bool>()}, int64, array_.device()), 0, 1);
    for (const Array& along_axis : nonzero(indices)) advance(along_axis);
  }

  void advance(const Array& indices) {
    accumulate(indices, source_.strides[axis_], source_.shape[axis_]);
    ++axis_;
  }

  void accumulate(const Array& indices, std::int64_t stride, std::int64_t extent) try {
    offsets_ = offsets_ ? *offsets_ + indices * stride : indices * stride;
    numbers_ = numbers_ ? *numbers_ * extent + indices : indices;
    candidates_ *= extent;
  } catch (const ValueError&) {
    throw IndexError(cat("index arrays of shapes ", to_string(offsets_->shape()), " and ",
                         to_string(indices.shape()), " do not broadcast together"));
  }

  // Gives an array of the indices' shape its place among the result's axes.
  Array spread(const Array& array) const {
    Shape shape = array.shape();
    shape.resize(shape.size() + rest_.rank() - *insert_at_, 1);
    return eval(array).reshape(shape);
  }

  // Of each selected item, in the array's memory.
  Array positions() const {
    if (rest_.rank() == 0) return *offsets_ + rest_.offset;
    Layout others = rest_;
    for (std::size_t d = 0; d < offsets_->ndim(); ++d) {
      others.shape.insert(*insert_at_, 1);
      others.strides.insert(*insert_at_, 0);
    }
    return spread(*offsets_) + lazy_positions(array_.device().context(), others);
  }

  // Whether no later index names the same item. Racing writes would differ from device to device.
  Array is_last() const {
    static const ElementwiseKernel clear(
        {"const long *number, uint *last", "last[number[i]] = 0", "", "put"});
    static const ElementwiseKernel claim(
        {"const long *number, uint *last", "atomic_max(last + number[i], (uint)i)", "", "put"});
    static const ElementwiseKernel check(
        {"const long *number, const uint *last, bool *won", "won[i] = last[number[i]] == i", "", "put"});
    if (numbers_->size() > UINT32_MAX)
      throw ValueError("assignment through index arrays takes fewer than 2^32 indices at a time");
    const Array last = empty({candidates_}, uint32, array_.device());
    Array won = empty(numbers_->shape(), bool_, array_.device());
    clear(*numbers_, last);
    claim(*numbers_, last);
    check(*numbers_, last, won);
    return won;
  }

  static std::shared_ptr<ElementwiseKernel> scatter_kernel(DType dtype) {
    static auto* const kernels = new LruCache<ElementwiseKernel>(64);
    return kernels->get(cat(dtype.id()), [&] {
      return std::make_shared<ElementwiseKernel>(ElementwiseKernel::Definition{
          cat("const long *position, const ", type_text(dtype), " *value, ", type_text(dtype), " *memory"),
          "if (position[i] >= 0) memory[position[i]] = value[i]", "", "put"});
    });
  }

  const Array& array_;
  const Layout& source_;
  Layout rest_;  // the axes that no index array takes
  std::size_t axis_ = 0;
  std::optional<std::size_t> insert_at_;
  bool has_arrays_ = false, interrupted_ = false, may_repeat_ = false;
  // For each index: its item's offset in memory, and its number among the `candidates_` that it could name.
  std::optional<Array> offsets_, numbers_;
  std::int64_t candidates_ = 1;
};

std::vector<Index> along(std::size_t axis, const Array& indices) {
  std::vector<Index> index(axis, Slice{});
  index.emplace_back(indices.dtype() == bool_ ? indices.astype(int64) : indices);
  return index;
}

}  // namespace

Array Array::at(ListOf<Index> index) const {
  // A whole mask needs no positions.
  if (index.size() == 1 && is_mask(index[0]) && std::get<Array>(index[0]).shape() == shape())
    return copy_if(*this, std::get<Array>(index[0]));
  return Selection(*this, index).read();
}

Array Array::operator[](const Index& index) const { return at(std::span(&index, 1)); }

void Array::set_at(ListOf<Index> index, const Argument& value) const {
  // One value under a whole mask needs no positions.
  if (index.size() == 1 && is_mask(index[0]) && std::get<Array>(index[0]).shape() == shape() &&
      value.scalar()) {
    return assign(where(std::get<Array>(index[0]), value.scalar()->to(dtype()), *this));
  }
  Selection(*this, index).write(value);
}

Array take(const Array& a, const Array& indices, std::optional<std::int64_t> axis) {
  return axis ? a.at(along(checked_axis(*axis, a.ndim()), indices)) : a.ravel().at(along(0, indices));
}

Array take_along_axis(const Array& a, const Array& indices, std::int64_t axis) {
  if (indices.ndim() != a.ndim()) {
    throw ValueError(cat("take_along_axis: shapes ", to_string(a.shape()), " and ",
                         to_string(indices.shape()), " differ in dimension"));
  }
  const std::size_t chosen = checked_axis(axis, a.ndim());
  Layout others = handle_of(a).layout;
  others.shape[chosen] = 1;
  const Array where = checked_indices(indices, chosen, a.shape()[chosen]) * a.strides()[chosen] +
                      lazy_positions(a.device().context(), others);
  return lazy_gather(a, where);
}

void put(const Array& a, const Array& indices, const Argument& values) {
  if (a.ndim() <= 1 || a.is_contiguous()) return a.ravel().set_at(along(0, indices), values);
  Array flat = checked_indices(indices, 0, a.size());
  std::vector<Index> index(a.ndim());
  for (std::size_t d = a.ndim(); d-- > 0; flat = floor_divide(flat, a.shape()[d]))
    index[d] = flat % a.shape()[d];
  a.set_at(index, values);
}

}  // namespace isokern
