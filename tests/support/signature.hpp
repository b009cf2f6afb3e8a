#pragma once

#include <string>
#include <type_traits>

namespace support {

/// What the calling convention sees of a type. One level of pointer is followed, since a callee writes there.
template <class T>
std::string passed_as() {
  if constexpr (std::is_pointer_v<T>) {
    using Target = std::remove_cv_t<std::remove_pointer_t<T>>;
    if constexpr (std::is_arithmetic_v<Target> || std::is_enum_v<Target>) {
      if (sizeof(Target) > 1) return passed_as<Target>() + "*";
    }
    return "pointer";
  } else if constexpr (std::is_void_v<T>) {
    return "void";
  } else {
    return (std::is_floating_point_v<T> ? "real" : "int") + std::to_string(8 * sizeof(T));
  }
}

template <class Result, class... Parameters>
std::string signature(Result (* /*function*/)(Parameters...)) {
  return (passed_as<Result>() + ... + (" " + passed_as<Parameters>()));
}

}  // namespace support
