#pragma once

#include <string>

#include "core/internal.hpp"
#include "core/shared_library.hpp"
#include "runtime/backend.hpp"

ISOKERN_INTERNAL_BEGIN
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

/// One of the installed NVRTCs, set to compile for one kind of card. It needs no GPU.
class Nvrtc {
 public:
  /// The first whose code a driver (12040 for CUDA 12.4) and a card (90 for sm_90) can run, and best one that
  /// knows the card. Otherwise throws DeviceError with what is wrong with each.
  static Nvrtc fitting(int driver_version, int capability);

  /// Counted as the driver's is.
  int version() const { return version_; }
  /// Its version, target and flags.
  std::string identity() const;
  /// Machine code, or PTX if it is older than the card.
  std::string compile(const runtime::Source& source) const;

 private:
  Nvrtc(const SharedLibrary& library, int driver_version, int capability);
  int closest_architecture() const;
  bool load_builtins(const std::string& beside) const;

#define ISOKERN_POINTER(name, parameters) int(*name) parameters = nullptr;
  ISOKERN_NVRTC_FUNCTIONS(ISOKERN_POINTER)
#undef ISOKERN_POINTER
  int version_ = 0, capability_, architecture_ = 0;
};

/// "12.4" for 12040.
inline std::string version_text(int version) { return cat(version / 1000, ".", version % 1000 / 10); }

}  // namespace isokern::cuda
ISOKERN_INTERNAL_END
