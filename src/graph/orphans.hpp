// Stored arrays that the program has dropped, and that only lazy arrays keep alive. A loop that adds each
// round's state to a total or a history would leave one behind in every round. All here needs the graph's
// lock.
#pragma once

#include "graph/schedule.hpp"

namespace isokern::detail {

void note_orphan(Storage& storage) noexcept;
void forget_orphan(Storage& storage) noexcept;
/// These two need no lock.
void note_stored(std::size_t bytes) noexcept;
bool has_orphans();

/// An orphan is overdue when further arrays keep being stored, and sooner if they are like it. These add to
/// `readers` what must be evaluated to free those that are overdue now: before a schedule runs, or before a
/// plain array is made.
void find_overdue_readers(Survey& survey, const Schedule& schedule, std::vector<StoragePtr>& readers);
void find_overdue_readers(std::uint32_t signature, std::vector<StoragePtr>& readers);
void find_readers_left_behind(bool of_all, std::vector<StoragePtr>& readers);

}  // namespace isokern::detail
