#pragma once

#include "graph/operation.hpp"

namespace isokern::detail {

/// The lazy result of an operation, by its typing.
Array apply(const Operation& operation, std::span<const Argument* const> arguments);

}  // namespace isokern::detail
