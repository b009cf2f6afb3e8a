#pragma once

#include <string>

#include "core/internal.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern::detail {

/// Where the user's program is: "file:line", or else lines of "@0xoffset file" for the innermost frames
/// outside isokern, which addr2line can read.
std::string call_site();

}  // namespace isokern::detail
ISOKERN_INTERNAL_END
