// Whole kernels in OpenCL C or CUDA C. Either language runs on every device.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "isokern/array.hpp"

ISOKERN_API_BEGIN
namespace isokern {

/// The work items of a launch, in 1 to 3 dimensions. The first dimension is x, which varies fastest.
struct Launch {
  Shape global{};                ///< All the items.
  Shape local{};                 ///< Those of one group, which must divide `global`. Empty: isokern chooses.
  Shape offset{};                ///< Added to `get_global_id`.
  std::size_t shared_bytes = 0;  ///< The size of an `extern __shared__` array.
  std::optional<Device> device{};  ///< For a kernel with no arrays.

  /// CUDA's `<<<grid, block, shared_bytes>>>`.
  static Launch grid(const Shape& grid, const Shape& block, std::size_t shared_bytes = 0);
};

/// The argument for a `__local` pointer.
struct LocalMemory {
  std::size_t bytes = 0;
};

/// An array's bytes, for a pointer of any type.
struct RawArray {
  Array array;
};

/// The bytes of a value, for a parameter of any type of that size.
struct RawValue {
  std::vector<std::byte> bytes;
};

/// An array, a scalar, one of the three above, or a null pointer.
class ProgramArgument {
 public:
  using Value = std::variant<std::nullptr_t, Argument, LocalMemory, RawArray, RawValue>;

  template <class T>
  requires std::is_constructible_v<Value, T> ProgramArgument(T value) : value_(std::move(value)) {}

  const Value& value() const { return value_; }

 private:
  Value value_;
};

struct ProgramParameter {
  enum class Kind { array, value, local };
  std::string name;
  Kind kind;
  std::optional<DType> dtype;  ///< Absent for `void *`, and for a pointer to what no dtype describes.
  bool is_const = false;
};

namespace detail {
struct ProgramState;
}

/// One kernel of a Program, which it keeps alive.
class ProgramKernel {
 public:
  const std::string& name() const { return name_; }
  std::vector<ProgramParameter> parameters(Device device = {}) const;

  /// Queues the kernel on its arrays' device. It sees each array in C order, and may change any that is
  /// not declared `const`.
  void run(const Launch& launch, ListOf<ProgramArgument> arguments) const;
  template <class... Arguments>
  void operator()(const Launch& launch, const Arguments&... arguments) const {
    run(launch, {ProgramArgument(arguments)...});
  }

 private:
  friend class Program;
  ProgramKernel(std::shared_ptr<const detail::ProgramState> state, std::string name)
      : state_(std::move(state)), name_(std::move(name)) {}

  std::shared_ptr<const detail::ProgramState> state_;
  std::string name_;
};

/// It belongs to no device, and compiles for each at its first launch there. Any number of threads may
/// use one at the same time.
class Program {
 public:
  struct Definition {
    std::string source{};
    std::vector<std::string> options{};  ///< "-DNAME=value", "-Ifolder"
    Math math = Math::same_bits;
    Language language = Language::detect;
  };

  /// Throws CompileError for what the preprocessor can see. The rest waits for `build` or a launch.
  explicit Program(Definition definition);
  explicit Program(std::string source) : Program(Definition{std::move(source)}) {}

  /// In the order of the text.
  const std::vector<std::string>& kernel_names() const;
  /// Throws ValueError if there is none of this name.
  ProgramKernel kernel(std::string_view name) const;

  /// A `__device__` or `__constant__` variable, as an array that the host may read and write. Each device has
  /// its own. Throws ValueError if there is none of this name.
  Array get_global(std::string_view name, Device device = {}) const;

  /// Compiles now, so that errors come now.
  const Program& build(Device device = {}) const;
  /// The text that the device's compiler is given.
  std::string source(Device device = {}) const;

 private:
  std::shared_ptr<const detail::ProgramState> state_;
};

}  // namespace isokern
ISOKERN_API_END
