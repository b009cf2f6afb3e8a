#include "graph/bounds.hpp"

#include <algorithm>
#include <cmath>

#include "graph/capture.hpp"
#include "graph/operation.hpp"
#include "graph/survey.hpp"

namespace isokern::detail {
namespace {

constexpr Bounds unbounded = {-HUGE_VAL, HUGE_VAL};
constexpr double greatest_exact = 0x1p52;
constexpr std::size_t most_noted_views = 8;

// The ends of 64-bit integers are not exact, and count as infinite.
Bounds bounds_of(DType dtype) {
  if (dtype == bool_) return {0, 255};  // A view may hold any byte.
  if (!dtype.is_integer()) return unbounded;
  const double count = dtype.size() == 8 ? HUGE_VAL : std::ldexp(1, 8 * int(dtype.size()));
  return dtype.kind() == DType::Kind::signed_int ? Bounds{-count / 2, count / 2 - 1} : Bounds{0, count - 1};
}

Bounds joined(Bounds a, Bounds b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }

// Of integers that wrap unless they fit.
Bounds fitted(Bounds exact, DType dtype) {
  const Bounds all = bounds_of(dtype);
  const bool fits =
      exact.low >= std::max(all.low, -greatest_exact) && exact.high <= std::min(all.high, greatest_exact);
  return fits ? exact : all;
}

Bounds converted(Bounds bounds, DType from, DType to) {
  if (from == to) return bounds;
  if (!to.is_integer() || !(from.is_integer() || from.is_real() || from == bool_)) return bounds_of(to);
  if (from.is_real())
    return fitted(joined({std::trunc(bounds.low), std::trunc(bounds.high)}, {0, 0}), to);  // NaN gives 0.
  return from.size() < to.size() && bounds.low >= 0 ? bounds : fitted(bounds, to);
}

Bounds result_of(std::string_view name, DType dtype, Bounds a, Bounds b) {
  if (name == "minimum") return {std::min(a.low, b.low), std::min(a.high, b.high)};
  if (name == "maximum") return {std::max(a.low, b.low), std::max(a.high, b.high)};
  if (name == "where") return joined(a, b);
  if (name == "floor" || name == "ceil" || name == "trunc" || name == "rint")
    return {std::floor(a.low), std::ceil(a.high)};
  if (!dtype.is_integer()) return unbounded;
  if (name == "remainder" && b.low >= 0) return fitted({0, std::max(b.high - 1, 0.0)}, dtype);
  if (name == "bitwise_and" && (a.low >= 0 || b.low >= 0))
    return {0, std::min(a.low >= 0 ? a.high : HUGE_VAL, b.low >= 0 ? b.high : HUGE_VAL)};
  if (name == "add") return fitted({a.low + b.low, a.high + b.high}, dtype);
  if (name == "subtract") return fitted({a.low - b.high, a.high - b.low}, dtype);
  if (a.low >= 0 && b.low >= 0 && name == "multiply") return fitted({a.low * b.low, a.high * b.high}, dtype);
  if (a.low >= 0 && b.low >= 1 && name == "floor_divide")
    return fitted({0, std::floor(a.high / b.low)}, dtype);
  return bounds_of(dtype);
}

bool can_remember(const Storage& storage) {
  return storage.is_ready() && !storage.exported && !storage.is_lent && !storage.origin;
}

// Needs the graph's lock.
class Search {
 public:
  explicit Search(bool remembers) : remembers_(remembers) {}

  Bounds of_items(const Storage& storage, DType dtype, const Layout& view) {
    if (!(dtype.is_integer() || dtype.is_real()) || dtype != storage.dtype) return bounds_of(dtype);
    if (!storage.is_ready()) return --visits_left_ > 0 ? of_recipe(storage) : bounds_of(dtype);
    // A replay would meet other items, in all but what the recorded function makes itself.
    const std::uint64_t tape = current_tape_id();
    if (!can_remember(storage) || (tape && storage.notes.tape != tape)) return bounds_of(dtype);
    for (const Storage::NotedBounds& noted : storage.noted_bounds) {
      if ((noted.is_derived || (remembers_ && !tape)) && noted.edition == storage.buffer()->edition() &&
          (noted.view == view || noted.view == storage.layout))
        return {noted.low, noted.high};
    }
    return bounds_of(dtype);
  }

 private:
  Bounds of_input(const Input& input) {
    if (input.storage)
      return converted(of_items(*input.storage, input.dtype, input.layout()), input.dtype,
                       input.converted_to);
    if (!input.dtype.is_integer() && !input.dtype.is_real()) return bounds_of(input.dtype);
    const auto number = Scalar(input.dtype, input.number.data()).as<double>();
    return std::abs(number) <= greatest_exact ? Bounds{number, number} : bounds_of(input.dtype);
  }

  Bounds of_recipe(const Storage& storage) {
    const Recipe& recipe = storage.recipe();
    const Inputs& inputs = recipe.inputs;
    if (storage.size == 0 || storage.notes.is_withdrawn) return bounds_of(storage.dtype);
    switch (recipe.kind) {
      case Recipe::Kind::copy: return of_input(inputs[0]);
      case Recipe::Kind::index: {
        const auto [first, end] = inputs[0].view->bounds();
        return fitted({double(first), double(end - 1)}, int64);
      }
      case Recipe::Kind::join: {
        Bounds all = of_input(inputs[0]);
        for (const Input& input : std::span(inputs).subspan(1)) all = joined(all, of_input(input));
        return all;
      }
      case Recipe::Kind::operation:
        if (recipe.operation->preamble || inputs[0].converted_to != storage.dtype) break;
        return result_of(recipe.operation->name, storage.dtype, of_input(inputs[0]),
                         inputs.size() > 1 ? of_input(inputs[1]) : unbounded);
      case Recipe::Kind::fold:
        if (recipe.fold.needs_index()) return {0, double(fold_length(recipe) - 1)};
        break;
      default: break;
    }
    return bounds_of(storage.dtype);
  }

  bool remembers_;
  int visits_left_ = 64;
};

}  // namespace

Bounds bounds_of(const Array& array, bool remembers) {
  const Handle& handle = handle_of(array);
  const std::lock_guard lock(graph_lock());
  return Search(remembers).of_items(*handle.storage, handle.dtype, handle.layout);
}

void note_bounds(const Array& array, Bounds bounds) {
  const Handle& handle = handle_of(array);
  Storage& storage = *handle.storage;
  if (!can_remember(storage) || current_tape_id() || handle.dtype != storage.dtype) return;
  const std::lock_guard lock(graph_lock());
  std::vector<Storage::NotedBounds>& all = storage.noted_bounds;
  const std::uint64_t edition = storage.buffer()->edition();
  std::erase_if(all, [&](const auto& noted) {
    return noted.edition != edition || (!noted.is_derived && noted.view == handle.layout);
  });
  // What was measured is the narrowest, so it comes first.
  if (all.size() < most_noted_views)
    all.insert(all.begin(), {edition, handle.layout, bounds.low, bounds.high, false});
}

void keep_bounds(Storage& storage, runtime::Buffer& buffer) {
  if (!storage.dtype.is_integer() || storage.is_ready()) return;
  const Bounds found = Search(false).of_items(storage, storage.dtype, storage.layout),
               all = bounds_of(storage.dtype);
  if (found.low > all.low || found.high < all.high)
    storage.noted_bounds.push_back({buffer.edition(), storage.layout, found.low, found.high, true});
}

}  // namespace isokern::detail
