// Checkpoints of fields that are alike, as .npy files.
#include "isokern/grid/checkpoint.hpp"

#include <unistd.h>

#include "core/text.hpp"
#include "grid/collective.hpp"
#include "grid/grid_file.hpp"
#include "io/npy_header.hpp"
#include "isokern/views.hpp"

namespace isokern::grid {
namespace {

class Checkpoint {
 public:
  Checkpoint(std::string path, std::span<const Field> fields, bool stacked)
      : path_(std::move(path)), fields_(fields) {
    if (fields.empty()) throw ValueError("a checkpoint needs a field");
    for (const Field& field : fields) {
      if (field.dtype() != dtype() || field.options().components != fields[0].options().components ||
          field.grid().partition() != grid().partition())
        throw ValueError(
            "the fields of one checkpoint must have one grid, one dtype and the same components, or else "
            "names");
    }
    shape_ = stretch(0, 0).shape;
    field_bytes_ = checked_size(shape_, dtype().size()) * dtype().size();
    if (stacked) shape_.insert(0, std::int64_t(fields.size()));
  }

  void save() const {
    const std::string preamble = io::npy_preamble(dtype(), shape_);
    replace_together(grid().communicator(), path_, [&](const std::string& partial) {
      together(grid().communicator(), [&] {
        const FileWriter file(grid().communicator(), partial, path_);
        if (grid().rank() == 0) file.write(0, preamble);
        for (std::size_t k = 0; k < fields_.size(); ++k) file.write(stretch(preamble.size(), k), fields_[k]);
        file.finish();
      });
    });
  }

  void load() const {
    std::vector<Array> parts;
    read_together(grid().communicator(), path_, [&](const File& file) {
      const io::NpyHeader header = io::read_npy_header(file);
      if (header.shape != shape_ || header.dtype != dtype()) {
        throw ValueError(cat("the checkpoint '", path_, "' holds ", header.dtype.name(), " of shape ",
                             to_string(header.shape), ", but ", dtype().name(), " of shape ",
                             to_string(shape_), " is needed"));
      }
      if (header.fortran_order) throw IoError("it is in Fortran order: save it in C order");
      const std::size_t start = lseek(file.descriptor(), 0, SEEK_CUR);
      for (std::size_t k = 0; k < fields_.size(); ++k) {
        HostArray part = read_stretch(file, stretch(start, k), dtype());
        io::to_native_order(header, part.bytes);
        parts.push_back(asarray(part, grid().device()));
      }
    });
    for (std::size_t k = 0; k < fields_.size(); ++k) fields_[k].assign(parts[k]);
  }

 private:
  const Grid& grid() const { return fields_[0].grid(); }
  DType dtype() const { return fields_[0].dtype(); }
  Stretch stretch(std::size_t start, std::size_t k) const {
    return stretch_of(grid(), fields_[0].options().components, start + k * field_bytes_);
  }

  std::string path_;
  std::span<const Field> fields_;
  Shape shape_;
  std::size_t field_bytes_ = 0;
};

}  // namespace

void save(const std::string& path, const Field& field) { Checkpoint(path, {&field, 1}, false).save(); }
void save(const std::string& path, ListOf<Field> fields) { Checkpoint(path, fields, true).save(); }
void load(const std::string& path, const Field& field) { Checkpoint(path, {&field, 1}, false).load(); }
void load(const std::string& path, ListOf<Field> fields) { Checkpoint(path, fields, true).load(); }

void write_into(const std::string& path, std::uint64_t start, const Grid& grid, const Array& values) {
  together(grid.communicator(), [&] {
    const Shape shape = checked_shape("write_into", values, local_points(grid));
    const FileWriter file(grid.communicator(), path, path);
    file.write(stretch_of(grid, components_of(shape, grid.ndim()), start), broadcast_to(values, shape));
    file.finish();
  });
}

}  // namespace isokern::grid
