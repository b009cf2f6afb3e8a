// Checkpoints are ordinary .npy or .npz files of the whole grid, without halos. Every rank writes or reads
// its own part, so the file must lie where all of them see it. Any number of ranks can load what any number
// saved.
#pragma once

#include "isokern/grid/field.hpp"
#include "isokern/random.hpp"

ISOKERN_API_BEGIN
namespace isokern::grid {

/// An entry of a .npz checkpoint: a field, an array that every rank holds whole, or a generator.
struct Named {
  Named(const char* name, Array array) : name(name), array(std::move(array)) {}
  Named(std::string name, Array array) : name(std::move(name)), array(std::move(array)) {}
  Named(std::string name, random::Generator& generator) : name(std::move(name)), generator(&generator) {}

  std::string name;
  Array array;
  random::Generator* generator = nullptr;
};

/// The file is replaced only once the new one is whole. Collective.
void save(const std::string& path, const Field& field);
/// Fields of one shape and dtype, stacked along a new first axis.
void save(const std::string& path, ListOf<Field> fields);
void save(const std::string& path, ListOf<Named> entries);

/// The shape and the dtype must be the file's. On an error nothing changes. Collective.
void load(const std::string& path, const Field& field);
void load(const std::string& path, ListOf<Field> fields);
/// Gives the file's other entries, apart from its fields.
std::map<std::string, HostArray> load(const std::string& path, ListOf<Named> entries);

/// For other formats: writes the whole grid's items in C order into a file that exists, from a byte on.
/// Collective.
void write_into(const std::string& path, std::uint64_t start, const Grid& grid, const Array& values);

}  // namespace isokern::grid
ISOKERN_API_END
