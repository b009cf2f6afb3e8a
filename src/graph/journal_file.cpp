#include "graph/journal_file.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include <mutex>
#include <unordered_map>

#include "core/files.hpp"
#include "core/hash.hpp"
#include "core/text.hpp"
#include "graph/call_site.hpp"
#include "graph/journal_items.hpp"

namespace isokern::detail {
namespace {

constexpr std::size_t most_journaled_bytes = 128 << 20, journal_buffer_bytes = 64 << 10;
constexpr std::uint64_t calls_before_focus = 256;

std::uint64_t journal_focus() {
  static const std::uint64_t focus = std::strtoull(setting("ISOKERN_RECORD_FOCUS").c_str(), nullptr, 10);
  return focus;
}

int launched_rank() {
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"}) {
    if (const std::string rank = setting(name); !rank.empty()) return std::atoi(rank.c_str());
  }
  return 0;
}

class JournalFiles {
 public:
  JournalFiles() {
    const std::string folder = setting("ISOKERN_RECORD");
    mkdir(folder.c_str(), 0777);
    const auto create = [](const std::string& path) {
      return File(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    };
    for (int k = 0; !calls_; ++k) {
      stem_ = cat(folder, "/", launched_rank(), ".", k);
      calls_ = create(stem_ + ".calls");
      if (!calls_ && errno != EEXIST) fail_on_file("record calls in", folder);
    }
    values_ = create(stem_ + ".values");
  }

  void add(const JournalEntry& entry, const std::string& site, std::uint64_t digest) {
    std::string line = cat("c ", char(entry.kind));
    const std::string item = describe_item(entry.dtype), shape = to_string(entry.shape);
    for (const std::string_view text : {entry.name, {site}, entry.breach, entry.device, {item}, {shape}})
      line += cat(" ", number_of(text));
    const std::size_t bytes = entry.items ? entry.items->size() : 0;
    lines_ += cat(line, " ", entry.call, " ", digest, " ", entry.given, " ", keep(entry), " ", bytes, " ",
                  gettid() == getpid(), "\n");
    // A program may end without its exit handlers.
    const bool is_result = entry.kind != JournalEntry::input && entry.items;
    if ((is_result || lines_.size() > journal_buffer_bytes) && !flush())
      fail_on_file("write", stem_ + ".calls");
  }

  bool flush() {
    write_values(std::exchange(pending_values_, {}));
    return calls_.write(std::exchange(lines_, {}));
  }

 private:
  std::size_t number_of(std::string_view text) {
    const auto [known, is_new] = texts_.try_emplace(std::string(text), texts_.size());
    if (is_new) {
      lines_ += "t ";
      for (const char c : text) lines_ += c == '\n' ? '\r' : c;
      lines_ += '\n';
    }
    return known->second;
  }

  // One more than the items' offset, or 0 if they are not kept.
  std::size_t keep(const JournalEntry& entry) {
    if (!entry.items || (journal_focus() && !is_near_focus(entry.call))) return 0;
    const std::string_view items = *entry.items;
    if (kept_ + items.size() > most_journaled_bytes && entry.call != journal_focus()) return 0;
    if (items.size() < journal_buffer_bytes) {
      pending_values_ += items;
    } else {
      write_values(std::exchange(pending_values_, {}));
      write_values(items);
    }
    return 1 + std::exchange(kept_, kept_ + items.size());
  }

  // The digests can do without them.
  void write_values(std::string_view bytes) {
    if (values_ && !bytes.empty() && !values_.write(bytes)) values_ = File();
  }

  File calls_, values_;
  std::string stem_, lines_ = "isokern calls 1\n", pending_values_;
  std::unordered_map<std::string, std::size_t> texts_;
  std::size_t kept_ = 0;
};

constinit std::mutex journal_mutex;
JournalFiles* journal_files = nullptr;

void prepare_for_fork_and_exit() {
  pthread_atfork([] { journal_mutex.lock(); }, [] { journal_mutex.unlock(); },
                 [] {
                   delete std::exchange(journal_files, nullptr);
                   journal_mutex.unlock();
                 });
  std::atexit([] {
    const std::lock_guard lock(journal_mutex);
    if (journal_files) journal_files->flush();
  });
}

}  // namespace

bool is_near_focus(std::uint64_t call) {
  return call <= journal_focus() && call + calls_before_focus > journal_focus();
}

void write_entry(const JournalEntry& entry) {
  static std::once_flag prepared;
  std::call_once(prepared, prepare_for_fork_and_exit);
  const std::string site = call_site();
  std::uint64_t digest = 0;  // This stands for a call that is not checked.
  if (entry.items) {
    const std::string form = cat(entry.dtype.name(), to_string(entry.shape));
    digest = std::max<std::uint64_t>(1, hash_bytes(form, digest_of_items(entry.dtype, *entry.items)));
  }
  const std::lock_guard lock(journal_mutex);
  if (!journal_files) journal_files = new JournalFiles;
  journal_files->add(entry, site, digest);
}

}  // namespace isokern::detail
