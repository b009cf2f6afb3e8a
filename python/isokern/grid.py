"""Grids of one, two or three dimensions, shared among the ranks of an MPI job.

Without `mpirun` the same program runs on one rank. Every rank must make the calls marked "collective", in
the same order.
"""

import atexit as _atexit
import sys as _sys

import isokern._core  # noqa: F401  (It makes the module below.)
from isokern._grid import AdaptiveStepper as AdaptiveStepper
from isokern._grid import Communicator as Communicator
from isokern._grid import ConvergenceError as ConvergenceError
from isokern._grid import Edge as Edge
from isokern._grid import Energies as Energies
from isokern._grid import Field as Field
from isokern._grid import Formula as Formula
from isokern._grid import Grid as Grid
from isokern._grid import Multigrid as Multigrid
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
from isokern._grid_results import PowerSpectrum as PowerSpectrum
from isokern._output import Output as Output
from isokern._stale import StaleHaloWarning as StaleHaloWarning


@_atexit.register
def _end_the_job_after_an_exception() -> None:
    # Left alone, mpi4py would now wait for the other ranks, which may be waiting for this one.
    mpi = _sys.modules.get("mpi4py.MPI")
    failed = hasattr(_sys, "last_value") and not hasattr(_sys, "ps1")
    if failed and mpi and mpi.Is_initialized() and not mpi.Is_finalized() and mpi.COMM_WORLD.size > 1:
        from mpi4py.run import set_abort_status

        set_abort_status(1)
