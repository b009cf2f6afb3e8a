// What the fuzzers of kernel text share.
#pragma once

#include <cstdint>
#include <string>

#include "language/target.hpp"

struct KernelInput {
  /// The input's length chooses the back end and the language, so that any kernel file is a good seed.
  KernelInput(const std::uint8_t* data, std::size_t size)
      : text(data, data + size),
        target{.kind = isokern::DeviceKind(size % 3), .has_double = size % 7 != 0, .checked = size % 6 == 0},
        language(size % 5 == 0 ? isokern::Language::cuda : isokern::Language::detect) {}

  /// A fuzzer has no business opening the machine's files.
  bool may_include() const {
    std::string joined = text;
    std::erase_if(joined, [](char c) { return c == '\\' || c == '\n' || c == '\r'; });
    return joined.find("include") != std::string::npos;
  }

  std::string text;
  isokern::language::Target target;
  isokern::Language language;
};
