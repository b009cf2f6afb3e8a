// Kernels from text. A kernel belongs to no device: it compiles at its first call for its arguments'
// device. Any number of threads may call one at the same time.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "isokern/array.hpp"

ISOKERN_API_BEGIN
namespace isokern {

/// Python's `range(start, stop, step)`.
struct Range {
  std::int64_t start = 0, stop = 0, step = 1;
};

/// By default `i` runs over the items of the first array, in C order.
struct CallOptions {
  std::optional<Range> range{};
  std::optional<Slice> slice{};    ///< Of the first array's items.
  std::optional<Device> device{};  ///< For a kernel with no arrays.
};

struct KernelParameter {
  std::string name;
  DType dtype;
  bool is_array = false;
  bool is_used = false;
  bool is_written = false;
  bool is_indexed_by_i = false;  ///< It appears only as `name[i]`, so its length is checked.
};

class ElementwiseKernel {
 public:
  struct Definition {
    std::string arguments{};  ///< "const float *x, float s, float *y"
    std::string operation{};  ///< Statements, which also see the index `i` and the number of items `n`.
    std::string preamble{};
    std::string name = "elementwise";
    std::vector<std::string> options{};  ///< "-DNAME=value", "-Ifolder"
    Math math = Math::same_bits;
    Language language = Language::detect;
  };

  explicit ElementwiseKernel(Definition definition);
  ElementwiseKernel(std::string arguments, std::string operation, std::string preamble = "")
      : ElementwiseKernel(Definition{std::move(arguments), std::move(operation), std::move(preamble)}) {}

  void run(ListOf<Argument> arguments, const CallOptions& options = {}) const;
  template <class... Arguments>
  void operator()(const Arguments&... arguments) const {
    run({Argument(arguments)...});
  }

  std::vector<KernelParameter> parameters(Device device = {}) const;
  /// The text that `run` would give to the device's compiler.
  std::string source(ListOf<Argument> arguments, const CallOptions& options = {}) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

/// Combines `map_expr` over `i` by the tree. The operator need only be associative.
class ReductionKernel {
 public:
  struct Definition {
    DType dtype{};              ///< Of the map's values and of the result.
    std::string neutral{};      ///< The result for no items. Without it, no items are an error.
    std::string reduce_expr{};  ///< In `a`, the left operand, and `b`.
    std::string map_expr{};     ///< By default, the first array's item.
    std::string arguments{};    ///< By default, one array of `dtype` named `in`.
    std::string preamble{};
    std::string name = "reduction";
    std::vector<std::string> options{};
    Math math = Math::same_bits;
    Language language = Language::detect;
  };

  explicit ReductionKernel(Definition definition);

  /// A 0-d array.
  Array run(ListOf<Argument> arguments, const CallOptions& options = {}) const;
  template <class... Arguments>
  Array operator()(const Arguments&... arguments) const {
    return run({Argument(arguments)...});
  }

  std::vector<KernelParameter> parameters(Device device = {}) const;
  std::string source(ListOf<Argument> arguments, const CallOptions& options = {}) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace isokern
ISOKERN_API_END
