#include "backends/cpu/compiler.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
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
  if (const std::string chosen = setting("ISOKERN_CXX"); !chosen.empty()) {
    std::string path = find_program(chosen);
    if (path.empty())
      throw DeviceError(
          cat("ISOKERN_CXX is '", chosen, "', which is no program: install g++ or clang++ and name it"));
    return path;
  }
  for (const char* name : {"g++", "c++", "clang++"}) {
    if (std::string path = find_program(name); !path.empty()) return path;
  }
  throw DeviceError("no C++ compiler is on the PATH: install g++ or clang++, or set ISOKERN_CXX");
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1, nullptr);
  for (std::size_t at = 0; at < strings.size(); ++at) pointers[at] = strings[at].data();
  return pointers;
}

struct Outcome {
  int status = 0;
  std::string log, output;
};

// g++ 12.2 fuses products that are alternately added and subtracted, whatever -ffp-contract says. This makes
// the assembler refuse those instructions, so that such a kernel can be compiled again without any fused
// ones.
constexpr const char* fusion_trap = R"trap(#if defined(__x86_64__) && __GNUC__ == 12 && !defined(__clang__)
asm(".irp op,vfmaddsub,vfmsubadd; .irp form,132ps,213ps,231ps,132pd,213pd,231pd\n"
    ".macro \\op\\form operands:vararg; .error \"ik_fused\"; .endm; .endr; .endr");
#endif
#line 1
)trap";

// The source comes on standard input, and the result goes to descriptor 3.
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
    return File(fcntl(file.descriptor(), F_DUPFD_CLOEXEC, 4));
  };
  const File source = above_standard(File::in_memory(input));
  const File log = above_standard(File::in_memory()), output = above_standard(File::in_memory());

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int target = 0;
  for (const File* file : {&source, &log, &log, &output})
    posix_spawn_file_actions_adddup2(&actions, file->descriptor(), target++);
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
  if (cat(path_, real_path).find("clang") == std::string::npos) {
    // The last pass named here takes a quarter of the time for a kernel with hundreds of calls.
    flags_.insert(flags_.end(), {"-ftrack-macro-expansion=0", "-fmax-errors=8", "-fno-gcse-after-reload"});
  }
  for (std::string& flag : split(setting("ISOKERN_CXXFLAGS"), ' ')) flags_.push_back(std::move(flag));

  struct stat status {};
  stat(real_path.c_str(), &status);
  identity_ = cat(fusion_trap, real_path, " ", status.st_size, " ", status.st_mtime);
  for (const std::string& flag : flags_) identity_ += " " + flag;
}

std::string Compiler::compile(const runtime::Source& source) const {
  std::vector<std::string> command = {path_};
  command.insert(command.end(), flags_.begin(), flags_.end());
  command.emplace_back(source.math == Math::native ? "-ffp-contract=fast" : "-ffp-contract=off");
  if (!source.wraps) command.emplace_back("-fno-wrapv");
  command.insert(command.end(), {"-x", "c++", "-", "-o", "/proc/self/fd/3", "-lgcc"});
  const std::string text = cat(source.math == Math::native ? "" : fusion_trap, source.text);

  Outcome outcome;
  for (const char* scratch_folder :
       {"", "/dev/shm", "/var/tmp"}) {  // The compiler keeps one object file there.
    outcome = run(command, text, scratch_folder);
    if (outcome.log.find("Error: ik_fused") != std::string::npos) {
      command.insert(command.end(), {"-mno-fma", "-mno-fma4", "-mno-avx512f"});
      outcome = run(command, text, scratch_folder);
    }
    if (outcome.status == 0 && !outcome.output.empty()) return std::move(outcome.output);
    if (WIFSIGNALED(outcome.status))
      throw DeviceError(cat("the compiler was ended by signal ", WTERMSIG(outcome.status)));
    if (outcome.log.empty()) throw DeviceError(cat("the compiler ", path_, " failed and gave no reason"));
    if (!lacks_scratch_space(outcome.log)) throw CompileError(outcome.log);
  }
  throw IoError("the compiler found no room for its temporary file; set TMPDIR:\n" + outcome.log);
}

}  // namespace isokern::cpu
