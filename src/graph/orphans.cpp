#include "graph/orphans.hpp"

#include "graph/capture.hpp"

namespace isokern::detail {
namespace {

struct Orphan {
  Storage* storage;
  std::uint64_t since;  // by the graph's clock
  int successors;
  std::uint64_t arrays_before, bytes_before;
};

constexpr std::size_t most_orphans = 512, usual_orphans = 64, small_bytes = 64 << 10, tiny_bytes = 1 << 10;
Orphan orphans[most_orphans];
std::atomic<std::size_t> orphan_count{0};

std::span<Orphan> all_orphans() { return {orphans, orphan_count.load(std::memory_order_relaxed)}; }

std::atomic<std::uint64_t> arrays_stored{0}, bytes_stored{0};

// Whether the program has gone on without it: several arrays have been made since, with several times its
// bytes. So many orphans that some would be lost from sight count too.
bool is_left_behind(const Orphan& orphan, std::uint64_t arrays, double times) {
  const std::size_t bytes = orphan.storage->bytes();
  if (std::size_t(all_orphans().data() + all_orphans().size() - &orphan) > usual_orphans &&
      bytes > tiny_bytes)
    return true;
  return arrays_stored.load(std::memory_order_relaxed) - orphan.arrays_before >= arrays &&
         bytes > tiny_bytes &&
         double(bytes_stored.load(std::memory_order_relaxed) - orphan.bytes_before) >=
             std::max(times * double(bytes), 0x1p20);
}

// The last values that were made from it before it was dropped. Later rounds build on those.
void add_readers(const Orphan& orphan, std::vector<StoragePtr>& found) {
  const std::uint64_t walk = new_walk();
  for (SmallVector<Storage*, 16> open = {orphan.storage}; !open.empty();) {
    Storage& storage = *open.back();
    open.pop_back();
    bool is_last = storage.is_named();
    for (const Input* at = storage.first_reader(); at; at = at->next)
      is_last |= at->reader->notes.made_at >= orphan.since;
    if (&storage != orphan.storage && is_last && storage.size / 4 <= orphan.storage->size) {
      if (StoragePtr alive = storage.weak_from_this().lock()) found.push_back(std::move(alive));
      continue;
    }
    for (const Input* at = storage.first_reader(); at; at = at->next) {
      if (std::exchange(at->reader->notes.walk, walk) != walk) open.push_back(at->reader);
    }
  }
}

template <class IsOverdue>
void take_overdue(const IsOverdue& is_overdue, std::vector<StoragePtr>& readers) {
  SmallVector<Orphan, 4> overdue;
  for (Orphan& orphan : all_orphans()) {
    if (orphan.storage->first_reader() && orphan.storage->notes.tape == current_tape_id() &&
        is_overdue(orphan))
      overdue.push_back(orphan);
  }
  for (const Orphan& orphan : overdue) {
    add_readers(orphan, readers);
    forget_orphan(*orphan.storage);
  }
}

}  // namespace

bool has_orphans() { return !all_orphans().empty(); }

void note_stored(std::size_t bytes) noexcept {
  if (!has_orphans() || bytes <= tiny_bytes) return;
  arrays_stored.fetch_add(1, std::memory_order_relaxed);
  bytes_stored.fetch_add(bytes, std::memory_order_relaxed);
}

void note_orphan(Storage& storage) noexcept {
  if (storage.notes.is_orphan || !storage.first_reader()) return;
  if (orphan_count == most_orphans ||
      (orphan_count >= usual_orphans && orphans[0].storage->bytes() <= tiny_bytes))
    forget_orphan(*orphans[0].storage);
  __atomic_store_n(&storage.notes.is_orphan, true, __ATOMIC_RELAXED);
  orphans[all_orphans().size()] = {&storage, graph_clock(), 0, arrays_stored, bytes_stored};
  orphan_count.store(all_orphans().size() + 1, std::memory_order_relaxed);
}

void forget_orphan(Storage& storage) noexcept {
  const std::span<Orphan> all = all_orphans();
  const auto end = std::remove_if(all.begin(), all.end(),
                                  [&](const Orphan& orphan) { return orphan.storage == &storage; });
  orphan_count.store(end - all.begin(), std::memory_order_relaxed);
  __atomic_store_n(&storage.notes.is_orphan, false, __ATOMIC_RELEASE);  // The last touch: it may be dying.
}

void find_overdue_readers(Survey& survey, const Schedule& schedule, std::vector<StoragePtr>& readers) {
  take_overdue(
      [&](Orphan& orphan) {
        const std::uint32_t signature = orphan.storage->notes.signatures[0];
        if (survey.has(*orphan.storage)) return false;
        if (is_left_behind(orphan, 6, 6)) return true;
        if (!schedule.stores_like(signature)) return false;
        const std::span<Node> nodes = survey.nodes();
        return ++orphan.successors >= 4 || std::any_of(nodes.begin(), nodes.end(), [&](const Node& node) {
          const Storage::Notes& notes = node.storage->notes;
          return !node.is_lazy && notes.signatures[0] == signature && notes.stored_at >= orphan.since;
        });
      },
      readers);
}

// An expression over a few new arrays, none with a name, still fuses.
void find_overdue_readers(std::uint32_t signature, std::vector<StoragePtr>& readers) {
  take_overdue(
      [&](Orphan& orphan) {
        return is_left_behind(orphan, 2, 1.5) ||
               (orphan.storage->notes.signatures[0] == signature &&
                ++orphan.successors >= (orphan.storage->bytes() < small_bytes ? 8 : 2));
      },
      readers);
}

void find_readers_left_behind(bool of_all, std::vector<StoragePtr>& readers) {
  take_overdue([&](const Orphan& orphan) { return of_all || is_left_behind(orphan, 3, 3); }, readers);
}

}  // namespace isokern::detail
