// The ways to make a lazy array.
#pragma once

#include "core/internal.hpp"
#include "graph/operation.hpp"
#include "graph/storage.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern::detail {

Input input_of(const Array& array, DType converted_to);
Input input_of(const Argument& argument, DType converted_to);

/// Throws ValueError, which names the operation, unless the array is on that device.
void check_device(std::string_view name, const runtime::Context& context, const Array& array);

Array make_lazy(runtime::Context& context, DType dtype, const Shape& shape, Recipe recipe);
/// The arguments broadcast, and each is converted to its entry of `dtypes` first.
Array lazy_operation(const Operation& operation, std::span<const Argument* const> arguments,
                     std::span<const DType> dtypes, DType result);
Array lazy_copy(const Array& array, DType dtype);
/// The same items, for a pass in C order `along` some axes. A view that would slow that pass
/// becomes a lazy copy, which can be stored first.
Array to_be_walked(const Array& array, primitives::AxisMask along);
Array lazy_number(runtime::Context& context, const Scalar& number);
/// As int64, each item's position under `layout`.
Array lazy_positions(runtime::Context& context, const Layout& layout);
Array lazy_draw(runtime::Context& context, const Shape& shape, DType dtype,
                const codegen::DrawFunction& function, const std::uint64_t* key,
                const runtime::Variable* variable = nullptr);
/// `positions` are int64, and count from the start of the memory under `table`.
Array lazy_gather(const Array& table, const Array& positions);
/// The items are converted to `item` first.
Array lazy_fold(const Fold& fold, const Array& array, primitives::AxisMask along, DType item, DType result,
                const Shape& result_shape);

inline constexpr std::size_t most_joined = 16;
/// Of numbers. None of the arrays may be empty.
Array lazy_join(std::span<const Array> arrays, std::size_t axis, DType dtype, const Shape& shape);

}  // namespace isokern::detail
ISOKERN_INTERNAL_END
