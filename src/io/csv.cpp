// Finds a column in a CSV file and reads it.
#include "io/csv.hpp"

#include <cmath>

#include "core/files.hpp"
#include "core/half.hpp"
#include "core/text.hpp"
#include "io/csv_number.hpp"
#include "io/csv_text.hpp"
#include "io/encoding.hpp"

namespace isokern {
namespace io {
namespace {

constexpr std::size_t latest_header_row = 1000;
constexpr char no_delimiter = '\n';

bool is_number(std::string_view cell) { return plain_number(cell, '.') || plain_number(cell, ','); }

std::string shown(std::string_view cell) {
  return cat("'", cell.substr(0, 40), cell.size() > 40 ? "...'" : "'");
}

// A name in one letter case, with plain spaces, and with doubled quotes made single.
std::wstring comparable(std::string_view name) {
  std::wstring out = folded(name);
  std::ranges::replace(out, L'\u00a0', L' ');
  for (std::size_t at = 0; (at = out.find(L"\"\"", at)) != std::wstring::npos;) out.erase(at++, 1);
  return out;
}

struct Header {
  Records records;  // at the header
  std::size_t column = 0;
  bool has_numbers = false;
};

// Where the name stands in a record. An exact match beats one in another letter case.
std::vector<std::size_t> matches(const Records& records, std::string_view name) {
  std::vector<std::size_t> exact, loose;
  const std::wstring wanted = comparable(name);
  for (std::size_t k = 0; k < records.cells().size(); ++k) {
    std::string_view cell = records.cell(k);
    if (k == 0 && cell.starts_with('#') && !name.starts_with('#'))
      cell = trimmed(cell.substr(1));  // as numpy.savetxt writes it
    if (comparable(cell) == wanted) (cell == name ? exact : loose).push_back(k);
  }
  return exact.empty() ? loose : exact;
}

// The last row with the name before the first number under it. An earlier one is part of a title.
std::optional<Header> find_header(std::string_view text, char delimiter, std::string_view name) {
  std::optional<Header> found;
  Records records(text, delimiter);
  std::size_t widest = 0;
  for (std::size_t seen = 0; seen < latest_header_row && records.next(); ++seen) {
    if (found && is_number(records.cell(found->column))) {
      found->has_numbers = true;
      break;
    }
    // A name such as 2024 may also be a value, in a row no wider than the header above it.
    if (is_number(name) && records.cells().size() <= widest) continue;
    widest = std::max(widest, records.cells().size());
    if (const auto columns = matches(records, name); !columns.empty()) found = Header{records, columns[0]};
  }
  return found;
}

std::string names_in(std::string_view text) {
  std::vector<std::string_view> names;
  for (const char delimiter : {',', ';', '\t'}) {
    Records records(text, delimiter);
    for (int seen = 0; seen < 20 && records.next(); ++seen) {
      const auto& cells = records.cells();
      if (cells.size() > names.size() && std::none_of(cells.begin(), cells.end(), is_number)) names = cells;
    }
  }
  std::string out;
  for (std::size_t k = 0; k < std::min<std::size_t>(names.size(), 30); ++k)
    out += cat(k ? ", " : "; its columns are ", shown(names[k]));
  return out.empty() ? "; it has no header row" : out;
}

Header choose_header(std::string_view text, std::string_view name) {
  std::optional<Header> best;
  const auto merit = [](const Header& header) {
    return std::pair(header.records.cells().size() > 1 && header.has_numbers, header.records.cells().size());
  };
  for (const char delimiter : {';', '\t', ',', '|'}) {
    const std::optional<Header> header = find_header(text, delimiter, name);
    if (header && (!best || merit(*header) > merit(*best))) best = header;
  }
  if (!best) throw IoError(cat("it has no column ", shown(name), names_in(text)));
  // Under a lone name, a comma can only be part of a number.
  if (best->records.cells().size() == 1) best = find_header(text, no_delimiter, name).value_or(*best);
  if (const auto columns = matches(best->records, name); columns.size() > 1) {
    throw IoError(cat("row ", best->records.row(), ": the name ", shown(name), " is ambiguous: columns ",
                      columns[0] + 1, " and ", columns[1] + 1, " have it"));
  }
  return *best;
}

class ColumnReader {
 public:
  ColumnReader(const Header& header, const CsvOptions& options)
      : header_(header), records_(header.records), dtype_(options.dtype), mark_(options.decimal_mark) {}

  HostArray read() {
    const std::size_t width = records_.cells().size();
    while (records_.next(width == 1)) {
      if (records_.has_open_quote())
        throw IoError(cat("row ", records_.row(), " opens a quote that is never closed"));
      if (records_.cells().size() > width) {
        throw IoError(cat("row ", records_.row(), " has ", records_.cells().size(), " cells and the header ",
                          width, ", so column ", column_name(),
                          " is ambiguous there: put numbers that hold the delimiter in quotes"));
      }
      store(records_.cell(header_.column));
    }
    if (bytes_.empty()) throw IoError(cat("column ", column_name(), " has no values"));
    return {dtype_, {std::int64_t(bytes_.size() / dtype_.size())}, std::move(bytes_)};
  }

 private:
  std::string column_name() const {
    return cat(header_.column + 1, " (", shown(header_.records.cell(header_.column)), ")");
  }

  [[noreturn]] void refuse(std::string_view cell, std::string_view problem) const {
    throw IoError(cat("row ", records_.row(), ", column ", column_name(), ": ",
                      cell.empty() ? "the empty cell" : shown(cell), " ", problem));
  }

  // The column's first number that can be read only one way decides. Other columns may hold lists or dates.
  char find_mark(std::string_view cell) const {
    for (Records ahead = header_.records; ahead.next();) {
      if (const char mark = evident_mark(ahead.cell(header_.column))) return mark;
    }
    // Semicolons go with decimal commas, and other delimiters with points.
    const bool has_comma = cell.find(',') != std::string_view::npos;
    if (has_comma == (records_.delimiter() == ';')) return has_comma ? ',' : '.';
    refuse(cell,
           "is ambiguous, since its separator may mark decimals or thousands: give the decimal mark "
           "(--decimal)");
  }

  template <class T>
  void append(const T& value) {
    bytes_.insert(bytes_.end(), reinterpret_cast<const char*>(&value),
                  reinterpret_cast<const char*>(&value + 1));
  }

  template <class T>
  static std::optional<Scalar> whole_number(std::string_view text) {
    T value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    const std::string_view rest = text.substr(end - text.data());
    if (error != std::errc() ||
        !(rest.empty() || (rest[0] == '.' && rest.find_first_not_of('0', 1) == std::string_view::npos)))
      return std::nullopt;
    return Scalar(value);
  }

  // For a cell that equals the sum of those above it.
  void refuse_a_total(std::string_view cell) const {
    for (std::string_view label : records_.cells()) {
      if (label.ends_with(':')) label.remove_suffix(1);
      const std::wstring lower = comparable(label);
      for (const wchar_t* word :
           {L"total", L"totals", L"subtotal", L"grand total", L"sum", L"summe", L"gesamt", L"totale"}) {
        if (lower == word) refuse(cell, cat("is the total of the rows above: remove the row ", shown(label)));
      }
    }
  }

  void store(std::string_view cell) {
    if (!mark_ && has_mark(cell) && is_number(cell)) mark_ = find_mark(cell);
    std::string rewritten;
    std::string_view text = cell;
    std::optional<double> value = mark_ != ','       ? read_real(cell)
                                  : dtype_.is_real() ? read_real_with_comma(cell)
                                                     : std::nullopt;
    if (!value) {
      std::optional<std::string> plain = plain_number(cell, mark_ ? mark_ : '.');
      if (!plain)
        refuse(cell, is_number(cell) ? cat("is ambiguous, since the decimal mark elsewhere is '", mark_, "'")
                                     : "is not a number");
      text = rewritten = std::move(*plain);
      value = read_real(text);
    }
    const bool overflows = std::isinf(dtype_ == float16             ? HalfBits::nearest(*value).value()
                                      : dtype_.element() == float32 ? float(*value)
                                                                    : *value);
    if (overflows && text.find_first_of("iI") == std::string_view::npos)
      refuse(cell, cat("is too large for ", dtype_.name()));
    if (total_ != 0 && std::abs(*value - total_) <= 1e-3 * std::abs(total_) && bytes_.size() > dtype_.size())
      refuse_a_total(cell);
    total_ += *value;
    if (dtype_ == float32) return append(float(*value));
    if (dtype_ == float64) return append(*value);
    if (dtype_ == float16) return append(HalfBits::nearest(*value).bits);
    if (!dtype_.is_complex() && *value != std::trunc(*value))
      refuse(cell, cat("is not a whole number, as ", dtype_.name(), " needs"));
    try {
      const Scalar item = (*value < 0 ? whole_number<std::int64_t>(text) : whole_number<std::uint64_t>(text))
                              .value_or(*value)
                              .to(dtype_);
      bytes_.insert(bytes_.end(), static_cast<const char*>(item.data()),
                    static_cast<const char*>(item.data()) + dtype_.size());
    } catch (const OverflowError&) {
      refuse(cell, cat("does not fit ", dtype_.name()));
    }
  }

  const Header& header_;
  Records records_;
  DType dtype_;
  char mark_;
  double total_ = 0;
  std::vector<char> bytes_;
};

}  // namespace

HostArray parse_csv(std::string bytes, std::string_view column, const CsvOptions& options) {
  if (!options.dtype.is_number())
    throw TypeError(cat("a CSV column cannot be read as ", options.dtype.name()));
  if (options.decimal_mark && options.decimal_mark != '.' && options.decimal_mark != ',')
    throw ValueError("the decimal mark must be '.' or ','");
  if (bytes.starts_with("PK\x03\x04")) throw IoError("it is a workbook or an archive: save the sheet as CSV");
  std::string text = as_utf8(std::move(bytes));
  if (text.ends_with('\x1a')) text.pop_back();  // DOS's end-of-file mark
  if (text.empty()) throw IoError("it is empty");
  const Header header = choose_header(text, trimmed(column));
  return ColumnReader(header, options).read();
}

}  // namespace io

HostArray read_csv(const std::string& path, std::string_view column, const CsvOptions& options) {
  const File file = File::open(path);
  try {
    return io::parse_csv(file.read_all(), column, options);
  } catch (const IoError& error) {
    throw IoError(cat("cannot read '", path, "': ", error.what()));
  }
}

}  // namespace isokern
