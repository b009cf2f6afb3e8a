// What the grid needs of MPI. Every rank makes the same calls in the same order.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>

#include "core/internal.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern::detail {

/// What an operation is for. Ranks that differ in it have made different calls.
enum class Purpose : char { agreeing, halos, reducing, transposing, gathering, depositing };

struct Message {
  int peer, tag;
  void* data;
  std::size_t bytes;
  /// Returns once the data is there. Such a message is sent only when something has to wait anyway.
  std::function<void()> wait_for_data{};
};

/// Messages on their way. Destroying it waits for them.
class Transfer {
 public:
  virtual ~Transfer() = default;
  /// Sends what was held back.
  virtual void send() = 0;
  /// Waits for one of the receives, by its number.
  virtual void receive(std::size_t number) = 0;
};

/// It lives until the process ends.
class Transport {
 public:
  virtual ~Transport() = default;
  virtual std::unique_ptr<Transfer> start(Purpose purpose, std::span<const Message> sends,
                                          std::span<const Message> receives) = 0;
  /// `all` has room for `bytes` from each rank.
  virtual void all_gather(const void* mine, void* all, std::size_t bytes) = 0;
  virtual void abort(int status) = 0;

  int rank = 0, size = 1, node_rank = 0, node_size = 1, world_size = 1;
  /// This rank's fair share of the cores that it may use.
  int cores = 0;
  /// isokern has started MPI, so the program makes no calls of its own.
  bool is_only_user = false;
};

/// The two calls that every MPI has in the same form, and allows at any time.
struct MpiLibrary {
  const char* built_with = "";
  int (*get_version)(char*, int*) = nullptr;
  int (*initialized)(int*) = nullptr;
};
extern "C" const MpiLibrary* isokern_mpi_library();

/// For a communicator's Fortran handle, or with null for the world.
extern "C" Transport* isokern_mpi_transport(const int* handle);

}  // namespace isokern::detail
ISOKERN_INTERNAL_END
