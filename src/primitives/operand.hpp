#pragma once

#include <span>

#include "codegen/glue.hpp"
#include "runtime/view.hpp"

namespace isokern::primitives {

/// What a launch passes for one parameter. It owns nothing.
///
/// Layouts broadcast to the launch's shape. The caller sees to it that what is written overlaps
/// nothing else, except operands that name the very same items.
struct Operand {
  using Source = codegen::Binding::Source;

  Source source = Source::unused;
  const runtime::Buffer* buffer = nullptr;
  const Layout* layout = nullptr;
  const void* value = nullptr;
  const codegen::DrawFunction* draw = nullptr;
  const runtime::Variable* variable = nullptr;  ///< What a replay takes for the start of `value`.

  static Operand scalar(const void* bytes) { return {.source = Source::scalar, .value = bytes}; }
  /// For a parameter that is `item_only`.
  static Operand item(const runtime::View& view) { return {Source::item, view.buffer.get(), &view.layout}; }
  /// A contiguous view, which the kernel indexes as it likes.
  static Operand pointer(const runtime::View& view) {
    return {Source::pointer, view.buffer.get(), &view.layout};
  }
  /// No memory: each item's value is its own position under `layout`.
  static Operand index(const Layout& layout) { return {.source = Source::index, .layout = &layout}; }
  /// No memory: each item is drawn from its position under `layout`, with a key of draw_key_words words.
  static Operand drawn(const Layout& layout, const codegen::DrawFunction& function,
                       const std::uint64_t* key) {
    return {Source::draw, nullptr, &layout, key, &function};
  }
};

using OperandList = detail::SmallVector<Operand, 12>;
/// One for each parameter, then one for `i`.
using Operands = std::span<const Operand>;

}  // namespace isokern::primitives
