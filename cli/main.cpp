#include <getopt.h>

#include <csignal>
#include <cstdio>

#include "commands.hpp"
#include "isokern/device.hpp"
#include "isokern/error.hpp"

namespace isokern::cli {
namespace {

struct Command {
  const char* name;
  int (*run)(int, char**);
  const char* summary;
};

constexpr Command commands[] = {
    {"devices", devices_command, "list the devices, and say why a back end is absent"},
    {"run", run_command, "run a kernel on every device, time it and compare the bits"},
    {"compare", compare_command, "run a whole program on every device, and find where they first disagree"},
    {"ulp", ulp_command, "measure the math functions' error and speed"},
    {"verify", verify_command, "print a digest of many results for each device, to compare machines"},
    {"cache", cache_command, "show or clear the compiled kernels on disk"},
};

void print_usage(std::FILE* to) {
  std::fputs("usage: isokern COMMAND [--help]\n       isokern --version\n\n", to);
  for (const Command& command : commands) std::fprintf(to, "  %-9s %s\n", command.name, command.summary);
}

int dispatch(int argc, char** argv) {
  const std::string_view name = argc > 1 ? argv[1] : "";
  for (const Command& command : commands) {
    if (name == command.name) return command.run(argc - 1, argv + 1);
  }
  if (name == "--version") {
    std::printf("isokern %s\n", std::string(version()).c_str());
    return agreed;
  }
  const bool asked = name == "--help" || name == "-h" || name == "help";
  if (!asked && argc > 1) std::fprintf(stderr, "isokern: error: unknown command '%s'\n", argv[1]);
  print_usage(asked ? stdout : stderr);
  return asked ? agreed : bad_input;
}

}  // namespace

std::string json_string(std::string_view text) {
  std::string out = "\"";
  for (const char c : text) {
    char escape[8];
    std::snprintf(escape, sizeof escape, "\\u%04x", static_cast<unsigned char>(c));
    out += c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' ' ? std::string(escape)
                                                                        : std::string(1, c);
  }
  return out + '"';
}

void refuse_option(int code, char** argv) {
  const bool is_short =
      code == '?' && optopt > 0 && optopt < 128 && !std::string_view(argv[optind - 1]).starts_with("--");
  const std::string option = is_short ? std::string{'-', char(optopt)} : argv[optind - 1];
  throw ValueError(code == ':' ? "option " + option + " needs a value"
                               : "unknown option " + option + "; see isokern " + argv[0] + " --help");
}

}  // namespace isokern::cli

int main(int argc, char** argv) try {
  std::signal(SIGXFSZ, SIG_IGN);  // A file size limit then shows as a write error.
  return isokern::cli::dispatch(argc, argv);
} catch (const std::bad_alloc&) {
  std::fputs("isokern: error: out of memory on the host\n", stderr);
  return isokern::cli::bad_input;
} catch (const std::exception& error) {
  std::fprintf(stderr, "isokern: error: %s\n", error.what());
  return isokern::cli::bad_input;
}
