#include "support/devices.hpp"

TEST(Accuracy, AgainstMpfr) { SKIP_FOR_LACK_OF("MPFR 4.2"); }
