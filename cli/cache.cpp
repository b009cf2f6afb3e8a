#include "isokern/cache.hpp"

#include <cstdio>

#include "commands.hpp"
#include "isokern/error.hpp"

namespace isokern::cli {

int cache_command(int argc, char** argv) {
  const std::string action = argc > 1 ? argv[argc - 1] : "show";
  if (action == "--help" || action == "-h") {
    std::puts("usage: isokern cache [show | clear]");
    return agreed;
  }
  const bool clears = action == "clear" || action == "--clear";
  if (argc > 2 || (!clears && action != "show"))
    throw ValueError("isokern cache takes show or clear, not '" + action + "'");
  if (clears) clear_cache();
  const CacheInfo info = cache_info();
  std::printf("folder   %s\nentries  %zu\nsize     %.1f MiB of at most %zu MiB\n",
              info.folder.empty() ? "none" : info.folder.c_str(), info.entries,
              double(info.bytes) / (1 << 20), info.limit_bytes >> 20);
  if (!info.problem.empty()) std::printf("note     %s\n", info.problem.c_str());
  return agreed;
}

}  // namespace isokern::cli
