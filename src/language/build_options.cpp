#include "core/text.hpp"
#include "isokern/error.hpp"
#include "language/preprocessor.hpp"

namespace isokern::language {
namespace {

void split_words(std::string_view text, std::vector<std::string>& words) {
  char quote = 0;
  bool in_word = false;
  for (std::size_t k = 0; k < text.size(); ++k) {
    const char c = text[k];
    if (!quote && (c == ' ' || c == '\t' || c == '\n')) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    if (c == '\\' && text.substr(k + 1).starts_with('"')) {
      words.back() += text[++k];
    } else if (quote ? c == quote : c == '"' || c == '\'') {
      quote = quote ? '\0' : c;
    } else {
      words.back() += c == '\n' ? ' ' : c;
    }
  }
}

// These allow a compiler to do something, or choose what isokern chooses for itself.
bool changes_nothing(std::string_view option) {
  for (const char* prefix :
       {"-cl-", "-O", "-W", "-arch", "--gpu-architecture", "-std", "--std", "-fmad", "--fmad", "-ftz",
        "--ftz", "-prec-", "--prec-", "-maxrregcount", "--maxrregcount", "--ptxas-"}) {
    if (option.starts_with(prefix)) return true;
  }
  return is_listed(option, "-w -g -G -lineinfo");
}

}  // namespace

BuildOptions parse_options(const std::vector<std::string>& options) {
  std::vector<std::string> words;
  for (std::size_t k = 0; k < options.size(); ++k) {
    // A folder given as an item of its own may have spaces in its name.
    const std::string& item = options[k];
    const bool is_folder =
        (k > 0 && options[k - 1] == "-I") || (item.starts_with("-I") && item.size() > 2 && item[2] != ' ');
    if (is_folder && item.find(" -") == none && item.find('"') == none) {
      words.push_back(item);
    } else {
      split_words(item, words);
    }
  }
  BuildOptions result;
  for (std::size_t k = 0; k < words.size(); ++k) {
    const std::string& word = words[k];
    const std::string flag = word.substr(0, 2);
    if (is_listed(flag, "-D -U -I")) {
      if (word == flag && k + 1 == words.size()) throw CompileError(cat("option ", flag, " needs a value"));
      const std::string value = word == flag ? words[++k] : word.substr(2);
      const std::size_t equals = value.find('=');
      if (flag == "-I") {
        result.folders.push_back(value);
      } else if (flag == "-U") {
        result.definitions += cat("#undef ", value, "\n");
      } else {
        result.definitions += cat("#define ", value.substr(0, equals), " ",
                                  equals == none ? "1" : value.substr(equals + 1), "\n");
      }
    } else if (is_listed(word, "-cl-fast-relaxed-math --use_fast_math -use_fast_math")) {
      result.native_math = true;
      result.definitions += "#define __FAST_RELAXED_MATH__ 1\n";
    } else if (word == "-cl-single-precision-constant") {
      result.float_literals = true;
    } else if (!changes_nothing(word)) {
      throw CompileError(
          cat("unknown kernel option '", word, "': use -D, -U, -I or one of OpenCL's -cl- options"));
    }
  }
  return result;
}

}  // namespace isokern::language
