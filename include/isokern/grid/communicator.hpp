#pragma once

#include <string>
#include <string_view>

#include "isokern/device.hpp"

ISOKERN_API_BEGIN
namespace isokern::detail {
class Transport;
}

namespace isokern::grid {

/// The ranks that share a grid. A cheap handle.
class Communicator {
 public:
  /// Under `mpirun`, all its ranks; otherwise this process alone, and MPI is not loaded. It starts MPI if
  /// the program has not, and then also ends it. Collective the first time.
  static Communicator world();
  /// The world through MPI, even if it is this process alone.
  static Communicator mpi_world();
  /// This process alone.
  static Communicator self();
  /// The caller's own, as `MPI_Comm_c2f(communicator)` gives it. isokern works on a duplicate. Collective.
  static Communicator from_mpi(int fortran_handle);

  int rank() const;
  int size() const;
  /// Among the ranks on this machine.
  int node_rank() const;
  int node_size() const;

  /// This rank's device. A kind alone, such as "cuda", deals a machine's devices out among its ranks; a
  /// fuller name is taken as it is. With no name, it goes by the default device.
  Device pick_device(std::string_view name = {}) const;

  /// Collective.
  void barrier() const;
  /// Rank 0's bytes. Collective.
  std::string broadcast(std::string bytes) const;
  /// Ends every rank.
  [[noreturn]] void abort(int status = 1) const;

  detail::Transport& transport() const { return *transport_; }

 private:
  explicit Communicator(detail::Transport& transport) : transport_(&transport) {}
  detail::Transport* transport_;
};

}  // namespace isokern::grid
ISOKERN_API_END
