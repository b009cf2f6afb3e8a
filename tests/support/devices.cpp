#include "support/devices.hpp"

#include <limits>
#include <sstream>

#include "backends/cuda/nvrtc.hpp"
#include "core/files.hpp"
#include "isokern/error.hpp"

namespace support {

std::vector<ik::Device> test_devices() {
  std::istringstream names(ik::setting("ISOKERN_TEST_DEVICES"));
  std::vector<ik::Device> chosen;
  for (std::string name; std::getline(names, name, ',');) chosen.emplace_back(name);
  if (chosen.empty()) chosen = ik::devices();
  if (!ik::setting("ISOKERN_TEST_WITHOUT_POCL").empty()) std::erase_if(chosen, is_pocl);
  return chosen;
}

bool is_pocl(ik::Device device) { return device.info().platform.starts_with("Portable Computing Language"); }

std::string label(const testing::TestParamInfo<ik::Device>& info) {
  std::string name = info.param.name();
  std::erase(name, ':');
  return name;
}

namespace {
const ik::cuda::Nvrtc& nvrtc() {
  static const auto instance = ik::cuda::Nvrtc::fitting(std::numeric_limits<int>::max(), 90);
  return instance;
}
}  // namespace

bool has_nvrtc() try { return nvrtc().version() > 0; } catch (const ik::DeviceError&) {
  return false;
}

void compile_with_nvrtc(const std::string& source) { nvrtc().compile({source}); }

}  // namespace support
