#pragma once

#include <string>

#include "runtime/backend.hpp"

namespace isokern::cuda {

// X(symbol, parameters). Every one returns a status.
#define ISOKERN_NVRTC_FUNCTIONS(X)                                                                       \
  X(nvrtcVersion, (int*, int*))                                                                          \
  X(nvrtcGetNumSupportedArchs, (int*))                                                                   \
  X(nvrtcGetSupportedArchs, (int*))                                                                      \
  X(nvrtcCreateProgram, (void**, const char*, const char*, int, const char* const*, const char* const*)) \
  X(nvrtcDestroyProgram, (void**))                                                                       \
  X(nvrtcCompileProgram, (void*, int, const char* const*))                                               \
  X(nvrtcGetProgramLogSize, (void*, std::size_t*))                                                       \
  X(nvrtcGetProgramLog, (void*, char*))                                                                  \
  X(nvrtcGetCUBINSize, (void*, std::size_t*))                                                            \
  X(nvrtcGetCUBIN, (void*, char*))                                                                       \
  X(nvrtcGetPTXSize, (void*, std::size_t*))                                                              \
  X(nvrtcGetPTX, (void*, char*))

/// NVRTC's version and our flags. Throws DeviceError if it is not installed.
std::string nvrtc_identity();

/// Machine code for a compute capability such as 90, or PTX if this NVRTC is older than the card. Needs no
/// GPU.
std::string nvrtc_compile(const runtime::Source& source, int capability);

}  // namespace isokern::cuda
