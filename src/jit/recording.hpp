#pragma once

#include <mutex>

#include "graph/capture.hpp"
#include "isokern/detail/recordings.hpp"
#include "runtime/plan.hpp"

namespace isokern::detail {

/// One call's plan, and how it meets the arrays and generators of a later call. It keeps none of them alive.
class Recording {
 public:
  struct Attempt {
    JitOutcome outcome;
    std::shared_ptr<Recording> recording;  ///< Null if this call cannot be replayed.
    bool has_leaked = false;               ///< Something that the function made or was given outlives it.
  };
  /// Runs the function.
  static Attempt make(const JitCall& call, JitFunction& function);

  /// Empty, with nothing done, if the call does not fit.
  std::optional<JitOutcome> replay(const JitCall& call);

  bool has_key_of(const JitCall& call) const {
    return key_ == call.key.view() && surroundings_ == call.surroundings.view();
  }
  /// The program has dropped something that the function captured.
  bool is_outdated() const;
  std::size_t held_bytes() const { return plan_->held_bytes(); }

 private:
  // A storage that the function finds: under an argument, under captured arrays, or both.
  struct Source {
    runtime::Slot* slot;
    int argument = -1;
    std::vector<std::weak_ptr<const Handle>> captured;
    std::int64_t offset = 0;  // The argument's, in bytes.
    std::uintptr_t address = 0;
    bool may_shift = false;  // The argument may lie elsewhere in its storage.
    bool leaves_stale = false;
  };
  // A storage that the function makes for its results.
  struct Product {
    runtime::Slot* slot;
    DType dtype;
    Layout layout;
  };
  struct Result {
    int storage;  // Sources come first, then products. -1 for no array.
    DType dtype;
    Layout layout;
  };
  struct Draws {
    std::weak_ptr<GeneratorState> generator;
    random::Engine engine;
    std::vector<std::pair<runtime::Variable*, std::size_t>> list;
  };
  struct Bound {
    StoragePtr storage;
    std::int64_t shift = 0;  // bytes
  };

  void note_sources(const Capture& capture, const JitCall& call);
  void note_results(Capture& capture, std::span<const Array> arrays);
  bool try_to_bind(const JitCall& call, std::vector<Bound>& bound) const;
  bool writes_shared_memory(std::span<const Bound> bound) const;
  bool try_to_run(std::span<const Bound> bound);

  std::string key_, surroundings_;
  std::vector<Source> sources_;
  std::vector<Product> products_;
  std::vector<Result> results_;
  std::vector<Draws> draws_;
  std::int64_t granule_ = 1;
  std::shared_ptr<const void> frame_;
  std::mutex running_;
  std::unique_ptr<runtime::Plan> plan_;
};

inline std::int64_t byte_offset_of(const Handle& handle) {
  return handle.layout.offset * std::int64_t(handle.dtype.size());
}

}  // namespace isokern::detail
