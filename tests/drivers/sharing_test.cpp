// The order of isokern's work and another library's on shared memory, as the stand-in driver sees it.
#include <functional>

#include "isokern/fft.hpp"
#include "isokern/interop.hpp"
#include "isokern/isokern.hpp"
#include "stand_in_cuda.hpp"
#include "support/devices.hpp"

namespace {

// NVIDIA's OpenCL must not meet the stand-in.
[[maybe_unused]] const int hides_opencl =
    setenv("OCL_ICD_VENDORS", "/nowhere", 1) + unsetenv("OCL_ICD_FILENAMES");

// The other library's stream is the legacy one, the per-thread one or its own. Drivers before 12.5 cannot
// order a whole context.
class Sharing : public testing::TestWithParam<std::tuple<int, bool>> {
 protected:
  void SetUp() override {
    ik::set_default_device("cuda");
    setenv("STAND_IN_ORDERS_CONTEXTS", std::get<1>(GetParam()) ? "1" : "0", 1);
    const int special = std::get<0>(GetParam());
    stream = special ? reinterpret_cast<void*>(std::uintptr_t(special)) : stand_in_stream();
  }

  std::uintptr_t number() const { return reinterpret_cast<std::uintptr_t>(stream); }

  // The stream is not named, as it is not when PyTorch exports a tensor.
  ik::Array imported(ik::DType dtype) {
    const ik::Array& owner = owners.emplace_back(ik::empty({64}, dtype));
    return ik::import_memory(ik::borrow(owner, true), {64}, {1}, dtype, "cuda", nullptr);
  }

  void expect_between_their_work(const std::function<void()>& ours) const {
    ours();  // Whatever the first call waits for would hide a fault.
    const int before = stand_in_work(stream);
    ours();
    const int after = stand_in_work(stream);
    ASSERT_GT(after, before + 1);
    EXPECT_TRUE(stand_in_precedes(before, after - 1));
    EXPECT_TRUE(stand_in_precedes(after - 1, after));
  }

  void* stream = nullptr;
  std::vector<ik::Array> owners;
};

INSTANTIATE_TEST_SUITE_P(With, Sharing, testing::Combine(testing::Values(1, 2, 0), testing::Bool()));

TEST_P(Sharing, PrivateArraysAreNotOrdered) {
  const ik::Array x = ik::empty({64}, ik::float32);
  ik::eval(x * 2);
  const int theirs = stand_in_work(stream);
  ik::eval(x * 2);
  EXPECT_FALSE(stand_in_precedes(theirs, theirs + 1));
  EXPECT_FALSE(stand_in_precedes(theirs + 1, stand_in_work(stream)));
}

TEST_P(Sharing, AnExportedBlockIsReusedAfterTheConsumersWork) {
  ik::Device().release_cached_memory();
  const ik::Array x = ik::empty({1000}, ik::float32);
  ik::Array given = ik::eval(x * 2);
  const int made = stand_in_next_work() - 1;
  const void* block = ik::export_memory(given).memory;
  const int read = stand_in_work(stream);
  EXPECT_TRUE(stand_in_precedes(made, read));
  given = {};
  ASSERT_EQ(ik::borrow(ik::eval(x * 3), false).memory, block);
  EXPECT_TRUE(stand_in_precedes(read, stand_in_next_work() - 1));
}

TEST_P(Sharing, AnExportedBlockIsFreedAfterTheConsumersWork) {
  ik::Device().release_cached_memory();
  ik::export_memory(ik::empty({1000}, ik::float32), number());
  const int read = stand_in_work(stream);
  ik::Device().release_cached_memory();
  EXPECT_TRUE(stand_in_precedes(read, read + 1));
}

TEST_P(Sharing, TheConsumerMayDestroyItsStream) {
  void* const brief = stand_in_stream();
  const ik::Array given = ik::empty({64}, ik::float32), owner = ik::empty({64}, ik::float32);
  ik::export_memory(given, reinterpret_cast<std::uintptr_t>(brief));
  const ik::Array taken = ik::import_memory(ik::borrow(owner, true), {64}, {1}, ik::float32, "cuda", nullptr,
                                            false, reinterpret_cast<std::uintptr_t>(brief));
  const int write = stand_in_work(brief);
  stand_in_destroy(brief);
  ik::eval(given + taken);
  EXPECT_TRUE(stand_in_precedes(write, stand_in_next_work() - 1));
}

TEST_P(Sharing, EveryUseOfSharedMemoryIsOrdered) {
  const ik::Array x = imported(ik::float32), z = imported(ik::complex64);
  const ik::ElementwiseKernel snippet("float *x", "x[i] = 1");
  const ik::Program program("kernel void k(global float *x) { x[0] = 1; }");
  const std::vector<float> host(64);
  const std::pair<const char*, std::function<void()>> uses[] = {
      {"expression", [&] { ik::eval(x * 2); }},
      {"reduction", [&] { ik::eval(ik::sum(x)); }},
      {"assignment", [&] { x.assign(1); }},
      {"copy", [&] { x.copy(); }},
      {"download", [&] { x.to_vector<float>(); }},
      {"upload", [&] { x.copy_from_host(host.data()); }},
      {"scan", [&] { ik::cumsum(x); }},
      {"sort", [&] { ik::sort(x); }},
      {"snippet", [&] { snippet(x); }},
      {"program", [&] { program.kernel("k")({{64}}, x); }},
      {"fft", [&] { ik::fft::fft(z); }},
      {"rfft", [&] { ik::fft::rfft(x); }},
      {"native fft", [&] { ik::fft::native::fft(z); }},
      {"native rfft", [&] { ik::fft::native::rfft(x); }},
      {"borrow",
       [&] {
         const ik::Location place = ik::borrow(x, true);
         stand_in_work(x.device().native_handles().queue);
       }},
      {"borrow in parts", [&] {
         const auto [memory, byte_offset] = ik::borrow(x, true);
         EXPECT_TRUE(memory && byte_offset == 0);
         stand_in_work(x.device().native_handles().queue);
       }}};
  for (const auto& [name, use] : uses) {
    SCOPED_TRACE(name);
    expect_between_their_work(use);
  }
}

TEST_P(Sharing, AnOwnerGetsItsMemoryBackAfterOurWork) {
  const ik::Array block = ik::empty({64}, ik::float32);
  int reuse = -1;
  ik::Array x = ik::import_memory(ik::borrow(block, true), {64}, {1}, ik::float32, "cuda",
                                  {&reuse, [&](int* work) { *work = stand_in_work(stream); }});
  const int ours = stand_in_work(x.device().native_handles().queue);
  x = {};
  EXPECT_TRUE(stand_in_precedes(ours, reuse));
}

}  // namespace
