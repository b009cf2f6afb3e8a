#include "ops/subscript.hpp"

#include "core/text.hpp"
#include "graph/bounds.hpp"
#include "graph/capture.hpp"
#include "graph/evaluate.hpp"
#include "graph/expression.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/reductions.hpp"
#include "isokern/selection.hpp"
#include "ops/composing.hpp"

namespace isokern::detail {
namespace {

[[noreturn]] void refuse_index(const Scalar& index, std::size_t axis, std::int64_t extent) {
  throw IndexError(
      cat("index ", to_string(index), " is out of bounds for axis ", axis, " with size ", extent));
}

}  // namespace

bool is_mask(const Index& entry) {
  return std::holds_alternative<Array>(entry) && std::get<Array>(entry).dtype() == bool_;
}

std::vector<Index> index_along(const Array& a, const Array& indices, std::int64_t axis) {
  const std::size_t chosen = checked_axis(axis, a.ndim());
  std::vector<Index> index(a.ndim(), Slice{});
  for (std::size_t d = 0; d < a.ndim() && indices.ndim() == a.ndim(); ++d) {
    Shape line(a.ndim(), 1);
    line[d] = a.shape()[d];
    index[d] = arange(a.shape()[d], int64, a.device()).reshape(line);
  }
  index[chosen] = indices.dtype() == bool_ ? indices.astype(int64) : indices;
  return index;
}

Subscript::Subscript(const Layout& source, Device device, ListOf<Index> index)
    : source_(source), device_(device) {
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
  if (consumed > source.rank())
    throw IndexError(cat("too many indices: the array is ", source.rank(), "-dimensional, but ", consumed,
                         " were indexed"));
  rest_.offset = source_.offset;
  bool is_interrupted = false;
  for (const Index& entry : index) {
    const bool is_advanced =
        std::holds_alternative<Array>(entry) || std::holds_alternative<std::int64_t>(entry);
    if (is_advanced && !insert_at_) insert_at_ = rest_.rank();
    if (is_advanced && is_interrupted) insert_at_ = 0;  // Indices set apart put their axes first.
    is_interrupted = is_interrupted || (!is_advanced && insert_at_);
    std::visit([&](const auto& alternative) { apply(alternative, source.rank() - consumed); }, entry);
  }
  apply(ellipsis, source.rank() - axis_);
}

void Subscript::keep(std::int64_t extent, std::int64_t stride) {
  rest_.shape.push_back(extent);
  rest_.strides.push_back(stride);
}

void Subscript::apply(Ellipsis, std::size_t axes) {
  for (; axes > 0; --axes, ++axis_) keep(source_.shape[axis_], source_.strides[axis_]);
}

void Subscript::apply(const Slice& slice, std::size_t) {
  const Progression range = progression(slice, source_.shape[axis_]);
  rest_.offset += range.start * source_.strides[axis_];
  keep(range.count, range.step * source_.strides[axis_++]);
}

void Subscript::apply(std::int64_t index, std::size_t) {
  const std::int64_t extent = source_.shape[axis_];
  if (index < -extent || index >= extent) refuse_index(index, axis_, extent);
  rest_.offset += (index < 0 ? index + extent : index) * source_.strides[axis_++];
}

void Subscript::apply(const Array& indices, std::size_t) {
  if (indices.device() != device_)
    throw ValueError(
        cat("the index array is on ", indices.device().name(), " and the array on ", device_.name()));
  if (indices.dtype() != bool_) {
    if (!indices.dtype().is_integer())
      throw IndexError(cat("an index array must hold integers or bools, not ", indices.dtype().name()));
    checks_.push_back({indices, axis_});
    const Array wide = indices.astype(int64);
    if (bounds_of(indices, /*remembers=*/false).low >= 0) return advance(wide);
    return advance(where(wide < 0, wide + source_.shape[axis_], wide));
  }
  has_mask_ = true;
  for (std::size_t d = 0; d < indices.ndim(); ++d) {
    if (indices.shape()[d] == source_.shape[axis_ + d]) continue;
    throw IndexError(cat("a mask of shape ", to_string(indices.shape()), " does not match axis ", axis_ + d,
                         " with size ", source_.shape[axis_ + d]));
  }
  if (indices.ndim() == 0) return accumulate(zeros({indices.item<bool>()}, int64, device_), 0, 1);
  for (const Array& along_axis : nonzero(indices)) advance(along_axis);
}

void Subscript::advance(const Array& indices) {
  accumulate(indices, source_.strides[axis_], source_.shape[axis_]);
  ++axis_;
}

void Subscript::accumulate(const Array& indices, std::int64_t stride, std::int64_t extent) try {
  const Array offsets = stride == 1 ? indices : indices * stride;
  offsets_ = offsets_ ? *offsets_ + offsets : offsets;
  digits_.push_back({indices, extent});
  candidates_ *= extent;
} catch (const ValueError&) {
  throw IndexError(cat("index arrays of shapes ", to_string(offsets_->shape()), " and ",
                       to_string(indices.shape()), " do not broadcast together"));
}

Array Subscript::numbers() const {
  Array numbers = digits_[0].indices;
  for (const Digit& digit : std::span(digits_).subspan(1)) numbers = numbers * digit.extent + digit.indices;
  return numbers;
}

Array Subscript::spread(const Array& array) const {
  Shape shape = array.shape();
  shape.resize(shape.size() + rest_.rank() - *insert_at_, 1);
  return array.reshape(shape);
}

Array Subscript::positions() const {
  if (!has_arrays_) return lazy_positions(device_.context(), rest_);
  if (rest_.rank() == 0) return *offsets_ + rest_.offset;
  Layout others = rest_;
  for (std::size_t d = 0; d < offsets_->ndim(); ++d) {
    others.shape.insert(*insert_at_, 1);
    others.strides.insert(*insert_at_, 0);
  }
  return moved_positions(spread(*offsets_), others);
}

Subscript::Findings Subscript::check(bool is_preview, std::vector<Array> extra) const {
  const std::size_t extras = extra.size();
  std::vector<Bounds> bounds;
  std::vector<std::size_t> measured, axes;
  for (const auto& [indices, axis] : checks_) {
    // Where there is a pass anyway, a loop's later rounds keep the kernel of its first.
    bounds.push_back(bounds_of(indices, /*remembers=*/extras == 0));
    if (indices.size() == 0 || bounds.back().are_within(-source_.shape[axis], source_.shape[axis] - 1))
      continue;
    extra.insert(extra.end(), {min(indices), max(indices)});
    measured.push_back(bounds.size() - 1);
    axes.push_back(axis);
  }
  const auto found = std::make_shared<std::vector<Scalar>>();
  if (is_preview) preview(extra);
  if (!extra.empty()) {
    read_back(extra, [=, shape = source_.shape](std::span<const Scalar> items) {
      for (std::size_t k = 0; k < axes.size(); ++k) {
        const Scalar &least = items[extras + 2 * k], &greatest = items[extras + 2 * k + 1];
        const std::int64_t extent = shape[axes[k]];
        if (least.as<double>() < -double(extent)) refuse_index(least, axes[k], extent);
        if (greatest.as<double>() >= double(extent)) refuse_index(greatest, axes[k], extent);
      }
      found->assign(items.begin(), items.end());
    });
  }
  if (runtime::current_tape()) return {source_.bounds().first, source_.bounds().second};
  for (std::size_t k = 0; k < measured.size(); ++k) {
    bounds[measured[k]] = {(*found)[extras + 2 * k].as<double>(), (*found)[extras + 2 * k + 1].as<double>()};
    note_bounds(checks_[measured[k]].indices, bounds[measured[k]]);
  }
  Layout reached = has_mask_ ? source_ : rest_;
  for (std::size_t k = 0; k < checks_.size() && !has_mask_; ++k) {
    if (checks_[k].indices.size() == 0) continue;
    const std::size_t axis = checks_[k].axis;
    const auto [least, greatest] = bounds[k].low < 0 ? Bounds{0, double(source_.shape[axis] - 1)} : bounds[k];
    reached.shape.push_back(std::int64_t(greatest - least) + 1);
    reached.strides.push_back(source_.strides[axis]);
    reached.offset += std::int64_t(least) * source_.strides[axis];
  }
  found->erase(found->begin() + std::ptrdiff_t(extras), found->end());
  return {reached.bounds().first, reached.bounds().second, *found};
}

}  // namespace isokern::detail
