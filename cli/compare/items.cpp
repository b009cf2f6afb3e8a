#include "compare/items.hpp"

#include <cstring>
#include <sstream>

#include "run_report.hpp"

namespace isokern::cli::comparing {
namespace {

struct Part {
  DType dtype;
  std::size_t offset;
  std::string label;
};

struct ItemType {
  explicit ItemType(const std::string& text) {
    std::istringstream in(text);
    in >> name >> size;
    std::uint32_t id = 0;
    for (Part part; in >> id >> part.offset; parts.push_back(part)) {
      std::getline(in.ignore(), part.label);
      part.dtype = DType::from_id(id);
      if (!part.dtype.is_number() || part.offset >= size || part.offset + part.dtype.size() > size) break;
    }
  }
  std::string name;
  std::size_t size = 0;
  std::vector<Part> parts;
};

std::string index_text(std::uint64_t position, const std::string& shape) {
  std::vector<std::uint64_t> extents;
  std::istringstream in(shape);
  for (std::uint64_t extent = 0; in.ignore() >> extent && extent > 0;) extents.push_back(extent);
  std::string text;
  for (; !extents.empty(); position /= extents.back(), extents.pop_back())
    text = std::to_string(position % extents.back()) + (text.empty() ? "" : ", ") + text;
  return text.empty() ? "" : "[" + text + "]";
}

}  // namespace

std::string form_of(const Call& call) {
  return ItemType(*call.item).name + (*call.shape == "()" ? "" : " of shape " + *call.shape);
}

std::optional<ItemDifference> first_difference(const Call& a, const Call& b) {
  if (*a.item != *b.item || *a.shape != *b.shape || a.bytes != b.bytes) return {};
  const ItemType type(*a.item);
  const std::optional<std::string> first = a.items(), second = b.items();
  if (!first || !second || type.size == 0) return {};
  ItemDifference found{.count = a.bytes / type.size};
  Difference whole;
  for (std::uint64_t k = 0; k < found.count; ++k) {
    bool is_different = false;
    for (const auto& [dtype, offset, label] : type.parts) {
      const char *const x = &(*first)[k * type.size + offset], *const y = &(*second)[k * type.size + offset];
      if (!differs(dtype, x, y, whole)) continue;
      if (std::exchange(is_different, true) || found.differing > 0) continue;
      found.index = index_text(k, *a.shape) + label;
      found.values[0] = to_string(Scalar(dtype, x));
      found.values[1] = to_string(Scalar(dtype, y));
      found.is_real = dtype.is_real();
      found.distance = whole.nan_against_number
                           ? "a NaN against a number"
                           : std::to_string(whole.most_ulp) + (found.is_real ? " ULP" : "");
    }
    found.differing += is_different;
  }
  found.most_ulp = whole.most_ulp;
  return found.differing ? std::optional(found) : std::nullopt;
}

}  // namespace isokern::cli::comparing
