#include "compare/launcher.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "isokern/error.hpp"

namespace isokern::cli::comparing {
namespace {

volatile std::sig_atomic_t stop_signal = 0;

class Spawn {
 public:
  Spawn() {
    posix_spawn_file_actions_init(&actions_);
    posix_spawnattr_init(&attributes_);
    sigset_t ignored_here;
    sigemptyset(&ignored_here);
    for (const int number : {SIGPIPE, SIGXFSZ}) sigaddset(&ignored_here, number);
    posix_spawnattr_setsigdefault(&attributes_, &ignored_here);
    posix_spawnattr_setflags(&attributes_, POSIX_SPAWN_SETSIGDEF);
  }
  Spawn(const Spawn&) = delete;
  ~Spawn() {
    posix_spawn_file_actions_destroy(&actions_);
    posix_spawnattr_destroy(&attributes_);
  }

  void redirect(int stream, int to) { posix_spawn_file_actions_adddup2(&actions_, to, stream); }
  void redirect(int stream, const std::string& path) {
    posix_spawn_file_actions_addopen(&actions_, stream, path.c_str(), O_WRONLY | O_CREAT, 0600);
  }
  /// -1 on failure, with errno set.
  pid_t start(std::vector<std::string> command) {
    std::vector<char*> words(command.size() + 1);
    for (std::size_t k = 0; k < command.size(); ++k) words[k] = command[k].data();
    pid_t child = 0;
    const int error = posix_spawnp(&child, words[0], &actions_, &attributes_, words.data(), environ);
    errno = error;
    return error ? -1 : child;
  }

 private:
  posix_spawn_file_actions_t actions_;
  posix_spawnattr_t attributes_;
};

// The command in a build folder has its package beside it.
void find_built_package() {
  const auto folder = std::filesystem::read_symlink("/proc/self/exe").parent_path() / "python";
  if (access((folder / "isokern/__init__.py").c_str(), R_OK) != 0) return;
  const char* const path = std::getenv("PYTHONPATH");
  setenv("PYTHONPATH", (folder.string() + (path && *path ? std::string(":") + path : "")).c_str(), 1);
}

}  // namespace

Launcher::Launcher(std::vector<std::string> command)
    : command_(std::move(command)),
      folder_(std::filesystem::absolute(std::filesystem::temp_directory_path()) / "isokern-compare-XXXXXX") {
  find_built_package();
  std::signal(SIGPIPE, SIG_IGN);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(number, [](int caught) { stop_signal = caught; }) == SIG_IGN)
      std::signal(number, SIG_IGN);
  }
  if (!mkdtemp(folder_.data())) throw IoError("cannot make '" + folder_ + "': " + std::strerror(errno));
}

Launcher::~Launcher() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
  if (!stop_signal) return;
  std::signal(stop_signal, SIG_DFL);
  std::raise(stop_signal);
}

// Input is read only as the pipe has room, since it may never end.
int Launcher::feed_until_end(int child, int pipe) {
  fcntl(pipe, F_SETFL, O_NONBLOCK);
  int status = 0, ticks_since_stop = 0;
  for (std::size_t fed = 0; waitpid(child, &status, WNOHANG) == 0;) {
    if (pipe >= 0 && ((fed == input_.size() && input_has_ended_) || stop_signal))
      close(std::exchange(pipe, -1));
    if (stop_signal && ticks_since_stop++ % 100 == 0)
      kill(child, ticks_since_stop == 1 ? stop_signal : SIGKILL);
    const bool reads = fed == input_.size();
    const bool is_in_background = isatty(STDIN_FILENO) && tcgetpgrp(STDIN_FILENO) != getpgrp();
    const int source = is_in_background ? -1 : STDIN_FILENO;
    pollfd awaited{pipe < 0 ? -1 : reads ? source : pipe, short(reads ? POLLIN : POLLOUT), 0};
    if (poll(&awaited, 1, 20) <= 0) continue;
    if (reads) {
      char bytes[1 << 16];
      const ssize_t count = read(STDIN_FILENO, bytes, sizeof bytes);
      input_has_ended_ = count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR);
      if (count > 0) input_.append(bytes, count);
    } else if (const ssize_t count = write(pipe, &input_[fed], input_.size() - fed); count >= 0) {
      fed += count;
    } else if (errno == EPIPE) {
      close(std::exchange(pipe, -1));
    }
  }
  if (pipe >= 0) close(pipe);
  return status;
}

Launcher::Outcome Launcher::run(const std::string& device, std::uint64_t focus) {
  const bool is_shown = runs_ == 0;
  const std::string folder = folder_ + "/" + std::to_string(runs_++), errors = folder + ".errors";
  setenv("ISOKERN_DEVICE", device.c_str(), 1);
  setenv("ISOKERN_RECORD", folder.c_str(), 1);
  setenv("ISOKERN_RECORD_FOCUS", std::to_string(focus).c_str(), 1);
  setenv("PYTHONHASHSEED", "0", /*replace=*/0);  // Or the order of a set of strings would vary.
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) throw IoError(std::string("cannot make a pipe: ") + std::strerror(errno));
  Spawn spawn;
  spawn.redirect(STDIN_FILENO, ends[0]);
  if (!is_shown) spawn.redirect(STDOUT_FILENO, "/dev/null"), spawn.redirect(STDERR_FILENO, errors);
  std::fflush(nullptr);
  const pid_t child = spawn.start(command_);
  if (child < 0) throw IoError("cannot run '" + command_[0] + "': " + std::strerror(errno));
  close(ends[0]);
  const int status = feed_until_end(child, ends[1]);
  if (stop_signal) throw Error("stopped");

  Outcome outcome{std::make_unique<Run>(device, folder)};
  if (status == 0) return outcome;
  outcome.failure = WIFSIGNALED(status)
                        ? std::string("was ended by a signal (") + strsignal(WTERMSIG(status)) + ")"
                        : "failed with status " + std::to_string(WEXITSTATUS(status));
  outcome.errors = (std::ostringstream() << std::ifstream(errors).rdbuf()).str();
  return outcome;
}

std::string output_of(const std::vector<std::string>& command) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return "";
  Spawn spawn;
  spawn.redirect(STDOUT_FILENO, ends[1]);
  spawn.redirect(STDERR_FILENO, "/dev/null");
  const pid_t child = spawn.start(command);
  close(ends[1]);
  std::string output;
  char bytes[4096];
  for (ssize_t count = 0; (count = read(ends[0], bytes, sizeof bytes)) > 0;) output.append(bytes, count);
  close(ends[0]);
  if (child > 0) waitpid(child, nullptr, 0);
  return output;
}

}  // namespace isokern::cli::comparing
