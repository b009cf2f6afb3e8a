#pragma once

#include <stdexcept>
#include <string>

#include "isokern/detail/export.hpp"

ISOKERN_API_BEGIN
namespace isokern {

/// The base of every exception that isokern throws.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// An argument of the right type with a wrong value, shape or device.
struct ValueError : Error {
  using Error::Error;
};

/// A wrong dtype, or a wrong number or kind of arguments.
struct TypeError : Error {
  using Error::Error;
};

/// An index outside its axis.
struct IndexError : Error {
  using Error::Error;
};

/// An axis that the array does not have.
struct AxisError : ValueError {
  using ValueError::ValueError;
};

/// A number that does not fit the dtype it is given to.
struct OverflowError : ValueError {
  using ValueError::ValueError;
};

/// The device, or the limit set on its pool, has no room.
struct MemoryError : Error {
  using Error::Error;
};

/// Kernel text that does not compile. The message shows the caller's own line and column.
struct CompileError : Error {
  using Error::Error;
};

/// A device that is unknown, absent or has failed.
struct DeviceError : Error {
  using Error::Error;
};

/// A file that cannot be read, understood or written.
struct IoError : Error {
  using Error::Error;
  IoError(const std::string& message, int code) : Error(message), code(code) {}
  /// The system's errno, or 0 if the fault is in the file's content.
  int code = 0;
};

}  // namespace isokern
ISOKERN_API_END
