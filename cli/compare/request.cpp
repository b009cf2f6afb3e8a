#include "compare/request.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "compare/run.hpp"
#include "isokern/error.hpp"

namespace isokern::cli::comparing {
namespace {

namespace fs = std::filesystem;

constexpr const char* help = R"(usage: isokern compare script.py [ARGUMENTS] [-- MORE ARGUMENTS]
       isokern compare -m MODULE | ./program | -- mpiexec -n 2 python script.py
       isokern compare FOLDER...       (what runs with ISOKERN_RECORD=FOLDER left)

Runs the program on each device, and names the first call whose result differs.

  --device NAME    repeatable; default: all. A single one runs twice
  --save FILE      keep the first device's digests, for another machine
  --against FILE   compare each device with such a record

Other options after the program, and all words after `--`, are the program's.
Exit status: 0 if the results agree, 1 if they do not, 2 for bad input or a program that fails.)";

std::string interpreter() {
  if (const char* given = std::getenv("ISOKERN_PYTHON"); given && *given) return given;
#ifdef ISOKERN_BUILT_FOR_PYTHON
  if (access(ISOKERN_BUILT_FOR_PYTHON, X_OK) == 0) return ISOKERN_BUILT_FOR_PYTHON;
#endif
  return "python3";
}

// The drop-in runs a script as Python does, and adds only two names to import.
std::vector<std::string> command_for(std::vector<std::string> words) {
  std::error_code ignored;
  const std::string first = words[0];
  const bool exists = fs::exists(first, ignored);
  const bool is_program = fs::is_regular_file(first, ignored) && access(first.c_str(), X_OK) == 0;
  if (first == "-m" || first.ends_with(".py") || (exists && !is_program)) {
    if (first == "-m" && words.size() == 1) throw ValueError("option -m needs a value");
    if (first != "-m" && access(first.c_str(), R_OK) != 0)
      throw IoError("cannot read '" + first + "': " + std::strerror(errno));
    if (first.ends_with(".cpp")) throw ValueError("'" + first + "' is C++: build it, and give the program");
    if (first == "-m" && words[1] == "isokern.compat") words.erase(words.begin(), words.begin() + 2);
    words.insert(words.begin(), {interpreter(), "-m", "isokern.compat"});
  } else if (is_program && first.find('/') == std::string::npos) {
    words[0] = "./" + first;
  }
  return words;
}

void check_save(const Request& request, const std::vector<std::string>& words) {
  std::error_code ignored;
  for (const std::string& word : words) {
    if (fs::equivalent(word, request.save, ignored))
      throw ValueError("--save would replace '" + word + "', which the program is or is given");
  }
  if (fs::equivalent(request.against, request.save, ignored))
    throw ValueError("--save and --against name the same file");
  const fs::path folder = fs::absolute(request.save).parent_path();
  if (fs::is_directory(request.save, ignored))
    throw IoError("cannot write '" + request.save + "': it is a folder");
  if (access(folder.c_str(), W_OK) != 0)
    throw IoError("cannot write '" + request.save + "': " + std::strerror(errno));
}

}  // namespace

std::optional<Request> parse_request(int argc, char** argv) {
  Request request;
  std::vector<std::string> words;
  for (int k = 1; k < argc; ++k) {
    const std::string word = argv[k], option = word.substr(0, word.find('='));
    if (word == "--") {
      words.insert(words.end(), argv + k + 1, argv + argc);
      break;
    }
    if (option == "--device" || option == "--save" || option == "--against") {
      const std::string value = option != word ? word.substr(option.size() + 1)
                                : k + 1 < argc ? argv[++k]
                                               : "";
      if (value.empty()) throw ValueError("option " + option + " needs a value");
      if (option == "--device") {
        request.devices.emplace_back(value);
      } else {
        (option == "--save" ? request.save : request.against) = value;
      }
    } else if (words.empty() && (word == "--help" || word == "-h")) {
      std::puts(help);
      return {};
    } else if (words.empty() && word.starts_with('-') && word != "-m") {
      throw ValueError("unknown option " + word + "; see isokern compare --help");
    } else {
      words.push_back(word);
    }
  }
  if (words.empty()) throw ValueError("give a program to run; see isokern compare --help");
  if (!request.save.empty()) check_save(request, words);
  if (holds_calls(words[0])) {
    if (!request.devices.empty()) throw ValueError("--device does not apply to folders of recorded calls");
    if (words.size() == 1 && request.save.empty() && request.against.empty())
      throw ValueError("one folder of recorded calls needs another, or --save or --against");
    request.folders = words;
    return request;
  }
  request.command = command_for(words);
  if (request.devices.empty()) request.devices = devices();
  if (request.devices.size() == 1 && request.save.empty() && request.against.empty())
    request.devices.push_back(request.devices[0]);
  return request;
}

}  // namespace isokern::cli::comparing
