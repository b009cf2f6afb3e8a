#include "array/lowering.hpp"

#include "array/operations.hpp"
#include "core/lru_cache.hpp"
#include "core/text.hpp"
#include "primitives/map.hpp"

namespace isokern::detail {
namespace {

using primitives::Operand;

constexpr std::size_t kernels_kept = 512;

template <class T>
LruCache<T>& kernels() {
  static auto* const cache = new LruCache<T>(kernels_kept);
  return *cache;
}

}  // namespace

Lowering::Value Lowering::push(const Step& step) {
  static_assert(std::has_unique_object_representations_v<Step>);
  steps_.push_back(step);
  return Value(steps_.size() - 1);
}

Lowering::Value Lowering::push(Code code, DType dtype, const Operand& operand) {
  operands_.push_back(operand);
  return push({.dtype = dtype, .operand = Value(operands_.size() - 1), .code = code});
}

Lowering::Value Lowering::add(const Node& node) {
  for (const Known& known : known_) {
    const Node& other = *known.node;
    const bool same_view = node.kind == Node::Kind::items && other.kind == node.kind &&
                           other.storage == node.storage && other.dtype == node.dtype &&
                           other.layout == node.layout;
    if (&other == &node || same_view) return known.value;
  }
  const Value value = lower(node);
  known_.push_back({&node, value});
  node.runs.store(node.runs.load(std::memory_order_relaxed) + counts_as_run_, std::memory_order_relaxed);
  return value;
}

void Lowering::touch(Storage& storage, DType dtype, const Layout& layout) {
  exports_.add(storage);
  if (storage.is_arriving()) awaited_.push_back({&storage, dtype, &layout});
}

void Lowering::finish_arrivals() const {
  for (const Awaited& awaited : awaited_) awaited.storage->finish_arrival();
}

Lowering::Value Lowering::lower(const Node& node) {
  if (node.storage) touch(*node.storage, node.dtype, node.layout);
  switch (node.kind) {
    case Node::Kind::items:
      return push(Code::item, node.dtype,
                  {Operand::Source::item, node.storage->buffer().get(), &node.layout});
    case Node::Kind::scalar: return push(Code::scalar, node.dtype, Operand::scalar(node.value.data()));
    case Node::Kind::index: return push(Code::item, node.dtype, Operand::index(node.layout));
    case Node::Kind::draw:
      return push(Code::item, node.dtype,
                  {Operand::Source::draw, nullptr, &node.layout, node.value.data(), node.draw});
    case Node::Kind::gather: {
      const Value position = add(*node.inputs[0]);
      const Value value = push(Code::gather, node.dtype,
                               {Operand::Source::pointer, node.storage->buffer().get(), &node.layout});
      steps_[value].inputs[0] = position;
      return value;
    }
    default: break;
  }
  Step step{.operation = node.operation,
            .dtype = node.dtype,
            .code = node.operation ? Code::operation : Code::cast};
  for (int k = 0; k < 3 && node.inputs[k]; ++k) step.inputs[k] = add(*node.inputs[k]);
  for (std::size_t value = 0; value < steps_.size(); ++value) {  // A subexpression may be written twice.
    if (std::memcmp(&steps_[value], &step, sizeof step) == 0) return Value(value);
  }
  return push(step);
}

void Lowering::store(Value value, const runtime::View& view) {
  const Value step = push(Code::store, view.dtype, Operand::item(view));
  steps_[step].inputs[0] = value;
}

void Lowering::fold(Fold::Kind kind, Value value, Value index, Value divisor, DType result) {
  push({.dtype = result, .inputs = {value, index, divisor}, .fold = std::uint16_t(kind), .code = Code::fold});
}

std::string Lowering::value_name(Value value) { return cat("v", value); }

std::string Lowering::arguments_text() const {
  std::string out;
  for (const Step& step : steps_) {
    if (step.operand == none) continue;
    const bool is_array = step.code != Code::scalar;
    out += cat(out.empty() ? "" : ", ", is_array && step.code != Code::store ? "const " : "",
               type_text(step.dtype), is_array ? " *x" : " x", step.operand);
  }
  return out;
}

std::string Lowering::value_text(const Step& step) const {
  std::vector<std::string> inputs;
  for (int k = 0; k < 3 && step.inputs[k] != none; ++k) inputs.push_back(value_name(step.inputs[k]));
  switch (step.code) {
    case Code::item: return cat("x", step.operand, "[i]");
    case Code::scalar: return cat("x", step.operand);
    case Code::gather: return cat("x", step.operand, "[", inputs[0], "]");
    case Code::cast: return cast_text(steps_[step.inputs[0]].dtype, step.dtype, inputs[0]);
    default: return operation_text(*step.operation, steps_[step.inputs[0]].dtype, step.dtype, inputs);
  }
}

std::string Lowering::statements_text() const {
  std::string values, stores;
  for (std::size_t value = 0; value < steps_.size(); ++value) {
    const Step& step = steps_[value];
    if (step.code == Code::store) {
      stores += cat("x", step.operand, "[i] = ", value_name(step.inputs[0]), ";\n");
    } else if (step.code != Code::fold) {
      values += cat("const ", type_text(step.dtype), " ", value_name(value), " = ", value_text(step), ";\n");
    }
  }
  return values + stores;
}

std::vector<DType> Lowering::struct_dtypes() const {
  std::vector<DType> dtypes;
  for (const Step& step : steps_) {
    const bool is_new = std::find(dtypes.begin(), dtypes.end(), step.dtype) == dtypes.end();
    if (is_new && step.dtype.kind() == DType::Kind::structure) dtypes.push_back(step.dtype);
  }
  return dtypes;
}

// Several folds share an accumulator with one field for each.
std::shared_ptr<primitives::Reducer> Lowering::make_reducer() const {
  const auto count =
      std::count_if(steps_.begin(), steps_.end(), [](const Step& step) { return step.code == Code::fold; });
  codegen::KernelText text{.arguments = arguments_text(),
                           .dtypes = struct_dtypes(),
                           .language = Language::opencl,
                           .is_generated = true};
  codegen::ReduceSpec spec{.map_returns = true, .any_order = true};
  std::vector<FoldText> folds;
  std::vector<Field> fields;
  std::string name, struct_name = "isokern_folds";
  for (const Step& step : steps_) {
    if (step.code != Code::fold) continue;
    const auto [item, index, divisor] = step.inputs;
    const std::string field = cat("f", folds.size()), member = count > 1 ? "." + field : "";
    const FoldNames names{value_name(item), value_name(index),
                          divisor == none ? "" : cat("x", steps_[divisor].operand), "a" + member,
                          "b" + member};
    const FoldText& fold = folds.emplace_back(fold_text(Fold::Kind(step.fold), steps_[item].dtype,
                                                        index == none ? int64 : steps_[index].dtype, names));
    fields.push_back({field, fold.accumulator});
    text.preamble += fold.preamble;
    text.dtypes.push_back(fold.accumulator);
    spec.results.push_back(step.dtype == bool_ ? uint8 : step.dtype);
    spec.any_order = spec.any_order && fold.any_order;
    name += cat(name.empty() ? "" : "+", fold.name);
    struct_name += "_" + fold.accumulator.name();
  }
  spec.accumulator = count > 1 ? DType::structure(struct_name, fields) : folds[0].accumulator;
  if (count == 1) spec.vector_operator = folds[0].vector_operator;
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
  text.snippets = {{"map", cat(statements_text(), "return ", joined(&FoldText::start), ";")},
                   {"combine", joined(&FoldText::combine), false},
                   {"neutral", joined(&FoldText::neutral), false}};
  for (const FoldText& fold : folds) text.snippets.push_back({"finish", fold.finish});
  return std::shared_ptr<primitives::Reducer>(
      new primitives::Reducer{{name, std::move(text)}, std::move(spec)});
}

std::string Lowering::describe() const {
  std::string body = statements_text();
  if (steps_.back().code == Code::fold) {
    const auto reducer = make_reducer();
    const auto& snippets = reducer->family.text().snippets;
    body = cat(snippets[0].text, "\n", reducer->family.name(), ": ", snippets[1].text, "\n");
  }
  return cat("(", arguments_text(), ")\n", body);
}

primitives::Operands Lowering::closed_operands() {
  finish_arrivals();
  operands_.push_back({});  // Expressions do not use `i`.
  return {operands_.data(), operands_.size()};
}

// The middle runs while items arrive, and the slabs around it afterwards.
void Lowering::run_around_arrivals(const primitives::KernelFamily& family, runtime::Context& context,
                                   const Shape& shape) {
  const auto run = [&](const Box& box) {
    if (box.empty()) return;
    primitives::OperandList operands = operands_;
    std::vector<Layout> layouts(operands.size());
    for (std::size_t k = 0; k < operands.size(); ++k) {
      if (operands[k].source < Operand::Source::item) continue;
      layouts[k] = operands[k].layout->broadcast_to(shape).narrowed(box);
      operands[k].layout = &layouts[k];
    }
    operands.push_back({});
    primitives::map(family, context, {operands.data(), operands.size()}, box.extents());
  };
  Box rest = Box::whole(shape), middle = rest;
  const bool known = std::all_of(awaited_.begin(), awaited_.end(), [&](const Awaited& awaited) {
    return awaited.storage->exclude_arrival(awaited.dtype, *awaited.layout, middle);
  });
  if (!known || middle.empty()) return primitives::map(family, context, closed_operands(), shape);
  run(middle);
  finish_arrivals();
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    Box before = rest, after = rest;
    before.high[axis] = rest.low[axis] = middle.low[axis];
    after.low[axis] = rest.high[axis] = middle.high[axis];
    run(before);
    run(after);
  }
}

void Lowering::check_dtypes(const runtime::Context& context) const {
  if (context.info().has_double) [[likely]]
    return;
  for (const Step& step : steps_) {
    if (step.dtype.element() != float64) continue;
    throw TypeError(cat(context.info().name, " (", context.info().model,
                        ") has no float64, and this computes in ", step.dtype.name(),
                        ". That is also the default for reals, and what integers give with a real number or "
                        "in a division: use float32 (with astype or dtype=), or another device"));
  }
}

void Lowering::run_map(runtime::Context& context, const Shape& shape) {
  check_dtypes(context);
  const auto family = kernels<primitives::KernelFamily>().get(key(), [&] {
    return std::make_shared<primitives::KernelFamily>(
        "expression", codegen::KernelText{.arguments = arguments_text(),
                                          .snippets = {{"expression", statements_text()}},
                                          .dtypes = struct_dtypes(),
                                          .language = Language::opencl,
                                          .is_generated = true});
  });
  if (!awaited_.empty()) return run_around_arrivals(*family, context, shape);
  primitives::map(*family, context, closed_operands(), shape);
}

void Lowering::run_reduce(runtime::Context& context, const Shape& shape, primitives::AxisMask along,
                          std::span<runtime::Buffer* const> results) {
  check_dtypes(context);
  const auto reducer = kernels<primitives::Reducer>().get(key(), [&] { return make_reducer(); });
  primitives::reduce(*reducer, context, closed_operands(), shape, along, results);
}

}  // namespace isokern::detail
