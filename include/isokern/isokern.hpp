// Everything in the core library.
#pragma once

#include "isokern/array.hpp"
#include "isokern/cache.hpp"
#include "isokern/creation.hpp"
#include "isokern/device.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/interop.hpp"
#include "isokern/io.hpp"
#include "isokern/kernel.hpp"
#include "isokern/profiler.hpp"
#include "isokern/program.hpp"
#include "isokern/random.hpp"
#include "isokern/reductions.hpp"
#include "isokern/scan.hpp"
#include "isokern/selection.hpp"
#include "isokern/sort.hpp"
#include "isokern/views.hpp"
