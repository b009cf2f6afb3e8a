// An argument list, a snippet that uses it, a preamble and options, separated by `$`.
#include "isokern/error.hpp"
#include "kernel_input.hpp"
#include "language/translate.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const KernelInput input(data, size);
  if (input.may_include()) return 0;
  std::string parts[4];
  int part = 0;
  for (const char c : input.text) {
    if (c == '$' && part < 3) {
      ++part;
    } else {
      parts[part] += c;
    }
  }
  try {
    isokern::language::translate({.arguments = parts[0],
                                  .preamble = parts[2],
                                  .snippets = {{"operation", parts[1]}},
                                  .options = {parts[3]},
                                  .language = input.language},
                                 input.target);
  } catch (const isokern::CompileError&) {
    return 0;
  }
  return 0;
}
