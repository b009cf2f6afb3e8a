#pragma once

#include <string>
#include <string_view>

namespace isokern::cli {

/// Exit statuses.
inline constexpr int agreed = 0, differed = 1, bad_input = 2;

/// Each gets the arguments from its own name on, and throws isokern::Error for bad input.
int devices_command(int argc, char** argv);
int run_command(int argc, char** argv);
int compare_command(int argc, char** argv);
int ulp_command(int argc, char** argv);
int verify_command(int argc, char** argv);
int cache_command(int argc, char** argv);

std::string json_string(std::string_view text);

/// After getopt_long returned '?' or ':'.
[[noreturn]] void refuse_option(int code, char** argv);

}  // namespace isokern::cli
