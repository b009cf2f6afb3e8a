// Any text is translated or refused with a CompileError: the tokenizer, the preprocessor and the rewrites.
#include "isokern/error.hpp"
#include "kernel_input.hpp"
#include "language/program.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const KernelInput input(data, size);
  if (input.may_include()) return 0;
  try {
    const auto translation = isokern::language::translate_program(
        {.source = input.text, .language = input.language}, input.target);
    isokern::language::explain_errors(input.text, *translation.source_map);
  } catch (const isokern::CompileError&) {
    return 0;
  }
  return 0;
}
