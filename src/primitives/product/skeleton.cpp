#include "primitives/product/skeleton.hpp"

#include "core/dtype_traits.hpp"
#include "core/text.hpp"

namespace isokern::primitives {

using namespace codegen;

namespace {

std::string factor_text(const Translation& translation, const Form& form, std::size_t operand,
                        std::string_view name, std::string_view capitals) {
  const Local item[] = {{cat("ik_", name, "_item"), "a"}};
  return cat("typedef ", code_name(translation.parameters[operand].dtype), " ", item[0].type, ";\n",
             value_function(translation, "ik_number", cat("ik_from_", name),
                            returning(translation.snippets[operand]), item),
             "#define IK_", capitals, "_ITEMS a->p", operand, "\n#define IK_", capitals, "_AT(p) p.at",
             form.bindings[operand].strides, "\n");
}

std::string method_text(const ProductSkeleton::Constants& constants, const Target& target) {
  const auto text = [](const char* name) { return device_text(cat("product/", name, ".h")); };
  if (target.has_threads()) {
    if (constants.method == ProductSkeleton::direct) return text("gpu_direct");
    return text("gpu_staging") + text(constants.uses_tensor_cores ? "gpu_tensor_cells" : "gpu_cells") +
           text("gpu_tiles");
  }
  if (constants.method == ProductSkeleton::tiles)
    return text("cpu_vectors") + text("cpu_panels") + text("cpu_tiles");
  return text("cpu_vectors") + text(constants.method == ProductSkeleton::dots ? "cpu_dots" : "cpu_direct");
}

}  // namespace

DType product_value(DType dtype, bool is_cpu) {
  if (!dtype.is_integer()) return dtype.element();
  return unsigned_type(std::max<std::size_t>(dtype.size(), is_cpu ? 1 : 4));
}

std::string product_source(const Translation& translation, const Form& form,
                           const ProductSkeleton::Constants& constants, DType dtype, const Target& target) {
  const std::string multiply_add =
      dtype.is_integer() ? "((x) * (y) + (sum))" : cat("ik_fma_", math_suffix(dtype), "(x, y, sum)");
  return assemble(translation, form, target,
                  cat("typedef ", code_name(dtype), " ik_number;\ntypedef ",
                      code_name(product_value(dtype, !target.has_threads())), " ik_value;\ntypedef ",
                      code_name(product_value(dtype, true)), " ik_result;\n#define IK_FMA(x, y, sum) ",
                      multiply_add, "\n", factor_text(translation, form, constants.swapped, "left", "LEFT"),
                      factor_text(translation, form, !constants.swapped, "right", "RIGHT"),
                      "#define IK_RESULT_AT(p) p.at", form.bindings[2].strides, "\n",
                      device_text("product/factors.h"), method_text(constants, target)));
}

}  // namespace isokern::primitives
