// Counter-based random numbers. An item's value depends only on the engine, the seed, the draw's number
// and the item's C-order index, in this and every later release.
#pragma once

#include <cstdint>
#include <memory>

#include "isokern/array.hpp"

ISOKERN_API_BEGIN
namespace isokern::detail {
struct GeneratorState;
}

namespace isokern::random {

enum class Engine { philox, threefry };

/// All there is to save.
struct State {
  Engine engine = Engine::philox;
  std::uint64_t seed = 0;
  std::uint64_t draws = 0;  ///< The next draw's number, below 2^56.
  friend bool operator==(const State&, const State&) = default;
};

/// Each call is one draw, but for permutations. Draws are lazy: in an expression they take no memory, and
/// `view.copy()` makes only that part. Threads may share a generator. A copy continues on its own from the
/// same state.
class Generator {
 public:
  explicit Generator(const State& state, Device device = {});
  Generator(const Generator& other) : Generator(other.state(), other.device_) {}
  Generator& operator=(const Generator& other);

  /// In [low, high). Each lane of a vector, and each part of a complex number, is drawn alike.
  Array uniform(const Shape& shape, DType dtype = float32, double low = 0, double high = 1);
  Array normal(const Shape& shape, DType dtype = float32, double mean = 0, double sigma = 1);
  /// Unbiased, in [low, high), or with `endpoint` in [low, high].
  Array integers(const Shape& shape, DType dtype, const Scalar& low, const Scalar& high,
                 bool endpoint = false);
  /// True with the given probability, to within 2^-33.
  Array bernoulli(const Shape& shape, double probability = 0.5);
  /// Finite, with the mean `scale`.
  Array exponential(const Shape& shape, DType dtype = float32, double scale = 1);

  /// The int64 numbers below `count` in a random order. It takes two draws.
  Array permutation(std::int64_t count);
  /// The slices along an axis in such an order: as a new array, or in place.
  Array permutation(const Array& a, std::int64_t axis = 0);
  void shuffle(const Array& a, std::int64_t axis = 0);
  /// int64 numbers below `count`, with the probabilities `p` or else equal ones. Without `replace` they are
  /// distinct, which takes a sort of `count` keys.
  Array choice(std::int64_t count, const Shape& shape = {}, bool replace = true,
               const std::optional<Array>& p = {});
  /// The slices along an axis that such numbers name.
  Array choice(const Array& a, const Shape& shape = {}, bool replace = true,
               const std::optional<Array>& p = {}, std::int64_t axis = 0);

  /// Takes a draw's number for a kernel of your own, as in `philox_uniform(seed, draw, i)`.
  std::uint64_t next_draw();
  /// An independent generator, whose seed is a draw from this one.
  Generator spawn();

  State state() const;
  void set_state(const State& state);
  Device device() const { return device_; }

 private:
  friend struct Drawing;
  /// The engine's own bits, as uint32 or uint64.
  Array words(const Shape& shape, DType dtype);

  std::shared_ptr<detail::GeneratorState> state_;
  Device device_;
};

/// Philox4x32-10
struct Philox : Generator {
  explicit Philox(std::uint64_t seed, Device device = {}) : Generator({Engine::philox, seed}, device) {}
};

/// Threefry4x32-20
struct Threefry : Generator {
  explicit Threefry(std::uint64_t seed, Device device = {}) : Generator({Engine::threefry, seed}, device) {}
};

}  // namespace isokern::random
ISOKERN_API_END
