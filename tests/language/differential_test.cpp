// OpenCL C means what it means to PoCL, which gets the same text with nothing of ours in it.
#include <bit>
#include <cmath>
#include <map>

#include "isokern/isokern.hpp"
#include "language/kernel_files.hpp"
#include "runtime/buffer.hpp"
#include "runtime/kernel_cache.hpp"

namespace {

constexpr std::int64_t items = 256, slots = 256;
using Words = std::vector<std::uint64_t>;

// Edge values meet each other, and then random ones.
template <class T>
std::vector<T> inputs(const std::vector<T>& edges, T (*from_bits)(std::uint64_t)) {
  std::vector<T> values;
  std::uint64_t state = 1;
  while (values.size() < 3 * items + 8) {
    state = state * 6364136223846793005 + 1442695040888963407;
    values.push_back(values.size() < 2 * items ? edges[(state >> 33) % edges.size()]
                                               : from_bits(state ^ state >> 29));
  }
  return values;
}

const Words words = inputs<std::uint64_t>({0, 1, 2, 127, 128, 255, 0x7fff, 0x8000, 0x7fffffff, 0x80000000,
                                           0xffffffff, 0x1000001, 1UL << 63, ~0UL >> 1, ~0UL, ~1UL},
                                          [](std::uint64_t bits) { return bits; });
const std::vector<float> reals = inputs<float>(
    {0.f, -0.f, 0.5f, 1.5f, 2.5f, -2.5f, 255.5f, 1e-40f, 3e9f, -3e9f, 2147483648.f, INFINITY, -INFINITY, NAN},
    [](std::uint64_t bits) { return float(std::int32_t(bits)) / 65536; });

std::optional<ik::Device> pocl() {
  for (const ik::Device device : ik::devices()) {
    if (device.info().kind == ik::DeviceKind::opencl &&
        device.info().platform.find("Portable") != std::string::npos)
      return device;
  }
  return std::nullopt;
}

Words straight_to_pocl(ik::Device device, std::string text) {
  namespace rt = ik::runtime;
  const std::string include = "#include \"record.h\"";
  text.replace(0, include.size(),
               "#define SLOTS " + std::to_string(slots) + "\n" + kernel_file("record.h") + "#line 1\n");
  rt::Context& context = device.context();
  Words results(items * slots * 2);
  rt::Buffer in(context, words.size() * 8), in_reals(context, reals.size() * 4),
      out(context, results.size() * 8);
  in.upload(0, words.data(), in.bytes());
  in_reals.upload(0, reals.data(), in_reals.bytes());
  out.upload(0, results.data(), out.bytes());
  std::vector<rt::LaunchArgument> arguments;
  for (const rt::Buffer* buffer : {&in, &in_reals, &out})
    arguments.push_back({rt::LaunchArgument::Kind::memory, &buffer->memory(), 0});
  rt::Kernel(context, rt::load_module(context, {text}, "oracle"), "check", "oracle")
      .launch({.groups = {items, 1, 1}}, arguments);
  out.download(results.data(), 0, out.bytes());
  return results;
}

bool agree(std::uint64_t kind, std::uint64_t ours, std::uint64_t theirs) {
  const auto a = std::bit_cast<double>(ours), b = std::bit_cast<double>(theirs);
  if (ours == theirs || kind == 1) return ours == theirs;
  return (std::isnan(a) && std::isnan(b)) ||
         (kind == 3 && std::abs(a - b) <= 2e-6 * std::max(1.0, std::abs(b)));
}

const std::vector<std::string> options = {"-I", kernel_folder, "-DSLOTS=" + std::to_string(slots)};

void compare(const std::string& file) {
  const std::optional<ik::Device> oracle = pocl();
  if (!oracle) SKIP_FOR_LACK_OF("PoCL");
  const std::string text = kernel_file(file);
  const Words expected = straight_to_pocl(*oracle, text);
  ASSERT_NE(expected[2 * 150], 0) << "the kernel records too little";
  ASSERT_EQ(expected[2 * (slots - 1)], 0) << "the kernel needs more slots";
  const ik::Array out = ik::zeros({items * slots * 2}, ik::uint64);
  ik::Program({.source = text, .options = options})
      .kernel("check")({{items}, {1}}, ik::asarray(words), ik::asarray(reals), out);
  const Words actual = out.to_vector<std::uint64_t>();
  std::map<std::size_t, bool> reported;
  for (std::size_t k = 0; k < actual.size(); k += 2) {
    if (actual[k] == expected[k] && agree(expected[k] % 4, actual[k + 1], expected[k + 1])) continue;
    const std::size_t item = k / 2 / slots, slot = k / 2 % slots;
    if (!reported.emplace(slot, true).second) continue;
    ADD_FAILURE() << file << ":" << expected[k] / 4 << ": result " << slot << std::hex << " is "
                  << actual[k + 1] << ", not " << expected[k + 1] << ", for " << words[3 * item] << " "
                  << words[3 * item + 1] << " " << words[3 * item + 2] << " " << reals[3 * item];
  }
}

DEVICE_SUITE(Differential);

TEST_P(Differential, Scalars) { compare("scalars.cl"); }
TEST_P(Differential, Vectors) { compare("vectors.cl"); }

TEST(Nvrtc, NamesTheTypesOfWrongOperands) {
  if (!support::has_nvrtc()) GTEST_SKIP() << "NVRTC is not installed";
  try {
    compile_for_cuda({"kernel void f(global half* x) { x[0] = x[0] + 1; }"});
    FAIL() << "it compiled";
  } catch (const ik::CompileError& error) {
    EXPECT_NE(std::string(error.what()).find("operands: half + int"), std::string::npos) << error.what();
  }
}

TEST(Nvrtc, CompilesEveryTestKernel) {
  if (!support::has_nvrtc()) GTEST_SKIP() << "NVRTC is not installed";
  for (const char* file : {"scalars.cl", "vectors.cl", "groups.cl", "cuda.cu"}) {
    EXPECT_NO_THROW(compile_for_cuda({kernel_file(file), options})) << file;
  }
}

}  // namespace
