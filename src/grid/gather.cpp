// The whole grid to and from one rank's host memory.
#include <cstring>

#include "core/text.hpp"
#include "grid/collective.hpp"
#include "grid/partition.hpp"
#include "grid/site.hpp"
#include "io/npy_header.hpp"
#include "isokern/views.hpp"

namespace isokern::grid {
namespace {

using detail::Message;

void check_root(const Grid& grid, int root) {
  const int size = grid.communicator().size();
  if (root < 0 || root >= size)
    throw ValueError(cat("the root is ", root, ", but the ranks are 0 to ", size - 1));
}

// A dtype and a shape in a form that another process understands.
using Description = std::array<char, 4096>;

Description describe(DType dtype, const Shape& shape) {
  const std::string preamble = io::npy_preamble(dtype, shape);
  Description text{};
  if (preamble.size() >= text.size())
    throw ValueError(cat("the dtype ", dtype.name(), " has too many fields"));
  preamble.copy(text.data(), text.size(), preamble.find("{'"));
  return text;
}

HostArray allocate(DType dtype, const Shape& shape) {
  return {dtype, shape, std::vector<char>(checked_size(shape, dtype.size()) * dtype.size())};
}

std::vector<HostArray> allocate_parts(const Grid& grid, const HostArray& whole) {
  std::vector<HostArray> parts;
  parts.reserve(grid.communicator().size());
  for (int rank = 0; rank < grid.communicator().size(); ++rank)
    parts.push_back(allocate(whole.dtype, joined(components_of(whole.shape, grid.ndim()),
                                                 grid.partition().box_of(rank).extents())));
  return parts;
}

// Calls `copy(offset in the whole, place in a part, bytes)` for everything.
template <class Copy>
void for_each_piece(const Grid& grid, const HostArray& whole, std::vector<HostArray>& parts,
                    const Copy& copy) {
  const std::size_t item = whole.dtype.size();
  for (std::size_t rank = 0; rank < parts.size(); ++rank) {
    char* at = parts[rank].bytes.data();
    for_each_run(whole.shape, grid.partition().box_of(int(rank)),
                 [&](std::int64_t offset, std::int64_t count) {
                   copy(offset * item, at, count * item);
                   at += count * item;
                 });
  }
}

// The root's messages are all the other ranks' parts. Another rank has one, its own.
std::vector<Message> messages(const Grid& grid, int root, std::vector<HostArray>& parts, HostArray& mine) {
  if (grid.rank() != root) return {{root, 0, mine.bytes.data(), mine.bytes.size()}};
  std::vector<Message> list;
  for (int rank = 0; rank < int(parts.size()); ++rank) {
    if (rank != root) list.push_back({rank, 0, parts[rank].bytes.data(), parts[rank].bytes.size()});
  }
  return list;
}

void move(const Grid& grid, bool sending, std::span<const Message> list) {
  const std::span<const Message> none;
  grid.communicator().transport().start(detail::Purpose::gathering, sending ? list : none,
                                        sending ? none : list);
}

}  // namespace

std::optional<HostArray> Grid::gather(const Array& values, int root) const {
  HostArray mine, whole;
  std::vector<HostArray> parts;
  together(communicator_, [&] {
    check_root(*this, root);
    mine = to_host(broadcast_to(values, checked_shape("gather", values, local_points(*this))));
    if (rank() != root) return;
    whole = allocate(mine.dtype, joined(components_of(mine.shape, ndim_), partition_->points()));
    parts = allocate_parts(*this, whole);
  });
  move(*this, rank() != root, messages(*this, root, parts, mine));
  if (rank() != root) return {};
  parts[root] = std::move(mine);
  for_each_piece(*this, whole, parts, [&](std::size_t offset, const char* at, std::size_t bytes) {
    std::memcpy(&whole.bytes[offset], at, bytes);
  });
  return whole;
}

Array Grid::scatter(const HostArray* whole, int root) const {
  Description description{};
  std::vector<HostArray> parts;
  together(communicator_, [&] {
    check_root(*this, root);
    if (rank() != root) return;
    if (!whole) throw ValueError("scatter: the root gave no array");
    if (whole->shape != joined(components_of(whole->shape, ndim_), partition_->points()) ||
        whole->bytes.size() != checked_size(whole->shape, 1) * whole->dtype.size()) {
      throw ValueError(cat("scatter: ", last_axes(ndim_), " must be ", text_of(*this, shape_),
                           ", but the array has shape ", to_string(whole->shape)));
    }
    description = describe(whole->dtype, whole->shape);
    parts = allocate_parts(*this, *whole);
    for_each_piece(*this, *whole, parts, [&](std::size_t offset, char* at, std::size_t bytes) {
      std::memcpy(at, &whole->bytes[offset], bytes);
    });
  });
  const io::NpyHeader header = io::parse_npy_header(from_all(communicator_, description)[root].data());
  HostArray mine;
  if (rank() != root)
    mine = allocate(header.dtype, joined(components_of(header.shape, ndim_), local_points(*this)));
  move(*this, rank() == root, messages(*this, root, parts, mine));
  return placed_on(*this, asarray(rank() == root ? parts[root] : mine, device_));
}

}  // namespace isokern::grid
