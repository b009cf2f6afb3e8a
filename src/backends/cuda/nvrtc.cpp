#include "backends/cuda/nvrtc.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "core/cuda_folders.hpp"

namespace isokern::cuda {
namespace {

// C++20 is for the designated initializers that C has.
constexpr const char* common_flags[] = {"-std=c++20", "-default-device", "-w", "--ftz=false"};

constexpr int oldest_nvrtc = 12000, oldest_card_of_cuda_13 = 75;

const char* advice_for(int driver_version, int capability) {
  if (driver_version < oldest_nvrtc) return "update NVIDIA's driver to one for CUDA 12 or later";
  return driver_version >= 13000 && capability >= oldest_card_of_cuda_13
             ? "pip install nvidia-cuda-nvrtc (isokern's extra 'cuda'), or set CUDA_HOME to a toolkit"
             : "pip install nvidia-cuda-nvrtc-cu12 (isokern's extra 'cuda12'), or set CUDA_HOME to a toolkit "
               "of CUDA 12";
}

std::string fetch(void* program, int (*size_of)(void*, std::size_t*), int (*get)(void*, char*)) {
  std::size_t size = 0;
  size_of(program, &size);
  std::string bytes(size, '\0');
  get(program, bytes.data());
  return bytes;
}

}  // namespace

Nvrtc Nvrtc::fitting(int driver_version, int capability) {
  std::set<std::filesystem::path> tried;
  std::string problems;
  std::optional<Nvrtc> through_ptx;
  for (const std::string& name :
       in_cuda_folders({"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so"}, "cuda_nvrtc")) {
    try {
      const std::optional<SharedLibrary> library = SharedLibrary::find(name);
      std::error_code ignored;
      if (!library || !tried.insert(std::filesystem::weakly_canonical(library->path(), ignored)).second)
        continue;
      const Nvrtc found(*library, driver_version, capability);
      if (found.architecture_ == capability) return found;
      if (!through_ptx) through_ptx = found;
    } catch (const DeviceError& error) {
      problems += cat(problems.empty() ? "" : "; ", error.what());
    }
  }
  if (through_ptx) return *through_ptx;
  throw DeviceError(
      cat(problems.empty() ? "NVRTC was not found" : problems, ": ", advice_for(driver_version, capability)));
}

Nvrtc::Nvrtc(const SharedLibrary& library, int driver_version, int capability) : capability_(capability) {
#define ISOKERN_BIND(name, parameters) library.bind(name, #name);
  ISOKERN_NVRTC_FUNCTIONS(ISOKERN_BIND)
#undef ISOKERN_BIND
  int major = 0, minor = 0;
  nvrtcVersion(&major, &minor);
  version_ = 1000 * major + 10 * minor;
  const auto refuse = [&](const auto&... words) {
    throw DeviceError(cat("NVRTC ", version_text(version_), " (", library.path(), ") ", words...));
  };
  if (version_ < oldest_nvrtc) refuse("is too old");
  architecture_ = closest_architecture();
  if (!architecture_) refuse("does not support this card's sm_", capability);
  // A driver runs the machine code of any toolkit of its major version, but no PTX newer than itself.
  if (architecture_ == capability ? major > driver_version / 1000 : version_ > driver_version)
    refuse("is newer than the driver, which is for CUDA ", version_text(driver_version));
  if (load_builtins(library.path())) return;
  try {
    compile({"__global__ void probe() {}"});
  } catch (const CompileError& error) {
    const std::string log = error.what();
    refuse("does not work (", log.substr(0, log.find('\n')), ")");
  }
}

int Nvrtc::closest_architecture() const {
  int count = 0, best = 0;
  nvrtcGetNumSupportedArchs(&count);
  std::vector<int> supported(count);
  nvrtcGetSupportedArchs(supported.data());
  for (int architecture : supported) best = architecture <= capability_ ? std::max(best, architecture) : best;
  return best;
}

// NVRTC asks the loader for this library by its bare name, which one that is already loaded satisfies.
bool Nvrtc::load_builtins(const std::string& beside) const {
  const std::string name = "libnvrtc-builtins.so." + version_text(version_);
  std::error_code ignored;
  return SharedLibrary::find(std::filesystem::path(beside).replace_filename(name)) ||
         SharedLibrary::find(std::filesystem::weakly_canonical(beside, ignored).replace_filename(name));
}

std::string Nvrtc::identity() const {
  std::string identity = "NVRTC " + version_text(version_);
  for (const char* flag : common_flags) identity += cat(" ", flag);
  return cat(identity, " sm_", capability_);
}

std::string Nvrtc::compile(const runtime::Source& source) const {
  const bool exact = architecture_ == capability_;
  const std::string target = cat(exact ? "-arch=sm_" : "-arch=compute_", architecture_);
  std::vector<const char*> flags(std::begin(common_flags), std::end(common_flags));
  flags.insert(flags.end(), {target.c_str(), source.math == Math::native ? "--fmad=true" : "--fmad=false"});

  void* program = nullptr;
  if (nvrtcCreateProgram(&program, source.text.c_str(), "kernel", 0, nullptr, nullptr) != 0) {
    throw MemoryError("NVRTC could not create a program");
  }
  const bool failed = nvrtcCompileProgram(program, int(flags.size()), flags.data()) != 0;
  std::string result = failed  ? fetch(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog)
                       : exact ? fetch(program, nvrtcGetCUBINSize, nvrtcGetCUBIN)
                               : fetch(program, nvrtcGetPTXSize, nvrtcGetPTX);
  nvrtcDestroyProgram(&program);
  if (failed) throw CompileError(result);
  return result;
}

}  // namespace isokern::cuda
