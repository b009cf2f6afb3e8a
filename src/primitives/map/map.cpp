#include "primitives/map/map.hpp"

#include "core/text.hpp"
#include "primitives/arithmetic.hpp"
#include "primitives/map/host_copy.hpp"
#include "primitives/map/plan.hpp"
#include "runtime/compile_policy.hpp"

namespace isokern::primitives {
namespace {

// For a GPU whose results are columns.
std::string columns_text(const codegen::Translation& translation) {
  std::string text;
  for (std::size_t k = 0, column = 0; k < translation.parameters.size(); ++k) {
    if (!translation.parameters[k].written) continue;
    if (column == 0) {
      text = cat("#define IK_COLUMN_TYPE ", codegen::code_name(translation.parameters[k].dtype),
                 "\n#define IK_FIRST_COLUMN a->p", k, "\n#define IK_EACH_COLUMN(X)");
    }
    text += cat(" X(", column++, ", x", k, ")");
  }
  return text + "\n";
}

std::string map_source(const codegen::Translation& translation, const codegen::Form& form,
                       const codegen::Target& target) {
  using namespace codegen;
  return assemble(
      translation, form, target,
      item_function(translation, form, "void", "ik_body", statements(translation.snippets.front())) +
          (target.has_threads() ? columns_text(translation) + device_text("map/gpu.h")
                                : device_text("map/cpu.h")));
}

// Items move as words, so that one kernel serves all dtypes of a size.
const KernelFamily& copier(DType word) {
  const auto make = [](const char* type) {
    return new KernelFamily("copy", {.arguments = cat(type, " *to, const ", type, " *from"),
                                     .snippets = {{"copy", "to[i] = from[i]"}}});
  };
  static const KernelFamily* const families[] = {make("uchar"), make("ushort"), make("uint"), make("ulong")};
  return *families[word.id() - uint8.id()];
}

runtime::View as_words(runtime::View view, DType word) {
  const auto words = std::int64_t(view.dtype.size() / word.size());
  view.dtype = word;
  view.layout.offset *= words;
  for (std::int64_t& stride : view.layout.strides) stride *= words;
  view.layout.shape.push_back(words);
  view.layout.strides.push_back(1);
  return view;
}

}  // namespace

void map(const KernelFamily& family, runtime::Context& context, Operands operands, const Shape& shape,
         std::string* source, bool continues) {
  const codegen::Translation& translation = family.translation(context);
  Iteration iteration(context, translation, operands, shape);
  const std::int64_t items = iteration.items(0, iteration.rank());
  if (items == 0 && !source) return;

  int inputs = 0, gathers = 0;
  for (std::size_t k = 0; k < translation.parameters.size(); ++k) {
    inputs += operands[k].buffer && !translation.parameters[k].written;
    gathers += operands[k].source == Operand::Source::pointer;
  }
  MapPlan plan = context.is_cpu() ? plan_map_for_cpu(iteration, operands, item_cost(translation, operands))
                                  : plan_map_for_gpu(iteration, context, item_cost(translation, operands),
                                                     inputs, gathers);
  iteration.settle<MapSkeleton>(iteration.rank() - 1, plan.run, plan.tiling);
  iteration.set_n(items);
  plan.shape.continues = continues;
  const auto write = [&](const codegen::Translation& translated, const codegen::Target& target) {
    return map_source(translated, iteration.form(), target);
  };
  if (source) {
    *source = write(translation, target_of(context));
    return;
  }
  iteration.launch(family.variant(context, iteration.key(), {"ik_map"}, write)[0], plan.shape, plan.numbers);
}

void copy(const runtime::View& to, const runtime::View& from) {
  if (to.layout.size() == from.layout.size() && to.layout.is_contiguous() && from.layout.is_contiguous()) {
    return to.buffer->copy_from(to.byte_offset(), *from.buffer, from.byte_offset(), to.bytes());
  }
  const auto compiled = [&] {
    const std::int64_t bytes = std::int64_t(std::min<std::size_t>(8, to.dtype.size() & -to.dtype.size()));
    const DType word = DType::from_id(uint8.id() + log2_of(bytes));
    const runtime::View target = as_words(to, word), origin = as_words(from, word);
    const Operand operands[] = {Operand::item(target), Operand::item(origin), {}};
    to.buffer->drop_mirror();
    map(copier(word), to.context(), operands, target.layout.shape);
  };
  runtime::always_compiles(to.context()) ? compiled() : copy_until_it_pays(to, from, std::cref(compiled));
}

runtime::View duplicate(const runtime::View& view) {
  runtime::View result = runtime::View::allocate(view.context(), view.dtype, view.layout.shape);
  copy(result, view);
  return result;
}

runtime::View contiguous(const runtime::View& view) {
  return view.layout.is_contiguous() ? view : duplicate(view);
}

}  // namespace isokern::primitives
