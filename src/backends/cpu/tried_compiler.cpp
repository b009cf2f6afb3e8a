#include "backends/cpu/tried_compiler.hpp"

#include <future>

#include "backends/cpu/module.hpp"
#include "backends/cpu/traps.hpp"
#include "core/text.hpp"
#include "isokern/error.hpp"
#include "runtime/disk_cache.hpp"

namespace isokern::cpu {
namespace {

TrapReport run_traps(const std::string& binary) {
  TrapReport report;
  const runtime::LaunchArgument argument{runtime::LaunchArgument::Kind::value, &report, sizeof report};
  load_shared_object(binary)
      ->function("ik_traps")
      ->launch(runtime::QueueId::main, {.cost = 0}, {&argument, 1});
  return report;
}

}  // namespace

void TriedCompiler::set_processor(const std::string& description) {
  identity_ = cat(compiler_.identity(), "\n", description, "\n", std::hash<std::string_view>()(traps_text));
}

std::string TriedCompiler::failures(Caution caution, bool& needs_watching) const {
  const runtime::Source source{std::string(traps_text)};
  const Compiler::Result first = compiler_.compile(source, caution, /*watches=*/true);
  TrapReport report = run_traps(first.binary);
  needs_watching = report.is_old_gcc || report.failed != 0;
  if (report.failed != 0 && !first.cures.empty()) {
    // The cures might hide other faults, which kernels that need no cure would have.
    const TrapReport cured = run_traps(compiler_.compile(source, caution, false, first.cures).binary);
    report.failed = (report.failed & ~curable_traps) | cured.failed;
  }
  std::string names;
  for (std::size_t k = 0; k < std::size(trap_names); ++k) {
    if (report.failed >> k & 1) names += cat(names.empty() ? "" : ", ", trap_names[k]);
  }
  return names;
}

// Threads that try at the same time reach the same verdict. With no lock, a fork can come at any moment.
const TriedCompiler::Verdict& TriedCompiler::keep(Verdict verdict) {
  auto fresh = std::make_unique<const Verdict>(std::move(verdict));
  const Verdict* earlier = nullptr;
  return verdict_.compare_exchange_strong(earlier, fresh.get()) ? *fresh.release() : *earlier;
}

const TriedCompiler::Verdict* TriedCompiler::stored_verdict() {
  if (const Verdict* known = verdict_) return known;
  const std::optional<std::string> text = runtime::disk_cache::find_note("verdict\n" + identity_);
  return text ? &keep({Caution(text->at(0) - '0'), text->at(1) == '1', text->substr(2)}) : nullptr;
}

const TriedCompiler::Verdict& TriedCompiler::verdict() {
  if (const Verdict* known = stored_verdict()) return *known;
  Verdict found;
  std::string failed;
  for (const Caution caution : {Caution::usual, Caution::no_vectors, Caution::no_optimiser}) {
    found.caution = caution;
    failed = failures(caution, found.needs_watching);
    if (failed.empty()) break;
  }
  if (!failed.empty())  // Caution would only make it slow as well.
    found = {Caution::usual, true,
             cat("a compiler that keeps IEEE arithmetic (", path(), " gets wrong: ", failed,
                 "); set ISOKERN_CXX")};
  runtime::disk_cache::store_note("verdict\n" + identity_,
                                  cat(int(found.caution), int(found.needs_watching), found.gap));
  return keep(std::move(found));
}

const std::string* TriedCompiler::gap() noexcept try {
  return &verdict().gap;
} catch (const std::exception&) {
  return nullptr;  // The next compile says why.
}

std::string TriedCompiler::compile(const runtime::Source& source) {
  const bool exact = source.math == Math::same_bits;
  const Verdict* known = stored_verdict();
  std::optional<Compiler::Result> result;
  if (!known) {  // The first kernel compiles beside the traps, in the hope that they pass.
    auto trial = std::async(std::launch::async | std::launch::deferred, [this] { return &verdict(); });
    result = compiler_.compile(source, Caution::usual, exact);
    known = trial.get();
  }
  const Caution caution = exact ? known->caution : Caution::usual;
  if (!result || caution != Caution::usual)
    result = compiler_.compile(source, caution, exact && known->needs_watching);
  // One cure may let the optimiser reach another wrong rewrite.
  for (std::vector<std::string> cures; known->needs_watching;) {
    std::erase_if(result->cures,
                  [&](const std::string& cure) { return std::count(cures.begin(), cures.end(), cure); });
    if (result->cures.empty()) break;
    cures.insert(cures.end(), result->cures.begin(), result->cures.end());
    result = compiler_.compile(source, caution, true, cures);
  }
  return std::move(result->binary);
}

}  // namespace isokern::cpu
