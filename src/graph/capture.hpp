// What the graph learns while a function is recorded: which arrays and generators it takes from outside.
#pragma once

#include <functional>

#include "graph/storage.hpp"
#include "isokern/random.hpp"

namespace isokern::detail {

struct GeneratorState : random::State {
  static constexpr std::uint64_t draw_limit = std::uint64_t(1) << 56;
  std::shared_ptr<Token> maker;
};

class Capture : public runtime::Tape {
 public:
  /// A storage from outside.
  struct Source {
    StoragePtr storage;
    runtime::Slot* slot;
    std::vector<Array> captured;  ///< The arrays over it that were not given as arguments.
  };
  struct Draws {
    std::shared_ptr<GeneratorState> generator;
    /// For each draw: its seed and number, and how many steps came before it.
    std::vector<std::pair<runtime::Variable*, std::size_t>> list;
  };

  /// Stores it, and the lazy arrays that read it. The tape then holds nothing but the function's own work.
  Source& add_source(const StoragePtr& storage);
  void note_use(const Array& array);
  const runtime::Variable& note_draw(const std::shared_ptr<GeneratorState>& generator, std::uint64_t number);

  const std::shared_ptr<Token> token = std::make_shared<Token>();
  std::vector<Source> sources;
  std::vector<Draws> draws;
  /// Moving an array by a multiple of these bytes changes nothing about its alignment.
  std::size_t granule = 32;
};

inline Capture* current_capture() { return static_cast<Capture*>(runtime::current_tape()); }

inline std::uint64_t current_tape_id() {
  const runtime::Tape* tape = runtime::current_tape();
  return tape ? tape->id() : 0;
}

inline std::shared_ptr<Token> current_maker() {
  const Capture* capture = current_capture();
  return capture ? capture->token : nullptr;
}

/// Hands the items of 0-d arrays to `use`, now and in each replay. That must own all that it refers to.
void read_back(ListOf<Array> arrays, std::function<void(std::span<const Scalar>)> use);

}  // namespace isokern::detail
