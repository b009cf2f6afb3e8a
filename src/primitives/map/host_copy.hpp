#pragma once

#include <functional>

#include "runtime/view.hpp"

namespace isokern::primitives {

/// A strided copy on the CPU: by the library's own loop, until it pays to call `compiled`.
void copy_until_it_pays(const runtime::View& to, const runtime::View& from,
                        const std::function<void()>& compiled);

}  // namespace isokern::primitives
