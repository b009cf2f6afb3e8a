#include "runtime/staging.hpp"

#include <algorithm>

#include "runtime/thread_pool.hpp"

namespace isokern::runtime {
namespace {
constexpr std::size_t half_bytes = 8 << 20;
constexpr std::size_t slot_count = 1024;
}  // namespace

Staging::Half& Staging::next_half(Backend& backend) {
  Half& half = halves_[turn_++ % 2];
  if (!half.host) half.host = static_cast<char*>(backend.allocate_host(half_bytes).host);
  if (half.in_flight) half.in_flight->wait();
  half.in_flight.reset();
  return half;
}

void Staging::upload(Backend& backend, QueueId queue, Memory to, std::size_t offset, const char* from,
                     std::size_t bytes) {
  std::lock_guard lock(mutex_);
  for (std::size_t done = 0; done < bytes; done += half_bytes) {
    const std::size_t piece = std::min(half_bytes, bytes - done);
    Half& half = next_half(backend);
    parallel_copy(half.host, from + done, piece);
    backend.upload(queue, to, offset + done, half.host, piece);
    half.in_flight = backend.mark(queue);
  }
}

void Staging::download(Backend& backend, QueueId queue, char* to, Memory from, std::size_t offset,
                       std::size_t bytes) {
  std::lock_guard lock(mutex_);
  const auto start = [&](std::size_t at) {
    Half& half = next_half(backend);
    backend.download(queue, half.host, from, offset + at, std::min(half_bytes, bytes - at));
    if (at + half_bytes < bytes) half.in_flight = backend.mark(queue);
    return &half;
  };
  Half* current = start(0);
  for (std::size_t done = 0; done < bytes; done += half_bytes) {
    Half* following = done + half_bytes < bytes ? start(done + half_bytes) : nullptr;
    following ? current->in_flight->wait() : backend.synchronize();
    parallel_copy(to + done, current->host, std::min(half_bytes, bytes - done));
    current = following;
  }
}

HostMemory Staging::take_slot(Backend& backend) {
  std::lock_guard lock(slot_mutex_);
  if (!slots_made_) {
    const HostMemory all = backend.allocate_host(slot_count * slot_bytes);
    slots_made_ = true;
    for (std::size_t at = 0; all.device && at < slot_count * slot_bytes; at += slot_bytes) {
      slots_.push_back({static_cast<char*>(all.host) + at, static_cast<char*>(all.device) + at});
    }
  }
  if (slots_.empty()) return {};
  const HostMemory slot = slots_.back();
  slots_.pop_back();
  return slot;
}

void Staging::give_slot(HostMemory slot) {
  std::lock_guard lock(slot_mutex_);
  slots_.push_back(slot);
}

}  // namespace isokern::runtime
