#pragma once

#include "isokern/array.hpp"

ISOKERN_API_BEGIN
namespace isokern::detail {

/// Whether a view of the array, or a lazy operation on it, will launch nothing and call nobody back. A
/// language binding may then keep its interpreter's lock.
bool builds_at_once(const Array& array);

}  // namespace isokern::detail
ISOKERN_API_END
