// MPI libraries do not work with each other's launchers or handles. Mixed, every rank is quietly rank 0 of a
// job of its own. These checks throw DeviceError with the names of both.
#pragma once

#include "grid/transport.hpp"

namespace isokern::grid {

/// Whether a launcher has started this process as one of several ranks.
bool is_one_of_several();
/// Before MPI starts.
void check_mpi_libraries(const detail::MpiLibrary& ours);
/// After it has.
void check_mpi_world(const detail::MpiLibrary& ours, int world_size);

}  // namespace isokern::grid
