#include "support/devices.hpp"

TEST(Grids, OnSeveralRanks) { SKIP_FOR_LACK_OF("MPI"); }
