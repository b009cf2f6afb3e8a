#include "backends/cpu/compiler.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <climits>
#include <csignal>

#include "core/files.hpp"
#include "core/text.hpp"
#include "isokern/error.hpp"

namespace isokern::cpu {
namespace {

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  while (!text.empty()) {
    const std::string_view piece = text.substr(0, text.find(separator));
    if (!piece.empty()) pieces.emplace_back(piece);
    text.remove_prefix(std::min(text.size(), piece.size() + 1));
  }
  return pieces;
}

std::string find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) return access(name.c_str(), X_OK) == 0 ? name : "";
  for (const std::string& folder : split(setting("PATH"), ':')) {
    std::string path = cat(folder, "/", name);
    if (access(path.c_str(), X_OK) == 0) return path;
  }
  return "";
}

std::string find_compiler() {
  if (const std::string chosen = setting("ISOKERN_CXX"); !chosen.empty()) return find_program(chosen);
  for (const char* name : {"g++", "c++", "clang++"}) {
    if (std::string path = find_program(name); !path.empty()) return path;
  }
  return "";
}

[[noreturn]] void refuse_without_compiler() {
  const std::string chosen = setting("ISOKERN_CXX");
  throw DeviceError(cat(
      "this kernel must be compiled, and ",
      chosen.empty()
          ? "no C++ compiler is on the PATH: install g++ or clang++, or set ISOKERN_CXX"
          : cat("ISOKERN_CXX is '", chosen, "', which is no program: install g++ or clang++ and name it")));
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1, nullptr);
  for (std::size_t at = 0; at < strings.size(); ++at) pointers[at] = strings[at].data();
  return pointers;
}

struct Outcome {
  int status = 0;
  std::string log, output, dumps;
};

// Up to version 12, g++ makes four wrong rewrites that users' text can bring about, and that only flags stop
// which would slow other kernels severalfold. Its dumps show which kernels need them.
constexpr const char* dumped_passes[] = {"ifcvt", "slp", "optimized"};

std::vector<std::string> cures_for(std::string_view dumps) {
  const auto shows = [&](std::string_view sign) { return dumps.find(sign) != std::string_view::npos; };
  std::vector<std::string> cures;
  // (float)(int)x as trunc(x). A call of trunc takes this form only once it is vectorised.
  constexpr std::string_view truncation = "= .TRUNC (";
  for (std::size_t at = 0; (at = dumps.find(truncation, at)) != std::string_view::npos;) {
    at += truncation.size();
    if (cures.empty() && !dumps.substr(at).starts_with("vect")) cures = {"-ftrapping-math"};
  }
  // A short vector of doubles is narrowed and widened again, and both are dropped.
  if (shows(") float) ") && shows(") double) ")) cures.emplace_back("-fno-tree-slp-vectorize");
  // Products that are alternately added and subtracted are fused, whatever -ffp-contract says.
  if (shows(".VEC_FMADDSUB") || shows(".VEC_FMSUBADD"))
    cures.insert(cures.end(), {"-mno-fma", "-mno-fma4", "-mno-avx512f"});
  if (shows(".COMPLEX_MUL") || shows(".COMPLEX_FM")) cures.emplace_back("-fno-tree-vectorize");
#ifdef __x86_64__
  // A constant uint that is left to be rounded at run time may be converted as if it had 64 bits.
  constexpr std::string_view conversion = "= (float) ";
  for (std::size_t at = 0; (at = dumps.find(conversion, at)) != std::string_view::npos;) {
    at += conversion.size();
    std::uint32_t constant = 0;
    std::from_chars(dumps.data() + at, dumps.data() + dumps.size(), constant);
    if (constant <= INT32_MAX) continue;
    cures.emplace_back("-mno-avx512f");
    break;
  }
#endif
  return cures;
}

// Without this g++ folds `0 - (float)k` and its like to the wrong zero. The flag of the same name would also
// keep loops with square roots or fused multiply-adds from being vectorised.
constexpr const char* prologue = R"(#ifndef __clang__
#pragma GCC optimize("rounding-math")
#endif
#line 1
)";

std::vector<std::string> flags_for(Caution caution, bool is_clang) {
  if (caution == Caution::usual) return {};
  return split(cat(caution == Caution::no_vectors ? "-O1" : "-O0",
                   " -fno-fast-math -fno-math-errno -fno-tree-vectorize -fno-tree-slp-vectorize",
                   is_clang ? ""
                            : " -ftrapping-math -frounding-math -fsigned-zeros -fno-finite-math-only "
                              "-fno-unsafe-math-optimizations"),
               ' ');
}

// The source comes on standard input. The result goes to descriptor 3, and dumps to those after it.
Outcome run(std::vector<std::string> command, std::string_view input, const std::string& scratch_folder) {
  std::vector<std::string> environment = {"LC_ALL=C"};  // The log is parsed.
  if (!scratch_folder.empty()) environment.push_back("TMPDIR=" + scratch_folder);
  for (char** at = environ; *at; ++at) {
    const std::string_view entry = *at;
    const bool replaced =
        entry.starts_with("LC_ALL=") || (!scratch_folder.empty() && entry.starts_with("TMPDIR="));
    if (!replaced && !entry.starts_with("LD_PRELOAD=")) environment.emplace_back(entry);
  }
  const auto above_standard = [](const File& file) {
    return File(fcntl(file.descriptor(), F_DUPFD_CLOEXEC, 4 + std::size(dumped_passes)));
  };
  const File source = above_standard(File::in_memory(input));
  const File log = above_standard(File::in_memory()), output = above_standard(File::in_memory());
  std::vector<File> dumps(std::size(dumped_passes));
  for (File& dump : dumps) dump = above_standard(File::in_memory());

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int target = 0;
  for (const File* file : {&source, &log, &log, &output})
    posix_spawn_file_actions_adddup2(&actions, file->descriptor(), target++);
  for (const File& dump : dumps) posix_spawn_file_actions_adddup2(&actions, dump.descriptor(), target++);
  pid_t child = 0;
  errno = posix_spawn(&child, command[0].c_str(), &actions, nullptr, pointers_to(command).data(),
                      pointers_to(environment).data());
  const std::string problem = errno ? system_reason() : "";
  posix_spawn_file_actions_destroy(&actions);
  if (!problem.empty()) throw DeviceError(cat("cannot start the compiler ", command[0], ": ", problem));

  Outcome outcome;
  while (waitpid(child, &outcome.status, 0) < 0 && errno == EINTR) {
  }
  outcome.log = log.read_all();
  outcome.output = output.read_all();
  for (const File& dump : dumps) outcome.dumps += dump.read_all();
  return outcome;
}

bool lacks_scratch_space(const std::string& log) {
  for (const char* sign : {"No space left", "Read-only file", "temporary file", "Disk quota"}) {
    if (log.find(sign) != std::string::npos) return true;
  }
  return false;
}

}  // namespace

Compiler::Compiler() : path_(find_compiler()) {
  char resolved[PATH_MAX];
  const std::string real_path = realpath(path_.c_str(), resolved) ? resolved : path_;
  flags_ = split(
      "-std=c++17 -O3 -fno-math-errno -fno-trapping-math -fopenmp-simd -fsigned-char -fwrapv "
      "-fno-strict-aliasing "
      "-fno-exceptions -fno-rtti -fno-threadsafe-statics -fno-stack-protector -fvisibility=hidden -fno-plt "
      "-fPIC -shared -nostdlib -pipe -w",
      ' ');
#if defined(__x86_64__)
  flags_.insert(flags_.end(), {"-march=native", "-mprefer-vector-width=512"});
#else
  flags_.emplace_back("-mcpu=native");
#endif
  is_clang_ = cat(path_, real_path).find("clang") != std::string::npos;
  if (!is_clang_) {
    // Threading jumps, g++ 13 loses NaNs. A math call that has sunk into a branch keeps its loop scalar. The
    // last pass named here takes a quarter of the time for a kernel with hundreds of calls.
    flags_.insert(flags_.end(), {"-ftrack-macro-expansion=0", "-fmax-errors=8", "-fno-thread-jumps",
                                 "-fno-tree-sink", "-fno-gcse-after-reload"});
  }
  for (std::string& flag : split(setting("ISOKERN_CXXFLAGS"), ' ')) flags_.push_back(std::move(flag));

  struct stat status {};
  stat(real_path.c_str(), &status);
  identity_ = cat(prologue, real_path, " ", status.st_size, " ", status.st_mtime);
  for (const std::string& flag : flags_) identity_ += " " + flag;
}

Compiler::Result Compiler::compile(const runtime::Source& source, Caution caution, bool watches,
                                   const std::vector<std::string>& cures) const {
  if (path_.empty()) refuse_without_compiler();
  std::vector<std::string> command = {path_};
  for (const auto& flags : {flags_, flags_for(caution, is_clang_), cures})
    command.insert(command.end(), flags.begin(), flags.end());
  command.emplace_back(source.math == Math::native ? "-ffp-contract=fast" : "-ffp-contract=off");
  if (!source.wraps) command.emplace_back("-fno-wrapv");
  for (std::size_t k = 0; watches && !is_clang_ && k < std::size(dumped_passes); ++k)
    command.push_back(cat("-fdump-tree-", dumped_passes[k], "=/proc/self/fd/", 4 + k));
  command.insert(command.end(), {"-x", "c++", "-", "-o", "/proc/self/fd/3", "-lgcc"});
  const std::string text = cat(prologue, source.text);

  Outcome outcome;
  for (const char* scratch_folder :
       {"", "/dev/shm", "/var/tmp"}) {  // The compiler keeps one object file there.
    outcome = run(command, text, scratch_folder);
    if (outcome.status == 0 && !outcome.output.empty())
      return {std::move(outcome.output), cures_for(outcome.dumps)};
    if (WIFSIGNALED(outcome.status))
      throw DeviceError(cat("the compiler was ended by signal ", WTERMSIG(outcome.status)));
    if (outcome.log.empty()) throw DeviceError(cat("the compiler ", path_, " failed and gave no reason"));
    if (!lacks_scratch_space(outcome.log)) throw CompileError(outcome.log);
  }
  throw IoError("the compiler found no room for its temporary file; set TMPDIR:\n" + outcome.log);
}

}  // namespace isokern::cpu
