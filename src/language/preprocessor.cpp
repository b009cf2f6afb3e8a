#include "language/preprocessor.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "core/text.hpp"
#include "language/library.hpp"
#include "language/words.hpp"

namespace isokern::language {
namespace {

// What these declare is built in.
constexpr std::string_view builtin_headers =
    "pyopencl-complex.h cuda.h cuda_runtime.h cuda_runtime_api.h device_launch_parameters.h "
    "device_functions.h "
    "vector_types.h vector_functions.h math_constants.h math.h cmath stdio.h cstdio stdlib.h cstdlib "
    "stdint.h "
    "cooperative_groups.h cooperative_groups/reduce.h cooperative_groups/scan.h "
    "assert.h cassert string.h cstring time.h ctime pycuda-complex.hpp complex cupy/complex.cuh "
    "thrust/complex.h cuda/std/complex "
    "math_functions.h device_atomic_functions.h curand.h "
    "cstdint stddef.h cstddef stdbool.h float.h cfloat limits.h climits limits cuda/std/limits algorithm";

// These are under device/language/headers.
constexpr std::string_view own_headers = "cuda_fp16.h cuComplex.h curand_kernel.h type_traits";

// Those of C++ and of NVIDIA's libraries, which no folder would make work.
bool is_vendors_header(std::string_view name) {
  const auto starts = [&](std::string_view prefix) { return name.starts_with(prefix); };
  constexpr std::string_view prefixes[] = {
      "cub/",   "thrust/", "cuda",   "cutlass/", "cute/",    "cooperative_groups/",
      "cublas", "cufft",   "curand", "cusparse", "cusolver", "cudnn",
      "nvrtc",  "mma.h",   "pycuda-"};
  return name.find('.') == none || std::ranges::any_of(prefixes, starts);
}

const MacroTable& constants() {
  static const auto* const table = new MacroTable(read_macros(device_text("language/constants.h")));
  return *table;
}

// Reads one byte more than a kernel may have, so that the map refuses a huge file.
std::optional<std::string> read_plain_file(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  std::FILE* file = std::fopen(path.c_str(), "rbe");
  if (!file) return std::nullopt;
  std::string text(std::min<std::size_t>(status.st_size, limit::text_bytes + 1), '\0');
  text.resize(std::fread(text.data(), 1, text.size(), file));
  std::fclose(file);
  return text;
}

std::string file_identity(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 ? cat(status.st_dev, ":", status.st_ino) : "";
}

}  // namespace

Preprocessor::Preprocessor(SourceMap& map, const BuildOptions& options, const Target& target,
                           Language language)
    : map_(map), folders_(options.folders), expander_(constants(), map) {
  expander_.macros =
      read_macros(language == Language::cuda
                      ? "#define __CUDACC__ 1\n#define __CUDA_ARCH__ 700\n#define __cplusplus 201703L"
                      : "#define __OPENCL_VERSION__ 120\n#define __OPENCL_C_VERSION__ 120");
  if (!target.has_double) expander_.hide("cl_khr_fp64");
  if (!target.is_opencl_c()) expander_.macros["ik_has_cpp"] = {};
  folders_.emplace_back(".");
  run("options", options.definitions);
}

std::vector<Token> Preprocessor::run(std::string name, std::string text) {
  read_file(map_.add_file(std::move(name), std::move(text)), 0);
  flush();
  return std::exchange(out_, {});
}

void Preprocessor::read_file(std::uint32_t file, std::size_t depth) {
  std::vector<Token> tokens = tokenize(map_, file);
  std::vector<Branch> branches;
  for (std::size_t begin = 0, end = 1; begin < tokens.size(); begin = end++) {
    while (end < tokens.size() && !tokens[end].starts_line) ++end;
    const bool active = branches.empty() || branches.back().active;
    if (tokens[begin] != "#") {
      if (active) std::move(&tokens[begin], tokens.data() + end, std::back_inserter(pending_));
    } else if (end > begin + 1) {
      const Line line = Line(tokens).subspan(begin + 1, end - begin - 1);
      if (!conditional(line, branches) && active) directive(line, depth);
    }
  }
  if (!branches.empty()) map_.fail(branches.back().at, "this #if has no #endif");
}

bool Preprocessor::conditional(Line line, std::vector<Branch>& branches) {
  const Token& name = line[0];
  if (name.in("if ifdef ifndef")) {
    if (branches.size() == limit::nesting)
      map_.fail(name.at, cat("#if nests more than ", limit::nesting, " deep"));
    const bool outer = branches.empty() || branches.back().active, active = outer && holds(line);
    branches.push_back({name.at, active, active || !outer});
    return true;
  }
  if (!name.in("elif else endif")) return false;
  if (branches.empty()) map_.fail(name.at, cat("this #", name.text, " has no #if"));
  Branch& branch = branches.back();
  if (name == "endif") {
    branches.pop_back();
    return true;
  }
  if (branch.had_else) map_.fail(name.at, cat("this #", name.text, " comes after #else"));
  branch.had_else = name == "else";
  branch.active = !branch.finished && (branch.had_else || holds(line));
  branch.finished |= branch.active;
  return true;
}

bool Preprocessor::holds(Line line) {
  const auto is_defined = [&](std::size_t k) {
    if (k >= line.size() || !line[k].is_word()) map_.fail(line[k - 1].at, "a macro's name must follow");
    return expander_.find(line[k].text) != nullptr;
  };
  if (line[0].in("ifdef ifndef")) return is_defined(1) == (line[0] == "ifdef");
  const auto number = [](bool value, Location at) {
    return Token{value ? "1" : "0", at, 0, 0, Token::Kind::number};
  };
  std::vector<Token> tokens;
  for (std::size_t k = 1; k < line.size(); ++k) {
    if (line[k] != "defined") {
      tokens.push_back(line[k]);
      continue;
    }
    const bool bracketed = k + 3 < line.size() && line[k + 1] == "(" && line[k + 3] == ")";
    tokens.push_back(number(is_defined(k + 1 + bracketed), line[k].at));
    k += bracketed ? 3 : 1;
  }
  tokens = expander_.expand(std::move(tokens));
  for (Token& token : tokens) {
    if (token.is_word()) token = number(token == "true", token.at);
  }
  const auto value = evaluate(tokens);
  if (!value) map_.fail(line[0].at, cat("#", line[0].text, " needs an integer constant expression"));
  return *value != 0;
}

void Preprocessor::directive(Line line, std::size_t depth) {
  flush();
  const Token& name = line[0];
  if (name == "define") {
    define_macro(expander_.macros, line.subspan(1), name.at, map_);
  } else if (name == "undef") {
    if (line.size() < 2 || !line[1].is_word()) map_.fail(name.at, "#undef needs a name");
    expander_.hide(line[1].text);
  } else if (name == "include") {
    include(line, depth);
  } else if (name == "pragma") {
    pragma(line.subspan(1), name.at);
  } else if (name == "error") {
    map_.fail(name.at, "the text reaches this #error");
  } else if (!name.in("line warning") && name.kind != Token::Kind::number) {
    map_.fail(name.at, "there is no such directive");
  }
}

void Preprocessor::include(Line line, std::size_t depth) {
  std::vector<Token> tokens(line.begin() + 1, line.end());
  if (!tokens.empty() && tokens[0].is_word()) tokens = expander_.expand(std::move(tokens));
  std::string name;
  for (const Token& token : tokens) name += cat(token.spaced && !name.empty() ? " " : "", token.text);
  const bool quoted = tokens.size() == 1 && tokens[0].kind == Token::Kind::string;
  if (name.size() < 3 || !(quoted || (name.front() == '<' && name.back() == '>'))) {
    map_.fail(line[0].at, "#include needs \"a file\" or <a file>");
  }
  name = name.substr(1, name.size() - 2);
  const Location at = line[1].at;
  if (name == "pyopencl-complex.h" || (!quoted && is_listed(name, builtin_headers))) return;
  const bool is_random123 = name.starts_with("pyopencl-random123/");
  if (is_random123) name = "random123.h";
  if (is_random123 || is_listed(name, own_headers)) {
    if (!included_once_.insert(name).second) return;
    const std::size_t first = out_.size();
    read_file(map_.add_file("isokern's " + name,
                            device_text(cat("language/headers/", name, name.ends_with(".h") ? "" : ".h"))),
              depth + 1);
    flush();
    // The user's text may go on to define `uint` and its like.
    for (Token& token : std::span(out_).subspan(first)) token.builtin |= builtin_type(token.text).has_value();
    return;
  }
  if (depth == limit::include_depth) {
    map_.fail(at,
              cat("#include nests more than ", limit::include_depth, " deep: does the file include itself?"));
  }
  std::vector<std::string> paths;
  const std::string& from = map_.file_name(at.file);
  if (name[0] == '/') {
    paths = {name};
  } else {
    if (quoted && depth > 0) paths.push_back(from.substr(0, from.rfind('/') + 1) + name);
    for (const std::string& folder : folders_) paths.push_back(cat(folder, "/", name));
  }
  for (const std::string& path : paths) {
    if (included_once_.contains(file_identity(path))) return;
    if (auto text = read_plain_file(path)) return read_file(map_.add_file(path, std::move(*text)), depth + 1);
  }
  if (is_listed(name, builtin_headers)) return;
  if (is_vendors_header(name))
    map_.fail(at, cat(name, " is not supported in kernels: see docs/language.md for what is"));
  map_.fail(at, "cannot find this file: name its folder with -I");
}

// OpenCL's own pragmas are dropped: extensions are always on, and contraction follows the math mode.
void Preprocessor::pragma(Line words, Location at) {
  if (words.empty()) return;
  if (words[0] == "pack") map_.fail(at, "#pragma pack is not supported: use __attribute__((packed))");
  if (words[0] == "once") {
    const std::string identity = file_identity(map_.file_name(at.file));
    if (!identity.empty()) included_once_.insert(identity);
  } else if (words[0].in("unroll nounroll")) {
    const auto count = evaluate(expander_.expand({words.begin() + 1, words.end()}));
    unroll_ = words[0] == "nounroll" ? 1 : count ? std::clamp<std::int64_t>(*count, 1, 1024) : -1;
  }
}

void Preprocessor::flush() {
  std::vector<Token> tokens = expander_.expand(std::exchange(pending_, {}));
  for (std::size_t k = 0; k < tokens.size(); ++k) {
    if (tokens[k] == "_Pragma" && k + 3 < tokens.size() && tokens[k + 2].kind == Token::Kind::string) {
      const std::string_view text = tokens[k + 2].text;
      pragma(builtin_tokens(text.substr(1, text.size() - 2), tokens[k].at), tokens[k].at);
      k += 3;
      continue;
    }
    if (tokens[k] == "assert" && expander_.find("NDEBUG")) tokens[k].text = "ik_unchecked";
    if (out_.size() == limit::tokens)
      map_.fail(tokens[k].at, cat("the text has more than ", limit::tokens, " tokens"));
    out_.push_back(std::move(tokens[k]));
    out_.back().unroll = std::exchange(unroll_, 0);
  }
}

}  // namespace isokern::language
