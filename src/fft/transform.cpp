// Brings any transform into the form that the libraries take, and keeps their plans.
#include "fft/transform.hpp"

#include <pthread.h>

#include <algorithm>

#include "core/dtype_traits.hpp"
#include "core/lru_cache.hpp"
#include "core/shared_library.hpp"
#include "graph/evaluate.hpp"
#include "graph/exports.hpp"
#include "graph/writes.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/views.hpp"
#include "runtime/strict.hpp"

namespace isokern::fft {
namespace {

constexpr std::size_t plans_kept = 32, most_axes = 3, alignment = 32;

std::unique_ptr<Plan> make_plan(const Problem& problem, Device device, void* in, void* out) {
  if (device.kind() == DeviceKind::cpu) return plan_with_fftw(problem, in, out);
  if (device.kind() == DeviceKind::cuda) return plan_with_cufft(problem, device);
  const SharedLibrary library(
      {own_library("libisokern_vkfft.so")},
      "FFTs on OpenCL need libvkfft-dev and ocl-icd-opencl-dev when isokern is built");
  decltype(&isokern_plan_with_vkfft) plan_with_vkfft = nullptr;
  library.bind(plan_with_vkfft, "isokern_plan_with_vkfft");
  return std::unique_ptr<Plan>(plan_with_vkfft(problem, device));
}

using Plans = LruCache<std::unique_ptr<Plan>>;

// A forked child starts afresh: it can neither run nor destroy its parent's plans.
Plans& plans() {
  static Plans* const kept = [] {
    pthread_atfork(nullptr, nullptr, [] { new (&plans()) Plans(plans_kept); });
    return new Plans(plans_kept);
  }();
  return *kept;
}

// False if the library has no such transform.
bool run(const Problem& problem, const Array& from, const Array& to) {
  const Device device = from.device();
  const runtime::View in = problem.kind == Kind::to_real ? detail::writable(from) : detail::readable(from),
                      out = detail::writable(to);
  detail::ExportGuard exports;
  exports.add(*detail::handle_of(from).storage);
  const std::string key = cat(device.name(), " ", cpu_threads(), " ", int(problem.kind), " ",
                              problem.is_double, to_string(problem.sizes), problem.batch);
  const auto plan = plans().get(key, [&] {
    device.synchronize();  // The plan that this one displaces may still be running.
    return std::make_shared<std::unique_ptr<Plan>>(
        make_plan(problem, device, in.buffer->memory(), out.buffer->memory()));
  });
  if (!*plan) return false;
  device.context().queue.call({{in.buffer.get(), out.buffer.get()}},
                              [plan](runtime::Memories memories) { (*plan)->run(memories[0], memories[1]); });
  return true;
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

Array real_through_complex(const Array& a, Kind kind, const Shape& axes, std::int64_t length) {
  const std::int64_t last = axes.back();
  if (kind == Kind::from_real) {
    const Array all = transform(a.astype(promote_types(a.dtype(), complex64)), Kind::forward, axes);
    return slice_axis(all, last, {0, length / 2 + 1}).copy();
  }
  const Array half = transform(a, Kind::backward, Shape(axes.begin(), axes.end() - 1));
  const Array negative = conj(flip(slice_axis(half, last, {1, (length + 1) / 2}), Shape{last}));
  return transform(concatenate({half, negative}, last), Kind::backward, {last}).real().copy();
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
  if (to.size() == 0) return to.transpose(back);
  from = kind == Kind::to_real ? from.copy() : plain(from);
  if (kind == Kind::to_real && a.device().kind() != DeviceKind::cpu) drop_unreal_part(from, problem);
  return run(problem, from, to) ? to.transpose(back) : real_through_complex(a, kind, axes, length);
}

}  // namespace

Array transform(const Array& a, Kind kind, const Shape& axes, std::int64_t length) {
  runtime::refuse_if_strict("FFTs run in the vendors' libraries, so their bits depend on the device");
  const bool is_real = kind == Kind::from_real || kind == Kind::to_real;
  if (kind == Kind::from_real) length = a.shape()[axes.back()];
  if (is_real && length == 1) return real_through_complex(a, kind, axes, length);
  Shape wide;
  for (const std::int64_t axis : axes) {
    if (a.shape()[axis] > 1 || (is_real && axis == axes.back())) wide.push_back(axis);
  }
  if (wide.empty()) return a.copy();
  if (wide.size() <= most_axes) return transform_at_once(a, kind, wide, length);
  const Shape first(wide.begin(), wide.end() - most_axes), last(wide.end() - most_axes, wide.end());
  if (kind == Kind::to_real) return transform(transform(a, Kind::backward, first), kind, last, length);
  return transform(transform(a, kind, last), kind == Kind::backward ? kind : Kind::forward, first);
}

}  // namespace isokern::fft
