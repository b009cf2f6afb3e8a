// Python's values as `jit` sees them: containers of arrays, of plain values and of other objects.
#pragma once

#include <functional>
#include <unordered_map>

#include "bindings.hpp"
#include "isokern/detail/recordings.hpp"

namespace isokern::python {

/// False, with nothing added, unless it is a number, a string or the like, which counts by its value.
bool try_to_add_value(nb::handle object, detail::JitKey& key);

/// The same tuples, lists and dicts, with `change(leaf)` for each thing in them.
nb::object rebuilt(nb::handle tree, const std::function<nb::object(nb::handle)>& change, int depth = 0);

/// Turns one function's arguments and surroundings into keys. Needs the GIL.
class KeyMaker {
 public:
  /// What the function's text takes from objects, and from lists and dicts.
  KeyMaker(nb::tuple attributes, nb::tuple subscripts)
      : attributes_(std::move(attributes)), subscripts_(std::move(subscripts)) {}

  void add_argument(nb::handle object, detail::JitCall& call, int depth = 0);
  /// A global's, a closure's or an attribute's value, which may be null.
  void add_surrounding(nb::handle object, detail::JitKey& key, int depth = 0);

 private:
  struct Known {
    nb::object reference;  // weak, where the object allows that
    std::uint64_t number;
  };
  void add_identity(nb::handle object, detail::JitKey& key);
  void add_items(nb::handle container, detail::JitKey& key, int depth);
  void add_attributes(nb::handle object, detail::JitKey& key, int depth);

  nb::tuple attributes_, subscripts_;
  std::unordered_map<PyObject*, Known> known_;
  std::uint64_t numbers_ = 0;
};

}  // namespace isokern::python
