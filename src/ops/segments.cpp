#include "isokern/segments.hpp"

#include "core/lru_cache.hpp"
#include "core/text.hpp"
#include "graph/capture.hpp"
#include "graph/evaluate.hpp"
#include "graph/expression.hpp"
#include "graph/lowering.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/reductions.hpp"
#include "isokern/scan.hpp"
#include "isokern/views.hpp"
#include "ops/segments.hpp"
#include "primitives/segments/segments.hpp"

namespace isokern {
namespace detail {
namespace {

std::string empty_text(Fold::Kind kind, DType dtype, const FoldText& fold) {
  if ((kind != Fold::Kind::min && kind != Fold::Kind::max) || dtype == bool_) return fold.neutral;
  const bool is_min = kind == Fold::Kind::min;
  if (!dtype.is_integer()) return cast_text(float32, dtype, is_min ? "INFINITY" : "-INFINITY");
  const int sign_bit = dtype.kind() == DType::Kind::signed_int ? int(8 * dtype.size() - 1) : -1;
  return cat("(", type_text(dtype), ")", is_min ? "~" : "",
             sign_bit < 0 ? "0UL" : cat("(1UL << ", sign_bit, ")"));
}

Array reduced_stretches(const char* name, const Array& values, const Array& offsets,
                        std::string_view operation, std::optional<DType> dtype) {
  using enum Fold::Kind;
  const DType own = values.dtype();
  if (!own.is_number()) throw TypeError(cat(name, " is not defined for ", own.name()));
  if (operation == "sum" || operation == "prod")
    return fold_segments(operation == "sum" ? sum : prod, values, offsets, dtype.value_or(total_type(own)));
  if (operation == "min" || operation == "max")
    return fold_segments(operation == "min" ? min : max, values, offsets, dtype.value_or(own));
  if (operation == "all" || operation == "any")
    return fold_segments(operation == "all" ? min : max, values, offsets, bool_);
  if (operation != "mean") {
    throw ValueError(cat(name,
                         ": the operation must be 'sum', 'prod', 'min', 'max', 'mean', 'any' or 'all', not '",
                         operation, "'"));
  }
  const DType wanted = dtype.value_or(own), real = wanted.element().is_real() ? wanted : float64;
  if (real == float16)
    return reduced_stretches(name, values.astype(real), offsets, operation, float32).astype(real);
  Shape line(values.ndim(), 1);
  line[0] = offsets.size() - 1;
  Array sums = fold_segments(sum, values, offsets, real),
        counts = diff(offsets).astype(real.element()).reshape(line);
  if (!real.is_complex()) return sums / counts;
  assign({{sums.real(), sums.real() / counts}, {sums.imag(), sums.imag() / counts}});
  return sums;
}

}  // namespace

void check_offsets(const char* name, const Array& offsets, std::int64_t extent, bool exact) {
  if (!offsets.dtype().is_integer())
    throw TypeError(cat(name, " must be integers, not ", offsets.dtype().name()));
  if (offsets.ndim() != 1 || offsets.size() == 0)
    throw ValueError(
        cat(name, " must be a vector of at least one item, not of shape ", to_string(offsets.shape())));
  const Array falls = any(offsets[Slice{0, -1}] > offsets[Slice{1}]);
  read_back({falls, offsets[0], offsets[-1]}, [=](std::span<const Scalar> found) {
    if (found[0].as<bool>()) throw ValueError(cat(name, " must not fall"));
    const auto first = found[1].as<double>(), last = found[2].as<double>();
    if (exact ? first != 0 || last != double(extent) : first < 0 || last > double(extent)) {
      throw ValueError(cat(name, " run from ", to_string(found[1]), " to ", to_string(found[2]),
                           ", and the items from 0 to ", extent));
    }
  });
}

Array fold_segments(Fold::Kind kind, const Array& values, const Array& offsets, DType dtype) {
  if (dtype == float16) return fold_segments(kind, values.astype(dtype), offsets, float32).astype(dtype);
  runtime::Context& context = values.device().context();
  check_device("reduce_segments", context, offsets);
  const bool suits = offsets.is_contiguous() && (offsets.dtype() == int32 || offsets.dtype() == int64);
  const Array places = suits ? offsets : offsets.astype(int64);
  const runtime::View starts = readable(places);
  ExportGuard exports;
  exports.add(*handle_of(places).storage);
  Shape shape = values.shape();
  shape[0] = offsets.size() - 1;
  runtime::View results = runtime::View::allocate(context, dtype, shape);

  const Input input = input_of(values, dtype);
  const FusedInputs fused(context, values.shape(), {&input, 1});
  Lowering lowering(fused.kernel());
  const std::string item = Steps::name_of(lowering.add(fused.term(0)));
  lowering.prepare();
  Steps& steps = lowering.steps;
  static auto* const reducers = new LruCache<primitives::SegmentReducer>(256);
  const auto reducer = reducers->get(cat(int(kind), item, ';', steps.key()), [&] {
    const FoldText fold = fold_text(kind, dtype, int64, {item, "", "", "a", "b"});
    codegen::KernelText text = steps.kernel_text({{"map", cat(steps.statements_text(), "return ", item, ";")},
                                                  {"combine", fold.combine, false},
                                                  {"neutral", empty_text(kind, dtype, fold), false}});
    text.dtypes.push_back(fold.accumulator);
    return std::shared_ptr<primitives::SegmentReducer>(
        new primitives::SegmentReducer{{"segments " + fold.name, std::move(text)}, fold.accumulator});
  });
  steps.operands.push_back({});
  primitives::reduce_segments(*reducer, context, {steps.operands.data(), steps.operands.size()},
                              values.shape(), starts, *results.buffer);
  return array_of(std::move(results));
}

}  // namespace detail

using namespace detail;

Array reduce_segments(const Array& values, const Array& offsets, std::string_view operation,
                      std::int64_t axis, std::optional<DType> dtype) {
  const Array moved = moveaxis(values, axis, 0);
  check_offsets("reduce_segments: the offsets", offsets, moved.shape()[0]);
  return moveaxis(reduced_stretches("reduce_segments", moved, offsets, operation, dtype), 0, axis);
}

// Stretches that overlap are first laid end to end.
Array reduceat(const Array& values, const Array& indices, std::string_view operation, std::int64_t axis,
               std::optional<DType> dtype) {
  if ((!indices.dtype().is_integer() && indices.size() > 0) || indices.ndim() != 1)
    throw TypeError(cat("reduceat: the indices must be a vector of integers, not ",
                        to_string(indices.shape()), " of ", indices.dtype().name()));
  const Array moved = moveaxis(values, axis, 0), starts = indices.astype(int64);
  const std::int64_t extent = moved.shape()[0];
  const Array offsets = eval(concatenate({starts, full({1}, extent, int64, values.device())}));
  const Array steps = diff(offsets), rises = all(steps > 0), strays = any((starts < 0) | (starts >= extent));
  eval({rises, strays});
  if (strays.item<bool>()) {
    const Array least = min(indices);
    throw IndexError(cat("reduceat: index ",
                         to_string((least.item<double>() < 0 ? least : max(indices)).scalar()),
                         " is out of bounds for size ", extent));
  }
  if (rises.item<bool>())
    return moveaxis(reduced_stretches("reduceat", moved, offsets, operation, dtype), 0, axis);
  const Array lengths = maximum(steps, 1), ends = cumsum(lengths),
              shifts = repeat(starts - (ends - lengths), lengths);
  const Array laid = take(moved, shifts + arange(shifts.size(), int64, values.device()), 0);
  return moveaxis(reduced_stretches("reduceat", laid, concatenate({zeros({1}, int64, values.device()), ends}),
                                    operation, dtype),
                  0, axis);
}

}  // namespace isokern
