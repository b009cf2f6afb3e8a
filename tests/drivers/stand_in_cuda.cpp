#include "stand_in_cuda.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <vector>

namespace {

using Handle = void*;
using Address = unsigned long long;
using Past = std::set<int>;  // The pieces of work that something waits for.

constexpr int invalid_value = 1, invalid_context = 201, no_binary = 209, out_of_resources = 701,
              not_supported = 801;
constexpr int usual_shared = 48 << 10, most_shared = 227 << 10;

int number_in(const char* name, int otherwise) {
  const char* text = std::getenv(name);
  return text ? std::atoi(text) : otherwise;
}

int version() { return number_in("STAND_IN_DRIVER", 13000); }
bool orders_contexts() { return number_in("STAND_IN_ORDERS_CONTEXTS", version() >= 12050); }

std::vector<int> cards() {
  const char* text = std::getenv("STAND_IN_CARDS");
  std::istringstream words(text ? text : "90");
  std::vector<int> all;
  for (int card = 0; words >> card;) all.push_back(card);
  return all;
}

struct Kernel {
  int static_shared = number_in("STAND_IN_STATIC_SHARED", 0);
  int dynamic_shared = usual_shared - static_shared;
  int threads = number_in("STAND_IN_KERNEL_THREADS", 1024);
};

// No stream waits for another unless it is told to.
struct State {
  std::map<Handle, Past> streams;
  std::set<Handle> destroyed;
  std::vector<Past> work;
  Past before_all;
  std::map<Address, std::pair<std::size_t, int>> blocks;  // size and card
  std::uintptr_t next_stream = 0x1000;
};

State& state() {
  static auto* const instance = new State;
  return *instance;
}

thread_local Handle current = nullptr;
thread_local std::vector<Handle> pushed;

int card_of(Handle context) { return int(reinterpret_cast<std::uintptr_t>(context) - 0x100); }

Past& past_of(Handle stream) {
  if (state().destroyed.contains(stream)) {
    std::fputs("a destroyed stream was used\n", stderr);
    std::abort();
  }
  return state().streams[stream ? stream : reinterpret_cast<Handle>(1)];
}

Past& past_in(Handle event) { return *static_cast<Past*>(event); }

int join(Past& to, const Past& from) {
  to.insert(from.begin(), from.end());
  return current ? 0 : invalid_context;
}

int join_all(Past& to) {
  for (int piece = 0; piece < stand_in_next_work(); ++piece) to.insert(piece);
  return current ? 0 : invalid_context;
}

int queued(Handle stream) {
  stand_in_work(stream);
  return current ? 0 : invalid_context;
}

int copied(void* to, const void* from, std::size_t bytes, Handle stream) {
  std::memcpy(to, from, bytes);
  return queued(stream);
}

void* pointer(Address address) { return reinterpret_cast<void*>(address); }

template <class T, class Value>
int answer(T* place, Value value) {
  *place = T(value);
  return 0;
}

}  // namespace

extern "C" {

void* stand_in_stream() { return pointer(state().next_stream++); }
void stand_in_destroy(void* stream) { state().destroyed.insert(stream); }
int stand_in_next_work() { return int(state().work.size()); }
bool stand_in_precedes(int earlier, int later) { return state().work.at(later).contains(earlier); }
int stand_in_work(void* stream) {
  const int number = stand_in_next_work();
  Past& past = past_of(stream);
  join(past, state().before_all);
  state().work.push_back(past);
  past.insert(number);
  return number;
}

int cuInit(unsigned) { return 0; }
// A real NVRTC asks for this.
int cuGetExportTable(const void** out, const void*) { return answer(out, nullptr) + not_supported; }
int cuDriverGetVersion(int* out) { return answer(out, version()); }
int cuGetErrorString(int, const char** out) { return answer(out, "the stand-in refuses"); }
int cuDeviceGetCount(int* out) { return answer(out, cards().size()); }
int cuDeviceGet(int* out, int ordinal) { return answer(out, ordinal); }
int cuDeviceTotalMem_v2(std::size_t* out, int) { return answer(out, 1 << 30); }
int cuDeviceGetName(char* out, int size, int card) {
  std::snprintf(out, size, "Stand-in %d", cards()[card]);
  return 0;
}
int cuDeviceGetAttribute(int* out, int which, int card) {
  const std::map<int, int> known = {{1, 1024},
                                    {4, 64},
                                    {8, usual_shared},
                                    {16, 8},
                                    {75, cards()[card] / 10},
                                    {76, cards()[card] % 10},
                                    {97, most_shared}};
  return known.contains(which) ? answer(out, known.at(which)) : invalid_value;
}

int cuDevicePrimaryCtxRetain(Handle* out, int card) { return answer(out, pointer(0x100 + card)); }
int cuCtxGetCurrent(Handle* out) { return answer(out, current); }
int cuCtxSetCurrent(Handle context) { return answer(&current, context); }
int cuCtxPushCurrent_v2(Handle context) {
  pushed.push_back(current);
  return cuCtxSetCurrent(context);
}
int cuCtxPopCurrent_v2(Handle* out) {
  *out = current;
  current = pushed.back();
  pushed.pop_back();
  return 0;
}
int cuCtxSynchronize() { return join_all(state().before_all); }
int cuCtxRecordEvent(Handle, Handle event) {
  return !orders_contexts() ? not_supported : join_all(past_in(event));
}
int cuCtxWaitEvent(Handle, Handle event) {
  return !orders_contexts() ? not_supported : join(state().before_all, past_in(event));
}

int cuStreamCreate(Handle* out, unsigned) { return answer(out, stand_in_stream()); }
int cuStreamSynchronize(Handle stream) { return join(state().before_all, past_of(stream)); }
int cuStreamWaitEvent(Handle stream, Handle event, unsigned) { return join(past_of(stream), past_in(event)); }

int cuEventCreate(Handle* out, unsigned) { return answer(out, new Past); }
int cuEventDestroy_v2(Handle event) {
  delete &past_in(event);
  return 0;
}
int cuEventRecord(Handle event, Handle stream) {
  past_in(event).clear();
  return join(past_in(event), past_of(stream));
}
int cuEventQuery(Handle event) { return join(state().before_all, past_in(event)); }
int cuEventSynchronize(Handle event) { return cuEventQuery(event); }
int cuEventElapsedTime(float* out, Handle, Handle) { return answer(out, 1); }

int cuMemAlloc_v2(Address* out, std::size_t bytes) {
  if (!current) return invalid_context;
  *out = reinterpret_cast<Address>(std::aligned_alloc(256, (bytes + 255) / 256 * 256));
  std::memset(pointer(*out), 0, bytes);
  state().blocks[*out] = {bytes, card_of(current)};
  return 0;
}
int cuMemFree_v2(Address address) {
  state().blocks.erase(address);
  std::free(pointer(address));
  return queued(stand_in_stream());
}
int cuMemHostAlloc(void** out, std::size_t bytes, unsigned) { return answer(out, std::calloc(bytes, 1)); }
int cuMemHostGetDevicePointer_v2(Address* out, void* host, unsigned) { return answer(out, host); }
int cuPointerGetAttribute(void* out, int which, Address address) {
  for (const auto& [start, block] : state().blocks) {
    if (which == 9 && address >= start && address < start + block.first)
      return answer(static_cast<int*>(out), block.second);
  }
  return invalid_value;
}
int cuMemcpyHtoDAsync_v2(Address to, const void* from, std::size_t bytes, Handle stream) {
  return copied(pointer(to), from, bytes, stream);
}
int cuMemcpyDtoHAsync_v2(void* to, Address from, std::size_t bytes, Handle stream) {
  return copied(to, pointer(from), bytes, stream);
}
int cuMemcpyDtoDAsync_v2(Address to, Address from, std::size_t bytes, Handle stream) {
  return copied(pointer(to), pointer(from), bytes, stream);
}

// The stand-in for NVRTC writes its major version.
int cuModuleLoadData(Handle* out, const void* image) {
  return std::atoi(static_cast<const char*>(image)) > version() / 1000 ? no_binary : answer(out, current);
}
int cuModuleUnload(Handle) { return 0; }
int cuModuleGetFunction(Handle* out, Handle, const char*) {
  static auto* const kernels = new std::vector<Kernel*>;
  return answer(out, kernels->emplace_back(new Kernel));
}
int cuFuncGetAttribute(int* out, int which, Handle handle) {
  const Kernel& kernel = *static_cast<Kernel*>(handle);
  return which > 1 ? invalid_value : answer(out, which == 0 ? kernel.threads : kernel.static_shared);
}
int cuFuncSetAttribute(Handle handle, int which, int value) {
  Kernel& kernel = *static_cast<Kernel*>(handle);
  if (which != 8 || kernel.static_shared + value > most_shared) return invalid_value;
  return answer(&kernel.dynamic_shared, value);
}
int cuLaunchKernel(Handle handle, unsigned, unsigned groups_y, unsigned groups_z, unsigned x, unsigned y,
                   unsigned z, unsigned shared, Handle stream, void**, void**) {
  const Kernel& kernel = *static_cast<Kernel*>(handle);
  if (std::max(groups_y, groups_z) > 65535 || z > 64 || int(shared) > kernel.dynamic_shared)
    return invalid_value;
  return int(x * y * z) > kernel.threads ? out_of_resources : queued(stream);
}
}
