#include "primitives/iteration.hpp"

#include <cstdlib>
#include <cstring>

#include "primitives/arithmetic.hpp"

namespace isokern::primitives {
namespace {

using codegen::Binding;
using Source = Binding::Source;

bool has_place(const Operand& operand) { return operand.source >= Source::item; }

}  // namespace

std::int64_t stride_along(const Operand& operand, const Shape& shape, std::size_t axis) {
  if (!has_place(operand)) return 0;
  const Layout& layout = *operand.layout;
  const std::size_t missing = shape.size() - layout.rank();
  return axis < missing || layout.shape[axis - missing] == 1 ? 0 : layout.strides[axis - missing];
}

Iteration::Iteration(runtime::Context& context, const codegen::Translation& translation, Operands operands,
                     const Shape& shape)
    : context_(context), translation_(translation), operands_(operands) {
  survey();
  std::size_t leader = 0;
  while (leader < operands.size() && !is_written(leader)) ++leader;
  const auto weight = [&](std::size_t axis) {
    return leader < operands.size() ? std::abs(stride_along(operands[leader], shape, axis)) : 0;
  };
  Shape order;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    std::size_t at = order.size();
    while (at > 0 && weight(order[at - 1]) < weight(axis)) --at;
    order.insert(at, std::int64_t(axis));
  }
  for (std::int64_t axis : order) add_axis(shape, axis, 0);
  close_group(0, true);

  // Tiles cover the last two dimensions, so a transposed operand's consecutive one belongs among them.
  const int last = rank() - 1;
  for (std::size_t k = 0; last > 1 && k < operands.size() && !transposes(); ++k) {
    for (int d = 0; d < last - 1 && operands[k].source == Source::item && std::abs(stride(k, last)) > 1;
         ++d) {
      if (stride(k, d) != 1) continue;
      std::swap(extents_[d], extents_[last - 1]);
      std::int64_t* row = &strides_[d * operands.size()];
      std::swap_ranges(row, row + operands.size(), &strides_[(last - 1) * operands.size()]);
      break;
    }
  }
}

Iteration::Iteration(runtime::Context& context, const codegen::Translation& translation, Operands operands,
                     const Shape& shape, AxisMask along)
    : context_(context), translation_(translation), operands_(operands) {
  survey();
  for (const bool second : {false, true}) {
    kept_rank_ = int(extents_.size());
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (bool(along >> axis & 1) == second) add_axis(shape, axis, kept_rank_);
    }
    close_group(kept_rank_, second);
  }
}

void Iteration::turn(int past) {
  const std::size_t count = operands_.size();
  std::rotate(extents_.end() - past - 1, extents_.end() - past, extents_.end());
  std::rotate(strides_.end() - (past + 1) * count, strides_.end() - past * count, strides_.end());
}

std::size_t Iteration::item_bytes(std::size_t operand) const {
  return translation_.parameters[operand].dtype.size();
}

bool Iteration::is_written(std::size_t operand) const {
  return operands_[operand].source == Source::item && translation_.parameters[operand].written;
}

void Iteration::survey() {
  for (std::size_t k = 0; k < operands_.size(); ++k) {
    if (operands_[k].source == Source::item || operands_[k].draw)
      largest_item_ = std::max(largest_item_, item_bytes(k));
    if (operands_[k].draw) largest_group_ = std::max(largest_group_, operands_[k].draw->group);
  }
}

void Iteration::add_axis(const Shape& shape, std::size_t axis, std::size_t group_start) {
  if (shape[axis] == 1) return;
  const std::size_t count = operands_.size(), row = strides_.size();
  strides_.resize(row + count);
  bool continues = extents_.size() > group_start;
  for (std::size_t k = 0; k < count; ++k) {
    strides_[row + k] = stride_along(operands_[k], shape, axis);
    continues = continues && strides_[row - count + k] == strides_[row + k] * shape[axis];
  }
  if (continues) {
    std::copy_n(&strides_[row], count, &strides_[row - count]);
    strides_.resize(row);
    extents_.back() *= shape[axis];
  } else {
    extents_.push_back(shape[axis]);
  }
}

// A single item takes the form of a contiguous array, so that it needs no kernel of its own.
void Iteration::close_group(std::size_t group_start, bool innermost) {
  if (extents_.size() == group_start) {
    extents_.push_back(1);
    for (const Operand& operand : operands_) strides_.push_back(innermost && has_place(operand));
  }
  form_.rank = int(extents_.size());
}

std::int64_t Iteration::items(int first, int last) const {
  std::int64_t product = 1;
  for (int d = first; d < last; ++d) product *= extents_[d];
  return product;
}

bool Iteration::gathers() const {
  return std::ranges::count(operands_, Source::pointer, &Operand::source) > 0;
}

std::size_t Iteration::gathered_neighbour_bytes() const {
  std::size_t largest = 0;
  bool are_neighbours = false;
  for (std::size_t k = 0; k < operands_.size(); ++k) {
    if (operands_[k].source == Source::pointer) largest = std::max(largest, item_bytes(k));
    are_neighbours |= operands_[k].source == Source::index && stride(k, rank() - 1) == 1;
  }
  return are_neighbours ? largest : 0;
}

bool Iteration::stores_skip() const {
  for (std::size_t k = 0; k < operands_.size(); ++k) {
    if (is_written(k) && std::abs(stride(k, rank() - 1)) > 1) return true;
  }
  return false;
}

std::int64_t Iteration::step_bytes(int d) const {
  constexpr std::int64_t line = 64;
  const bool has_gathers = gathers();
  std::int64_t bytes = 0;
  for (std::size_t k = 0; k < operands_.size(); ++k) {
    const bool is_position = operands_[k].source == Source::index && has_gathers;
    if (operands_[k].source != Source::item && !operands_[k].draw && !is_position) continue;
    bytes += std::min(line, std::abs(stride(k, d)) * std::int64_t(is_position ? 2 : item_bytes(k)));
  }
  return bytes;
}

bool Iteration::is_transposed(std::size_t k) const {
  return rank() > 1 && operands_[k].source == Source::item && std::abs(stride(k, rank() - 1)) > 1 &&
         stride(k, rank() - 2) == 1;
}

bool Iteration::transposes() const {
  for (std::size_t k = 0; k < operands_.size(); ++k) {
    if (is_transposed(k)) return true;
  }
  return false;
}

int Iteration::streams() const {
  int count = 0;
  for (auto at = operands_.begin(); at != operands_.end(); ++at) {
    count += at->buffer &&
             std::none_of(operands_.begin(), at, [&](const Operand& x) { return x.buffer == at->buffer; });
  }
  return count;
}

std::size_t Iteration::largest_moving_item_bytes() const {
  std::size_t largest = 0;
  for (std::size_t k = 0; k < operands_.size(); ++k) {
    if ((operands_[k].source == Source::item || operands_[k].draw) && stride(k, rank() - 1) != 0)
      largest = std::max(largest, item_bytes(k));
  }
  return largest ? largest : largest_item_;
}

std::size_t Iteration::largest_skip_bytes() const {
  std::size_t largest = 0;
  for (std::size_t k = 0; k < operands_.size(); ++k) {
    const std::size_t step = std::abs(stride(k, rank() - 1));
    if (operands_[k].source == Source::item && step > 1) largest = std::max(largest, step * item_bytes(k));
  }
  return largest;
}

int Iteration::interleaved_results() const {
  int count = 0;
  std::size_t first = 0;
  for (std::size_t k = 0; k < translation_.parameters.size(); ++k) {
    if (!translation_.parameters[k].written) continue;
    if (count == 0) first = k;
    if (!translation_.is_generated || !is_written(k) || operands_[k].buffer != operands_[first].buffer ||
        operands_[k].layout->offset != operands_[first].layout->offset + count++ ||
        translation_.parameters[k].dtype != translation_.parameters[first].dtype)
      return 0;
    for (int d = 0; d < rank(); ++d) {
      if (stride(k, d) != stride(first, rank() - 1) * items(d + 1, rank())) return 0;
    }
  }
  // An item that is read too has one name for both.
  const auto is_read = [&](const Operand& x) { return x.buffer == operands_[first].buffer; };
  return count == stride(first, rank() - 1) && std::ranges::count_if(operands_, is_read) == count ? count : 0;
}

bool Iteration::is_aligned(std::size_t k, int run) const {
  const Operand& operand = operands_[k];
  if (stride(k, rank() - 1) != 1 || (operand.source != Source::item && !operand.draw)) return false;
  if (operand.draw && run % operand.draw->group != 0) return false;
  const std::size_t unit = operand.draw ? 1 : item_bytes(k);
  std::size_t bits = operand.layout->offset * unit + (operand.buffer ? operand.buffer->address() : 0);
  for (int d = 0; d < rank() - 1; ++d) bits |= stride(k, d) * unit;
  return bits % (operand.draw ? operand.draw->group : codegen::run_alignment(unit, run)) == 0;
}

bool Iteration::runs_are_aligned(int run) const {
  for (std::size_t k = 0; k < operands_.size(); ++k) {
    if (operands_[k].source == Source::item && stride(k, rank() - 1) == 1 && !is_aligned(k, run))
      return false;
  }
  return true;
}

// Half of an int's range is left for the tiles that overhang.
bool Iteration::fits_ints() const {
  std::int64_t farthest = 1;
  for (const std::int64_t extent : extents_)
    farthest = std::int64_t(std::min<std::size_t>(saturating_product(farthest, extent | !extent), INT32_MAX));
  for (std::size_t k = 0; k < operands_.size(); ++k) {
    std::uint64_t reach = 0;
    for (int d = 0; d < rank(); ++d)
      reach += std::min<std::size_t>(saturating_product(std::abs(stride(k, d)), extent(d)), INT32_MAX);
    farthest = std::max(farthest, std::int64_t(reach));
  }
  return farthest <= 1 << 30;
}

void Iteration::bind(std::size_t k, bool share_buffers) {
  const Operand& operand = operands_[k];
  Binding& binding = bindings_[k];
  binding.source = operand.source;
  binding.draw = operand.draw;
  if (operand.buffer) {
    binding.buffer = share_buffers
                         ? std::find(buffers_.begin(), buffers_.end(), operand.buffer) - buffers_.begin()
                         : buffers_.size();
    if (binding.buffer == buffers_.size()) buffers_.push_back(operand.buffer);
  }
  if (!has_place(operand)) return;

  const std::int64_t step = stride(k, form_.fast);
  binding.step = step == 1 ? Binding::Step::one : step == 0 ? Binding::Step::zero : Binding::Step::any;
  if (context_.is_cpu() && kept_rank_ == 0 && !stated_ && operand.source == Source::item && !is_written(k) &&
      is_transposed(k)) {
    binding.step = Binding::Step::across;
  }
  binding.aligned = !context_.is_cpu() && form_.run > 1 && is_aligned(k, form_.run);
  binding.strides = form_.stride_sets;
  for (std::size_t j = k; j-- > 0;) {
    bool same_strides = has_place(operands_[j]);
    for (int d = 0; same_strides && d < rank(); ++d) same_strides = stride(j, d) == stride(k, d);
    if (!same_strides) continue;
    binding.strides = bindings_[j].strides;
    // Two names for one item share one private copy, so that a write through one shows through the other.
    if (operand.source == Source::item && operands_[j].buffer == operand.buffer &&
        operands_[j].layout->offset == operand.layout->offset &&
        translation_.parameters[j].dtype == translation_.parameters[k].dtype) {
      binding.same_as = j;
    }
  }
  if (binding.strides != form_.stride_sets) return;
  ++form_.stride_sets;
  for (int d = 0; d < rank(); ++d) values_.push_back(stride(k, d));
  for (int back = 0; back < codegen::Form::stated_dimensions && stated_; ++back) {
    const std::int64_t own = back < stated_ ? stride(k, form_.fast - back) : INT8_MAX;
    known_strides_.push_back(std::abs(own) <= (stated_ > 2 ? 16 : 8) ? std::int8_t(own)
                                                                     : codegen::Form::unknown);
  }
}

void Iteration::pack_scalars() {
  std::size_t end = values_.size() * sizeof(std::int64_t), alignment = sizeof(std::int64_t);
  for (std::size_t k = 0; k < operands_.size(); ++k) {
    if (operands_[k].source != Source::scalar) continue;
    const DType dtype = translation_.parameters[k].dtype;
    const std::size_t at = (end + dtype.alignment() - 1) & -dtype.alignment();
    alignment = std::max(alignment, dtype.alignment());
    end = at + dtype.size();
    if (operands_[k].variable) varying_.push_back({at, operands_[k].variable});
    values_.resize((end + 7) / 8);
    std::memcpy(reinterpret_cast<char*>(values_.data()) + at, operands_[k].value, dtype.size());
  }
  value_bytes_ = (end + alignment - 1) & -alignment;
  values_.resize(value_bytes_ / 8);
}

// `values_` is laid out as the `ik_values` of codegen/glue.cpp.
void Iteration::settle(int fast, int run) {
  form_.fast = fast;
  form_.run = run;
  form_.constants = {constants_.data(), constants_.size()};
  values_.resize(number_count_ + 1);
  values_.append(extents_.data(), extents_.size());
  for (int d = 0; form_.has_int_sizes && d < rank(); ++d) values_.push_back(d ? inverse_of(extent(d)) : 0);
  bindings_.resize(operands_.size());
  // Few operands never share a pointer, or one kernel would compile again for views of one array.
  const bool share_buffers = operands_.size() > 12;
  for (std::size_t k = 0; k < operands_.size(); ++k) bind(k, share_buffers);
  for (std::size_t k = 0; k < operands_.size(); ++k) {
    const Operand& operand = operands_[k];
    // Given in items, an offset into memory would be added anew for each load.
    const bool is_in_memory = operand.source == Source::item || operand.source == Source::pointer;
    if (operand.layout)
      values_.push_back(operand.layout->offset * std::int64_t(is_in_memory ? item_bytes(k) : 1));
    if (operand.source == Source::pointer) values_.push_back(operand.layout->size());
    if (operand.draw && operand.variable)
      varying_.push_back({values_.size() * sizeof(std::int64_t), operand.variable});
    if (operand.draw)
      values_.append(static_cast<const std::int64_t*>(operand.value), codegen::draw_key_words);
  }
  pack_scalars();
  form_.bindings = {bindings_.data(), bindings_.size()};
  form_.known_strides = {known_strides_.data(), known_strides_.size()};
  form_.buffers = int(buffers_.size());
  const std::size_t extra_buffers =
      std::ranges::count(form_.names.buffers, ',') + 1 + 2 * form_.names.results;
  form_.values_in_memory =
      value_bytes_ + 8 * (buffers_.size() + extra_buffers) > context_.limits().argument_bytes;

  static_assert(std::has_unique_object_representations_v<Binding>);
  const int head[] = {run, rank(), kept_rank_, fast, form_.values_in_memory + 2 * form_.has_int_sizes};
  key_.append(reinterpret_cast<const char*>(head), sizeof head);
  key_.append(reinterpret_cast<const char*>(constants_.data()), constants_.size() * sizeof(int));
  key_.append(reinterpret_cast<const char*>(bindings_.data()), bindings_.size() * sizeof(Binding));
  key_.append(reinterpret_cast<const char*>(known_strides_.data()), known_strides_.size());
}

bool Iteration::add_result(runtime::Buffer& result) {
  const runtime::Memory* const mirror = result.make_mirror();
  results_.push_back(runtime::argument_for(&result));
  results_.push_back(mirror ? runtime::LaunchArgument{runtime::LaunchArgument::Kind::memory, mirror}
                            : results_.back());
  return mirror;
}

void Iteration::submit(const runtime::Kernel& kernel, const runtime::LaunchShape& shape,
                       std::span<const runtime::Buffer* const> extra_buffers) {
  detail::SmallVector<runtime::LaunchArgument, 16> arguments;
  std::optional<runtime::Buffer> spilled;
  if (form_.values_in_memory) {
    context_.queue.upload(spilled.emplace(context_, value_bytes_), 0, values_.data(), value_bytes_, varying_);
    arguments.push_back(runtime::argument_for(&*spilled));
  } else {
    arguments.push_back(
        {runtime::LaunchArgument::Kind::value, values_.data(), value_bytes_, nullptr, &varying_});
  }
  for (const runtime::Buffer* buffer : buffers_) arguments.push_back(runtime::argument_for(buffer));
  for (const runtime::Buffer* buffer : extra_buffers) arguments.push_back(runtime::argument_for(buffer));
  arguments.append(results_.data(), results_.size());
  kernel.launch(shape, {arguments.data(), arguments.size()});
}

}  // namespace isokern::primitives
