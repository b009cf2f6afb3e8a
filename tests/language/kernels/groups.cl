// Transposes and sums through local memory, and counts with atomics.
void sum_into(local int *part, size_t me, size_t count) {
  for (size_t step = count / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < step) part[me] += part[me + step];
  }
}

kernel void sums(global const int *in, global int *out, local int *part) {
  part[get_local_id(0)] = in[get_global_id(0)];
  sum_into(part, get_local_id(0), get_local_size(0));
  if (get_local_id(0) == 0) out[get_group_id(0)] = part[0];
}

__kernel __attribute__((reqd_work_group_size(8, 8, 1))) void transpose(__global const int in[], __global int *const out) {
  __local int tile[8][9];
  const int x = get_local_id(0), y = get_local_id(1), kept[2] = {x, y};
  tile[y][x] = in[get_global_id(1) * get_global_size(0) + get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[(get_group_id(0) * 8 + kept[1]) * get_global_size(1) + get_group_id(1) * 8 + kept[0]] = tile[x][y];
}

kernel void places(global long *out, long scale, bool flag) {
  const size_t x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - get_global_offset(1);
  out += 4 * ((get_global_id(2) * get_global_size(1) + y) * get_global_size(0) + x);
  out[0] = get_global_id(0) * scale + get_global_id(1);
  out[1] = get_local_id(0) + 10 * get_local_id(1) + 100 * get_local_id(2);
  out[2] = get_group_id(0) + 10 * get_group_id(1) + 100 * get_group_id(2);
  out[3] = get_work_dim() + 10 * get_num_groups(0) + 100 * get_local_size(1) + 1000 * get_global_size(3) + 10000 * flag;
}

kernel void count(global int *counts, global ulong *total, global float *real_total) {
  const int me = get_global_id(0);
  atomic_inc(counts), atomic_sub(counts + 1, 2), atomic_max(&counts[2], me), atomic_min(counts + 3, -me);
  atomic_or(counts + 4, 1 << me % 20), atomic_xor(counts + 5, me);
  if (atomic_cmpxchg(counts + 6, 0, 1) == 0) atomic_add(counts + 7, 1);
  atom_add(total, 1UL << 32), atomic_add(real_total, 0.5f);
}

kernel void staged(global const int *in, global int *out) {
  local int copy[32], hits;
  if (get_local_id(0) == 0) hits = 0;
  event_t done = async_work_group_copy(copy, in + 32 * get_group_id(0), 32, 0);
  wait_group_events(1, &done);
  atomic_inc(&hits);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = copy[31 - get_local_id(0)] + 1000 * hits;
}

typedef struct { char tag; double scale; } Settings;
kernel void scale(global float4 *x, Settings settings, float2 shift, global void *unused) {
  x[get_global_id(0)] = x[get_global_id(0)] * (float)settings.scale + shift.xyxy + settings.tag;
}

kernel void guarded(global int *out, int n) {
  const size_t i = get_global_id(0), row = get_global_id(1);
  if (row < 1 && i < n - 1) out[i] += 1;
}

kernel void guarded_by_return(global int *out, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  out[i] += 1;
}

kernel void not_guarded(global int *out, int n) {
  int i = get_global_id(0);
  if (i < n) out[i] += 1;
  else out[i] += 2;
}
