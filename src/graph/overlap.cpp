#include "graph/overlap.hpp"

namespace isokern::detail {

void map_around(const Shape& shape, const Box& middle, primitives::Operands operands,
                const std::function<void(primitives::Operands, const Shape&)>& launch,
                const std::function<void(bool)>& wait) {
  std::vector<Layout> layouts(operands.size());
  const auto run_box = [&](const Box& box) {
    if (box.empty()) return;
    primitives::OperandList parts(operands.data(), operands.data() + operands.size());
    for (std::size_t k = 0; k < parts.size(); ++k) {
      if (parts[k].source < primitives::Operand::Source::item) continue;
      layouts[k] = parts[k].layout->narrowed(box);
      parts[k].layout = &layouts[k];
    }
    launch({parts.data(), parts.size()}, box.extents());
  };
  run_box(middle);
  Box done = middle;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    if (axis + 2 >= shape.size()) wait(/*last_axis_only=*/axis > 0 && axis + 1 == shape.size());
    Box before = done, after = done;
    before.high[axis] = middle.low[axis], before.low[axis] = done.low[axis] = 0;
    after.low[axis] = middle.high[axis], after.high[axis] = done.high[axis] = shape[axis];
    run_box(before);
    run_box(after);
  }
}

}  // namespace isokern::detail
