#include "grid/shipment.hpp"

#include <bit>
#include <map>
#include <mutex>

namespace isokern::grid {
namespace {

constexpr std::size_t least_piece_bytes = 128 << 10;

}  // namespace

struct Shipment::Pinned {
  // Locking pages is slow, so blocks are kept for reuse.
  static std::shared_ptr<Pinned> take(runtime::Context& context, std::size_t wanted) {
    static auto* const spares = new std::multimap<std::pair<runtime::Context*, std::size_t>, Pinned*>;
    static std::mutex mutex;
    const std::size_t step = std::max<std::size_t>(1 << 16, std::bit_floor(wanted) / 8);
    std::pair key(&context, (wanted + step - 1) / step * step);
    Pinned* block = nullptr;
    const std::lock_guard lock(mutex);
    for (auto at = spares->lower_bound(key); at != spares->end() && at->first.first == &context; ++at) {
      if (at->second->last_upload && !at->second->last_upload->done()) continue;
      key = at->first;
      block = spares->extract(at).mapped();
      break;
    }
    if (!block) block = new Pinned{static_cast<char*>(context.backend().allocate_host(key.second).host)};
    return {block, [key](Pinned* used) {
              const std::lock_guard again(mutex);
              spares->emplace(key, used);
            }};
  }

  char* memory;
  std::unique_ptr<runtime::Marker> last_upload;
};

Shipment::Bundle::Bundle(runtime::Context& context, std::span<const Consignment> consignments,
                         std::size_t item_bytes) {
  runtime::refuse_if_taping("exchange data with other ranks");
  std::size_t bytes = 0;
  for (const Consignment& each : consignments) bytes += each.items * item_bytes;
  buffer = std::make_shared<runtime::Buffer>(context, bytes);
  if (!context.is_cpu()) pinned = Pinned::take(context, bytes + 1);
  char* at = host = pinned ? pinned->memory : static_cast<char*>(buffer->memory());
  for (const Consignment& each : consignments) {
    messages.push_back({each.peer, each.tag, at, each.items * item_bytes});
    at += each.items * item_bytes;
  }
}

std::size_t Shipment::Bundle::piece_up_to(std::size_t k, bool is_last) const {
  const std::size_t end = static_cast<char*>(messages[k].data) - host + messages[k].bytes;
  const bool is_due = end - moved >= least_piece_bytes && buffer->bytes() - end >= least_piece_bytes;
  return pinned && (is_due || is_last) ? end - moved : 0;
}

Shipment::Shipment(detail::Transport& transport, detail::Purpose purpose, runtime::Context& context,
                   std::span<const Consignment> sends, std::span<const Consignment> receives,
                   std::size_t item_bytes, const std::function<void(const runtime::BufferPtr&)>& pack)
    : outgoing_(context, sends, item_bytes), incoming_(context, receives, item_bytes) {
  pack(outgoing_.buffer);
  if (outgoing_.pinned) context.side_queue.follow(context.queue);
  for (std::size_t k = 0, first = 0; k < sends.size(); ++k) {
    const std::size_t bytes = outgoing_.piece_up_to(k, k + 1 == sends.size());
    if (bytes == 0) continue;
    context.side_queue.start_download(outgoing_.host + outgoing_.moved, *outgoing_.buffer, outgoing_.moved,
                                      bytes);
    outgoing_.moved += bytes;
    outgoing_.messages[std::exchange(first, k + 1)].wait_for_data =
        [marker = std::shared_ptr(context.side_queue.mark())] { marker->wait(); };
  }
  transfer_ = transport.start(purpose, outgoing_.messages, incoming_.messages);
}

runtime::BufferPtr Shipment::finish(std::size_t receives) {
  runtime::Context& context = incoming_.buffer->context();
  for (receives = std::min(receives, incoming_.messages.size()); received_ < receives; ++received_) {
    transfer_->receive(received_);
    const std::size_t bytes = incoming_.piece_up_to(received_, received_ + 1 == receives);
    if (bytes == 0) continue;
    context.side_queue.start_upload(*incoming_.buffer, incoming_.moved, incoming_.host + incoming_.moved,
                                    bytes);
    incoming_.moved += bytes;
  }
  if (incoming_.pinned) {
    incoming_.pinned->last_upload = context.side_queue.mark();
    context.queue.follow(context.side_queue);
  }
  return incoming_.buffer;
}

}  // namespace isokern::grid
