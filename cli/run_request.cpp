#include "run_request.hpp"

#include <getopt.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "commands.hpp"
#include "isokern/error.hpp"

namespace isokern::cli {
namespace {

constexpr const char* help =
    R"(usage: isokern run 'c[i] = exp(a[i]) * s' --in a=a.npy --in s=2.5 --out c=c.npy
       isokern run 'x[i] * x[i]' --reduce 'a+b' --neutral 0 --in x=data.csv:height --out sum.npy

  --in NAME=SOURCE   a .npy file, FILE.csv:COLUMN, a number, or `uniform`
  --out NAME=FILE    save an array as .npy; with --reduce, just FILE
  --reduce EXPR      combine the text's values with this operator in a and b
  --neutral EXPR     the reduction's result for no items
  --dtype TYPE       default: that of the .npy inputs, else float32
  --size N           items for `uniform` (default: as the other arrays, else 50000)
  --seed N           for `uniform` (default 0)
  --decimal MARK     `.` or `,`, for a CSV file that leaves it open
  --preamble FILE    functions and macros for the text
  -D NAME[=VALUE], -I FOLDER
  --device NAME      repeatable; default: all
  --math MODE        same-bits (default) or native
  --show-source      print the text that each device compiles
  --json             print the results as JSON

Exit status: 0 if the devices agree, 1 if they do not, 2 for bad input.)";

constexpr std::size_t longest_preamble = 16 << 20;

enum Code {
  in = 256,
  out,
  reduce,
  neutral,
  dtype,
  size,
  seed,
  decimal,
  preamble,
  device,
  math,
  show_source,
  json
};

constexpr option long_options[] = {{"in", 1, nullptr, in},
                                   {"out", 1, nullptr, out},
                                   {"reduce", 1, nullptr, reduce},
                                   {"neutral", 1, nullptr, neutral},
                                   {"dtype", 1, nullptr, dtype},
                                   {"size", 1, nullptr, size},
                                   {"seed", 1, nullptr, seed},
                                   {"decimal", 1, nullptr, decimal},
                                   {"preamble", 1, nullptr, preamble},
                                   {"device", 1, nullptr, device},
                                   {"math", 1, nullptr, math},
                                   {"show-source", 0, nullptr, show_source},
                                   {"json", 0, nullptr, json},
                                   {"help", 0, nullptr, 'h'},
                                   {}};

bool is_identifier(std::string_view name) {
  const auto is_word = [](unsigned char c) { return std::isalnum(c) || c == '_'; };
  return !name.empty() && !std::isdigit(static_cast<unsigned char>(name[0])) &&
         std::all_of(name.begin(), name.end(), is_word);
}

bool same_file(const std::string& a, const std::string& b) {
  std::error_code ignored;
  const auto real = [&](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored);
  };
  return a == b || (!real(a).empty() && real(a) == real(b));
}

void add_named(std::vector<RunRequest::Named>& list, const std::string& flag, const std::string& text,
               bool needs_value) {
  const std::size_t equals = std::min(text.find('='), text.size());
  const RunRequest::Named named{text.substr(0, equals), text.substr(std::min(equals + 1, text.size()))};
  if (!is_identifier(named.name) || (named.value.empty() && (needs_value || equals < text.size()))) {
    throw ValueError(flag + " '" + text + "': write NAME=" + (needs_value ? "SOURCE" : "FILE") +
                     ", where NAME is a C identifier");
  }
  for (const RunRequest::Named& earlier : list) {
    if (earlier.name == named.name) throw ValueError(flag + " names '" + named.name + "' twice");
    if (!needs_value && !named.value.empty() && !earlier.value.empty() &&
        same_file(earlier.value, named.value))
      throw ValueError(flag + " names the file '" + named.value + "' twice");
  }
  list.push_back(named);
}

// Takes 1e6 too.
std::uint64_t whole_number(const std::string& flag, const std::string& text) {
  std::uint64_t value = 0;
  double real = -1;
  const char* end = text.data() + text.size();
  if (const auto parsed = std::from_chars(text.data(), end, value);
      parsed.ptr == end && parsed.ec == std::errc())
    return value;
  if (std::from_chars(text.data(), end, real).ptr == end && real >= 0 && real < 0x1p53 &&
      real == double(std::uint64_t(real)))
    return std::uint64_t(real);
  throw ValueError(flag + " takes a whole number from 0 up, not '" + text + "'");
}

std::string read_text(const std::string& path) {
  std::string text(longest_preamble + 1, '\0');
  std::FILE* file = std::fopen(path.c_str(), "re");
  if (file) text.resize(std::fread(text.data(), 1, text.size(), file));
  const bool failed = !file || std::ferror(file);
  const std::string reason = std::strerror(errno);
  if (file) std::fclose(file);
  if (failed) throw IoError("cannot read '" + path + "': " + reason);
  return text.starts_with("\xef\xbb\xbf") ? text.substr(3) : text;
}

void apply(RunRequest& request, int code, const std::string& value) {
  switch (code) {
    case in: return add_named(request.inputs, "--in", value, true);
    case reduce: request.reduce = value; return;
    case neutral: request.neutral = value; return;
    case size: request.size = std::min<std::uint64_t>(whole_number("--size", value), INT64_MAX); return;
    case seed: request.seed = whole_number("--seed", value); return;
    case preamble: request.preamble += (request.preamble.empty() ? "" : "\n") + read_text(value); return;
    case device: request.devices.emplace_back(value); return;
    case show_source: request.show_source = true; return;
    case json: request.json = true; return;
    case dtype:
      request.dtype = DType::find(value);
      if (request.dtype && request.dtype->is_number() && request.dtype != float16) return;
      throw ValueError(
          "unknown --dtype '" + value +
          "': use bool, int8 to int64, uint8 to uint64, float32, float64, complex64 or complex128");
    case decimal:
      if (value != "." && value != ",") throw ValueError("--decimal takes . or , and not '" + value + "'");
      request.decimal_mark = value[0];
      return;
    case math:
      if (value != "native" && value != "same-bits" && value != "same_bits")
        throw ValueError("--math takes same-bits or native, not '" + value + "'");
      request.math = value == "native" ? Math::native : Math::same_bits;
      return;
    default: request.options.push_back(std::string{'-', char(code)} + value);
  }
}

}  // namespace

std::optional<RunRequest> parse_run_request(int argc, char** argv) {
  RunRequest request;
  std::vector<std::string> outputs;
  opterr = 0;
  // Text such as '-x[i]' is no option. A leading space hides it from getopt.
  std::vector<std::string> words(argv, argv + argc);
  std::vector<char*> pointers;
  for (std::size_t k = 0; k < words.size(); ++k) {
    const bool follows_option = k > 0 && words[k - 1].starts_with('-') &&
                                words[k - 1].find('=') == std::string::npos && words[k - 1] != "--json" &&
                                words[k - 1] != "--show-source";
    const bool is_text = words[k].starts_with('-') && words[k].find('[') != std::string::npos &&
                         words[k].find_first_of("-DI", 1) != 1;
    if (is_text && !follows_option) words[k].insert(0, " ");
    pointers.push_back(words[k].data());
  }
  for (int code; (code = getopt_long(argc, pointers.data(), ":hD:I:", long_options, nullptr)) != -1;) {
    if (code == '?' || code == ':') refuse_option(code, pointers.data());
    if (code == 'h') {
      std::puts(help);
      return std::nullopt;
    }
    code == out ? void(outputs.emplace_back(optarg)) : apply(request, code, optarg ? optarg : "");
  }
  if (optind == argc) throw ValueError("the kernel's text is missing; see isokern run --help");
  if (optind + 1 < argc)
    throw ValueError(std::string("unexpected argument '") + pointers[optind + 1] +
                     "': give the kernel as one quoted text");
  request.text = pointers[optind];

  if (request.reduce) {
    if (outputs.size() > 1) throw ValueError("a reduction has one result, so it takes one --out");
    const std::string path = outputs.empty() ? "" : outputs[0];
    const bool is_named =
        path.find('=') != std::string::npos && is_identifier(path.substr(0, path.find('=')));
    request.outputs.push_back({"result", is_named ? path.substr(path.find('=') + 1) : path});
  } else {
    if (!request.neutral.empty()) throw ValueError("--neutral goes with --reduce");
    for (const std::string& output : outputs) add_named(request.outputs, "--out", output, false);
  }
  for (const RunRequest::Named& output : request.outputs) {
    if (output.value.ends_with(".csv") || output.value.ends_with(".CSV"))
      throw ValueError("--out writes .npy files, so it will not write '" + output.value + "'");
  }
  if (request.devices.empty()) request.devices = devices();
  if (request.devices.empty()) throw DeviceError("there is no device; isokern devices says what to install");
  return request;
}

}  // namespace isokern::cli
