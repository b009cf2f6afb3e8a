// Checked mode for a group on the CPU: barriers that some items miss, and races on local memory. Items run one
// at a time, and work_item.h notes which.
// provides: ik_check_barrier ik_check_return ik_check_local ik_check_access
#pragma once

#include "checks.h"
#include "work_item.h"

// Who last touched an address, if that was since the last barrier. `when` is by its warp's clock.
struct ik_toucher { int item, when; };
struct ik_touches { const char* address; long phase; ik_toucher writer, readers[2]; };

static thread_local struct {
  long group, phase;
  int arrived, barrier;
  bool is_excused[1024];  // It is at the barrier, or has returned as CUDA allows.
  ik_touches touches[1 << 14];
  // Two items may store the same value, which shows only once the second has.
  struct { const char* address; int bytes, other, item; char before[4]; const char* name; ik_check_site site; } doubt;
} ik_watch;

IK_CALLED void ik_report_race(ik_check_site site, const char* name, int item, const char* does, int other, const char* did) {
  ik_report(site, "a race on %s: item %d %s what item %d %s, with no barrier between", name, item, does, other, did);
}

IK_CALLED void ik_catch_up() {
  auto& doubt = ik_watch.doubt;
  if (doubt.address && ik_watch.group == ik_running.group && __builtin_memcmp(doubt.address, doubt.before, doubt.bytes) != 0)
    ik_report_race(doubt.site, doubt.name, doubt.item, "overwrites", doubt.other, "wrote");
  doubt.address = 0;
  if (ik_watch.group == ik_running.group) return;
  ik_watch.group = ik_running.group, ++ik_watch.phase, ik_watch.arrived = 0;
  __builtin_memset(ik_watch.is_excused, 0, ik_running.count);
  ik_known_arrays[64] = {ik_running.shared, ik_running.shared + ik_running.shared_bytes, ik_running.shared_bytes ? "local memory" : 0};
}

IK_CALLED void ik_check_return() { ik_catch_up(), ik_watch.is_excused[ik_running.place] = true; }

IK_CALLED long ik_arrive(int barrier, ik_check_site site) {
  ik_check_return();
  if (ik_watch.arrived++ && ik_watch.barrier != barrier) ik_report(site, "item %d is at this barrier, and others at another", ik_running.place);
  ik_watch.barrier = barrier;
  return ik_watch.phase;
}

IK_CALLED void ik_depart(long phase, ik_check_site site) {
  for (int item = 0; item < ik_running.count && phase == ik_watch.phase; ++item) {
    if (!ik_watch.is_excused[item]) ik_report(site, "only %d of the group's %d items reach this barrier", ik_watch.arrived, ik_running.count);
  }
  if (phase == ik_watch.phase) ++ik_watch.phase, ik_watch.arrived = 0;
  ik_watch.is_excused[ik_running.place] = false;
}

#define ik_check_barrier(barrier, site, ...) \
  [&] { const long ik_phase = ik_arrive(barrier, site); __VA_ARGS__; ik_depart(ik_phase, site); }()

IK_CALLED void ik_check_local(const volatile void* items, long bytes, const char* name) {
  int slot = 65;
  while (slot < 95 && ik_known_arrays[slot].name && ik_known_arrays[slot].begin != items) ++slot;
  ik_known_arrays[slot] = {(const char*)items, (const char*)items + bytes, name};
}

IK_CALLED void ik_touch(const char* from, int bytes, bool reads, bool writes, ik_check_site site) {
  ik_catch_up();
  const char* name = 0;
  for (int slot = 64; slot < 96 && !name; ++slot) {
    if (from >= ik_known_arrays[slot].begin && from < ik_known_arrays[slot].end) name = ik_known_arrays[slot].name;
  }
  const int item = ik_running.place;
  const ik_toucher own = {item, ik_running.warp_clocks[item / 32]}, nobody = {-1, 0};
  const auto clashes = [&](ik_toucher other) {
    return other.item >= 0 && other.item != item && (other.item / 32 != item / 32 || other.when >= ik_running.met_at[item]);
  };
  for (const char* address = from; name && address < from + bytes; address += 4) {
    ik_touches& seen = ik_watch.touches[((ulong)address / 4 ^ (ulong)address << 12) % (1 << 14)];
    if (seen.address != address || seen.phase != ik_watch.phase) seen = {address, ik_watch.phase, nobody, {nobody, nobody}};
    if (clashes(seen.writer) && reads) return ik_report_race(site, name, item, "reads", seen.writer.item, "wrote");
    if (clashes(seen.writer) && !ik_watch.doubt.address) {
      ik_watch.doubt = {address, bytes < 4 ? bytes : 4, seen.writer.item, item, {}, name, site};
      __builtin_memcpy(ik_watch.doubt.before, address, ik_watch.doubt.bytes);
    }
    for (const ik_toucher reader : seen.readers) {
      if (writes && clashes(reader)) return ik_report_race(site, name, item, "writes", reader.item, "read");
    }
    if (writes) seen.writer = own;
    if (reads) seen.readers[seen.readers[0].item >= 0 && seen.readers[0].item != item] = own;
  }
}

template <class T> IK_FN T& ik_check_access(T& place, bool reads, bool writes, ik_check_site site) {
  ik_touch((const char*)&place, sizeof place, reads, writes, site);
  return place;
}
