// An array's attributes, and moving its items to and from the host and other devices.
#include "core/text.hpp"
#include "graph/evaluate.hpp"
#include "graph/exports.hpp"
#include "graph/expression.hpp"
#include "graph/journal.hpp"
#include "graph/writes.hpp"
#include "isokern/creation.hpp"
#include "isokern/interop.hpp"
#include "primitives/map/map.hpp"

namespace isokern {

using namespace detail;

DType Array::dtype() const { return handle_of(*this).dtype; }
Device Array::device() const { return Device(handle_of(*this).storage->context); }
const Shape& Array::shape() const { return handle_of(*this).layout.shape; }
const Shape& Array::strides() const { return handle_of(*this).layout.strides; }
std::int64_t Array::size() const { return handle_of(*this).layout.size(); }
bool Array::is_contiguous() const { return handle_of(*this).layout.is_contiguous(); }
bool Array::is_lazy() const { return !handle_of(*this).storage->is_ready(); }

void Array::copy_to_host(void* to) const {
  if (size() == 0) return;
  if (journal::is_open()) [[unlikely]] {
    const journal::Quiet quiet;
    copy_to_host(to);
    return journal::note_download(*this, to);
  }
  note_read(handle_of(*this));
  const Storage& storage = *handle_of(*this).storage;
  // A small part of a large draw is drawn alone.
  if (is_lazy() && nbytes() < storage.bytes() / 2 && !storage.notes.reads_memory)
    return copy().copy_to_host(to);
  ExportGuard exports;
  exports.add(storage);
  runtime::View view = readable(*this);
  if (!view.layout.is_contiguous()) view = primitives::duplicate(view);
  view.buffer->download(to, view.byte_offset(), view.bytes());
}

void Array::copy_from_host(const void* from) const {
  if (!is_contiguous()) return assign(from_host(from, shape(), dtype(), device()));
  if (journal::is_open()) journal::note_upload(*this, from);
  const runtime::View view = writable(*this);
  ExportGuard exports;
  exports.add(*handle_of(*this).storage);
  view.buffer->upload(view.byte_offset(), from, view.bytes());
}

void Array::check_host_type(std::optional<DType> expected, std::size_t item_bytes, std::int64_t count) const {
  if (count != size())
    throw ValueError(
        cat("only an array of one item converts to a scalar, and this has shape ", to_string(shape())));
  if (expected ? *expected != dtype() : item_bytes != dtype().size()) {
    throw TypeError(cat("cannot read ", dtype().name(), " items as ",
                        expected ? expected->name() : cat("a type of ", item_bytes, " bytes")));
  }
}

Scalar Array::scalar() const {
  check_host_type(dtype(), 0, 1);
  SmallVector<char, 32> bytes(dtype().size(), 0);
  copy_to_host(bytes.data());
  return {dtype(), bytes.data()};
}

Array Array::astype(DType dtype) const { return lazy_copy(*this, dtype); }

Array Array::copy(std::optional<Device> device) const {
  const bool stays = !device || *device == this->device();
  const journal::Quiet quiet;
  if (stays && is_lazy()) return eval(astype(dtype()));
  note_read(handle_of(*this));
  ExportGuard exports;
  exports.add(*handle_of(*this).storage);
  if (stays) return array_of(primitives::duplicate(readable(*this)));
  const runtime::View from = primitives::contiguous(readable(*this));
  runtime::View to = runtime::View::allocate(device->context(), dtype(), shape());
  to.buffer->copy_from(0, *from.buffer, from.byte_offset(), from.bytes());
  return array_of(std::move(to));
}

bool may_share_memory(const Array& a, const Array& b) {
  const Handle &first = handle_of(a), &second = handle_of(b);
  return may_overlap(*first.storage, first.dtype, first.layout, *second.storage, second.dtype, second.layout);
}

}  // namespace isokern
