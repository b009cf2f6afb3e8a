#include "graph/launch.hpp"

#include "core/dtype_traits.hpp"
#include "core/lru_cache.hpp"
#include "core/text.hpp"
#include "graph/interpreter/interpreter.hpp"
#include "graph/passes.hpp"
#include "graph/products.hpp"
#include "graph/survey.hpp"
#include "graph/totals.hpp"
#include "primitives/map/map.hpp"
#include "primitives/reduce/reduce.hpp"

namespace isokern::detail {
namespace {

template <class T>
LruCache<T>& kernels() {
  static auto* const cache = new LruCache<T>(512);
  return *cache;
}

// Several folds share an accumulator with one field for each.
std::shared_ptr<primitives::Reducer> make_reducer(const Steps& steps, std::int64_t length) {
  const auto count = std::ranges::count(steps.list(), Step::Code::fold, &Step::code);
  codegen::KernelText text = steps.kernel_text();
  primitives::ReduceSpec spec{.map_returns = true, .any_order = true};
  std::vector<FoldText> folds;
  std::vector<Field> fields;
  std::string name, struct_name = "isokern_folds";
  for (const Step& step : steps.list()) {
    if (step.code != Step::Code::fold) continue;
    const std::string field = cat("f", folds.size()), member = count > 1 ? "." + field : "";
    const FoldText& fold =
        folds.emplace_back(fold_text_in(accumulated_type(steps, step, length), steps, step, member));
    fields.push_back({field, fold.accumulator});
    text.preamble += fold.preamble;
    text.dtypes.push_back(fold.accumulator);
    spec.results.push_back(storage_type(step.dtype));
    spec.any_order = spec.any_order && fold.any_order;
    auto& [operators, constants] = spec.shortcuts;
    operators.insert(operators.end(), fold.vector_operators.begin(), fold.vector_operators.end());
    for (const std::string& path : fold.constant_fields) constants.push_back(member + path);
    name += cat(name.empty() ? "" : "+", fold.name);
    struct_name += "_" + fold.accumulator.name();
  }
  spec.accumulator = count > 1 ? DType::structure(struct_name, fields) : folds[0].accumulator;
  if (count > 1) {
    std::string parameters, body;
    for (const Field& field : fields) {
      parameters += cat(parameters.empty() ? "" : ", ", type_text(field.dtype), " ", field.name);
      body += cat("all.", field.name, " = ", field.name, "; ");
    }
    text.preamble +=
        cat(struct_name, " together(", parameters, ") { ", struct_name, " all; ", body, "return all; }\n");
    text.dtypes.push_back(spec.accumulator);
  }
  const auto joined = [&](std::string FoldText::*part) {
    std::string list;
    for (const FoldText& fold : folds) list += cat(list.empty() ? "" : ", ", fold.*part);
    return count > 1 ? cat("together(", list, ")") : list;
  };
  text.snippets = {{"map", cat(steps.statements_text(), "return ", joined(&FoldText::start), ";")},
                   {"combine", joined(&FoldText::combine), false},
                   {"neutral", joined(&FoldText::neutral), false}};
  for (const FoldText& fold : folds) text.snippets.push_back({"finish", fold.finish});
  return std::shared_ptr<primitives::Reducer>(
      new primitives::Reducer{{name, std::move(text)}, std::move(spec)});
}

}  // namespace

void launch_map(const Steps& steps, runtime::Context& context, primitives::Operands operands,
                const Shape& shape, bool continues) {
  interpreter::run_or({steps, context, operands, shape, 0, {}, continues}, [&] {
    const auto family = kernels<primitives::KernelFamily>().get(steps.key(), [&] {
      return std::make_shared<primitives::KernelFamily>(
          "expression", steps.kernel_text({{"expression", steps.statements_text()}}));
    });
    primitives::map(*family, context, operands, shape, nullptr, continues);
  });
}

void launch_reduce(const Steps& steps, runtime::Context& context, primitives::Operands operands,
                   const Shape& shape, primitives::AxisMask along,
                   std::span<runtime::Buffer* const> results) {
  interpreter::run_or({steps, context, operands, shape, along, results}, [&] {
    if (try_to_launch_product(steps, context, operands, shape, along, *results[0])) return;
    const std::int64_t length = fold_length(shape, along);
    SmallVector<char, 512> key;
    key.append(steps.key().data(), steps.key().size());
    for (const Step& step : steps.list()) {
      if (step.code == Step::Code::fold) key.push_back(char(accumulated_type(steps, step, length).id()));
    }
    const auto reducer = kernels<primitives::Reducer>().get(std::string_view(key.data(), key.size()),
                                                            [&] { return make_reducer(steps, length); });
    primitives::reduce(*reducer, context, operands, shape, along, results);
  });
}

void launch_rows(const Steps& steps, runtime::Context& context, primitives::Operands operands,
                 const Shape& shape, primitives::AxisMask along, bool stores_folds) {
  interpreter::run_or({steps, context, operands, shape, along}, [&] {
    const auto kernel =
        kernels<primitives::RowKernel>().get(steps.key(), [&] { return make_row_kernel(steps); });
    primitives::run_rows(*kernel, context, operands, shape, along, stores_folds);
  });
}

bool can_fuse_rows(const FusedKernel& kernel, std::int64_t rows, std::int64_t length, DType item) {
  constexpr int most_folds = 4;
  return item.is_number() && primitives::suits_rows(*kernel.context, rows, length) &&
         std::ranges::count(kernel.terms, Term::Kind::fold, &Term::kind) < most_folds;
}

std::string describe(const Steps& steps, FusedKernel::Kind kind) {
  std::string body = steps.statements_text();
  if (kind == FusedKernel::Kind::reduce) {
    const auto reducer = make_reducer(steps, INT64_MAX);
    const auto& snippets = reducer->family.text().snippets;
    body = cat(snippets[0].text, "\n", reducer->family.name(), ": ", snippets[1].text, "\n");
  }
  if (kind == FusedKernel::Kind::rows) {
    const auto kernel = make_row_kernel(steps);
    body.clear();
    for (const codegen::Snippet& snippet : kernel->family.text().snippets)
      body += cat(snippet.name, ":\n", snippet.text, snippet.text.ends_with('\n') ? "" : "\n");
  }
  return cat("(", steps.arguments_text(), ")\n", body);
}

}  // namespace isokern::detail
