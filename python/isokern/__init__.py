"""Kernels and array expressions that give the same bits on the CPU, OpenCL and CUDA.

Arrays have NumPy's names and results. Expressions are lazy, and run as one fused kernel.
"""

from math import e as e
from math import inf as inf
from math import nan as nan
from math import pi as pi

from isokern import _journal, _methods, _packages  # noqa: F401
from isokern import fft as fft
from isokern import grid as grid
from isokern import linalg as linalg
from isokern import random as random
from isokern._core import *  # noqa: F403
from isokern._core import __version__ as __version__
from isokern._creation import *  # noqa: F403
from isokern._dtypes import *  # noqa: F403
from isokern._histograms import *  # noqa: F403
from isokern._indices import *  # noqa: F403
from isokern._inspection import __array_api_version__ as __array_api_version__
from isokern._inspection import __array_namespace_info__ as __array_namespace_info__
from isokern._interop import from_dlpack as from_dlpack
from isokern._intrinsics import *  # noqa: F403
from isokern._jit import jit as jit
from isokern._joining import *  # noqa: F403
from isokern._kernels import *  # noqa: F403
from isokern._linspace import *  # noqa: F403
from isokern._manipulation import *  # noqa: F403
from isokern._math import *  # noqa: F403
from isokern._numerics import *  # noqa: F403
from isokern._pad import pad as pad
from isokern._products import *  # noqa: F403
from isokern._quantiles import *  # noqa: F403
from isokern._rearranging import *  # noqa: F403
from isokern._sets import *  # noqa: F403
from isokern._sorting import *  # noqa: F403
from isokern._sparse import CsrMatrix as CsrMatrix
from isokern._statistics import *  # noqa: F403
from isokern._strict import *  # noqa: F403
from isokern._tensors import *  # noqa: F403
from isokern._ufunc import ufunc as ufunc

newaxis = None
