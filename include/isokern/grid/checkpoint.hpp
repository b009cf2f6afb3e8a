// Checkpoints are ordinary .npy files of the whole grid, without halos. Every rank writes or reads its own
// part, so the file must lie where all of them see it. Any number of ranks can load what any number saved.
#pragma once

#include "isokern/grid/field.hpp"

ISOKERN_API_BEGIN
namespace isokern::grid {

/// The file is replaced only once the new one is whole. Collective.
void save(const std::string& path, const Field& field);
/// Fields of one shape and dtype, stacked along a new first axis.
void save(const std::string& path, ListOf<Field> fields);

/// The shape and the dtype must be the file's. On an error no field changes. Collective.
void load(const std::string& path, const Field& field);
void load(const std::string& path, ListOf<Field> fields);

}  // namespace isokern::grid
ISOKERN_API_END
