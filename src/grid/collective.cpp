#include "grid/collective.hpp"

#include <algorithm>
#include <array>

#include "core/hash.hpp"
#include "core/text.hpp"
#include "isokern/strict.hpp"

namespace isokern::grid {

bool is_common(const Communicator& communicator, std::string_view own) {
  const std::uint64_t hash = hash_bytes(own);
  return std::ranges::count(from_all(communicator, hash), hash) == communicator.size();
}

void together(const Communicator& communicator, const std::function<void()>& work) {
  if (communicator.size() == 1) return work();
  enum Outcome : char { fine, value, type, index, memory, io, strict, other };
  Outcome outcome = fine;
  struct {
    int code;
    std::array<char, 1024> message;
  } failure{};
  try {
    work();
  } catch (const std::exception& error) {
    outcome = dynamic_cast<const ValueError*>(&error)    ? value
              : dynamic_cast<const TypeError*>(&error)   ? type
              : dynamic_cast<const IndexError*>(&error)  ? index
              : dynamic_cast<const StrictError*>(&error) ? strict
              : dynamic_cast<const MemoryError*>(&error) ? memory
              : dynamic_cast<const IoError*>(&error)     ? io
                                                         : other;
    std::string_view(error.what()).copy(failure.message.data(), failure.message.size() - 1);
    if (outcome == io) failure.code = static_cast<const IoError&>(error).code;
  }
  const std::vector<Outcome> outcomes = from_all(communicator, outcome);
  const auto failed =
      std::find_if(outcomes.begin(), outcomes.end(), [](Outcome each) { return each != fine; });
  if (failed == outcomes.end()) return;
  const auto rank = failed - outcomes.begin();
  failure = from_all(communicator, failure)[rank];
  const std::string text = cat(failure.message.data(), " (on rank ", rank, ")");
  switch (*failed) {
    case value: throw ValueError(text);
    case type: throw TypeError(text);
    case index: throw IndexError(text);
    case strict: throw StrictError(text);
    case memory: throw MemoryError(text);
    case io: throw IoError(text, failure.code);
    default: throw DeviceError(text);
  }
}

}  // namespace isokern::grid
