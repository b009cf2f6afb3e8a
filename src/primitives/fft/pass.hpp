// What a plan tells a skeleton to do. It is plain data, since code for other instruction sets reads it too.
#pragma once

#include <cstdint>

namespace isokern::primitives::fft {

/// Joins `radix` transforms of `span` points into one.
struct Stage {
  std::int64_t radix, span;
  std::int64_t twiddles, roots;  ///< Where they lie in the table.
};

/// The sizes of a transform, and where the rest of its table lies.
struct Outline {
  std::int64_t length;  ///< Of the complex transform. An even real row is transformed as half as many pairs.
  std::int64_t rough;   ///< The part of `length` that has no small factors, and goes by Bluestein's method,
  std::int64_t padded;  ///< through transforms of this length.
  std::int64_t chirp, spectrum, mixing, entries;
};

/// `mirrored` completes half a spectrum. `tangled` turns that of a real row into that of its pairs, and
/// `untangled` turns it back.
enum class Reading : std::uint8_t { complex, pairs, reals, mirrored, tangled, untangled };
enum class Factor : std::uint8_t { none, chirp, spectrum };
enum class Writing : std::uint8_t { complex, pairs, reals, half };

/// Some consecutive stages, done in one trip through memory. A row has `parts`, each of `length` points.
/// Column j of a part takes the points `r * columns() + j` for r below `radix`, and gives the points
/// `(j / span * radix + r) * span + j % span`.
struct Pass {
  const Stage* stages;
  int stage_count;
  std::int64_t length, parts, span, radix;
  std::int64_t written;  ///< Items in a row of the result.
  Reading reading;
  Factor factor;   ///< What the points are multiplied by as they are read.
  bool convolves;  ///< The stages are followed by the spectrum's factor and by themselves again.
  bool dechirps;   ///< Of each `padded` points it writes the first `rough`, times the chirp.
  bool untangles;  ///< As the reading does, after the last stage.
  Writing writing;
  bool is_first, is_last;

  constexpr std::int64_t columns() const { return length / radix; }
};

}  // namespace isokern::primitives::fft
