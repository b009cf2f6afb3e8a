#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "isokern/isokern.hpp"

namespace bench {

namespace ik = isokern;
using Work = std::function<void()>;

/// The arrays that every side of a comparison works on.
struct Data {
  std::int64_t n = 0;
  ik::Array a, b, c;           ///< float32; a and b are uniform in [0, 1)
  ik::Array keys, small_keys;  ///< uint32: of all 32 bits, and below 2^16
  std::int64_t side = 0;
  ik::Array field, laplacian;  ///< float64: (side + 2)^3 and side^3
  std::shared_ptr<float> on_host = std::make_shared<float>();
};

/// By "workload/peer". A peer writes to the start of `c`, to `laplacian` or to `on_host`, and need not wait.
using Peers = std::map<std::string, Work>;
Peers cpu_peers(const Data& data);
Peers cuda_peers(const Data& data);
/// Runs the peer, and compares its result with isokern's.
bool peer_is_right(const std::string& key, const Work& peer, const Data& data);

struct Workload {
  std::string name;
  double bytes;  ///< The fewest that it must move.
  Work run;
  std::function<bool()> check;  ///< After `run`.
  int repeats = 1;              ///< In one timing, for work that takes microseconds.
};

std::vector<Workload> workloads(const Data& data);
/// Of `field`, as a lazy array.
ik::Array seven_point_sum(const Data& data);

}  // namespace bench
