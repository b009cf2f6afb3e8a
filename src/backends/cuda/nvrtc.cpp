#include "backends/cuda/nvrtc.hpp"

#include <algorithm>

#include "core/files.hpp"
#include "core/shared_library.hpp"

namespace isokern::cuda {
namespace {

// C++20 is for the designated initializers that C has.
constexpr const char* common_flags[] = {"-std=c++20", "-default-device", "-w", "--ftz=false"};

struct Nvrtc {
#define ISOKERN_POINTER(name, parameters) int(*name) parameters = nullptr;
  ISOKERN_NVRTC_FUNCTIONS(ISOKERN_POINTER)

  Nvrtc() {
    const auto names = in_cuda_folders({"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so"});
    const SharedLibrary library(names, "install the CUDA toolkit's NVRTC, or set CUDA_HOME");
#define ISOKERN_BIND(name, parameters) library.bind(name, #name);
    ISOKERN_NVRTC_FUNCTIONS(ISOKERN_BIND)
  }
};

const Nvrtc& nvrtc() {
  static const Nvrtc instance;
  return instance;
}

int closest_architecture(int capability) {
  int count = 0, best = 0;
  nvrtc().nvrtcGetNumSupportedArchs(&count);
  std::vector<int> supported(count);
  nvrtc().nvrtcGetSupportedArchs(supported.data());
  for (int architecture : supported) best = architecture <= capability ? std::max(best, architecture) : best;
  if (!best)
    throw DeviceError(
        cat("this NVRTC no longer supports sm_", capability, ": install an older CUDA toolkit"));
  return best;
}

std::string fetch(void* program, int (*size_of)(void*, std::size_t*), int (*get)(void*, char*)) {
  std::size_t size = 0;
  size_of(program, &size);
  std::string bytes(size, '\0');
  get(program, bytes.data());
  return bytes;
}

}  // namespace

std::string nvrtc_identity() {
  int major = 0, minor = 0;
  nvrtc().nvrtcVersion(&major, &minor);
  std::string identity = cat("NVRTC ", major, ".", minor);
  for (const char* flag : common_flags) identity += cat(" ", flag);
  return identity;
}

std::string nvrtc_compile(const runtime::Source& source, int capability) {
  const Nvrtc& api = nvrtc();
  const int architecture = closest_architecture(capability);
  const bool exact = architecture == capability;
  const std::string target = cat(exact ? "-arch=sm_" : "-arch=compute_", architecture);
  std::vector<const char*> flags(std::begin(common_flags), std::end(common_flags));
  flags.insert(flags.end(), {target.c_str(), source.math == Math::native ? "--fmad=true" : "--fmad=false"});

  void* program = nullptr;
  if (api.nvrtcCreateProgram(&program, source.text.c_str(), "kernel", 0, nullptr, nullptr) != 0) {
    throw MemoryError("NVRTC could not create a program");
  }
  const bool failed = api.nvrtcCompileProgram(program, int(flags.size()), flags.data()) != 0;
  std::string result = failed  ? fetch(program, api.nvrtcGetProgramLogSize, api.nvrtcGetProgramLog)
                       : exact ? fetch(program, api.nvrtcGetCUBINSize, api.nvrtcGetCUBIN)
                               : fetch(program, api.nvrtcGetPTXSize, api.nvrtcGetPTX);
  api.nvrtcDestroyProgram(&program);
  if (failed) throw CompileError(result);
  return result;
}

}  // namespace isokern::cuda
