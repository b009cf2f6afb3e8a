#pragma once

#include <memory>

#include "compare/run.hpp"

namespace isokern::cli::comparing {

/// Runs one command several times, each with the same standard input. Only the first run's output is shown.
class Launcher {
 public:
  explicit Launcher(std::vector<std::string> command);
  Launcher(const Launcher&) = delete;
  /// Removes the runs' files.
  ~Launcher();

  struct Outcome {
    std::unique_ptr<Run> run;
    std::string failure;  ///< Such as "ended with status 1". Empty if there was none.
    std::string errors;   ///< What it wrote to standard error, unless that was shown.
  };
  /// The calls that lead up to number `focus` are all checked, and their items kept.
  Outcome run(const std::string& device, std::uint64_t focus = 0);

 private:
  int feed_until_end(int child, int pipe);

  std::vector<std::string> command_;
  std::string folder_, input_;
  bool input_has_ended_ = false;
  int runs_ = 0;
};

/// A tool's standard output. Empty if it cannot be run.
std::string output_of(const std::vector<std::string>& command);

}  // namespace isokern::cli::comparing
