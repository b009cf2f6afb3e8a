#include "language/c_type.hpp"

#include <algorithm>
#include <bit>

#include "language/halves.hpp"

namespace isokern::language {
namespace {

constexpr std::int64_t most_bytes = std::int64_t(1) << 60;

}  // namespace

CType CType::inside(Kind outer, std::int64_t items) const {
  std::size_t depth = 0;
  for (const CType* type = this; type->inner; type = type->inner.get()) ++depth;
  if (depth > limit::nesting) return {};
  return {.kind = outer, .inner = std::make_shared<CType>(*this), .count = items};
}

CType CType::plain() const {
  if (kind == Kind::array) return inner->inside(Kind::pointer);
  return {.kind = kind, .dtype = dtype, .record = record, .inner = inner, .is_enum = is_enum};
}

std::int64_t CType::least_bytes() const {
  if (is_reference || kind == Kind::pointer) return 8;
  if (kind == Kind::value) return std::int64_t(dtype.size());
  if (kind == Kind::record) return record->least_bytes;
  if (kind != Kind::array || count <= 0) return 0;
  const std::int64_t item = inner->least_bytes();
  return item > most_bytes / count ? most_bytes : item * count;
}

std::string CType::spelling() const {
  if (kind == Kind::record) return record->spelling;
  if (is(float16)) return half_type;
  return kind == Kind::value && !is_enum ? dtype.c_name() : "";
}

void Record::add(const std::string& name, const CType& type) {
  members.emplace_back(name, type);
  const CType* item = &type;
  while (item->kind == CType::Kind::array) item = item->inner.get();
  is_plain &=
      !item->is_reference && item->kind != CType::Kind::unknown && (!item->record || item->record->is_plain);
  const std::int64_t bytes = type.least_bytes();
  least_bytes = std::min(most_bytes, is_union ? std::max(least_bytes, bytes) : least_bytes + bytes);
}

bool same_type(const CType& a, const CType& b) {
  if (a.is_address() && b.is_address()) return same_type(*a.inner, *b.inner);
  return a.kind == b.kind && a.dtype == b.dtype && a.record == b.record;
}

CType promoted(const CType& type) {
  if (type.is_whole()) return CType::of(type.dtype.size() < 4 ? int32 : type.dtype);
  return type.kind == CType::Kind::value || type.is_address() ? type.plain() : CType{};
}

CType common_type(const CType& a, const CType& b) {
  if (a.is_vector() || b.is_vector()) return (a.is_vector() ? a : b).plain();
  if (!a.is_scalar() || !b.is_scalar()) return {};
  const auto rank = [](DType dtype) {
    return (dtype.is_real() ? 100 : 0) + 2 * dtype.size() + (dtype.kind() == DType::Kind::unsigned_int);
  };
  const DType x = promoted(a).dtype, y = promoted(b).dtype;
  return CType::of(rank(x) > rank(y) ? x : y);
}

DType with_lanes(DType element, int lanes) { return lanes == 1 ? element : DType::vector(element, lanes); }

DType integer_like(DType dtype, bool is_signed) {
  const std::uint32_t rank = std::countr_zero(dtype.element().size());
  return with_lanes(DType::from_id((is_signed ? int8 : uint8).id() + rank), dtype.lanes());
}

}  // namespace isokern::language
