#include "graph/folds.hpp"

#include "core/dtype_traits.hpp"
#include "core/text.hpp"
#include "graph/operation.hpp"
#include "language/library.hpp"

namespace isokern::detail {
namespace {

// A file of functions over the struct `Accumulator` and the types `Item` and `Index`. NAMED(f) is a name for
// them alone.
std::string instantiate(std::string_view path, DType accumulator, DType item, std::string_view extra = "") {
  const std::string& name = accumulator.c_name();
  return cat("#ifndef HAVE_", name, "\n#define HAVE_", name, "\n#define Accumulator ", name,
             "\n#define Item ", type_text(item), "\n#define NAMED(f) f##_", name, "\n", extra,
             language::device_text(path), "#undef Accumulator\n#undef Item\n#undef NAMED\n#endif\n");
}

std::string named(std::string_view function, DType accumulator, std::string_view operands) {
  return cat(function, "_", accumulator.c_name(), "(", operands, ")");
}

FoldText over_struct(std::string name, std::string_view path, DType accumulator, DType item,
                     const FoldNames& names, std::string_view extra = "") {
  return {std::move(name),
          accumulator,
          instantiate(path, accumulator, item, extra),
          named("start", accumulator, names.item),
          named("combine", accumulator, cat(names.left, ", ", names.right)),
          named("start", accumulator, "0")};
}

FoldText simple(std::string name, const char* operation_name, DType item, const FoldNames& names,
                const char* neutral, const char* for_vectors) {
  const std::string operands[] = {names.left, names.right};
  const bool adds_parts = item.is_complex() && operation_name == std::string_view("add");
  const bool has_vectors = item.is_real() || item.is_integer() || adds_parts;
  return {.name = std::move(name),
          .accumulator = storage_type(item),
          .start = names.item,
          .combine = operation_text(operation(operation_name), item, item, operands),
          .neutral = cast_text(int32, item, neutral),
          .finish = names.left,
          .any_order = !item.element().is_real(),
          .vector_operators = std::vector<std::string>(1 + adds_parts, has_vectors ? for_vectors : "")};
}

std::string divided_by_count(const std::string& sum, DType dtype) {
  const std::string count = cat("(", type_text(dtype.element()), ")n");
  if (!dtype.is_complex()) return cat(sum, " / ", count);
  return cat("ik_cnew_", math_suffix(dtype), "(", sum, ".real / ", count, ", ", sum, ".imag / ", count, ")");
}

FoldText extreme_index(bool least, DType item, DType index, const FoldNames& names) {
  const std::string name = least ? "argmin" : "argmax";
  const DType value = storage_type(item);
  const DType accumulator = DType::structure(cat("isokern_", name, "_", value.name(), "_", index.name()),
                                             {{"value", value}, {"index", index}});
  const std::string order =
      item.is_complex() ? cat("ik_complex_before_", math_suffix(item), "(x, y, ", least ? "1)" : "-1)")
                        : cat("(!(y ", least ? "<=" : ">=", " x) & (y == y))");
  FoldText text = over_struct(name, "array/extreme_index.h", accumulator, item, names,
                              cat("#undef BEFORE\n#define BEFORE(x, y) ", order, "\n"));
  text.start = named("start", accumulator, cat(names.item, ", ", names.index));
  text.neutral = named("start", accumulator, cat(cast_text(int32, item, "0"), ", 0"));
  text.combine = named("combine", accumulator, cat(names.left, ", ", names.right, ", ik_is_reordered"));
  text.finish = names.left + ".index";
  text.any_order = true;
  return text;
}

}  // namespace

const Operation* combining_operation(Fold::Kind kind) {
  static const Operation *const add = &operation("add"), *const multiply = &operation("multiply"),
                                *const minimum = &operation("minimum"),
                                *const maximum = &operation("maximum");
  switch (kind) {
    case Fold::Kind::sum:
    case Fold::Kind::mean: return add;
    case Fold::Kind::prod: return multiply;
    case Fold::Kind::min: return minimum;
    case Fold::Kind::max: return maximum;
    default: return nullptr;
  }
}

DType total_type(DType dtype) {
  if (dtype.kind() == DType::Kind::unsigned_int) return uint64;
  return dtype.is_integer() || dtype == bool_ ? int64 : dtype;
}

FoldText fold_text(Fold::Kind kind, DType item, DType index, const FoldNames& names) {
  if (item == float16) throw TypeError("this reduction is not defined for float16: convert it to float32");
  switch (kind) {
    case Fold::Kind::sum: return simple("sum", "add", item, names, "0", "a + b");
    case Fold::Kind::prod: return simple("prod", "multiply", item, names, "1", "a * b");
    case Fold::Kind::min: return simple("min", "minimum", item, names, "1", "((b < a) | (b != b)) ? b : a");
    case Fold::Kind::max: return simple("max", "maximum", item, names, "0", "((b > a) | (b != b)) ? b : a");
    case Fold::Kind::argmin:
    case Fold::Kind::argmax: return extreme_index(kind == Fold::Kind::argmin, item, index, names);
    case Fold::Kind::mean: {
      FoldText text = simple("mean", "add", item, names, "0", "a + b");
      text.finish = divided_by_count(names.left, item);
      return text;
    }
    case Fold::Kind::variance:
    case Fold::Kind::deviation: {
      const DType moments = DType::structure(
          "isokern_moments_" + item.name(),
          {{"count", item}, {"origin", item}, {"mean", item}, {"squares", item}, {"scaled_squares", item}});
      const bool root = kind == Fold::Kind::deviation;
      FoldText text = over_struct(root ? "std" : "var", "array/moments.h", moments, item, names,
                                  cat("#undef FMA\n#define FMA ik_fma_", math_suffix(item), "\n"));
      text.constant_fields = {".count", ".mean", ".squares", ".scaled_squares"};
      text.finish = cat(
          "n == 0 ? (", type_text(item),
          ")NAN : ", named(root ? "deviation" : "variance", moments, cat(names.left, ", ", names.divisor)));
      return text;
    }
    default: {
      const DType pair =
          DType::structure("isokern_compensated_" + item.name(), {{"sum", item}, {"error", item}});
      FoldText text = over_struct(kind == Fold::Kind::exact_sum ? "sum" : "mean", "array/compensated_sum.h",
                                  pair, item, names);
      text.finish = named("total", pair, names.left);
      if (kind == Fold::Kind::exact_mean) text.finish = divided_by_count(text.finish, item);
      return text;
    }
  }
}

}  // namespace isokern::detail
