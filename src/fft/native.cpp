// Brings any transform into the form that the vendors' libraries take, and keeps their plans.
#include <pthread.h>

#include <algorithm>

#include "core/dtype_traits.hpp"
#include "core/lru_cache.hpp"
#include "core/text.hpp"
#include "fft/plan.hpp"
#include "graph/evaluate.hpp"
#include "graph/exports.hpp"
#include "graph/writes.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/views.hpp"

namespace isokern::fft {
namespace {

constexpr std::size_t plans_kept = 32, most_axes = 3, alignment = 32;

using Plans = LruCache<Plan>;

// A forked child starts afresh: it can neither run nor destroy its parent's plans.
Plans& plans() {
  static Plans* const kept = [] {
    pthread_atfork(nullptr, nullptr, [] { new (&plans()) Plans(plans_kept); });
    return new Plans(plans_kept);
  }();
  return *kept;
}

void run(const Problem& problem, const Array& from, const Array& to) {
  const Device device = from.device();
  const runtime::View in = problem.kind == Kind::to_real ? detail::writable(from) : detail::readable(from),
                      out = detail::writable(to);
  detail::ExportGuard exports;
  exports.add(*detail::handle_of(from).storage);
  const std::string key = cat(device.name(), " ", cpu_threads(), " ", int(problem.kind), " ",
                              problem.is_double, to_string(problem.sizes), problem.batch);
  const auto plan = plans().get(key, [&] {
    device.synchronize();  // The plan that this one displaces may still be running.
    return device.kind() == DeviceKind::cpu
               ? plan_with_fftw(problem, in.buffer->memory(), out.buffer->memory())
               : plan_with_cufft(problem, device);
  });
  device.context().queue.call({{in.buffer.get(), out.buffer.get()}},
                              [plan](runtime::Memories memories) { plan->run(memories[0], memories[1]); });
}

// Contiguous from the aligned start of a buffer.
Array plain(const Array& a) {
  if (!a.is_contiguous()) return a.copy();
  const runtime::View view = detail::readable(a);
  return view.byte_offset() == 0 && view.buffer->address() % alignment == 0 ? a : a.copy();
}

// The items at the negated frequencies.
Array mirrored(Array a, const Shape& axes) {
  for (const std::int64_t axis : axes) a = roll(flip(a, Shape{axis}), 1, axis);
  return a;
}

// FFTW, like NumPy, ignores the part of the first and the Nyquist plane that no real signal has. On a GPU it
// would leak into the result.
void drop_unreal_part(const Array& spectrum, const Problem& problem) {
  const std::int64_t length = problem.sizes.back(), last = std::int64_t(spectrum.ndim()) - 1;
  const Array planes = slice_axis(spectrum, last, {.step = length % 2 == 0 ? length / 2 : length});
  Shape others;
  for (std::size_t k = 1; k < problem.sizes.size(); ++k) others.push_back(last - std::int64_t(k));
  planes.assign((planes + conj(mirrored(planes, others))) * 0.5);
}

// The transformed axes go last. Among the others, and among themselves, they keep their order in memory.
Shape order_for(const Array& a, const Shape& axes, bool is_real) {
  Shape order;
  for (std::size_t axis = 0; axis < a.ndim(); ++axis) order.push_back(std::int64_t(axis));
  const auto place = [&](std::int64_t axis) {
    const bool is_transformed = std::find(axes.begin(), axes.end(), axis) != axes.end();
    return std::pair(is_real && axis == axes.back() ? 2 : int(is_transformed), -a.strides()[axis]);
  };
  std::stable_sort(order.begin(), order.end(),
                   [&](std::int64_t x, std::int64_t y) { return place(x) < place(y); });
  return order;
}

Array transform_at_once(const Array& a, Kind kind, const Shape& axes, std::int64_t length) {
  Problem problem{kind, by_precision(a.dtype(), false, true), {}, 1};
  const Shape order = order_for(a, axes, problem.is_real());
  Array from = a.transpose(order);
  Shape shape = from.shape(), back = order;
  if (kind == Kind::to_real) shape.back() = length;
  for (std::size_t k = 0; k < order.size(); ++k) {
    back[order[k]] = std::int64_t(k);
    if (k + axes.size() < order.size()) {
      problem.batch *= shape[k];
    } else {
      problem.sizes.push_back(shape[k]);
    }
  }
  if (kind == Kind::from_real) shape.back() = length / 2 + 1;
  const Array to = empty(
      shape, kind == Kind::to_real ? a.dtype().element() : promote_types(a.dtype(), complex64), a.device());
  from = kind == Kind::to_real ? from.copy() : plain(from);
  if (kind == Kind::to_real && a.device().kind() != DeviceKind::cpu) drop_unreal_part(from, problem);
  run(problem, from, to);
  return to.transpose(back);
}

}  // namespace

Array native_transform(const Array& a, Kind kind, const Shape& axes, std::int64_t length) {
  const bool is_real = primitives::fft::is_real(kind);
  if (kind == Kind::from_real) length = a.shape()[axes.back()];
  Shape wide;
  for (const std::int64_t axis : axes) {
    if (a.shape()[axis] > 1 || (is_real && axis == axes.back())) wide.push_back(axis);
  }
  if (wide.empty()) return a.copy();
  if (wide.size() <= most_axes) return transform_at_once(a, kind, wide, length);
  const Shape first(wide.begin(), wide.end() - most_axes), last(wide.end() - most_axes, wide.end());
  if (kind == Kind::to_real)
    return native_transform(native_transform(a, Kind::backward, first), kind, last, length);
  return native_transform(native_transform(a, kind, last), kind == Kind::backward ? kind : Kind::forward,
                          first);
}

}  // namespace isokern::fft
