#include "primitives/walk.hpp"

#include <cstring>

namespace isokern::primitives {

Walk::Walk(Operands operands, const Shape& shape, const Shape& axes) : operands_(operands.size()) {
  for (const std::int64_t axis : axes) {
    size_ *= shape[axis];
    if (shape[axis] == 1) continue;
    const std::size_t row = strides_.size();
    bool continues = row > 0;
    for (std::size_t k = 0; k < operands_; ++k) {
      strides_.push_back(stride_along(operands[k], shape, axis));
      continues = continues && strides_[row - operands_ + k] == strides_.back() * shape[axis];
    }
    if (continues) {
      std::copy_n(&strides_[row], operands_, &strides_[row - operands_]);
      strides_.resize(row);
      extents_.back() *= shape[axis];
    } else {
      extents_.push_back(shape[axis]);
    }
  }
  if (!extents_.empty()) return;
  extents_.push_back(1);
  strides_.resize(operands_, 1);
}

Walk Walk::in_order_of(std::size_t leader, Operands operands, const Shape& shape) {
  const auto weight = [&](std::size_t axis) { return std::abs(stride_along(operands[leader], shape, axis)); };
  Shape axes;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    std::size_t at = axes.size();
    while (at > 0 && weight(axes[at - 1]) < weight(axis)) --at;
    axes.insert(at, std::int64_t(axis));
  }
  return {operands, shape, axes};
}

void move_items(void* to, std::int64_t to_step, const void* from, std::int64_t from_step, std::int64_t count,
                std::int64_t bytes) {
  if (to_step == 1 && from_step == 1) {
    std::memcpy(to, from, count * bytes);
    return;
  }
  char* const out = static_cast<char*>(to);
  // A long fill doubles what it has.
  const std::int64_t single = to_step == 1 && from_step == 0 && count > 64 ? 32 : count;
  with_item_size(bytes, [=](auto size) {
    for (std::int64_t j = 0; j < single; ++j)
      std::memcpy(out + j * to_step * size, static_cast<const char*>(from) + j * from_step * size, size);
  });
  for (std::int64_t done = single; done < count; done *= 2)
    std::memcpy(out + done * bytes, out, std::min(done, count - done) * bytes);
}

}  // namespace isokern::primitives
