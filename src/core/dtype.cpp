#include "isokern/dtype.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <mutex>

#include "core/dtype_traits.hpp"
#include "core/text.hpp"
#include "isokern/error.hpp"

namespace isokern {
namespace {

struct Description {
  std::string name, c_name;
  DType::Kind kind;
  std::size_t size, alignment;
  DType element;
  int lanes = 1;
  std::vector<Field> fields;
};

constexpr std::array lane_counts = {2, 3, 4, 8, 16};
constexpr std::uint32_t first_vector = number_count;
constexpr std::size_t max_dtypes = 1 << 16;
constexpr std::size_t max_struct_bytes = 1 << 16;

// Entries never move or change once added, so reading one needs no lock.
class Registry {
 public:
  Registry() {
    for (std::uint32_t id = 0; id < first_vector; ++id) {
      const DType type = DType::from_id(id);
      const NumberTraits& traits = number_traits[id];
      add({traits.name, traits.c_name, type.kind(), type.size(), type.size(), traits.element,
           type.is_complex() ? 2 : 1});
    }
    for (std::uint32_t id = int8.id(); id <= float64.id(); ++id) {
      for (int lanes : lane_counts) {
        const DType element = DType::from_id(id);
        const std::size_t size = element.size() * (lanes == 3 ? 4 : lanes);
        const std::string name = cat(number_traits[id].c_name, lanes);
        add({name, name, DType::Kind::vector, size, size, element, lanes});
      }
    }
  }

  const Description& operator[](DType type) const { return *entries_[type.id()]; }

  std::optional<DType> find(std::string_view name) {
    std::lock_guard lock(mutex_);
    const auto found = by_name_.find(name);
    return found == by_name_.end() ? std::nullopt : std::optional(found->second);
  }

  DType intern_struct(Description description) {
    std::lock_guard lock(mutex_);
    for (std::uint32_t id = 0; id < count_; ++id) {
      const Description& known = *entries_[id];
      if (id == float16.id() || (known.name != description.name && known.c_name != description.name))
        continue;
      if (known.kind != DType::Kind::structure) {
        throw ValueError(cat("struct name '", description.name, "' is taken by a built-in type"));
      }
      if (known.fields == description.fields) return by_name_[known.name] = DType::from_id(id);
    }
    if (count_ == max_dtypes) throw ValueError(cat("more than ", max_dtypes, " dtypes"));
    return add(std::move(description));
  }

 private:
  // "int8" is NumPy's byte and OpenCL's vector of eight ints. The scalar, added first, keeps the name.
  // Programs from before float16 have its names for a vector and for structs, so it yields both.
  DType add(Description description) {
    const DType type = DType::from_id(count_);
    if (description.kind == DType::Kind::structure) by_name_.erase(description.name);
    if (type != float16) by_name_.emplace(description.name, type);
    by_name_.emplace(description.c_name, type);
    entries_[count_++] = new Description(std::move(description));
    return type;
  }

  std::mutex mutex_;
  std::uint32_t count_ = 0;
  std::unique_ptr<const Description* []> entries_ { new const Description*[max_dtypes] };
  std::map<std::string, DType, std::less<>> by_name_;
};

Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

void check_identifier(std::string_view what, std::string_view name) {
  const auto is_word = [](unsigned char c) { return std::isalnum(c) || c == '_'; };
  if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) ||
      !std::all_of(name.begin(), name.end(), is_word)) {
    throw ValueError(cat(what, " '", name, "' is not a C identifier"));
  }
}

std::size_t round_up(std::size_t n, std::size_t step) { return (n + step - 1) / step * step; }

DType promote_numbers(DType a, DType b) {
  if (a.kind() > b.kind()) std::swap(a, b);
  if (a == bool_) return b;
  if (a.kind() == b.kind()) return a.size() > b.size() ? a : b;
  if (b.is_integer()) {  // a is signed and b unsigned
    if (a.size() > b.size()) return a;
    return b == uint64 ? float64 : DType::from_id(b.id() - uint8.id() + int16.id());
  }
  if (b == float16 && a.size() == 2) return float32;
  if (a.size() <= (a.is_real() ? 4 : 2)) return b;
  return b.is_real() ? float64 : complex128;
}

}  // namespace

DType DType::vector(DType element, int lanes) {
  const auto* slot = std::find(lane_counts.begin(), lane_counts.end(), lanes);
  if (slot == lane_counts.end() || element == float16 || !(element.is_integer() || element.is_real())) {
    throw TypeError(cat("no vector of ", lanes, " ", element.name(),
                        ": use 2, 3, 4, 8 or 16 integers or reals",
                        element == float16 ? " of 32 bits or more" : ""));
  }
  return DType(first_vector + (element.id() - int8.id()) * lane_counts.size() + (slot - lane_counts.begin()));
}

DType DType::structure(std::string_view name, std::vector<Field> fields) {
  check_identifier("struct name", name);
  if (fields.empty()) throw ValueError(cat("struct '", name, "' has no fields"));
  std::size_t size = 0, alignment = 1;
  for (Field& field : fields) {
    check_identifier("field name", field.name);
    if (std::any_of(fields.data(), &field,
                    [&](const Field& earlier) { return earlier.name == field.name; })) {
      throw ValueError(cat("struct '", name, "' has two fields named '", field.name, "'"));
    }
    field.offset = round_up(size, field.dtype.alignment());
    size = field.offset + field.dtype.size() * std::clamp<std::size_t>(field.count, 1, max_struct_bytes + 1);
    alignment = std::max(alignment, field.dtype.alignment());
    if (size > max_struct_bytes)
      throw ValueError(cat("struct '", name, "' exceeds ", max_struct_bytes, " bytes"));
  }
  const std::string text(name);
  return registry().intern_struct(
      {text, text, Kind::structure, round_up(size, alignment), alignment, {}, 1, std::move(fields)});
}

std::optional<DType> DType::find(std::string_view name) { return registry().find(name); }
DType::Kind DType::composite_kind() const { return registry()[*this].kind; }
std::size_t DType::composite_size() const { return registry()[*this].size; }
std::size_t DType::alignment() const { return is_number() ? size() : registry()[*this].alignment; }
const std::string& DType::name() const { return registry()[*this].name; }
const std::string& DType::c_name() const { return registry()[*this].c_name; }
DType DType::element() const { return kind() == Kind::structure ? *this : registry()[*this].element; }
int DType::lanes() const { return registry()[*this].lanes; }
std::span<const Field> DType::fields() const { return registry()[*this].fields; }

DType promote_types(DType a, DType b) {
  if (a == b) return a;
  if (a.is_number() && b.is_number()) return promote_numbers(a, b);
  if (a.kind() != DType::Kind::vector) std::swap(a, b);
  const bool same_lanes = b.kind() == DType::Kind::vector && a.lanes() == b.lanes();
  if (a.kind() == DType::Kind::vector && (same_lanes || (b.is_number() && !b.is_complex()))) {
    return DType::vector(promote_types(a.element(), b.element()), a.lanes());
  }
  throw TypeError(cat(a.name(), " and ", b.name(), " have no common dtype"));
}

}  // namespace isokern
