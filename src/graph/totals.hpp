// Folds that a compiled reduction can make in another dtype, with the same results.
#pragma once

#include "graph/steps.hpp"

namespace isokern::detail {

/// What a fold of `length` items accumulates in. Sums of small integers are exact in an int, which takes half
/// the lanes and any order. Bools beside other folds take as many lanes as those.
DType accumulated_type(const Steps& steps, const Step& fold, std::int64_t length);

/// As `Steps::fold_text`, for such a dtype.
FoldText fold_text_in(DType accumulated, const Steps& steps, const Step& fold, const std::string& member);

}  // namespace isokern::detail
