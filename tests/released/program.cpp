// A program written against isokern 0.1.0. It must compile and run unchanged under every later release.
//
// Usage: program DATA_FOLDER DEVICES [fft | no-fft]
// DEVICES is "all", or names separated by commas. "fft" runs only what needs an FFT library.
#include <iostream>
#include <sstream>

#include "arrays.hpp"
#include "bits.hpp"
#include "grids.hpp"
#include "kernels.hpp"
#include "surroundings.hpp"

namespace released {
namespace {

std::vector<ik::Device> devices_named(const std::string& names) {
  if (names == "all") return ik::devices();
  std::vector<ik::Device> chosen;
  std::istringstream list(names);
  for (std::string name; std::getline(list, name, ',');) chosen.emplace_back(name);
  return chosen;
}

void run(ik::Device device, const std::string& part) {
  ik::set_default_device(device);
  std::vector<void (*)()> checks;
  if (part != "fft") {
    checks = {dtypes,         creation,   indexing,   views,        each_item,     reductions, selection,
              errors,         snippets,   programs,   product_bits, sum_bits,      scan_bits,  math_bits,
              host_math_bits, draw_bits,  wave_bits,  devices,      profiling,     sharing,    stored_arrays,
              stored_states,  csv_tables, checkpoint, grid_layout,  grid_stencils, grid_steps};
  }
  if (part != "no-fft") checks.insert(checks.end(), {transforms, spectral});
  for (const auto check : checks) {
    check();
    settle();
  }
  std::cout << device.name() << " passed\n";
}

}  // namespace
}  // namespace released

int main(int argc, char** argv) {
  const std::string part = argc == 4 ? argv[3] : "";
  if (argc < 3 || argc > 4 || !*argv[2] || (argc == 4 && part != "fft" && part != "no-fft")) {
    std::cerr << "usage: program DATA_FOLDER all|DEVICE,... [fft|no-fft]\n";
    return 2;
  }
  released::data_folder = argv[1];
  try {
    for (const ik::Device device : released::devices_named(argv[2])) released::run(device, part);
  } catch (const std::exception& error) {
    std::cerr << "failed on " << ik::default_device().name() << ": " << error.what() << '\n';
    return 1;
  }
}
