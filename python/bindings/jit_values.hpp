// Python's values as `jit` sees them: containers of arrays, of plain values and of other objects.
#pragma once

#include <functional>
#include <unordered_map>

#include "bindings.hpp"
#include "isokern/detail/recordings.hpp"

namespace isokern::python {

/// A tuple, a named tuple or a list.
bool is_sequence(nb::handle object);
std::span<PyObject*> items_in(nb::handle sequence);
void check_nesting(int depth);

/// False, with nothing added, unless it is a number, a string or the like, which counts by its value.
bool try_to_add_value(nb::handle object, detail::JitKey& key);

/// The same tuples, lists and dicts, with `change(leaf)` for each thing in them.
nb::object rebuilt(nb::handle tree, const std::function<nb::object(nb::handle)>& change, int depth = 0);

/// Turns one function's arguments and surroundings into keys. Needs the GIL.
class KeyMaker {
 public:
  /// `reads` is the function of that name in isokern/_jit.py.
  explicit KeyMaker(nb::object reads) : reads_(std::move(reads)) {}

  /// The surroundings are what the function, and the user's functions that it names, can read by name.
  void describe(nb::handle function, nb::handle positional, nb::handle named, detail::JitCall& call);

 private:
  struct Known {
    nb::object reference;  // weak, where the object allows that
    std::uint64_t number;
  };
  struct Walk {
    detail::JitKey& key;
    detail::SmallVector<PyObject*, 16> seen;
  };
  void add_argument(nb::handle object, detail::JitCall& call, Walk& walk, int depth = 0);
  void add_identity(nb::handle object, detail::JitKey& key);
  /// A global's, a closure's or an attribute's value, which may be null.
  void add_surrounding(PyObject* object, Walk& walk, int depth = 0);
  void add_function(PyObject* function, Walk& walk, int depth);
  void add_items(PyObject* container, Walk& walk, int depth);
  void add_attributes(PyObject* object, Walk& walk, int depth);
  /// A tuple, or null if there is nothing to watch.
  nb::handle reads_of(PyObject* thing, PyObject* cached_as, Walk& walk);

  nb::object reads_;
  std::unordered_map<PyObject*, std::pair<nb::object, nb::object>> known_reads_;
  std::vector<nb::object> attributes_{nb::str("__call__"), nb::str("__wrapped__")};
  std::unordered_map<PyObject*, Known> known_;
  std::uint64_t numbers_ = 0;
};

}  // namespace isokern::python
