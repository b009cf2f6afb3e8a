#include "core/cuda_folders.hpp"

#include <glob.h>

#include <filesystem>
#include <mutex>
#include <sstream>

#include "core/shared_library.hpp"
#include "isokern/device.hpp"

namespace isokern {
namespace {

std::mutex package_folders_mutex;

std::vector<std::string>& added_package_folders() {
  static auto* const folders = new std::vector<std::string>;
  return *folders;
}

std::vector<std::string> package_folders() {
  std::vector<std::string> folders;
  std::istringstream listed(setting("ISOKERN_PACKAGES"));
  for (std::string folder; std::getline(listed, folder, ':');) {
    if (!folder.empty()) folders.push_back(folder);
  }
  const std::lock_guard lock(package_folders_mutex);
  folders.insert(folders.end(), added_package_folders().begin(), added_package_folders().end());
  // In a wheel, this library is PACKAGES/isokern/lib/libisokern.so.
  std::error_code ignored;
  const std::filesystem::path package = std::filesystem::canonical(own_library(".."), ignored);
  if (package.filename() == "isokern") folders.push_back(package.parent_path());
  return folders;
}

}  // namespace

void add_package_folder(const std::string& folder) {
  const std::lock_guard lock(package_folders_mutex);
  added_package_folders().push_back(folder);
}

std::vector<std::string> in_cuda_folders(const std::vector<std::string>& names, const std::string& package) {
  std::vector<std::string> folders = {""};
  if (const std::string home = setting("CUDA_HOME"); !home.empty())
    folders.insert(folders.end(), {home + "/lib64/", home + "/lib/"});
  for (const std::string& root : package_folders())
    folders.insert(folders.end(), {root + "/nvidia/cu13/lib/", cat(root, "/nvidia/", package, "/lib/")});
  folders.emplace_back("/usr/local/cuda/lib64/");
  if (glob_t found{}; glob("/usr/local/cuda-*/lib64/", 0, nullptr, &found) == 0) {
    for (std::size_t k = found.gl_pathc; k-- > 0;) folders.emplace_back(found.gl_pathv[k]);
    globfree(&found);
  }
  std::vector<std::string> paths;
  for (const std::string& folder : folders) {
    for (const std::string& name : names) paths.push_back(folder + name);
  }
  return paths;
}

}  // namespace isokern
