// Makes a real OpenCL device pass for a lesser one. It lies in front of the real loader, which answers
// everything else.
#include <dlfcn.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <map>

#include "backends/opencl/driver.hpp"

namespace {

using namespace isokern::opencl;

constexpr int invalid_buffer_size = -61;

std::uint64_t setting(const char* name, std::uint64_t otherwise = UINT64_MAX) {
  const char* text = std::getenv(name);
  return text ? std::strtoull(text, nullptr, 10) : otherwise;
}

void replace(void* answer, const char* name) {
  const std::uint64_t value = setting(name);
  if (answer && value != UINT64_MAX) std::memcpy(answer, &value, sizeof value);
}

}  // namespace

#define REAL(name) reinterpret_cast<decltype(Driver::name)>(dlsym(RTLD_NEXT, #name))

extern "C" {
int clGetDeviceInfo(Handle device, unsigned what, Size size, void* answer, Size* needed) {
  const int status = REAL(clGetDeviceInfo)(device, what, size, answer, needed);
  const std::map<unsigned, const char*> names = {{device_type, "STAND_IN_TYPE"},
                                                 {max_allocation, "STAND_IN_BUFFER"},
                                                 {double_config, "STAND_IN_DOUBLE"}};
  if (names.contains(what)) replace(answer, names.at(what));
  return status;
}

int clGetKernelWorkGroupInfo(Handle kernel, Handle device, unsigned what, Size size, void* answer,
                             Size* needed) {
  const int status = REAL(clGetKernelWorkGroupInfo)(kernel, device, what, size, answer, needed);
  if (what == kernel_group_size) replace(answer, "STAND_IN_KERNEL_THREADS");
  return status;
}

Handle clCreateBuffer(Handle context, std::uint64_t flags, Size bytes, void* host, int* status) {
  if (bytes <= setting("STAND_IN_BUFFER")) return REAL(clCreateBuffer)(context, flags, bytes, host, status);
  *status = invalid_buffer_size;
  return nullptr;
}

int clEnqueueNDRangeKernel(Handle queue, Handle kernel, unsigned rank, const Size* offset, const Size* global,
                           const Size* local, unsigned waits, const Handle* events, Handle* event) {
  Size items = 1;
  for (unsigned d = 0; d < rank; ++d) items *= local[d];
  if (items > setting("STAND_IN_KERNEL_THREADS")) return invalid_group_size;
  return REAL(clEnqueueNDRangeKernel)(queue, kernel, rank, offset, global, local, waits, events, event);
}
}
