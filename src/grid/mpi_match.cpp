#include "grid/mpi_match.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "core/files.hpp"
#include "core/text.hpp"
#include "isokern/error.hpp"

namespace isokern::grid {
namespace {

using detail::MpiLibrary;

bool is_set(const char* name) { return !setting(name).empty(); }

// Zero if the launcher does not say.
int launched_ranks() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MPI_LOCALNRANKS"}) {
    if (is_set(name)) return std::atoi(setting(name).c_str());
  }
  return is_set("PMIX_RANK") ? std::atoi(setting("SLURM_STEP_NUM_TASKS").c_str()) : 0;
}

bool is_under_hydra() { return is_set("MPI_LOCALNRANKS") && !is_set("OMPI_COMM_WORLD_SIZE"); }

const char* launcher_name() {
  return is_set("OMPI_COMM_WORLD_SIZE") ? "Open MPI's mpirun"
         : is_under_hydra()             ? "MPICH's mpiexec"
         : is_set("SLURM_STEP_ID")      ? "Slurm's srun"
         : is_set("PMI_SIZE")           ? "a launcher with MPICH's PMI"
                                        : "a launcher with PMIx";
}

// Such as "MPICH Version: 4.0.2" or "Open MPI v4.1.4".
std::string name_of(const MpiLibrary& library) {
  std::string text(1 << 14, '\0');
  int length = 0;
  library.get_version(text.data(), &length);
  text.resize(std::min(text.find_first_of(",\n"), text.find('\0')));
  std::replace(text.begin(), text.end(), '\t', ' ');
  text.erase(std::unique(text.begin(), text.end(), [](char a, char b) { return a == ' ' && b == ' '; }),
             text.end());
  return text;
}

bool is_open_mpi(const MpiLibrary& library) { return name_of(library).starts_with("Open MPI"); }

bool has_started(const MpiLibrary& library) {
  int started = 0;
  library.initialized(&started);
  return started != 0;
}

std::vector<MpiLibrary> loaded_libraries() {
  std::vector<std::string> paths;
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* found) {
        const std::string_view path = object->dlpi_name;
        if (path.substr(path.rfind('/') + 1).starts_with("libmpi"))
          static_cast<std::vector<std::string>*>(found)->emplace_back(path);
        return 0;
      },
      &paths);
  std::vector<MpiLibrary> libraries;
  for (const std::string& path : paths) {
    void* handle = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (!handle) continue;
    const MpiLibrary library{
        .get_version = reinterpret_cast<int (*)(char*, int*)>(dlsym(handle, "PMPI_Get_library_version")),
        .initialized = reinterpret_cast<int (*)(int*)>(dlsym(handle, "PMPI_Initialized"))};
    if (library.get_version && library.initialized) libraries.push_back(library);
    dlclose(handle);
  }
  return libraries;
}

[[noreturn]] void refuse_mixture(const MpiLibrary& ours, const std::string& other) {
  throw DeviceError(
      cat("isokern was built with ", ours.built_with, ", but ", other,
          ". Use one MPI for isokern, mpi4py and the launcher: CMake's MPI_CXX_COMPILER chooses "
          "isokern's"));
}

[[noreturn]] void refuse_launcher(const MpiLibrary& ours) {
  refuse_mixture(ours,
                 cat("the job was started by ", launcher_name(), ", under which each rank would run alone"));
}

}  // namespace

bool is_one_of_several() {
  const int ranks = launched_ranks();
  return ranks ? ranks > 1 : is_set("PMIX_RANK");
}

void check_mpi_libraries(const MpiLibrary& ours) {
  const bool wants_open_mpi = std::string_view(ours.built_with).starts_with("Open MPI");
  for (const MpiLibrary& other : loaded_libraries()) {
    // A library that was loaded earlier may have taken over our calls.
    const bool gets_our_calls = other.get_version == ours.get_version;
    const bool is_foreign = is_open_mpi(other) != wants_open_mpi;
    if (gets_our_calls ? is_foreign : has_started(other) && (is_foreign || !has_started(ours)))
      refuse_mixture(ours, cat("this process, perhaps through mpi4py, uses another: ", name_of(other)));
  }
  if (wants_open_mpi && is_under_hydra() && is_one_of_several()) refuse_launcher(ours);
}

void check_mpi_world(const MpiLibrary& ours, int world_size) {
  if (world_size == 1 && (launched_ranks() > 1 || std::atoi(setting("PMIX_RANK").c_str()) > 0))
    refuse_launcher(ours);
}

}  // namespace isokern::grid
