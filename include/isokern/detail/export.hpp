// The libraries hide every symbol but those declared between these two marks.
#pragma once

#define ISOKERN_API_BEGIN _Pragma("GCC visibility push(default)")
#define ISOKERN_API_END _Pragma("GCC visibility pop")
