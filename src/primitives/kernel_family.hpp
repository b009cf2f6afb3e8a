#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <utility>

#include "core/internal.hpp"
#include "language/translate.hpp"
#include "runtime/kernel_cache.hpp"
#include "runtime/lookahead.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern::primitives {

language::Target target_of(const runtime::Context& context);

using SourceWriter = std::function<std::string(const language::Translation&, const language::Target&)>;

#ifdef ISOKERN_TEST_HOOKS
/// Tests set this to see each kernel's source as another target would get it, such as CUDA on a
/// machine with no GPU.
inline std::function<void(const language::KernelText&, const SourceWriter&, const language::Target&)>
    build_observer;
#endif

/// One kernel's text, and the variants of it compiled so far for any device. Finding one takes no lock.
class KernelFamily {
 public:
  /// A module's entry points, in the order they were named.
  using Entries = std::vector<runtime::Kernel>;

  KernelFamily(std::string name, language::KernelText text)
      : name_(std::move(name)), text_(std::move(text)) {}

  const std::string& name() const { return name_; }
  const language::KernelText& text() const { return text_; }
  const language::Translation& translation(runtime::Context& context) const;

  /// The variant that `key` stands for. If it is new, `write(translation, target)` gives its source.
  template <class Write>
  const Entries& variant(runtime::Context& context, std::string_view key,
                         std::initializer_list<const char*> entries, const Write& write) const {
    const Entries* found = variants_.find(context, key);
    if (runtime::Lookahead* ahead = runtime::Lookahead::rehearsal()) [[unlikely]] {
      const language::Translation& translated = translation(context);
      if (!found) ahead->compile(context, {write(translated, target_of(context)), translated.math}, name_);
      throw runtime::Lookahead::Stop();
    }
    if (found) return *found;
    return build(context, key, entries, std::cref(write));
  }

 private:
  // Only ever grows. Two threads may add the same key; both values are good.
  template <class T>
  class List {
   public:
    ~List() {
      for (Node* node = head_.load(); node;) delete std::exchange(node, node->next);
    }
    const T* find(const runtime::Context& context, std::string_view key) const {
      for (const Node* node = head_.load(std::memory_order_acquire); node; node = node->next) {
        if (node->context == &context && node->key == key) return &node->value;
      }
      return nullptr;
    }
    const T& add(const runtime::Context& context, std::string_view key, T value) {
      Node* node = new Node{&context, std::string(key), std::move(value), head_.load()};
      while (!head_.compare_exchange_weak(node->next, node)) {
      }
      return node->value;
    }

   private:
    struct Node {
      const runtime::Context* context;
      std::string key;
      T value;
      Node* next;
    };
    std::atomic<Node*> head_{nullptr};
  };

  const Entries& build(runtime::Context& context, std::string_view key,
                       std::initializer_list<const char*> entries, const SourceWriter& write) const;

  std::string name_;
  language::KernelText text_;
  mutable List<language::Translation> translations_;
  mutable List<Entries> variants_;
};

}  // namespace isokern::primitives
ISOKERN_INTERNAL_END
