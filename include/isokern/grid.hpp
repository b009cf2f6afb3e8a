// Grids of one, two or three dimensions, shared among the ranks of an MPI job. Link with isokern::grid.
//
// Every rank must make the calls marked "collective", in the same order and from one thread at a time.
#pragma once

#include "isokern/grid/checkpoint.hpp"
#include "isokern/grid/communicator.hpp"
#include "isokern/grid/field.hpp"
#include "isokern/grid/formula.hpp"
#include "isokern/grid/grid.hpp"
#include "isokern/grid/multigrid.hpp"
#include "isokern/grid/scalar_fields.hpp"
#include "isokern/grid/spectral.hpp"
#include "isokern/grid/stencil.hpp"
#include "isokern/grid/stepper.hpp"
#include "isokern/isokern.hpp"
