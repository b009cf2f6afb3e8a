#include "isokern/selection.hpp"

namespace isokern {

std::vector<Array> nonzero(const Array&) {
  throw TypeError("nonzero and mask indexing need the scan, which is not built yet");
}

}  // namespace isokern
