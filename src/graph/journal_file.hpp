// A process's two files in the folder that ISOKERN_RECORD names. cli/compare/run.cpp reads them.
//
// RANK.N.calls starts with "isokern calls 1". A line "t TEXT" gives the next number to a text, in which '\r'
// stands for a line break. A line "c ..." is an entry: its kind, then numbers in the order of `write_entry`.
// RANK.N.values has the items of as many entries as fit.
#pragma once

#include <optional>

#include "isokern/device.hpp"
#include "isokern/dtype.hpp"
#include "isokern/shape.hpp"

namespace isokern::detail {

struct JournalEntry {
  enum Kind : char {
    input = 'i',   ///< Items or numbers from the host.
    output = 'o',  ///< Of a user's kernel, or of a vendor's library.
    read = 'r',    ///< Items that the host gets.
    step = 's',    ///< An expression's value, near the focus only.
  };
  Kind kind;
  std::uint64_t call;  ///< Its number in this process.
  std::string_view name;
  std::string_view device;
  DType dtype;
  Shape shape;
  std::optional<std::string_view> items;  ///< None if the call is not checked.
  std::string_view breach;
  std::uint64_t given = 0;  ///< The digest of the call's arguments.
};

void write_entry(const JournalEntry& entry);

/// Whether ISOKERN_RECORD_FOCUS names this call or one soon after it.
bool is_near_focus(std::uint64_t call);

}  // namespace isokern::detail
