#include "grid/collective.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "isokern/error.hpp"

namespace isokern::grid {

void together(const Communicator& communicator, const std::function<void()>& work) {
  if (communicator.size() == 1) return work();
  enum Outcome : char { fine, value, type, memory, io, other };
  Outcome outcome = fine;
  std::array<char, 1024> message{};
  try {
    work();
  } catch (const std::exception& error) {
    outcome = dynamic_cast<const ValueError*>(&error)    ? value
              : dynamic_cast<const TypeError*>(&error)   ? type
              : dynamic_cast<const MemoryError*>(&error) ? memory
              : dynamic_cast<const IoError*>(&error)     ? io
                                                         : other;
    std::string_view(error.what()).copy(message.data(), message.size() - 1);
  }
  const std::vector<Outcome> outcomes = from_all(communicator, outcome);
  const auto failed =
      std::find_if(outcomes.begin(), outcomes.end(), [](Outcome each) { return each != fine; });
  if (failed == outcomes.end()) return;
  const auto rank = failed - outcomes.begin();
  const std::string text = cat(from_all(communicator, message)[rank].data(), " (on rank ", rank, ")");
  switch (*failed) {
    case value: throw ValueError(text);
    case type: throw TypeError(text);
    case memory: throw MemoryError(text);
    case io: throw IoError(text);
    default: throw DeviceError(text);
  }
}

}  // namespace isokern::grid
