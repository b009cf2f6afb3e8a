#include "graph/expression.hpp"

#include "core/dtype_traits.hpp"
#include "core/text.hpp"
#include "graph/evaluate.hpp"
#include "graph/journal.hpp"
#include "graph/slow_axes.hpp"
#include "isokern/detail/laziness.hpp"
#include "runtime/strict.hpp"

namespace isokern::detail {
namespace {

Recipe recipe_of(Recipe recipe, Input input) {
  recipe.inputs.push_back(std::move(input));
  return recipe;
}

runtime::Context& context_of(const Array& array) { return handle_of(array).storage->context; }

}  // namespace

Array make_lazy(runtime::Context& context, DType dtype, const Shape& shape, Recipe recipe) {
  checked_size(shape, dtype.size());
  runtime::check_strict(context);
  const bool reads_export = std::any_of(recipe.inputs.begin(), recipe.inputs.end(), [](const Input& input) {
    return input.storage && input.storage->exported;
  });
  const std::uint64_t call = journal::is_open() ? journal::note_recipe(context, recipe) : 0;
  Array array = array_of(make_recycled<Storage>(context, dtype, Layout::contiguous(shape)));
  Storage& storage = *handle_of(array).storage;
  for (const Input& input : recipe.inputs) {
    const Origin* origin = input.storage && !shape.empty() ? input.storage->origin.get() : nullptr;
    if (origin && (!storage.origin || origin->weight > storage.origin->weight))
      storage.origin = input.storage->origin;
  }
  std::unique_lock lock(graph_lock());
  const Inputs none = storage.set_recipe(std::move(recipe));
  const bool has_piled_up = storage.backlog > longest_backlog;
  lock.unlock();
  if (reads_export) {
    evaluate(storage);  // Another library may change it at any time.
  } else if (has_piled_up) {
    work_off_backlog(storage);
  }
  if (call) journal::note_value(call, array);
  return array;
}

bool builds_at_once(const Array& array) {
  if (!array.handle() || runtime::live_tapes.load(std::memory_order_relaxed) || journal::is_open())
    return false;
  const Storage& storage = *array.handle()->storage;
  return !storage.exported && !storage.is_watched && storage.backlog < longest_backlog * 3 / 4;
}

Input input_of(const Array& array, DType converted_to) {
  const Handle& handle = handle_of(array);
  if (handle.dtype != converted_to) check_cast(handle.dtype, converted_to);
  note_read(handle);
  return {handle.owner, handle.dtype, converted_to,
          handle.is_whole() ? nullptr : std::make_unique<Layout>(handle.layout)};
}

Input input_of(const Argument& argument, DType converted_to) {
  if (argument.array()) return input_of(*argument.array(), converted_to);
  Input input{.dtype = converted_to, .converted_to = converted_to};
  input.number.append(static_cast<const char*>(argument.scalar()->to(converted_to).data()),
                      converted_to.size());
  return input;
}

void check_device(std::string_view name, const runtime::Context& context, const Array& array) {
  if (&context == &context_of(array)) return;
  throw ValueError(cat(name, ": the arrays are on different devices, ", context.info().name, " and ",
                       context_of(array).info().name, "; move one with to_device"));
}

Array lazy_operation(const Operation& operation, std::span<const Argument* const> arguments,
                     std::span<const DType> dtypes, DType result) {
  Recipe recipe{.kind = Recipe::Kind::operation, .operation = &operation};
  recipe.inputs.reserve(arguments.size());
  runtime::Context* context = nullptr;
  Shape shape;
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    if (const Array* array = arguments[k]->array()) {
      if (!context) context = &context_of(*array);
      check_device(operation.name, *context, *array);
      const Shape& own = handle_of(*array).layout.shape;
      try {
        if (own != shape) shape = shape.empty() ? own : broadcast_shapes(shape, own);
      } catch (const ValueError& error) {
        throw ValueError(cat(operation.name, ": ", error.what()));
      }
    }
    recipe.inputs.push_back(input_of(*arguments[k], dtypes[k]));
  }
  return make_lazy(context ? *context : Device().context(), result, shape, std::move(recipe));
}

Array lazy_copy(const Array& array, DType dtype) {
  return make_lazy(context_of(array), dtype, array.shape(), recipe_of({}, input_of(array, dtype)));
}

Array to_be_walked(const Array& array, primitives::AxisMask along) {
  const primitives::AxisMask slow = slow_axes(context_of(array), array.shape(), handle_of(array).layout);
  // The journal's calls must be alike on all devices.
  return meets_slow_axes(array.shape(), along, slow) && !journal::is_on ? lazy_copy(array, array.dtype())
                                                                        : array;
}

Array lazy_number(runtime::Context& context, const Scalar& number) {
  return make_lazy(context, number.dtype(), {}, recipe_of({}, input_of(Argument(number), number.dtype())));
}

Array lazy_positions(runtime::Context& context, const Layout& layout) {
  return make_lazy(context, int64, layout.shape,
                   recipe_of({.kind = Recipe::Kind::index}, {.view = std::make_unique<Layout>(layout)}));
}

Array lazy_draw(runtime::Context& context, const Shape& shape, DType dtype,
                const codegen::DrawFunction& function, const std::uint64_t* key,
                const runtime::Variable* variable) {
  Input input{.view = std::make_unique<Layout>(Layout::contiguous(shape))};
  input.number.append(reinterpret_cast<const char*>(key), codegen::draw_key_words * sizeof *key);
  input.number.append(reinterpret_cast<const char*>(&variable), sizeof(void*));
  return make_lazy(context, dtype, shape,
                   recipe_of({.kind = Recipe::Kind::draw, .draw = &function}, std::move(input)));
}

Array lazy_gather(const Array& table, const Array& positions) {
  check_device("indexing", context_of(table), positions);
  Recipe recipe =
      recipe_of({.kind = Recipe::Kind::gather}, {handle_of(table).owner, table.dtype(), table.dtype()});
  return make_lazy(context_of(table), table.dtype(), positions.shape(),
                   recipe_of(std::move(recipe), input_of(positions, int64)));
}

Array lazy_fold(const Fold& fold, const Array& array, primitives::AxisMask along, DType item, DType result,
                const Shape& result_shape) {
  if (item == float16) {
    const Array items = array.dtype() == item ? array : lazy_copy(array, item);
    const Array wide = lazy_fold(fold, items, along, float32, compute_type(result), result_shape);
    return wide.dtype() == result ? wide : lazy_copy(wide, result);
  }
  return make_lazy(
      context_of(array), result, result_shape,
      recipe_of({.kind = Recipe::Kind::fold, .fold = fold, .along = along}, input_of(array, item)));
}

Array lazy_join(std::span<const Array> arrays, std::size_t axis, DType dtype, const Shape& shape) {
  Recipe recipe{.kind = Recipe::Kind::join, .axis = std::uint8_t(axis)};
  recipe.inputs.reserve(arrays.size());
  for (const Array& array : arrays) recipe.inputs.push_back(input_of(array, dtype));
  return make_lazy(context_of(arrays[0]), dtype, shape, std::move(recipe));
}

}  // namespace isokern::detail
