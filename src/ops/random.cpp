#include "isokern/random.hpp"

#include <cmath>

#include "core/dtype_traits.hpp"
#include "core/half.hpp"
#include "core/text.hpp"
#include "graph/capture.hpp"
#include "graph/expression.hpp"
#include "isokern/elementwise.hpp"

// The host runs the engines' own text, to seed spawned generators.
namespace isokern::random::host {
using uint = std::uint32_t;
using ulong = std::uint64_t;
#define IK_FN inline
#define IK_UNROLL
#include "device/random/philox.h"
#include "device/random/threefry.h"
}  // namespace isokern::random::host

namespace isokern::random {

struct Drawing {
  static const auto& state_of(const Generator& generator) { return generator.state_; }
};

namespace {

constexpr std::uint64_t draw_limit = detail::GeneratorState::draw_limit;
constexpr std::uint32_t spawning_attempt = 255;  // No draw gets this far.

enum Distribution { bits, uniform32, uniform64, normal32, normal64, below32, below64 };

#define ISOKERN_DRAWS(prefix)                                                                 \
  {                                                                                           \
    {prefix "bits", 4, 15}, {prefix "uniform32", 4, 20}, {prefix "uniform64", 2, 35},         \
        {prefix "normal32", 4, 60}, {prefix "normal64", 2, 120}, {prefix "below32", 4, 60}, { \
      prefix "below64", 2, 120                                                                \
    }                                                                                         \
  }
constexpr codegen::DrawFunction functions[][7] = {ISOKERN_DRAWS("ik_philox_"), ISOKERN_DRAWS("ik_threefry_")};

// The shape with one more axis for an item's lanes. Three lanes take the room of four.
Shape lane_shape(const Shape& shape, DType dtype) {
  checked_size(shape, dtype.size());
  Shape lanes = shape;
  if (dtype != dtype.element()) lanes.push_back(std::int64_t(dtype.size() / dtype.element().size()));
  return lanes;
}

Array as_items(const Array& lanes, const Shape& shape, DType dtype) {
  return lanes.view(dtype).reshape(shape);
}

// Null for a generator that is made anew in each call, whose draws are constants.
detail::Capture* capture_of(const detail::GeneratorState& state) {
  detail::Capture* const capture = detail::current_capture();
  return capture && capture->token != state.maker ? capture : nullptr;
}

detail::GeneratorState& on_host(detail::GeneratorState& state) {
  if (detail::Capture* capture = capture_of(state))
    capture->refuse(
        "read, set, copy or spawn the state of a generator that was made outside it: only draw from that");
  return state;
}

std::uint64_t take_number(State& state) {
  std::uint64_t number = __atomic_load_n(&state.draws, __ATOMIC_RELAXED);
  do {
    if (number >= draw_limit)
      throw OverflowError(
          "this generator has made all of its 2^56 draws, and another would repeat the first: use a new "
          "seed");
  } while (!__atomic_compare_exchange_n(&state.draws, &number, number + 1, true, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED));
  return number;
}

Array draw(Generator& generator, Distribution kind, const Shape& shape, DType dtype, std::uint64_t range = 0,
           std::uint64_t threshold = 0) {
  const auto& state = Drawing::state_of(generator);
  const std::uint64_t key[codegen::draw_key_words] = {state->seed, take_number(*state), range, threshold};
  detail::Capture* const capture = capture_of(*state);
  return detail::lazy_draw(generator.device().context(), shape, dtype, functions[int(state->engine)][kind],
                           key, capture ? &capture->note_draw(state, key[1]) : nullptr);
}

DType real_lanes(const char* name, DType dtype) {
  if (!dtype.element().is_real())
    throw TypeError(cat(name, ": the dtype must be real or complex, not ", dtype.name(), "; see integers"));
  return dtype.element();
}

double rounded(double value, DType real) { return Scalar(value).to(real).as<double>(); }

double half_below(double top) {
  const HalfBits half = HalfBits::nearest(top);
  return HalfBits{std::uint16_t(top > 0 ? half.bits - 1 : (half.bits | 0x8000) + 1)}.value();
}

__int128 whole(const Scalar& value) {
  if (value.dtype().is_real() && std::trunc(value.as<double>()) != value.as<double>()) {
    throw TypeError(cat("integers: the bound ", to_string(value), " is not a whole number"));
  }
  return value.as<double>() < 0 ? __int128(value.as<std::int64_t>()) : __int128(value.as<std::uint64_t>());
}

}  // namespace

Generator::Generator(const State& state, Device device)
    : state_(new detail::GeneratorState{{}, detail::current_maker()}), device_(device) {
  set_state(state);
}

Generator& Generator::operator=(const Generator& other) {
  if (this != &other) set_state(other.state());
  device_ = other.device_;
  return *this;
}

State Generator::state() const {
  const State& state = on_host(*state_);
  return {state.engine, state.seed, __atomic_load_n(&state.draws, __ATOMIC_RELAXED)};
}

void Generator::set_state(const State& state) {
  if (state.draws >= draw_limit)
    throw ValueError(cat("a generator's draw number must be below 2^56, not ", state.draws));
  static_cast<State&>(on_host(*state_)) = state;
}

std::uint64_t Generator::next_draw() { return take_number(on_host(*state_)); }

Generator Generator::spawn() {
  const std::uint64_t number = next_draw();
  std::uint32_t words[4] = {0, 0, std::uint32_t(number),
                            std::uint32_t(number >> 32) | spawning_attempt << 24};
  (state_->engine == Engine::philox ? host::ik_philox_words : host::ik_threefry_words)(state_->seed, words);
  return Generator({state_->engine, std::uint64_t(words[1]) << 32 | words[0]}, device_);
}

Array Generator::uniform(const Shape& shape, DType dtype, double low, double high) {
  const DType real = real_lanes("uniform", dtype);
  const double bottom = rounded(low, real), top = rounded(high, real), width = rounded(top - bottom, real);
  if (!(bottom < top))
    throw ValueError(
        cat("uniform: low must be below high in ", real.name(), ", but they are ", low, " and ", high));
  if (!std::isfinite(width))
    throw OverflowError(cat("uniform: ", real.name(), " cannot hold the range from ", low, " to ", high));
  if (real == float16) return minimum(uniform(shape, float32, bottom, top).astype(real), half_below(top));
  const Array unit = draw(*this, by_precision(real, uniform32, uniform64), lane_shape(shape, dtype), real);
  if (low == 0 && high == 1) return as_items(unit, shape, dtype);
  const double last =
      by_precision<double>(real, std::nextafter(float(top), -HUGE_VALF), std::nextafter(top, -HUGE_VAL));
  return as_items(minimum(fma(unit, width, bottom), last), shape, dtype);
}

Array Generator::normal(const Shape& shape, DType dtype, double mean, double sigma) {
  constexpr double farthest = 9.5;  // in sigmas
  const DType real = real_lanes("normal", dtype);
  if (!(sigma >= 0)) throw ValueError(cat("normal: sigma must not be negative, and is ", sigma));
  if (!std::isfinite(rounded(std::abs(mean) + farthest * sigma, real))) {
    throw OverflowError(
        cat("normal: ", real.name(), " cannot hold values with mean ", mean, " and sigma ", sigma));
  }
  if (real == float16) return normal(shape, float32, mean, sigma).astype(real);
  const Array standard = draw(*this, by_precision(real, normal32, normal64), lane_shape(shape, dtype), real);
  return as_items(mean == 0 && sigma == 1 ? standard : fma(standard, sigma, mean), shape, dtype);
}

Array Generator::integers(const Shape& shape, DType dtype, const Scalar& low, const Scalar& high,
                          bool endpoint) {
  const DType lane = dtype.element();
  if (!lane.is_integer()) throw TypeError(cat("integers: the dtype must be an integer, not ", dtype.name()));
  const __int128 first = whole(low), last = whole(high) - !endpoint;
  const std::string range_text = cat("[", to_string(low), ", ", to_string(high), endpoint ? "]" : ")");
  if (first > last)
    throw ValueError(cat("integers: low must be below high, but the range ", range_text, " is empty"));
  const __int128 values = __int128(1) << 8 * lane.size(),
                 lowest = lane.kind() == DType::Kind::signed_int ? -values / 2 : 0;
  if (first < lowest || last >= lowest + values)
    throw OverflowError(cat("integers: ", lane.name(), " cannot hold the range ", range_text));

  const __int128 range = last - first + 1;
  const bool narrow = range <= __int128(1) << 32;
  const auto threshold = std::uint64_t((__int128(1) << (narrow ? 32 : 64)) % range);
  const Array offset = draw(*this, narrow ? below32 : below64, lane_shape(shape, dtype),
                            narrow ? uint32 : uint64, std::uint64_t(range), threshold);
  return as_items(offset.astype(lane) + low.to(lane), shape, dtype);  // Both wrap, to the right value.
}

Array Generator::words(const Shape& shape, DType dtype) {
  if (dtype == uint32) return draw(*this, bits, lane_shape(shape, dtype), dtype);
  return as_items(draw(*this, bits, {2 * checked_size(shape, dtype.size())}, uint32), shape, dtype);
}

Array Generator::bernoulli(const Shape& shape, double probability) {
  if (!(probability >= 0 && probability <= 1))
    throw ValueError(cat("bernoulli: the probability must lie in [0, 1], not ", probability));
  return draw(*this, bits, lane_shape(shape, uint32), uint32) <
         Scalar(std::round(probability * 0x1p32)).to(uint64);
}

}  // namespace isokern::random
