#include "isokern/strict.hpp"

#include "core/files.hpp"
#include "core/text.hpp"
#include "runtime/strict.hpp"

namespace isokern {
namespace {

// Coroutines may end their scopes in any order.
thread_local std::vector<std::pair<const Strict*, bool>> strict_scopes;

}  // namespace

Strict::Strict(bool enabled) { strict_scopes.emplace_back(this, enabled); }

Strict::~Strict() {
  std::erase_if(strict_scopes, [this](const auto& scope) { return scope.first == this; });
}

bool is_strict() {
  static const bool by_default = setting("ISOKERN_STRICT") == "1";
  return strict_scopes.empty() ? by_default : strict_scopes.back().second;
}

void runtime::refuse_if_strict(std::string_view cause) {
  if (is_strict()) throw StrictError(cat("strict mode: ", cause));
}

void runtime::check_strict(std::string_view kernel, std::string_view breach) {
  if (!breach.empty())
    refuse_if_strict(cat("the bits of kernel '", kernel, "' may differ between runs or devices:\n", breach));
}

void runtime::refuse_device_if_strict(const DeviceInfo& info) {
  if (is_strict())
    refuse_if_strict(
        cat(info.name, " (", info.model, ") cannot give the same bits: it lacks ", info.same_bits_gap));
}

}  // namespace isokern
