#pragma once

#include <vector>

#include "grid/transport.hpp"
#include "runtime/view.hpp"

namespace isokern::grid {

struct Parcel {
  int peer, tag;
  runtime::View view;
};

/// Moves views between ranks: packed on the device, and staged through page-locked memory. Collective.
class Shipment {
 public:
  /// What is sent may change once this returns.
  Shipment(detail::Transport& transport, detail::Purpose purpose, runtime::Context& context,
           const std::vector<Parcel>& sends, std::vector<Parcel> receives);
  /// Waits for the other ranks, and queues the unpacking.
  void finish();

 private:
  // Parcels side by side, on the device and where MPI can reach them.
  struct Bundle {
    Bundle(runtime::Context& context, const std::vector<Parcel>& parcels);
    std::vector<runtime::View> packed;
    std::vector<detail::Message> messages;
    runtime::BufferPtr buffer;
    std::shared_ptr<void> staging;  // null on the CPU
  };

  std::vector<Parcel> receives_;
  Bundle outgoing_, incoming_;
  std::unique_ptr<detail::Transfer> transfer_;  // last, so that it ends before its memory does
};

}  // namespace isokern::grid
