#include "primitives/scan/skeleton.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "primitives/reduce/skeleton.hpp"

namespace isokern::primitives {

using namespace codegen;

namespace {

std::string snippet_functions(const Translation& translation, const Form& form, const ScanSpec& spec) {
  const std::vector<std::string>& snippets = translation.snippets;
  const Local operands[] = {{"ik_item", "a"}, {"ik_item", "b"}, {"bool", "across_seg_boundary"}};
  const Local prefixes[] = {
      {"ik_item", "item"}, {"ik_item", "prev_item"}, {"ik_item", "last_item"}, {"long", "N"}};
  const std::span<const Local> length(prefixes + 3, 1);
  const std::string& input = snippets[ScanSpec::input];
  return cat(item_function(translation, form, "ik_item", "ik_input_item",
                           spec.input_returns ? input : returning(input), length),
             value_function(translation, "ik_item", "ik_combine_items",
                            returning(snippets[ScanSpec::combine]), operands),
             value_function(translation, "ik_item", "ik_neutral_item",
                            spec.has_neutral ? returning(snippets[ScanSpec::neutral])
                                             : " ik_item ik_unused; return ik_unused; "),
             item_function(translation, form, "void", "ik_output_item",
                           statements(snippets[ScanSpec::output]), prefixes),
             spec.is_segmented() ? item_function(translation, form, "bool", "ik_starts_segment",
                                                 returning(snippets[ScanSpec::segment_start]), length)
                                 : "");
}

// Asks the cache for the items at a place that a snippet names.
std::string prefetcher(const Translation& translation, const Form& form, std::string_view name,
                       ScanSpec::Snippet snippet) {
  std::string lines;
  for (std::size_t k = 0; k < translation.parameters.size(); ++k) {
    const Binding& binding = form.bindings[k];
    if (binding.source == Binding::Source::item && binding.step == Binding::Step::one &&
        mentions(translation.snippets[snippet], translation.parameters[k].code_name)) {
      lines += cat("  IK_PREFETCH(a->p", k, " + p.at", binding.strides, ");\n");
    }
  }
  return cat("IK_FN void ", name, "(const ik_args* a, ik_place p) {\n", lines, "}\n");
}

// An output that indexes arrays as it likes may depend on the order of its items.
bool writes_freely(const Translation& translation) {
  return std::any_of(translation.parameters.begin(), translation.parameters.end(),
                     [](const Parameter& parameter) { return parameter.written && !parameter.item_only; });
}

}  // namespace

DType with_segment_flag(DType item) {
  return DType::structure("isokern_segment_of_" + item.name(), {{"value", item}, {"starts", int32}});
}

std::string scan_source(const Translation& translation, const Form& form, const ScanSpec& spec,
                        const ScanSkeleton::Constants& tiling, const Target& target) {
  const std::string& output = translation.snippets[ScanSpec::output];
  const std::string fields = spec.is_segmented()
                                 ? cat("#define IK_VALUE ", code_name(spec.node.fields()[0]),
                                       "\n#define IK_STARTS ", code_name(spec.node.fields()[1]), "\n")
                                 : "";
  std::string text = cat(
      fields, define("IK_SEGMENTED", spec.is_segmented()),
      define("IK_OPERATOR_SEES_SEGMENTS",
             mentions(translation.snippets[ScanSpec::combine], "across_seg_boundary")),
      define("IK_NEEDS_PREVIOUS", mentions(output, "prev_item")),
      define("IK_NEEDS_LAST", mentions(output, "last_item")),
      define("IK_WRITE_TOTALS", int(ScanPhase::totals)), define("IK_WRITE_LAST", int(ScanPhase::last_item)),
      define("IK_WRITE_OUTPUT", int(ScanPhase::output)), "typedef ", code_name(spec.item),
      " ik_item;\ntypedef ", code_name(spec.node), " ik_value;\n", snippet_functions(translation, form, spec),
      prefetcher(translation, form, "ik_prefetch_input", ScanSpec::input), device_text("scan/segments.h"));
  if (!target.has_threads()) {
    text += operators_text({&spec.vector_operator, 1});
    text += cat(
        define("IK_SELECTS", spec.selects), "#define IK_EACH_OUTPUT ",
        writes_freely(translation) ? "\n" : "IK_SIMD_LOOP\n",
        prefetcher(translation, form, "ik_prefetch_output", ScanSpec::output), field_list(spec.node, target),
        device_text("prelude/cpu_fields.h") + device_text("reduce/cpu_tree.h"), device_text("scan/cpu.h"));
  } else {
    text += cat(device_text("scan/gpu_tree.h"), tiling.one_pass ? device_text("scan/gpu_look_back.h") : "",
                device_text("scan/gpu.h"));
  }
  return assemble(translation, form, target, text);
}

}  // namespace isokern::primitives
