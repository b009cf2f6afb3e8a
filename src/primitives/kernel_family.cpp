#include "primitives/kernel_family.hpp"

#include "core/files.hpp"
#include "core/text.hpp"
#include "isokern/error.hpp"

namespace isokern::primitives {

language::Target target_of(const runtime::Context& context) {
  return {.kind = context.info().kind,
          .has_double = context.info().has_double,
          .nvidia = context.limits().nvidia,
          .checked = context.is_cpu() && setting("ISOKERN_CHECK") == "1",
          .shares_stack = context.info().kind == DeviceKind::opencl && !context.info().is_gpu};
}

const language::Translation& KernelFamily::translation(runtime::Context& context) const {
  if (const language::Translation* found = translations_.find(context, {})) return *found;
  return translations_.add(context, {}, language::translate(text_, target_of(context)));
}

const KernelFamily::Entries& KernelFamily::build(runtime::Context& context, std::string_view key,
                                                 std::initializer_list<const char*> entries,
                                                 const SourceWriter& write) const {
  const language::Translation& translated = translation(context);
  const language::Target target = target_of(context);
  runtime::Lookahead::before_compile();
  std::shared_ptr<runtime::Module> module;
  try {
    module = runtime::load_module(context, {write(translated, target), translated.math}, name_);
  } catch (const CompileError& error) {
    throw CompileError(cat("kernel '", name_, "' does not compile for ", context.info().name, ":\n",
                           language::explain_errors(error.what(), *translated.source_map)));
  }

#ifdef ISOKERN_TEST_HOOKS
  if (build_observer) build_observer(text_, write, target);
#endif
  Entries kernels;
  for (const char* entry : entries) kernels.emplace_back(context, module, entry, name_);
  return variants_.add(context, key, std::move(kernels));
}

}  // namespace isokern::primitives
