#include <cmath>

#include "harness.hpp"

namespace bench {

bool peer_is_right(const std::string& key, const Work& peer, const Data& d) {
  using ik::Slice;
  const auto is = [&](const char* start) { return key.starts_with(start); };
  const auto holds = [](const ik::Array& got, const ik::Array& want, double tolerance) {
    return ik::all(ik::abs(got - want) <= tolerance * (1 + ik::abs(want))).item<bool>();
  };
  d.c.assign(-1);
  d.laplacian.assign(-100);
  d.c.device().synchronize();
  peer();
  if (key.ends_with("copy") || is("copy")) return holds(d.c, d.a, 0);
  if (is("map")) return holds(d.c, 5 * d.a + 6 * d.b, 1e-6);
  if (is("uniform")) return ik::min(d.c).item<float>() >= 0;  // It only fills.
  if (is("sum")) return holds(d.c[0], ik::sum(d.a), 1e-4);
  // A float that takes a million of these terms one by one comes out up to 0.5% low.
  if (is("squared error")) return holds(d.c[0], ik::sum(ik::square(d.a - d.b)), 1e-2);
  if (is("cumulative sum")) return holds(d.c, ik::cumsum(d.a), 1e-3);
  if (is("sort")) return holds(d.c.view(ik::uint32), ik::sort(is("sort small") ? d.small_keys : d.keys), 0);
  if (is("256 points")) return std::abs(*d.on_host - ik::sum(d.a[Slice{0, 256}]).item<float>()) < 1e-3;
  return is("stencil") && holds(d.laplacian, seven_point_sum(d), 1e-12);
}

}  // namespace bench
