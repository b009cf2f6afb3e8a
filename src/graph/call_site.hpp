#pragma once

#include <string>

namespace isokern::detail {

/// Where the user's program is: "file:line", or else lines of "@offset file" for the innermost frames outside
/// isokern, which addr2line can read.
std::string call_site();

}  // namespace isokern::detail
