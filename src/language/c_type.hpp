// The types of expressions, as far as they can be told without instantiating templates.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "language/outline.hpp"

namespace isokern::language {

struct Record;

struct CType {
  /// `generic` is a template's parameter. A `value` is a number, a complex number or a vector.
  enum class Kind : std::uint8_t { unknown, generic, nothing, value, record, pointer, array };

  Kind kind = Kind::unknown;
  DType dtype;
  const Record* record = nullptr;
  std::shared_ptr<const CType> inner;  ///< What a pointer points at, or an array holds.
  std::int64_t count = -1;             ///< An array's items, if they are known.
  bool is_const = false, is_volatile = false, is_reference = false, is_enum = false;
  Space space = Space::unstated;

  static CType of(DType dtype) { return {.kind = Kind::value, .dtype = dtype}; }
  /// A pointer to this type, or an array of it.
  CType inside(Kind outer, std::int64_t items = -1) const;
  /// The type of what is read from such a place.
  CType plain() const;

  bool is_known() const { return kind > Kind::generic; }
  bool is(DType other) const { return kind == Kind::value && dtype == other; }
  bool is_scalar() const { return kind == Kind::value && dtype.is_number() && !dtype.is_complex(); }
  bool is_whole() const { return is_scalar() && !dtype.is_real(); }
  bool is_vector() const { return kind == Kind::value && !dtype.is_number(); }
  bool is_address() const { return kind >= Kind::pointer; }

  /// Without padding, and at most 2^60. What is not known counts as nothing.
  std::int64_t least_bytes() const;
  /// In kernel text; empty for what has no simple name.
  std::string spelling() const;
};

struct Record {
  std::string spelling;
  std::vector<std::pair<std::string, CType>> members;
  bool is_union = false, has_tag = false;
  bool is_plain =
      true;  ///< It has no constructors, bases or references, so it keeps copies of what it is given.
  std::int64_t least_bytes = 0;

  void add(const std::string& name, const CType& type);
};

/// Whether two types are equal but for their qualifiers.
bool same_type(const CType& a, const CType& b);

/// C's integer promotions, and its usual arithmetic conversions. Beside a scalar, a vector decides.
CType promoted(const CType& type);
CType common_type(const CType& a, const CType& b);

/// An integer of the same size as `dtype`'s lanes, with as many lanes.
DType integer_like(DType dtype, bool is_signed);
DType with_lanes(DType element, int lanes);

}  // namespace isokern::language
