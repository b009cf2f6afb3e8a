#include "language/source_map.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "isokern/error.hpp"

namespace isokern::language {

std::uint32_t SourceMap::add_file(std::string name, std::string text) {
  bytes_ += text.size() + name.size();
  if (bytes_ > limit::text_bytes) {
    throw CompileError(
        cat(name, ": the kernel's text, with what it includes, is over ", limit::text_bytes >> 20, " MiB"));
  }
  File& file = files_.emplace_back(File{std::move(name), std::move(text), {0}});
  for (std::uint32_t k = 0; k < file.text.size(); ++k) {
    if (file.text[k] == '\n') file.line_starts.push_back(k + 1);
  }
  return files_.size() - 1;
}

std::size_t SourceMap::line(Location at) const {
  const std::vector<std::uint32_t>& starts = files_[at.file].line_starts;
  return std::upper_bound(starts.begin(), starts.end(), at.offset) - starts.begin();
}

std::string SourceMap::name(Location at) const {
  const File& file = files_[at.file];
  const std::size_t number = line(at);
  return cat(file.name, ":", number, ":", at.offset - file.line_starts[number - 1] + 1);
}

std::string SourceMap::show(Location at, std::string_view message) const {
  constexpr std::size_t reach = 100;  // Generated kernels can be one very long line.
  const std::string& text = files_[at.file].text;
  const std::size_t offset = std::min<std::size_t>(at.offset, text.size());
  const std::size_t begin =
      std::max<std::size_t>(files_[at.file].line_starts[line(at) - 1], offset - std::min(offset, reach));
  const std::size_t end = std::min({text.find_first_of("\r\n", offset), text.size(), offset + reach});
  std::string shown = text.substr(begin, end - begin);
  // Python takes messages as UTF-8, which a cut or a stray byte would break.
  for (char& c : shown) c = c == '\t' ? ' ' : c < ' ' || c > '~' ? '?' : c;
  return cat(name(at), ": ", message, "\n  ", shown, "\n  ", std::string(offset - begin, ' '), "^");
}

void SourceMap::fail(Location at, std::string_view message) const { throw CompileError(show(at, message)); }

std::size_t SourceMap::next_piece() const {
  constexpr std::size_t gap = 100'000;
  return marks_.empty() ? 10 * gap : (marks_.back().line / gap + 2) * gap;
}

std::optional<Location> SourceMap::find(std::size_t line, std::size_t column) const {
  const auto next = std::partition_point(marks_.begin(), marks_.end(), [&](const Mark& mark) {
    return mark.line < line || (mark.line == line && mark.column <= std::max<std::size_t>(column, 1));
  });
  // An unfinished snippet is noticed on the line after it.
  if (next == marks_.begin() || next[-1].line + 1 < line) return std::nullopt;
  return next[-1].at;
}

std::optional<Location> SourceMap::find_quoted(std::string_view text, std::size_t column) const {
  const auto found = lines_.find(std::hash<std::string_view>()(text));
  return found == lines_.end() ? std::nullopt : find(found->second, column);
}

}  // namespace isokern::language
