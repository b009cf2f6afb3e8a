// What `jit` does in every language, on flat lists of arrays.
#pragma once

#include <functional>

#include "isokern/array.hpp"

ISOKERN_API_BEGIN
namespace isokern::detail {

/// The bytes that select a recording.
class JitKey {
 public:
  void add(std::string_view text) {
    add_bytes(text.size());
    bytes_.append(text.data(), text.size());
  }
  template <class T>
  void add_bytes(const T& value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof(T[1]));
  }
  std::string_view view() const { return {bytes_.data(), bytes_.size()}; }

 private:
  SmallVector<char, 256> bytes_;
};

struct JitCall {
  std::vector<Array> arrays;
  JitKey key;           ///< Of all in the arguments but the arrays.
  JitKey surroundings;  ///< Of whatever else the function is known to depend on.
};

struct JitOutcome {
  std::vector<Array> arrays;
  std::shared_ptr<const void> frame;  ///< The result, less its arrays.
};

class JitFunction {
 public:
  virtual ~JitFunction() = default;
  /// Calls it with these in place of the call's arrays. It must keep none of them.
  virtual JitOutcome run(std::vector<Array> arrays) = 0;
  /// After `run`. A replay would not change them, so such a call is not kept.
  virtual bool has_changed_surroundings(const JitCall& /*call*/) { return false; }
  /// Frees arrays that nothing can reach any more.
  virtual void collect_garbage() {}
};

/// One function's recordings. Threads may share it.
class Recordings {
 public:
  Recordings();
  ~Recordings();

  /// Whether this thread is inside a function that is being recorded. Others then run as part of that.
  static bool is_recording();
  /// Replays a recording that fits, or else runs the function and records it.
  JitOutcome run(JitCall& call, JitFunction& function);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace isokern::detail
ISOKERN_API_END
