// The types that the built-ins give. They follow the overloads under device/language.
#include "language/halves.hpp"
#include "language/typing.hpp"
#include "language/unit.hpp"
#include "language/words.hpp"

namespace isokern::language {
namespace {

// Operands of one type keep it, if `keeps_narrow`. Mixed ones are converted as C converts them.
CType joined(std::span<Node* const> arguments, bool keeps_narrow) {
  CType type = arguments[0]->type.plain();
  for (const Node* argument : arguments) {
    if (!keeps_narrow || !same_type(type, argument->type)) type = common_type(type, argument->type);
  }
  return type;
}

CType type_in_name(std::string_view name) {
  const std::optional<DType> dtype = builtin_type(name.substr(0, name.find('_')));
  return dtype ? CType::of(*dtype) : CType{};
}

CType math_result(std::string_view shape, std::span<Node* const> arguments, const Unit& unit) {
  const CType first = arguments[0]->type.plain();
  if (first.kind != CType::Kind::value) return {};
  if (shape == "TO_INT") return CType::of(with_lanes(int32, first.dtype.lanes()));
  if (shape.size() > 1 || first.dtype.is_complex()) return first.is_whole() ? CType{} : first;
  const CType type = joined(arguments, false);
  return type.is_whole() ? CType::of(unit.target.has_double ? float64 : float32) : type;
}

CType numeric_result(std::string_view name, std::span<Node* const> arguments, const Unit& unit) {
  CType first = arguments[0]->type.plain();
  if (is_listed(name, "min max clamp")) return joined(arguments, false);
  if (is_listed(name, "add_sat sub_sat hadd rhadd mul24 mad24 mul_hi mad_hi mad_sat"))
    return joined(arguments, true);
  if (name == "select" && arguments.size() == 3) return joined(arguments.first(2), true);
  if (first.kind != CType::Kind::value) return {};
  const DType dtype = first.dtype, element = dtype.element();
  if (name.starts_with("fast_")) name.remove_prefix(5);
  if (is_listed(name, "clz ctz popcount rotate bitselect cross normalize")) return CType::of(dtype);
  if (is_listed(name, "dot length distance") || (name == "abs" && dtype.is_complex()))
    return CType::of(element);
  if (name == "abs" && element.is_real()) return first;
  if (name == "abs" && unit.is_cuda_text() && element.kind() != DType::Kind::unsigned_int)
    return promoted(first);
  if (is_listed(name, "abs abs_diff")) {
    const CType type = joined(arguments, true);
    return type.is_known() ? CType::of(integer_like(type.dtype, false)) : type;
  }
  if (name == "upsample" && element.is_integer() && element.size() < 8)
    return CType::of(with_lanes(DType::from_id(element.id() + 1), dtype.lanes()));
  if (name.starts_with("shuffle") && arguments.back()->type.is_vector() && first.is_vector())
    return CType::of(DType::vector(element, arguments.back()->type.dtype.lanes()));
  if (name == "nan") return CType::of(dtype.size() == 8 ? float64 : float32);
  if (name.starts_with("is") || name == "signbit")
    return CType::of(first.is_vector() ? integer_like(dtype, true) : int32);
  return {};
}

}  // namespace

CType builtin_result(const std::string& name, std::span<Node* const> arguments, const Unit& unit) {
  if (is_listed(name, "any all printf")) return CType::of(int32);
  if (is_listed(name, "get_work_dim bit_reverse")) return CType::of(uint32);
  if (is_listed(name, "ik_ballot ik_count_group")) return CType::of(name == "ik_ballot" ? uint32 : int32);
  if (is_listed(name, "ik_shuffle ik_fold_lanes") && !arguments.empty()) return promoted(arguments[0]->type);
  if (is_listed(name, "clock clock64")) return CType::of(int64);
  if (name == "ik_warp_sync") return {.kind = CType::Kind::nothing};
  if (name.starts_with("get_")) return CType::of(uint64);
  if (name.ends_with("barrier") || name.starts_with("vstore")) return {.kind = CType::Kind::nothing};
  for (const std::string_view prefix : {"convert_", "as_", "make_"}) {
    if (name.starts_with(prefix)) return type_in_name(std::string_view(name).substr(prefix.size()));
  }
  for (const DType complex : {complex64, complex128}) {
    const std::string_view prefix = complex == complex64 ? "cfloat_" : "cdouble_";
    if (!name.starts_with(prefix)) continue;
    return CType::of(is_listed(name.substr(prefix.size()), "real imag abs abs_squared argument")
                         ? complex.element()
                         : complex);
  }
  if (arguments.empty()) return {};
  if (const std::string_view shape = math_shape(name); !shape.empty())
    return math_result(shape, arguments, unit);
  if (name.ends_with('f') && !math_shape(name.substr(0, name.size() - 1)).empty()) return CType::of(float32);
  if (name.starts_with("atom"))
    return arguments[0]->type.is_address() ? arguments[0]->type.inner->plain() : CType{};
  if (const std::optional<HalfAccess> access = HalfAccess::named(name))
    return CType::of(with_lanes(float32, access->lanes));
  if (name.starts_with("vload") && arguments.back()->type.is_address()) {
    const CType& item = *arguments.back()->type.inner;
    return item.is_scalar() ? type_in_name(item.dtype.c_name() + name.substr(5)) : CType{};
  }
  return numeric_result(name, arguments, unit);
}

}  // namespace isokern::language
