#pragma once

#include <optional>
#include <string>
#include <vector>

#include "isokern/device.hpp"
#include "isokern/dtype.hpp"

namespace isokern::cli {

/// The command line of `isokern run`, with no file read yet but the preamble.
struct RunRequest {
  struct Named {
    std::string name, value;
  };
  std::string text, preamble, neutral;
  std::optional<std::string> reduce;
  std::vector<Named> inputs, outputs;  ///< An output's value is its path, or empty.
  std::vector<std::string> options;
  std::vector<Device> devices;
  std::optional<DType> dtype;
  std::optional<std::int64_t> size;
  std::uint64_t seed = 0;
  char decimal_mark = 0;
  Math math = Math::same_bits;
  bool show_source = false, json = false;
};

/// Nothing if it only printed the help.
std::optional<RunRequest> parse_run_request(int argc, char** argv);

}  // namespace isokern::cli
