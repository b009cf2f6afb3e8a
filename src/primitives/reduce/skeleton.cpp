#include "primitives/reduce/skeleton.hpp"

#include "core/text.hpp"

namespace isokern::primitives {

using namespace codegen;

namespace {

std::string result_writer(const Translation& translation, const ReduceSpec& spec) {
  const Local accumulator[] = {{"ik_value", "a"}};
  std::string functions, stores;
  for (std::size_t k = 0; k < spec.results.size(); ++k) {
    const std::string type = code_name(spec.results[k]), name = cat("ik_result", k);
    functions += value_function(translation, type, name,
                                returning(translation.snippets[ReduceSpec::first_result + k]), accumulator);
    stores += cat(" \\\n  { const ", type, " ik_r = ", name, "(a, value); IK_EXTRA(", type, ", result", k,
                  ")[row] = ik_r; if (mirrored) IK_EXTRA(", type, ", mirror", k, ")[row] = ik_r; }");
  }
  return cat(functions, "#define IK_WRITE_RESULTS(a, row, value, mirrored)", stores, "\n");
}

}  // namespace

std::string operators_text(std::span<const std::string> operators) {
  std::string list;
  for (std::size_t k = 0; k < operators.size(); ++k) {
    if (operators[k].empty()) return "";
    list += cat(" X(", k, ", (", operators[k], "))");
  }
  return list.empty() ? "" : cat("#define IK_OPERATORS(X)", list, "\n");
}

std::string reordering_text(bool any_order, const Target& target) {
  return cat("#define ik_is_reordered ",
             any_order && !target.has_threads() ? "(IK_FAST >= IK_KEPT)\n" : "0\n");
}

std::string tree_options(const Target& target) {
  return target.has_threads() ? "" : device_text("reduce/cpu_options.h");
}

std::string tree_text(const Target& target, const Shortcuts& shortcuts) {
  if (target.has_threads()) return device_text("reduce/gpu_tree.h");
  return cat(operators_text(shortcuts.vector_operators), device_text("prelude/cpu_fields.h"),
             device_text("reduce/cpu_tree.h"), device_text("reduce/cpu_walks.h"),
             shortcuts.constant_fields.empty() ? "" : device_text("reduce/cpu_seeds.h"));
}

std::string reduce_source(const Translation& translation, const Form& form, const ReduceSpec& spec,
                          const Target& target) {
  const Local operands[] = {{"ik_value", "a"}, {"ik_value", "b"}};
  const std::vector<std::string>& snippets = translation.snippets;
  const std::string functions =
      cat(reordering_text(spec.any_order, target), "typedef ", code_name(spec.accumulator), " ik_value;\n",
          field_list(spec.accumulator, target, spec.shortcuts.constant_fields),
          item_function(translation, form, "ik_value", "ik_body",
                        spec.map_returns ? snippets[ReduceSpec::map] : returning(snippets[ReduceSpec::map])),
          value_function(translation, "ik_value", "ik_combine", returning(snippets[ReduceSpec::combine]),
                         operands),
          value_function(translation, "ik_value", "ik_neutral",
                         spec.has_neutral ? returning(snippets[ReduceSpec::neutral])
                                          : " ik_value ik_unused; return ik_unused; "),
          result_writer(translation, spec), tree_text(target, spec.shortcuts),
          device_text(target.has_threads() ? "reduce/gpu.h" : "reduce/cpu.h"));
  return tree_options(target) + assemble(translation, form, target, functions);
}

}  // namespace isokern::primitives
