#include "language/complex_class.hpp"

namespace isokern::language {

bool names_complex_class(const std::vector<std::vector<Token>>& texts) {
  bool is_named = false;
  for (const std::vector<Token>& t : texts) {
    for (std::size_t k = 0; k + 3 < t.size(); ++k) {
      if (t[k].in("struct class using") && t[k + 1] == "complex") return false;
      is_named |= t[k] == "complex" && t[k + 1] == "<" && t[k + 2].is_word() && t[k + 3].in("> >>");
    }
  }
  return is_named;
}

Tokens lower_complex_class(const Tokens& t, const Target& target, const SourceMap& map) {
  constexpr std::string_view spaces = "pycuda thrust cuda std";
  std::vector<Token> out;
  for (std::size_t k = 0; k < t.size(); ++k) {
    const auto put = [&](std::string_view text) {
      for (Token& token : builtin_tokens(text, t[k].at)) out.push_back(std::move(token));
    };
    if (t[k] == "using" && t[k + 1 + (t[k + 1] == "namespace")].in(spaces)) {
      while (k < t.size() && t[k] != ";") ++k;
    } else if (t[k].in(spaces) && t[k + 1] == "::") {
      ++k;
    } else if (t[k] == "complex" && t[k + 1] == "<") {
      if (target.is_opencl_c())
        map.fail(t[k].at,
                 "'complex' is C++, which OpenCL devices lack: use cuComplex.h, or the CPU or a CUDA device");
      const bool is_plain = t[k + 2].in("float double") && t[k + 3] == ">";
      put(!is_plain ? "ik_complex" : t[k + 2] == "float" ? "cfloat_t" : "cdouble_t");
      k += is_plain ? 3 : 0;
    } else {
      out.push_back(t[k]);
      if (!t[k - 1].in(". ->") || !t[k].in("real imag") || t[k + 1] != "(") continue;
      t[k + 2] == ")" ? void(k += 2) : put("=");
    }
  }
  return {std::move(out), map};
}

}  // namespace isokern::language
