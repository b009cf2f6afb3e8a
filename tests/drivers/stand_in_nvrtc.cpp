// Stands in for NVRTC MAJOR.MINOR, or without those for the library that it opens by name as it compiles.
#include <dlfcn.h>

#include <algorithm>
#include <string>
#include <vector>

#ifdef MAJOR
namespace {

// No real NVRTC knows sm_77, so only a stand-in fits such a card.
std::vector<int> architectures() {
  return MAJOR < 13 ? std::vector{50, 60, 70, 75, 77, 80, 90} : std::vector{75, 77, 80, 90, 100};
}

std::string& text_of(void* program) { return *static_cast<std::string*>(program); }

int size_of(void* program, std::size_t* size) {
  *size = text_of(program).size() + 1;
  return 0;
}

int fetch(void* program, char* to) {
  to[text_of(program).copy(to, std::string::npos)] = '\0';
  return 0;
}

}  // namespace

extern "C" {
int nvrtcVersion(int* major, int* minor) {
  *major = MAJOR, *minor = MINOR;
  return 0;
}
int nvrtcGetNumSupportedArchs(int* count) {
  *count = int(architectures().size());
  return 0;
}
int nvrtcGetSupportedArchs(int* to) {
  std::ranges::copy(architectures(), to);
  return 0;
}
int nvrtcCreateProgram(void** program, const char*, const char*, int, const char* const*,
                       const char* const*) {
  *program = new std::string;
  return 0;
}
int nvrtcDestroyProgram(void** program) {
  delete &text_of(*program);
  return 0;
}
int nvrtcCompileProgram(void* program, int, const char* const*) {
  const std::string name = "libnvrtc-builtins.so." + std::to_string(MAJOR) + "." + std::to_string(MINOR);
  const bool opens = dlopen(name.c_str(), RTLD_NOW) != nullptr;
  text_of(program) = opens ? std::to_string(MAJOR) : "nvrtc: error: failed to open " + name;
  return opens ? 0 : 7;
}
int nvrtcGetProgramLogSize(void* program, std::size_t* size) { return size_of(program, size); }
int nvrtcGetProgramLog(void* program, char* to) { return fetch(program, to); }
int nvrtcGetCUBINSize(void* program, std::size_t* size) { return size_of(program, size); }
int nvrtcGetCUBIN(void* program, char* to) { return fetch(program, to); }
int nvrtcGetPTXSize(void* program, std::size_t* size) { return size_of(program, size); }
int nvrtcGetPTX(void* program, char* to) { return fetch(program, to); }
}
#endif
