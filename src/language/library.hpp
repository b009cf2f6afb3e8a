// The device library: the files under src/device, embedded at build time.
//
// A file offers names with lines of the form `// provides: ik_one ik_family_*`. It states what it
// needs with `#include "path/from/this/file.h"`, or by using a name that another file offers.
//
// A file with names that end in `_fN` is generic: it stands for two files, with `_f32` and `_f64` in
// their place. It is reached by its names only, not by its path.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/internal.hpp"
#include "language/target.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern::language {

struct DeviceFile {
  std::string_view path, text;
};

std::span<const DeviceFile> device_files();

/// The text of one file, such as "map/gpu.h", less its `#pragma once` and `#include` lines.
const std::string& device_text(std::string_view path);

/// Whether some file offers this name.
bool library_provides(std::string_view name);

/// `text` after the target's settings, prelude/base.h and the files that it needs, each once. A kernel
/// pays compile time only for what it names.
std::string with_library(std::string_view text, const Target& target, Math math);

}  // namespace isokern::language
ISOKERN_INTERNAL_END
