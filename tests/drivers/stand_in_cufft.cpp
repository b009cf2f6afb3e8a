// Stands in for cuFFT: a transform is a piece of work on its plan's stream.
#include <cstddef>

#include "stand_in_cuda.hpp"

namespace {
using Size = long long;
void* streams[1024];
int plans = 0;
}  // namespace

extern "C" {
int cufftCreate(int* plan) {
  *plan = plans++;
  return 0;
}
int cufftDestroy(int) { return 0; }
int cufftSetAutoAllocation(int, int) { return 0; }
int cufftMakePlanMany64(int, int, Size*, Size*, Size, Size, Size*, Size, Size, int, Size, std::size_t* work) {
  *work = 256;
  return 0;
}
int cufftSetStream(int plan, void* stream) {
  streams[plan] = stream;
  return 0;
}
int cufftSetWorkArea(int, void*) { return 0; }
int cufftXtExec(int plan, void*, void*, int) {
  stand_in_work(streams[plan]);
  return 0;
}
}
