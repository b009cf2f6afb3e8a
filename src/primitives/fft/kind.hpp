#pragma once

namespace isokern::primitives::fft {

enum class Kind { forward, backward, from_real, to_real };

inline bool is_real(Kind kind) { return kind == Kind::from_real || kind == Kind::to_real; }
inline bool is_backward(Kind kind) { return kind == Kind::backward || kind == Kind::to_real; }

}  // namespace isokern::primitives::fft
