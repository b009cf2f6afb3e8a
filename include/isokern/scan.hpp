// Prefix sums and their like. All follow the scan tree, so their bits are the same on every device.
#pragma once

#include "isokern/kernel.hpp"

ISOKERN_API_BEGIN
namespace isokern {

/// NumPy's results: with no axis, over all items in C order; integers and bools accumulate as 64-bit
/// integers unless `dtype` or `out` says otherwise. A lazy `a` is fused. `out` may be `a` itself.
Array cumsum(const Array& a, std::optional<std::int64_t> axis = {}, std::optional<DType> dtype = {},
             const std::optional<Array>& out = {});
Array cumprod(const Array& a, std::optional<std::int64_t> axis = {}, std::optional<DType> dtype = {},
              const std::optional<Array>& out = {});

struct ScanOptions {
  std::optional<std::int64_t> size{};  ///< `i` runs below it. By default, the first array's size.
  std::optional<Device> device{};      ///< For a kernel with no arrays.
};

/// Combines `input_expr` over `i`, and runs `output_statement` for each prefix. The operator need only be
/// associative. The result is as if all input were read before any output is written.
class ScanKernel {
 public:
  struct Definition {
    DType dtype{};  ///< Of the input's values and of the prefixes.
    std::string arguments{};
    std::string input_expr{};
    std::string scan_expr{};  ///< In `a`, the left operand, and `b`.
    std::string neutral{};    ///< `prev_item` where nothing came before. Needed only for that.
    /// Also sees `item`, the prefix that ends with `i`; `prev_item`, the one before; `last_item`; and `N`.
    std::string output_statement{};
    std::string preamble{};
    std::string is_segment_start_expr{};  ///< Where it is true, the scan starts afresh.
    std::string name = "scan";
    std::vector<std::string> options{};
    Math math = Math::same_bits;
    Language language = Language::detect;
  };

  explicit ScanKernel(Definition definition);

  void run(ListOf<Argument> arguments, const ScanOptions& options = {}) const;
  template <class... Arguments>
  void operator()(const Arguments&... arguments) const {
    run({Argument(arguments)...});
  }

  std::vector<KernelParameter> parameters(Device device = {}) const;
  /// The text that `run` would give to the device's compiler.
  std::string source(ListOf<Argument> arguments, const ScanOptions& options = {}) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace isokern
ISOKERN_API_END
