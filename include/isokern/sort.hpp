// Stable sorts of bools, integers and reals. -0 equals 0, and NaNs go last in either direction. Results
// are new arrays. An axis of `std::nullopt` sorts all items as one row.
#pragma once

#include "isokern/kernel.hpp"

ISOKERN_API_BEGIN
namespace isokern {

Array sort(const Array& a, std::optional<std::int64_t> axis = -1, bool descending = false);
/// The int64 indices that sort `a`.
Array argsort(const Array& a, std::optional<std::int64_t> axis = -1, bool descending = false);

struct SortedWithIndices {
  Array values, indices;
};
/// `sort` and `argsort` at the cost of one.
SortedWithIndices sort_with_indices(const Array& a, std::optional<std::int64_t> axis = -1,
                                    bool descending = false);

struct SortedByKey {
  Array keys;
  std::vector<Array> values;
};
/// Each of `values` has the shape of `keys` and any dtype, and is reordered as they are.
SortedByKey sort_by_key(const Array& keys, ListOf<Array> values, std::optional<std::int64_t> axis = -1,
                        bool descending = false);

enum class Side { left, right };
/// Where each of `values` would go in the vector `sorted`: before its equals, or on the right after them.
Array searchsorted(const Array& sorted, const Array& values, Side side = Side::left);

/// Sorts some of its arguments by a key computed from text. Digits that all keys share cost nothing.
class RadixSort {
 public:
  struct Definition {
    DType key_dtype = uint32;
    std::string arguments{};
    std::string key_expr{};
    std::vector<std::string> sorted{};  ///< The names of the array arguments to reorder.
    std::string preamble{};
    bool descending = false;
    std::string name = "radix_sort";
    std::vector<std::string> options{};
    Math math = Math::same_bits;
    Language language = Language::detect;
  };

  explicit RadixSort(Definition definition);

  /// New one-dimensional arrays, in the order of `sorted`. The arguments stay as they are.
  std::vector<Array> run(ListOf<Argument> arguments) const;
  template <class... Arguments>
  std::vector<Array> operator()(const Arguments&... arguments) const {
    return run({Argument(arguments)...});
  }

  std::vector<KernelParameter> parameters(Device device = {}) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace isokern
ISOKERN_API_END
