#pragma once

#include <string>

namespace isokern::cli::comparing {

struct Place {
  std::string name;  ///< "file:line" where that is known.
  std::string text;  ///< That line of the file, if it can be read.
};

/// For a call's site: "file:line", or the frames of a compiled program.
Place place_of_site(const std::string& site);

}  // namespace isokern::cli::comparing
