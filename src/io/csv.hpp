#pragma once

#include "core/internal.hpp"
#include "isokern/io.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern::io {

/// `read_csv` on a file's bytes. Its errors do not name the file.
HostArray parse_csv(std::string bytes, std::string_view column, const CsvOptions& options);

}  // namespace isokern::io
ISOKERN_INTERNAL_END
