#pragma once

#include <optional>
#include <string>
#include <vector>

#include "isokern/device.hpp"

namespace isokern::cli::comparing {

/// The command line of `isokern compare`.
struct Request {
  std::vector<std::string> command;  ///< Empty if `folders` is not.
  std::vector<std::string> folders;  ///< That ISOKERN_RECORD filled.
  std::vector<Device> devices;
  std::string save, against;
};

/// Nothing if it only printed the help.
std::optional<Request> parse_request(int argc, char** argv);

}  // namespace isokern::cli::comparing
