#include "io/npy_header.hpp"

#include "core/dtype_traits.hpp"
#include "core/hash.hpp"
#include "core/layout.hpp"
#include "core/text.hpp"
#include "isokern/error.hpp"

namespace isokern::io {
namespace {

constexpr int deepest = 16;
constexpr std::size_t most_words = 1 << 16;

std::string type_code(DType dtype) {
  const char kind = dtype == bool_                            ? 'b'
                    : dtype.is_real()                         ? 'f'
                    : dtype.is_complex()                      ? 'c'
                    : dtype.kind() == DType::Kind::signed_int ? 'i'
                                                              : 'u';
  return cat(kind, dtype.size());
}

// A vector is stored as a struct with fields s0, s1 and so on.
std::vector<Field> fields_of(DType dtype) {
  std::vector<Field> fields(dtype.fields().begin(), dtype.fields().end());
  for (int lane = 0; dtype.kind() == DType::Kind::vector && lane < dtype.lanes(); ++lane) {
    fields.push_back({cat("s", lane), dtype.element(), 0, lane * dtype.element().size()});
  }
  return fields;
}

std::string describe(DType dtype) {
  if (dtype.is_number()) return cat(dtype.size() == 1 ? "'|" : "'<", type_code(dtype), "'");
  std::string out = "[";
  std::size_t end = 0;
  const auto pad_to = [&](std::size_t offset) {
    out += offset > end ? cat("('', '|V", offset - end, "'), ") : "";
  };
  for (const Field& field : fields_of(dtype)) {
    pad_to(field.offset);
    out += cat("('", field.name, "', ", describe(field.dtype),
               field.count ? cat(", (", field.count, ",)") : "", "), ");
    end = field.offset + field.dtype.size() * std::max<std::size_t>(field.count, 1);
  }
  pad_to(dtype.size());
  return out + "]";
}

class Parser {
 public:
  explicit Parser(std::string_view text) : rest_(text) {}

  NpyHeader header() {
    NpyHeader header;
    unsigned seen = 0;
    expect('{');
    list('}', [&] {
      const std::string_view key = string();
      expect(':');
      if (key == "descr") {
        header.dtype = dtype(header.swapped, 0);
      } else if (key == "shape") {
        header.shape = shape();
      } else if (key == "fortran_order") {
        header.fortran_order = accept("True");
        if (!header.fortran_order && !accept("False")) fail("True or False");
      } else {
        throw IoError(cat("its header has the unknown key '", key.substr(0, 40), "'"));
      }
      seen |= 1U << (key[0] == 'd' ? 0 : key[0] == 's' ? 1 : 2);
    });
    if (seen != 7) throw IoError("its header lacks 'descr', 'shape' or 'fortran_order'");
    checked_size(header.shape, header.dtype.size());
    return header;
  }

 private:
  [[noreturn]] static void fail(std::string_view wanted) {
    throw IoError(cat("its header is damaged: expected ", wanted));
  }

  bool accept(std::string_view word) {
    rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(" \t\r\n")));
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }
  void expect(char c) {
    if (!accept({&c, 1})) fail(cat("'", c, "'"));
  }

  template <class Entry>
  void list(char close, const Entry& entry) {
    while (!accept({&close, 1})) {
      entry();
      if (!accept(",")) return expect(close);
    }
  }

  std::string_view string() {
    const char quote = accept("'") ? '\'' : accept("\"") ? '"' : '\0';
    const std::size_t end = rest_.find(quote);
    if (!quote || end == std::string_view::npos) fail("a string");
    const std::string_view text = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return text;
  }

  Shape shape() {
    Shape extents;
    expect('(');
    list(')', [&] {
      accept("");
      std::int64_t extent = 0;
      const auto parsed = std::from_chars(rest_.data(), rest_.data() + rest_.size(), extent);
      if (parsed.ec != std::errc()) fail("an extent");
      rest_.remove_prefix(parsed.ptr - rest_.data());
      accept("L");  // Python 2 wrote these.
      extents.push_back(extent);
      checked_size(extents, 1);
    });
    return extents;
  }

  DType dtype(std::vector<NpyHeader::Word>& swapped, int depth) {
    if (accept("[")) return structure(swapped, depth + 1);
    const std::string_view code = string();
    const bool has_order = !code.empty() && std::string_view("<>|=").find(code[0]) != std::string_view::npos;
    for (std::uint32_t id = 0; id < number_count; ++id) {
      const DType candidate = DType::from_id(id);
      if (code.substr(has_order) != type_code(candidate)) continue;
      const std::size_t word = candidate.element().size();
      for (std::size_t at = 0; code[0] == '>' && at < candidate.size(); at += word)
        swapped.push_back({at, word});
      return candidate;
    }
    throw IoError(cat("its dtype '", code.substr(0, 40),
                      "' is not supported: use bool, an integer, float16, float32, float64, a complex type, "
                      "or a struct of them"));
  }

  DType structure(std::vector<NpyHeader::Word>& swapped, int depth) {
    if (depth > deepest) throw IoError(cat("its dtype is nested more than ", deepest, " deep"));
    std::vector<Field> fields;
    std::size_t end = 0;
    list(']', [&] {
      expect('(');
      const bool has_title = accept("(");
      if (has_title) string(), expect(',');
      Field field{std::string(string())};
      if (has_title) expect(')');
      expect(',');
      if (field.name.empty()) {
        end += std::strtoul(std::string(string()).erase(0, 2).c_str(), nullptr, 10);
        return expect(')');
      }
      std::vector<NpyHeader::Word> inner;
      field.dtype = dtype(inner, depth);
      const Shape extents = accept(",") ? shape() : Shape();
      if (!extents.empty()) field.count = checked_size(extents, field.dtype.size());
      if (extents.size() > 1 || (extents.size() == 1 && field.count == 0)) {
        throw IoError(
            cat("its field '", field.name.substr(0, 40), "' has shape ", to_string(extents),
                ", but a field is one item or a row of them: save it with one axis that is not empty"));
      }
      expect(')');
      field.offset = end;
      if (field.count > most_words || fields.size() > 4096) throw IoError("its struct dtype is too large");
      for (std::size_t k = 0; k < std::max<std::size_t>(field.count, 1); ++k, end += field.dtype.size()) {
        if (swapped.size() > most_words) throw IoError("its struct dtype is too large");
        for (const NpyHeader::Word& word : inner) swapped.push_back({end + word.offset, word.bytes});
      }
      fields.push_back(std::move(field));
    });
    for (int lanes : {2, 3, 4, 8, 16}) {
      if (fields.size() != std::size_t(lanes) || fields[0].dtype == float16 ||
          !(fields[0].dtype.is_integer() || fields[0].dtype.is_real()))
        continue;
      const DType vector = DType::vector(fields[0].dtype, lanes);
      if (fields_of(vector) == fields && vector.size() == end) return vector;
    }
    std::string signature;
    for (const Field& field : fields)
      signature += cat(field.name, " ", field.dtype.name(), " ", field.count, ";");
    const DType result = DType::structure(cat("record_", hash_bytes(signature) % 1000000000), fields);
    if (fields_of(result) != fields || result.size() != end)
      throw IoError("its struct dtype does not have C's layout: save it with align=True");
    return result;
  }

  std::string_view rest_;
};

}  // namespace

NpyHeader parse_npy_header(std::string_view text) { return Parser(text).header(); }

std::string npy_preamble(DType dtype, const Shape& shape) {
  std::string header =
      cat("{'descr': ", describe(dtype), ", 'fortran_order': False, 'shape': ", to_string(shape), ", }");
  const std::size_t length_bytes = header.size() < 65000 ? 2 : 4;
  header.append(63 - (npy_magic.size() + 2 + length_bytes + header.size()) % 64, ' ') += '\n';
  std::string out = cat(npy_magic, char(length_bytes / 2), '\0');
  for (std::size_t k = 0; k < length_bytes; ++k) out += char(header.size() >> 8 * k);
  return out + header;
}

}  // namespace isokern::io
