// What the examples share: their flags and their verdict.
#pragma once

#include <array>
#include <cstdio>
#include <isokern/isokern.hpp>
#include <map>
#include <sstream>
#include <string>
#include <vector>

/// A command line such as `--grid 8 8 8 --device cpu`. It may hold the flags that `usage` names.
class Flags {
 public:
  Flags(char** argv, const std::string& usage) {
    std::vector<std::string>* values = nullptr;
    for (char** at = argv + 1; *at; ++at) {
      const std::string word = *at;
      if (usage.find("[" + word + " ") != std::string::npos) {
        values = &given_[word];
      } else if (values && !word.starts_with("--")) {
        values->push_back(word);
      } else {
        throw isokern::ValueError("it takes " + usage + ", not " + word);
      }
    }
  }

  std::string text(const std::string& flag, const std::string& otherwise = "") const {
    return given_.contains(flag) ? words(flag, 1)[0] : otherwise;
  }

  template <class T, std::size_t N>
  std::array<T, N> get(const std::string& flag, std::array<T, N> numbers) const {
    for (std::size_t k = 0; k < N && given_.contains(flag); ++k) {
      std::istringstream word(words(flag, N)[k]);
      if (!(word >> numbers[k]) || !word.eof() || numbers[k] < 0)
        throw isokern::ValueError(flag + " takes " + (std::is_integral_v<T> ? "whole " : "") +
                                  "numbers from 0 up, not " + word.str());
    }
    return numbers;
  }
  template <class T>
  T get(const std::string& flag, T otherwise) const {
    return get<T, 1>(flag, {otherwise})[0];
  }
  std::int64_t count(const std::string& flag, std::int64_t otherwise) const {
    const std::int64_t number = get(flag, otherwise);
    return number > 0 ? number : throw isokern::ValueError(flag + " must be at least 1");
  }

  isokern::Device device() const {
    return given_.contains("--device") ? text("--device") : isokern::Device();
  }
  /// By default all.
  std::vector<isokern::Device> devices() const {
    const auto named = given_.find("--device");
    if (named == given_.end() || named->second.empty()) return isokern::devices();
    return {named->second.begin(), named->second.end()};
  }

 private:
  const std::vector<std::string>& words(const std::string& flag, std::size_t count) const {
    if (given_.at(flag).size() != count)
      throw isokern::ValueError(flag + " takes " +
                                (count == 1 ? "one value" : std::to_string(count) + " values"));
    return given_.at(flag);
  }

  std::map<std::string, std::vector<std::string>> given_;
};

inline void check(bool holds, const std::string& claim) {
  if (!holds) throw std::runtime_error("WRONG: " + claim);
  std::printf("ok: %s\n", claim.c_str());
}

/// The exit status: 1 after an error or a wrong answer.
inline int run(void (*example)(const Flags&), char** argv, const std::string& usage) try {
  example(Flags(argv, usage));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s: %s\n", argv[0], error.what());
  return 1;
}
