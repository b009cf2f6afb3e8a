#include "primitives/rows/skeleton.hpp"

#include "core/text.hpp"

namespace isokern::primitives {

using namespace codegen;

namespace {

// A scope in which `ik_value` is `dtype`. OpenCL C has no namespaces, so there macros number the names.
std::string scope_for(std::string_view name, DType dtype, const Target& target, std::string_view text,
                      std::span<const std::string> constants = {}) {
  const std::string body = cat("typedef ", code_name(dtype), " ik_value;\n", text);
  if (!target.has_threads())
    return cat("namespace ik_", name, " {\n", field_list(dtype, target, constants), "\n", body,
               "#undef IK_FIELDS\n}\n");
  std::string before, after;
  for (const char* own : {"ik_value", "ik_combine", "ik_combine_text", "ik_finish", "ik_finish_text",
                          "ik_join_after", "ik_join_slots", "ik_join_some", "ik_fold_stretch", "ik_fold"}) {
    before += cat("#define ", own, " ", own, "_", name, "\n");
    after += cat("#undef ", own, "\n");
  }
  return before + body + after;
}

}  // namespace

std::string rows_source(const Translation& translation, const Form& form, const RowsSpec& spec,
                        const Target& target) {
  const Local values[] = {{"ik_kept_values*", "ik_kept"}, {"const ik_common_values*", "ik_common"}};
  const Local operands[] = {{"ik_value", "a"}, {"ik_value", "b"}};
  const Local total[] = {{"ik_value", "a"}, {"ik_common_values*", "ik_common"}};
  std::string text = cat("typedef ", code_name(spec.kept), " ik_kept_values;\ntypedef ",
                         code_name(spec.common), " ik_common_values;\n");
  if (!target.has_threads()) {
    text += scope_for("keeping", spec.kept, target, device_text("prelude/cpu_fields.h"));
    text += scope_for("sharing", spec.common, target, device_text("prelude/cpu_fields.h"));
  }
  text += device_text(target.has_threads() ? "rows/gpu_items.h" : "rows/cpu_items.h");

  // `ik_passK` does an item's work for pass K. If nothing is held, that includes the earlier passes'.
  std::string list, earlier;
  const auto pass = [&](std::size_t k, const std::string& result, std::string_view body) {
    const std::string call = cat("ik_body", k, "(a, x, kept, common)");
    text += cat(item_function(translation, form, result, cat("ik_body", k), body, values), "IK_FN ", result,
                " ik_pass", k,
                "(const ik_args* a, ik_items* x, ik_kept_values* kept, const ik_common_values* common) {\n"
                "  if (!IK_HELD) {",
                earlier, " }\n  ", result == "void" ? "" : "return ", call, ";\n}\n");
    earlier += cat(" ", call, ";");
  };
  for (std::size_t k = 0; k < spec.folds.size(); ++k) {
    const RowsSpec::Fold& fold = spec.folds[k];
    const std::string* const snippets = &translation.snippets[k * RowsSpec::snippets_per_fold];
    pass(k, code_name(fold.accumulator), snippets[RowsSpec::start]);
    const std::string own =
        cat("#undef ik_start\n#define ik_start ik_pass", k, "\n", reordering_text(fold.any_order, target),
            define("ik_is_later_pass", k > 0),
            value_function(translation, "ik_value", "ik_combine", returning(snippets[RowsSpec::combine]),
                           operands),
            value_function(translation, "void", "ik_finish", snippets[RowsSpec::finish], total),
            tree_text(target, fold.shortcuts),
            device_text(target.has_threads() ? "rows/gpu_fold.h" : "rows/cpu_fold.h"),
            "#undef ik_is_reordered\n#undef IK_OPERATORS\n#undef ik_is_later_pass\n");
    text += scope_for(cat("fold", k), fold.accumulator, target, own, fold.shortcuts.constant_fields);
    list += cat(" X(fold", k, ")");
  }
  pass(spec.folds.size(), "void", translation.snippets.back());
  text += cat("#define ik_output ik_pass", spec.folds.size(), "\n#define IK_FOLDS(X)", list, "\n",
              device_text(target.has_threads() ? "rows/gpu.h" : "rows/cpu.h"));
  return tree_options(target) + assemble(translation, form, target, text);
}

}  // namespace isokern::primitives
