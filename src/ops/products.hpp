#pragma once

#include "isokern/linalg.hpp"

namespace isokern::detail {

/// The products of two arrays that broadcast, summed over `count` neighbouring axes, after which come `after`
/// more.
Array summed_products(const Array& left, const Array& right, std::size_t count, std::size_t after,
                      ProductOrder order);

}  // namespace isokern::detail
