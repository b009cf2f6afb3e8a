#include "graph/call_site.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#include <atomic>
#include <filesystem>
#include <sstream>
#include <unordered_map>

#include "core/text.hpp"
#include "isokern/detail/journal.hpp"

namespace isokern::detail {
namespace {

std::atomic<std::string (*)()> journal_locator{nullptr};

// Empty for a frame of isokern's own.
std::string describe_frame(void* address) {
  Dl_info info;
  link_map* module = nullptr;
  if (!dladdr1(address, &info, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP)) return "";
  std::error_code ignored;
  const auto path = std::filesystem::canonical(*module->l_name ? module->l_name : "/proc/self/exe", ignored);
  if (path.filename().string().starts_with("libisokern")) return "";
  // The address is that of the instruction after the call.
  std::ostringstream frame;
  frame << "@0x" << std::hex << reinterpret_cast<std::uintptr_t>(address) - module->l_addr - 1;
  return cat(frame.str(), " ", path.string(), "\n");
}

}  // namespace

void set_journal_locator(std::string (*locate)()) { journal_locator = locate; }

std::string call_site() {
  const auto locate = journal_locator.load();
  std::string site = locate ? locate() : "";
  if (!site.empty()) return site;
  thread_local std::unordered_map<void*, std::string> known;
  void* frames[40];
  const int depth = backtrace(frames, std::size(frames));
  // The first few may be the templates of the public headers.
  for (int k = 0, wanted = 8; k < depth && wanted > 0; ++k) {
    const auto [frame, is_new] = known.try_emplace(frames[k]);
    if (is_new) frame->second = describe_frame(frames[k]);
    site += frame->second;
    wanted -= !frame->second.empty();
  }
  return site;
}

}  // namespace isokern::detail
