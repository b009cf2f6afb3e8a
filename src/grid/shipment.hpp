#pragma once

#include <vector>

#include "grid/transport.hpp"
#include "runtime/view.hpp"

namespace isokern::grid {

struct Consignment {
  int peer, tag;
  std::size_t items;
};

/// Moves items between the devices of ranks. They pass through page-locked memory on the second queue, a
/// piece at a time, so the copies, the messages and the main queue's work all overlap. Collective.
class Shipment {
 public:
  /// `pack` queues the filling of a buffer with what is sent, one consignment after another.
  Shipment(detail::Transport& transport, detail::Purpose purpose, runtime::Context& context,
           std::span<const Consignment> sends, std::span<const Consignment> receives, std::size_t item_bytes,
           const std::function<void(const runtime::BufferPtr&)>& pack);
  Shipment(const Shipment&) = delete;

  /// Otherwise a GPU's messages leave only when this rank next waits for another.
  void send() { transfer_->send(); }
  /// Waits for the first receives, by default all. The main queue may then read them.
  runtime::BufferPtr finish(std::size_t receives = SIZE_MAX);

 private:
  struct Pinned;
  struct Bundle {
    Bundle(runtime::Context& context, std::span<const Consignment> consignments, std::size_t item_bytes);
    // The bytes from `moved` up to the end of message `k`, if they are worth a copy of their own.
    std::size_t piece_up_to(std::size_t k, bool is_last) const;

    runtime::BufferPtr buffer;
    std::shared_ptr<Pinned> pinned;  // null on the CPU
    char* host;
    std::vector<detail::Message> messages;
    std::size_t moved = 0;
  };

  Bundle outgoing_, incoming_;
  std::size_t received_ = 0;
  std::unique_ptr<detail::Transfer> transfer_;  // last, so that it ends before its memory does
};

}  // namespace isokern::grid
