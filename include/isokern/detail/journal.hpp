// What a language binding needs of the journal that ISOKERN_RECORD turns on. See docs/compare.md.
#pragma once

#include <string>

#include "isokern/array.hpp"

ISOKERN_API_BEGIN
namespace isokern::detail {

bool has_journal();
/// `locate` gives the calling thread's place in the user's program, as "file:line". Where it gives nothing,
/// the journal takes the machine's call stack.
void set_journal_locator(std::string (*locate)());
/// For a binding's own scratch, whose items depend on the order of threads. It holds for the array and its
/// views, in this thread, until the next call.
void leave_out_of_journal(const Array& array);
/// Whether this process has noted a result so far.
bool has_journaled_results();

}  // namespace isokern::detail
ISOKERN_API_END
