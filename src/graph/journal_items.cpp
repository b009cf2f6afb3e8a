#include "graph/journal_items.hpp"

#include "core/hash.hpp"
#include "core/text.hpp"

namespace isokern::detail {
namespace {

struct ItemPart {
  DType dtype;
  std::size_t offset;
  std::string label;
};

void add_item_parts(const ItemPart& whole, std::vector<ItemPart>& parts) {
  const auto& [dtype, offset, label] = whole;
  if (dtype.is_number() && !dtype.is_complex()) return parts.push_back(whole);
  for (const Field& field : dtype.fields()) {
    for (std::size_t k = 0; k < std::max<std::size_t>(field.count, 1); ++k) {
      add_item_parts({field.dtype, offset + field.offset + k * field.dtype.size(),
                      cat(label, ".", field.name, field.count ? cat("[", k, "]") : "")},
                     parts);
    }
  }
  for (int lane = 0; dtype.lanes() > 1 && lane < dtype.lanes(); ++lane) {
    parts.push_back({dtype.element(), offset + lane * dtype.element().size(),
                     label + (dtype.is_complex() ? (lane ? ".imag" : ".real") : cat("[", lane, "]"))});
  }
}

std::vector<ItemPart> item_parts(DType dtype) {
  std::vector<ItemPart> parts;
  add_item_parts({dtype, 0, ""}, parts);
  return parts;
}

// Words above `infinity`, without their sign, are NaNs.
template <class Word>
void gather_words(const char* from, std::size_t step, std::size_t count, Word infinity, char* to) {
  constexpr Word ones = Word(-1);
  for (std::size_t k = 0; k < count; ++k) {
    Word word;
    std::memcpy(&word, from + k * step, sizeof word);
    if (Word(word & ones >> 1) > infinity) word = ones;
    std::memcpy(to + k * sizeof word, &word, sizeof word);
  }
}

void gather_numbers(DType dtype, const char* from, std::size_t step, std::size_t count, char* to) {
  const bool is_real = dtype.is_real();
  switch (dtype.size()) {
    case 1: return gather_words<std::uint8_t>(from, step, count, -1, to);
    case 2: return gather_words<std::uint16_t>(from, step, count, is_real ? 0x7c00 : -1, to);
    case 4: return gather_words<std::uint32_t>(from, step, count, is_real ? 0x7f800000 : -1, to);
    default: return gather_words<std::uint64_t>(from, step, count, is_real ? 0x7ffLL << 52 : -1, to);
  }
}

}  // namespace

std::uint64_t digest_of_items(DType dtype, std::string_view bytes) {
  if (dtype.is_integer() || bytes.empty()) return hash_bytes(bytes);
  constexpr std::size_t block = 1024;
  const std::vector<ItemPart> parts = item_parts(dtype);
  char numbers[block * 8];
  std::uint64_t digest = 0;
  for (std::size_t at = 0; at < bytes.size(); at += block * dtype.size()) {
    const std::size_t count = std::min(block, (bytes.size() - at) / dtype.size());
    for (const ItemPart& part : parts) {
      gather_numbers(part.dtype, &bytes[at + part.offset], dtype.size(), count, numbers);
      digest = hash_bytes({numbers, count * part.dtype.size()}, digest);
    }
  }
  return digest;
}

std::string describe_item(DType dtype) {
  std::string text = cat(dtype.name(), " ", dtype.size());
  for (const ItemPart& part : item_parts(dtype))
    text += cat("\n", part.dtype.id(), " ", part.offset, " ", part.label);
  return text;
}

}  // namespace isokern::detail
