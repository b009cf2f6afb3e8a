#include "graph/journal.hpp"

#include <bit>
#include <unordered_map>

#include "core/files.hpp"
#include "core/hash.hpp"
#include "core/text.hpp"
#include "graph/evaluate.hpp"
#include "graph/exports.hpp"
#include "graph/expression.hpp"
#include "graph/journal_file.hpp"
#include "graph/journal_items.hpp"
#include "graph/operation.hpp"
#include "isokern/detail/journal.hpp"
#include "primitives/map/map.hpp"

namespace isokern::detail {
namespace journal {
namespace {

using Entry = JournalEntry;

constexpr std::size_t bytes_checked_in_full = 1 << 30, largest_step_bytes = 64 << 20;

thread_local int quiet_depth = 0;
thread_local std::uint64_t left_out = 0;  // A storage, by `made_at`.
std::atomic<std::uint64_t> calls{0};
std::atomic<bool> has_results{false};

// What earlier calls leave for later ones, under the graph's lock.
struct History {
  std::unordered_map<std::string, std::uint64_t> counts;
  // For storages of bytes, by `made_at`: the dtype that a kernel wrote there, and from which byte.
  std::unordered_map<std::uint64_t, std::pair<DType, std::int64_t>> written_as;
};
History& history() {
  static auto* const instance = new History;
  return *instance;
}

// A kernel's calls are all checked until they have cost a gigabyte. From there on, each doubling of their
// count adds half as many checks.
bool is_due(const std::string& name, std::size_t bytes) {
  const std::uint64_t in_full = std::clamp<std::size_t>(bytes_checked_in_full / (bytes + 1), 16, 16384);
  std::string key = cat(name, " ", std::bit_width(bytes));
  const std::lock_guard lock(graph_lock());
  const std::uint64_t count = history().counts[std::move(key)]++;
  return count % std::bit_ceil(count / in_full + 1) == 0;
}

// An accumulator's words depend on the order of its terms, though its value does not.
bool has_fixed_bits(DType dtype) { return !dtype.name().starts_with("accumulator_"); }

bool is_left_out(const Array& array) { return handle_of(array).storage->notes.made_at == left_out; }

// Unlike `copy_to_host`, this is no use of a field's halos.
std::string items_of(const Array& array) {
  if (array.size() == 0) return "";
  const Quiet quiet;
  ExportGuard exports;
  exports.add(*handle_of(array).storage);
  const runtime::View view = primitives::contiguous(readable(array));
  std::string items(view.bytes(), '\0');
  view.buffer->download(items.data(), view.byte_offset(), items.size());
  return items;
}

bool holds_bytes_of(const Array& array, DType dtype) {
  return array.dtype() == uint8 && array.is_contiguous() && array.nbytes() % dtype.size() == 0;
}

Entry entry_for(Entry::Kind kind, std::uint64_t call, std::string_view name, const Array& array,
                std::optional<DType> seen_as = {}) {
  Entry entry{kind, call, name, array.device().name(), array.dtype(), array.shape()};
  if (seen_as && *seen_as != uint8 && holds_bytes_of(array, *seen_as)) {
    entry.dtype = *seen_as;
    entry.shape = {std::int64_t(array.nbytes() / seen_as->size())};
  }
  return entry;
}

void write_items(Entry entry, std::string_view items) {
  entry.items = items;
  if (entry.kind != Entry::input) has_results = true;
  if (has_fixed_bits(entry.dtype)) write_entry(entry);
}

void note_number(std::uint64_t call, std::string_view name, const runtime::Context& context, DType dtype,
                 const void* value) {
  write_items({Entry::input, call, name, context.info().name, dtype},
              {static_cast<const char*>(value), dtype.size()});
}

// An index that the host chose.
void note_offset(std::uint64_t call, const runtime::Context& context, std::int64_t offset) {
  if (offset) note_number(call, "the start of a slice or range", context, int64, &offset);
}

void note_offset(std::uint64_t call, const Array& array) {
  note_offset(call, handle_of(array).storage->context, handle_of(array).layout.offset);
}

void note_size(std::uint64_t call, const runtime::Context& context, std::int64_t size) {
  note_number(call, "the array's size", context, int64, &size);
}

std::optional<DType> dtype_written_to(const Array& array) {
  const Handle& handle = handle_of(array);
  const std::lock_guard lock(graph_lock());
  const auto found = history().written_as.find(handle.storage->notes.made_at);
  if (found == history().written_as.end()) return {};
  const auto [dtype, start] = found->second;
  return (handle.layout.offset - start) % std::int64_t(dtype.size()) ? std::nullopt : std::optional(dtype);
}

void remember_dtype(const Array& array, DType dtype) {
  const Handle& handle = handle_of(array);
  const std::lock_guard lock(graph_lock());
  history().written_as[handle.storage->notes.made_at] = {dtype, handle.layout.offset};
}

}  // namespace

const bool is_on = !setting("ISOKERN_RECORD").empty();

bool is_quiet() { return quiet_depth > 0; }
void Quiet::nest(int change) { quiet_depth += change; }

void clear(runtime::Buffer& buffer) {
  const std::vector<char> zeros(std::min<std::size_t>(buffer.bytes(), 4 << 20));
  for (std::size_t done = 0; done < buffer.bytes(); done += zeros.size())
    buffer.upload(done, zeros.data(), std::min(zeros.size(), buffer.bytes() - done));
}

void note_upload(const Array& array, const void* items) {
  write_items(entry_for(Entry::input, ++calls, "the array from the host", array),
              {static_cast<const char*>(items), array.nbytes()});
}

void note_download(const Array& array, const void* items) {
  if (is_left_out(array)) return;
  const std::uint64_t call = ++calls;
  note_offset(call, array);
  write_items(entry_for(Entry::read, call, "the array that is read", array, dtype_written_to(array)),
              {static_cast<const char*>(items), array.nbytes()});
}

void note_import(const Array& array) {
  write_items(entry_for(Entry::input, ++calls, "the shared array", array), items_of(array));
}

void note_export(const Array& array) { note_download(array, items_of(array).data()); }

std::uint64_t note_recipe(const runtime::Context& context, const Recipe& recipe) {
  const std::uint64_t call = ++calls;
  for (const Input& input : recipe.inputs) {
    if (recipe.kind == Recipe::Kind::draw) {
      write_items(
          {Entry::input, call, "the generator's key", context.info().name, uint64, {codegen::draw_key_words}},
          {input.number.data(), 8 * codegen::draw_key_words});
    } else if (!input.number.empty()) {
      note_number(call, recipe.operation ? cat("the number given to ", recipe.operation->name) : "the number",
                  context, input.dtype, input.number.data());
    }
    if (input.view) note_offset(call, context, input.view->offset);
    if (input.view && !input.storage) note_size(call, context, input.view->size());
    if (input.storage && input.storage->exported)
      note_import(Array(make_recycled<Handle>(input.storage, input.dtype, input.layout())));
  }
  return call;
}

void note_value(std::uint64_t call, const Array& array) {
  // The grid reads the recipes of its own expressions and of single values, so those must stay lazy.
  const Storage& storage = *handle_of(array).storage;
  if (!is_near_focus(call) || storage.origin || array.ndim() == 0 || array.nbytes() > largest_step_bytes)
    return;
  write_items(entry_for(Entry::step, call, "the expression", array), items_of(array));
}

void note_assignment(const Array& target, const Argument& value) {
  const std::uint64_t call = ++calls;
  note_offset(call, target);
  if (value.array()) return note_offset(call, *value.array());
  note_size(call, handle_of(target).storage->context, target.size());
  note_number(call, "the number that is assigned", handle_of(target).storage->context, value.dtype(),
              value.scalar()->data());
}

ForeignCall::ForeignCall(std::string name, std::string_view text, std::string breach,
                         const runtime::Context& context)
    : name_(std::move(name)),
      breach_(std::move(breach)),
      text_digest_(hash_bytes(text)),
      compares_and_swaps_(text.find("cmpxchg") != text.npos || text.find("atomicCAS") != text.npos),
      context_(context) {}

void ForeignCall::add(std::string_view parameter, const Argument& argument, bool is_written,
                      std::optional<DType> declared) {
  if (argument.array() && is_left_out(*argument.array())) {
    compares_and_swaps_ = false;  // That is how such scratch is filled.
    return;
  }
  given_.push_back({cat("'", parameter, "' of ", name_), argument, is_written, declared});
}

void ForeignCall::add(std::string_view parameter, const Shape& numbers) {
  for (const std::int64_t number : numbers) add(parameter, number);
}

std::vector<Array> ForeignCall::run(const std::function<std::vector<Array>()>& work) {
  const std::uint64_t call = ++calls;
  std::size_t bytes = 0;
  for (const Given& each : given_) bytes += each.argument.array() ? each.argument.array()->nbytes() : 0;
  const bool is_checked = is_due(cat(name_, text_digest_), bytes) || is_near_focus(call);
  std::uint64_t digest = 0;
  for (const auto& [name, argument, is_written, declared] : given_) {
    if (const Scalar* number = argument.scalar()) {
      note_number(call, name, context_, number->dtype(), number->data());
      const std::string_view item(static_cast<const char*>(number->data()), number->dtype().size());
      digest = hash_bytes(cat(digest_of_items(number->dtype(), item)), digest);
    } else if (const DType dtype = entry_for({}, call, name, *argument.array(), declared).dtype;
               is_checked && has_fixed_bits(dtype)) {
      digest = hash_bytes(cat(digest_of_items(dtype, items_of(*argument.array()))), digest);
    }
  }

  std::vector<Array> results = [&] {
    const Quiet quiet;
    return work();
  }();
  for (const Array& result : results) given_.push_back({"the result of " + name_, result, true});
  for (const auto& [name, argument, is_written, declared] : given_) {
    if (!is_written || !argument.array()) continue;
    Entry entry = entry_for(Entry::output, call, name, *argument.array(), declared);
    entry.breach = breach_;
    if (breach_.empty() && compares_and_swaps_ && entry.dtype.element().is_real())
      entry.breach = "its compare-and-swap may be an atomic operation on reals";
    entry.given = is_checked ? digest : 0;
    if (entry.dtype != argument.dtype()) remember_dtype(*argument.array(), entry.dtype);
    is_checked ? write_items(entry, items_of(*argument.array())) : write_entry(entry);
  }
  return results;
}

}  // namespace journal

bool has_journal() { return journal::is_on; }
void leave_out_of_journal(const Array& array) { journal::left_out = handle_of(array).storage->notes.made_at; }
bool has_journaled_results() { return journal::has_results; }

}  // namespace isokern::detail
