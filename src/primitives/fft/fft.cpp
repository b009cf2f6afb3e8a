// Finds a transform's plan, and hands a buffer from pass to pass.
#include "primitives/fft/fft.hpp"

#include "core/lru_cache.hpp"
#include "core/text.hpp"
#include "primitives/fft/plan.hpp"
#include "primitives/fft/tables.hpp"

namespace isokern::primitives::fft {
namespace {

Batch batch_around(const Shape& shape, std::size_t axis) {
  Batch batch{1, 1};
  for (std::size_t d = 0; d < shape.size(); ++d)
    (d < axis ? batch.outer : batch.inner) *= d == axis ? 1 : shape[d];
  return batch;
}

std::shared_ptr<Plan> plan_for(runtime::Context& context, const Transform& transform, DType real,
                               Batch batch) {
  static auto* const plans = new LruCache<Plan>(256);
  const std::int64_t key[] = {
      std::int64_t(&context), transform.points, int(transform.kind), real.id(), batch.outer, batch.inner,
      cpu_threads()};
  return plans->get({reinterpret_cast<const char*>(key), sizeof key}, [&] {
    return context.is_cpu() ? plan_for_cpu(transform.points, transform.kind, real, batch)
                            : plan_for_gpu(transform.points, transform.kind, real, batch, context.limits());
  });
}

}  // namespace

std::shared_ptr<KernelFamily> family_for(const Computed& items, std::string_view settings) {
  static auto* const families = new LruCache<KernelFamily>(256);
  return families->get(cat(settings, items.key),
                       [&] { return std::make_shared<KernelFamily>("fft", items.text()); });
}

std::string item_text(const codegen::Translation& translation, const codegen::Form& form, DType item) {
  return cat("typedef ", language::code_name(item), " ik_item;\n",
             codegen::item_function(translation, form, "ik_item", "ik_body", translation.snippets[0]));
}

bool reads_directly(const runtime::Context& context, const Layout& layout, std::size_t axis) {
  const Batch batch = batch_around(layout.shape, axis);
  return !context.is_cpu() || layout.reshaped({batch.outer, layout.shape[axis], batch.inner});
}

runtime::View transform(runtime::Context& context, Source source, const Transform& transform) {
  const DType real = source.view.dtype.element(), complex = promote_types(real, complex64);
  Shape shape = source.view.layout.shape;
  const Batch batch = batch_around(shape, transform.axis);
  const std::shared_ptr<Plan> plan = plan_for(context, transform, real, batch);
  const runtime::BufferPtr table = table_for(plan->scheme, real, context);
  if (runtime::Tape* tape = runtime::current_tape()) tape->keep(table);
  for (std::size_t k = plan->chains ? plan->passes.size() - 1 : 0; k < plan->passes.size(); ++k) {
    const Pass& pass = plan->passes[k];
    const DType dtype = pass.writing == Writing::pairs || pass.writing == Writing::reals ? real : complex;
    shape[transform.axis] = pass.written;
    // Each column of a row's last pass writes the points that it has read.
    const bool is_in_place = source.is_spare && dtype == source.view.dtype &&
                             shape == source.view.layout.shape &&
                             (plan->chains || pass.span * pass.radix == pass.length);
    runtime::View result = is_in_place ? source.view : runtime::View::allocate(context, dtype, shape);
    const double scale =
        plan->scheme.is_packed && transform.kind == Kind::from_real ? transform.scale / 2 : transform.scale;
    plan->launch(k, {context, source, result, table, transform.axis, batch, scale});
    source = {.view = std::move(result), .is_spare = true};
  }
  return std::move(source.view);
}

}  // namespace isokern::primitives::fft
