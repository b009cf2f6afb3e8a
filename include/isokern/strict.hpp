// Strict mode: what would leave the promise of the same bits throws instead. See docs/promise.md.
#pragma once

#include "isokern/error.hpp"

ISOKERN_API_BEGIN
namespace isokern {

/// What strict mode throws, before any work is done.
struct StrictError : Error {
  using Error::Error;
};

/// Turns strict mode on, or off, in this thread for as long as it lives. The newest one decides.
class Strict {
 public:
  explicit Strict(bool enabled = true);
  ~Strict();
  Strict(const Strict&) = delete;
  Strict& operator=(const Strict&) = delete;
};

/// As this thread's newest `Strict` says, else whether ISOKERN_STRICT is 1.
bool is_strict();

}  // namespace isokern
ISOKERN_API_END
