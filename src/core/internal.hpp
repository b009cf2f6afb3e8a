// What is declared between these marks is exported for isokern's other libraries and for its tests. It is no
// part of the interface, and may change in any release.
#pragma once

#define ISOKERN_INTERNAL_BEGIN _Pragma("GCC visibility push(default)")
#define ISOKERN_INTERNAL_END _Pragma("GCC visibility pop")
