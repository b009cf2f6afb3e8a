#include "isokern/interop.hpp"

#include "core/text.hpp"
#include "graph/evaluate.hpp"
#include "graph/exports.hpp"
#include "graph/journal.hpp"
#include "graph/storage.hpp"
#include "graph/writes.hpp"

namespace isokern {

using namespace detail;

Location borrow(const Array& array, bool for_writing) {
  runtime::refuse_if_taping("share memory with another library: do that outside it");

  const runtime::View view = for_writing ? writable(array) : readable(array);
  if (for_writing) handle_of(array).storage->is_lent = true;
  Location location{view.buffer->memory(), view.byte_offset()};
  if (const Storage& storage = *handle_of(array).storage; storage.exported) {
    const auto guard = std::make_shared<ExportGuard>();
    guard->add(storage);
    location.loan = guard;
  }
  return location;
}

Location export_memory(const Array& array, std::uintptr_t stream) {
  runtime::refuse_if_taping("share memory with another library: do that outside it");

  if (journal::is_open()) journal::note_export(array);
  const runtime::View view = readable(array);
  Storage& storage = *handle_of(array).storage;
  view.buffer->note_export();
  // This comes first, so that an expression made meanwhile does not stay lazy.
  if (storage.exported.exchange(true)) storage.context.backend().follow_others(0);
  release_readers(storage);
  storage.context.backend().precede_others(stream);
  return {view.buffer->memory(), view.byte_offset()};
}

Array import_memory(Location first_item, const Shape& shape, const Shape& strides, DType dtype, Device device,
                    std::shared_ptr<void> owner, bool read_only, std::uintptr_t stream) {
  runtime::refuse_if_taping("share memory with another library: import the array first, and pass it in");

  checked_size(shape, dtype.size());
  if (strides.size() != shape.size())
    throw ValueError(
        cat("import_memory: strides ", to_string(strides), " do not fit shape ", to_string(shape)));
  Layout layout{shape, strides};
  const auto [low, high] = layout.bounds();
  const auto item = std::int64_t(dtype.size());
  const bool is_handle = !device.context().limits().has_addresses;
  const std::uintptr_t address =
      (is_handle ? 0 : reinterpret_cast<std::uintptr_t>(first_item.memory)) + first_item.byte_offset;
  if (layout.size() && address % (is_handle ? dtype.size() : dtype.alignment()) != 0) {
    throw ValueError(
        cat("import_memory: ", dtype.name(), " items must be aligned to ", dtype.alignment(), " bytes"));
  }
  layout.offset = is_handle ? std::int64_t(address) / item : -low;
  runtime::Memory start =
      is_handle ? first_item.memory : reinterpret_cast<runtime::Memory>(address + low * item);
  Array array = array_of({std::make_shared<runtime::Buffer>(device.context(), start,
                                                            (layout.offset + high) * item, std::move(owner)),
                          dtype, layout});
  Storage& storage = *handle_of(array).storage;
  storage.read_only = read_only;
  if (stream != default_stream) storage.context.backend().follow_others(stream);
  storage.exported = true;
  if (journal::is_open()) journal::note_import(array);
  return array;
}

bool is_read_only(const Array& array) {
  return handle_of(array).storage->read_only || handle_of(array).layout.repeats_items();
}

}  // namespace isokern
