#include "grid/shipment.hpp"

#include <bit>
#include <map>
#include <mutex>

#include "primitives/map/map.hpp"

namespace isokern::grid {
namespace {

// Locking pages is slow, so blocks are kept for reuse.
std::shared_ptr<void> take_staging(runtime::Context& context, std::size_t bytes) {
  using Free = std::multimap<std::pair<runtime::Context*, std::size_t>, void*>;
  static auto* const free = new Free;
  static std::mutex mutex;
  const std::size_t step = std::max<std::size_t>(1 << 16, std::bit_floor(bytes) / 8);
  std::pair key(&context, (bytes + step - 1) / step * step);
  void* block = nullptr;
  {
    const std::lock_guard lock(mutex);
    if (const auto found = free->lower_bound(key); found != free->end() && found->first.first == &context) {
      key = found->first;
      block = free->extract(found).mapped();
    }
  }
  if (!block) block = context.backend().allocate_host(key.second).host;
  return {block, [key](void* used) {
            const std::lock_guard lock(mutex);
            free->emplace(key, used);
          }};
}

}  // namespace

Shipment::Bundle::Bundle(runtime::Context& context, const std::vector<Parcel>& parcels) {
  std::size_t bytes = 0;
  for (const Parcel& parcel : parcels) bytes += parcel.view.bytes();
  if (bytes == 0) return;
  runtime::refuse_if_taping("exchange data with other ranks");
  buffer = std::make_shared<runtime::Buffer>(context, bytes);
  if (!context.is_cpu()) staging = take_staging(context, bytes);
  char* const host = static_cast<char*>(staging ? staging.get() : buffer->memory());
  std::int64_t offset = 0;
  for (const Parcel& parcel : parcels) {
    const runtime::View& view = packed.emplace_back(
        runtime::View{buffer, parcel.view.dtype, Layout::contiguous(parcel.view.layout.shape, offset)});
    messages.push_back({parcel.peer, parcel.tag, host + view.byte_offset(), view.bytes()});
    offset += view.layout.size();
  }
}

Shipment::Shipment(detail::Transport& transport, detail::Purpose purpose, runtime::Context& context,
                   const std::vector<Parcel>& sends, std::vector<Parcel> receives)
    : receives_(std::move(receives)), outgoing_(context, sends), incoming_(context, receives_) {
  for (std::size_t k = 0; k < outgoing_.packed.size(); ++k)
    primitives::copy(outgoing_.packed[k], sends[k].view);
  if (outgoing_.staging) context.queue.start_download(outgoing_.staging.get(), *outgoing_.buffer);
  context.synchronize();  // This also ends any upload from the last use of the staging blocks.
  transfer_ = transport.start(purpose, outgoing_.messages, incoming_.messages);
}

void Shipment::finish() {
  transfer_.reset();
  if (incoming_.staging)
    incoming_.buffer->context().queue.start_upload(*incoming_.buffer, incoming_.staging.get());
  for (std::size_t k = 0; k < incoming_.packed.size(); ++k)
    primitives::copy(receives_[k].view, incoming_.packed[k]);
}

}  // namespace isokern::grid
