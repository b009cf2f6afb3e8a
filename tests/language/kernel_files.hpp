#pragma once

#include <fstream>
#include <sstream>

#include "isokern/error.hpp"
#include "language/library.hpp"
#include "language/program.hpp"
#include "support/devices.hpp"

inline const std::string kernel_folder = ISOKERN_SOURCE_DIR "/tests/language/kernels";

inline std::string kernel_file(const std::string& name) {
  std::stringstream text;
  text << std::ifstream(kernel_folder + "/" + name).rdbuf();
  return text.str();
}

/// Compiles a program for CUDA without a GPU, or throws CompileError at the user's lines.
inline void compile_for_cuda(const ik::language::ProgramText& text) {
  const ik::language::Target target{.kind = ik::DeviceKind::cuda, .nvidia = true};
  const auto translation = ik::language::translate_program(text, target);
  try {
    support::compile_with_nvrtc(ik::language::program_source(translation, target, false));
  } catch (const ik::CompileError& error) {
    throw ik::CompileError(ik::language::explain_errors(error.what(), *translation.source_map));
  }
}

/// C++ never builds for OpenCL, whose kernels are the ones that NVRTC otherwise sees. So where a snippet has
/// run on the CPU and NVRTC is installed, this compiles it for CUDA.
inline void compile_snippet_for_cuda(const ik::language::KernelText& text, ik::Device ran_on) {
  if (ran_on.info().kind != ik::DeviceKind::cpu || !support::has_nvrtc()) return;
  const ik::language::Target target{.kind = ik::DeviceKind::cuda, .nvidia = true};
  const ik::language::Translation made = ik::language::translate(text, target);
  std::string source = made.preamble + "__global__ void entry(long i, long n";
  for (const ik::language::Parameter& parameter : made.parameters)
    source += ", " + ik::language::code_name(parameter.dtype) + (parameter.is_array ? "* " : " ") +
              parameter.code_name;
  source = ik::language::with_library(source + ") {" + made.snippets[0] + "; }", target, made.math);
  EXPECT_NO_THROW(support::compile_with_nvrtc(source));
}
