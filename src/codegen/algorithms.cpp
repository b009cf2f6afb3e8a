#include "codegen/algorithms.hpp"

#include "codegen/library.hpp"
#include "core/text.hpp"

namespace isokern::codegen {
namespace {

std::string assemble(const Translation& translation, const Form& form, Tiling tiling, const Target& target,
                     std::string_view functions, std::string_view algorithm) {
  const std::string skeleton = cat(algorithm, target.kind == DeviceKind::cpu ? "/cpu.h" : "/gpu.h");
  return with_library(cat(glue(translation, form, target), define("IK_THREADS", tiling.threads),
                          define("IK_DEPTH", tiling.depth), functions, device_text("prelude/locate.h"),
                          device_text(skeleton)),
                      target, translation.math);
}

// Extra buffer 0 holds the partial results to read and 1 those to write. Then each result has two.
std::string result_writer(const Translation& translation, const ReduceSpec& spec) {
  const Local accumulator[] = {{"ik_value", "a"}};
  std::string functions, stores;
  for (std::size_t k = 0; k < spec.results.size(); ++k) {
    const std::string type = code_name(spec.results[k]), name = cat("ik_result", k);
    functions += value_function(translation, type, name, returning(translation.snippets[3 + k]), accumulator);
    stores += cat(" \\\n  { const ", type, " ik_r = ", name, "(a, value); IK_EXTRA(", type, ", ", 2 + 2 * k,
                  ")[row] = ik_r; if (mirrored) IK_EXTRA(", type, ", ", 3 + 2 * k, ")[row] = ik_r; }");
  }
  return cat(functions, "#define IK_WRITE_RESULTS(a, row, value, mirrored)", stores, "\n");
}

}  // namespace

std::string map_source(const Translation& translation, const Form& form, Tiling tiling,
                       const Target& target) {
  const std::string body =
      item_function(translation, form, "void", "ik_body", statements(translation.snippets[0]));
  return assemble(translation, form, tiling, target, body, "map");
}

std::string reduce_source(const Translation& translation, const Form& form, const ReduceSpec& spec,
                          int kept_rank, Tiling tiling, const Target& target) {
  const Local operands[] = {{"ik_value", "a"}, {"ik_value", "b"}};
  const std::vector<std::string>& snippets = translation.snippets;
  const std::string functions = cat(
      define("IK_KEPT", kept_rank),
      define("ik_is_reordered", spec.any_order && target.kind == DeviceKind::cpu), "typedef ",
      code_name(spec.accumulator), " ik_value;\n", field_list(spec.accumulator, target),
      spec.vector_operator.empty() ? ""
                                   : cat("#define IK_COMBINE_VECTORS(a, b) (", spec.vector_operator, ")\n"),
      item_function(translation, form, "ik_value", "ik_body",
                    spec.map_returns ? snippets[0] : returning(snippets[0])),
      value_function(translation, "ik_value", "ik_combine", returning(snippets[1]), operands),
      value_function(translation, "ik_value", "ik_neutral",
                     spec.has_neutral ? returning(snippets[2]) : " ik_value ik_unused; return ik_unused; "),
      result_writer(translation, spec),
      target.kind == DeviceKind::cpu ? device_text("reduce/cpu_tree.h") : "");
  return assemble(translation, form, tiling, target, functions, "reduce");
}

}  // namespace isokern::codegen
