// Notes what enters a program's arrays and what comes out, for `isokern compare`. Entries follow the user's
// calls, and never what is stored or launched, so they are alike on all devices. See docs/compare.md.
#pragma once

#include <functional>

#include "core/internal.hpp"
#include "graph/storage.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern::detail::journal {

/// ISOKERN_RECORD is set.
extern const bool is_on;

bool is_quiet();
/// The functions below may be called only if this holds.
inline bool is_open() { return is_on && !is_quiet(); }

/// While it lives, this thread's calls are the library's own, and are left out. Code needs one if its
/// kernels, reads or numbers depend on the device or on the order of threads.
class Quiet {
 public:
  Quiet() {
    if (is_on) [[unlikely]]
      nest(1);
  }
  Quiet(const Quiet&) = delete;
  ~Quiet() {
    if (is_on) [[unlikely]]
      nest(-1);
  }

 private:
  static void nest(int change);
};

/// New memory gets zeros, so that what is never written does not differ. This alone ignores `Quiet`.
void clear(runtime::Buffer& buffer);

void note_upload(const Array& array, const void* items);
void note_download(const Array& array, const void* items);
/// Memory that another library has filled, and memory that it gets.
void note_import(const Array& array);
void note_export(const Array& array);
/// Before a lazy array gets its recipe. The result is for `note_value`, after that.
std::uint64_t note_recipe(const runtime::Context& context, const Recipe& recipe);
void note_value(std::uint64_t call, const Array& array);
void note_assignment(const Array& target, const Argument& value);

/// One call of code that isokern does not answer for.
class ForeignCall {
 public:
  /// `name` is like "kernel 'blur'". `breach` says how its `text` leaves the promise, if that is known.
  ForeignCall(std::string name, std::string_view text, std::string breach, const runtime::Context& context);

  /// An array of bytes is taken for items of the `declared` dtype.
  void add(std::string_view parameter, const Argument& argument, bool is_written = false,
           std::optional<DType> declared = {});
  void add(std::string_view parameter, const Shape& numbers);
  /// Returns what `work` does: the call's new arrays.
  std::vector<Array> run(const std::function<std::vector<Array>()>& work);

 private:
  struct Given {
    std::string name;
    Argument argument;
    bool is_written;
    std::optional<DType> declared;
  };
  std::string name_, breach_;
  std::uint64_t text_digest_;
  bool compares_and_swaps_;
  const runtime::Context& context_;
  std::vector<Given> given_;
};

}  // namespace isokern::detail::journal
ISOKERN_INTERNAL_END
