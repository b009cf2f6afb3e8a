#include "compare/places.hpp"

#include <filesystem>
#include <fstream>
#include <sstream>

#include "compare/launcher.hpp"

namespace isokern::cli::comparing {
namespace {

Place place_in_source(const std::string& site) {
  const std::size_t colon = site.rfind(':');
  if (colon == std::string::npos) return {site};
  const std::filesystem::path path = std::filesystem::path(site.substr(0, colon)).lexically_normal();
  std::error_code ignored;
  const std::string near = path.lexically_relative(std::filesystem::current_path(ignored));
  const int line = std::atoi(&site[colon + 1]);
  Place place{(near.empty() || near.starts_with("..") ? path.string() : near) + ":" + std::to_string(line)};
  if (!std::filesystem::is_regular_file(path, ignored)) return place;
  std::ifstream file(path);
  for (int k = 0; k < line; ++k) {
    if (!std::getline(file, place.text)) place.text.clear();
  }
  place.text.erase(0, place.text.find_first_not_of(" \t"));
  return place;
}

}  // namespace

// The first frame that is neither in isokern's headers nor in the system's.
Place place_of_site(const std::string& site) {
  if (!site.starts_with('@')) return place_in_source(site);
  std::istringstream frames(site);
  std::string fallback, file;
  for (std::string address; frames.ignore() >> address && std::getline(frames.ignore(), file);) {
    std::istringstream lines(output_of({"addr2line", "-Cfie", file, address}));
    std::string inside = file + "+" + address;
    bool is_unknown = lines.str().empty();
    for (std::string function, line; std::getline(lines, function) && std::getline(lines, line);) {
      const bool has_line = !line.starts_with("??") && line.find(":?") == std::string::npos;
      if (has_line && line.find("include/isokern/") == std::string::npos &&
          line.find("/include/c++/") == std::string::npos)
        return fallback.empty() ? place_in_source(line) : Place{fallback};
      const std::string head = function.substr(0, function.find('('));
      is_unknown = !has_line && head.find("isokern::") == std::string::npos;
      if (function != "??") inside = head + " in " + file;
    }
    if (is_unknown && fallback.empty())
      fallback = inside + " (for its line, build with -g and install binutils)";
  }
  return {fallback.empty() ? "an unknown place" : fallback};
}

}  // namespace isokern::cli::comparing
