#pragma once

#include <fstream>
#include <sstream>

#include "codegen/language/program.hpp"
#include "isokern/error.hpp"
#include "support/devices.hpp"

inline const std::string kernel_folder = ISOKERN_SOURCE_DIR "/tests/language/kernels";

inline std::string kernel_file(const std::string& name) {
  std::stringstream text;
  text << std::ifstream(kernel_folder + "/" + name).rdbuf();
  return text.str();
}

/// Compiles a program for CUDA without a GPU, or throws CompileError at the user's lines.
inline void compile_for_cuda(const ik::codegen::ProgramText& text) {
  const ik::codegen::Target target{.kind = ik::DeviceKind::cuda, .nvidia = true};
  const auto translation = ik::codegen::translate_program(text, target);
  try {
    support::compile_with_nvrtc(ik::codegen::program_source(translation, target, false));
  } catch (const ik::CompileError& error) {
    throw ik::CompileError(ik::codegen::explain_errors(error.what(), *translation.source_map));
  }
}
