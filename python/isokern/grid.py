"""Three-dimensional grids, shared among the ranks of an MPI job.

Without `mpirun` the same program runs on one rank. Every rank must make the calls marked "collective", in
the same order.
"""

import isokern._core  # noqa: F401  (It makes the module below.)
from isokern._grid import Communicator as Communicator
from isokern._grid import Edge as Edge
from isokern._grid import Energies as Energies
from isokern._grid import Field as Field
from isokern._grid import Formula as Formula
from isokern._grid import Grid as Grid
from isokern._grid import ScalarFields as ScalarFields
from isokern._grid import Spectral as Spectral
from isokern._grid import StencilKernel as StencilKernel
from isokern._grid import Stepper as Stepper
from isokern._grid import add_halos as add_halos
from isokern._grid import derivative as derivative
from isokern._grid import derivative_eigenvalue as derivative_eigenvalue
from isokern._grid import divergence as divergence
from isokern._grid import gradient as gradient
from isokern._grid import laplacian as laplacian
from isokern._grid import load as load
from isokern._grid import save as save
from isokern._grid import second_derivative as second_derivative
from isokern._grid import second_derivative_eigenvalue as second_derivative_eigenvalue
from isokern._grid import strip_halos as strip_halos
