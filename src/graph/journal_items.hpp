// Items as the journal sees them: without padding, and with all NaNs alike.
#pragma once

#include "isokern/dtype.hpp"

namespace isokern::detail {

std::uint64_t digest_of_items(DType dtype, std::string_view bytes);

/// A line with the name and size, then one for each number in an item: its dtype's id, offset and label.
std::string describe_item(DType dtype);

}  // namespace isokern::detail
