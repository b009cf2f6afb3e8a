#include "language/library.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <unordered_map>
#include <vector>

#include "core/text.hpp"
#include "isokern/error.hpp"

namespace isokern::language {
namespace {

struct Entry {
  std::string text;
  std::vector<std::string> includes;
};

bool is_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) || c == '_'; }

std::string_view take_until(std::string_view& text, char end) {
  const std::string_view piece = text.substr(0, text.find(end));
  text.remove_prefix(std::min(text.size(), piece.size() + 1));
  return piece;
}

std::string resolve(std::string_view from, std::string_view relative) {
  const auto parent = [](std::string_view path) {
    return path.substr(0, path.rfind('/', path.size() - 2) + 1);
  };
  std::string_view folder = parent(from);
  for (; relative.starts_with("../"); relative.remove_prefix(3)) folder = parent(folder);
  return cat(folder, relative);
}

constexpr std::string_view generic_suffix = "_fN";

std::string instantiate(std::string_view text, std::string_view suffix) {
  std::string out;
  for (std::size_t at = 0; (at = text.find(generic_suffix)) != std::string_view::npos;) {
    out.append(text.substr(0, at)).append(suffix);
    text.remove_prefix(at + generic_suffix.size());
  }
  return out += text;
}

class Library {
 public:
  Library() {
    for (const DeviceFile& file : device_files()) {
      if (file.text.find(generic_suffix) == std::string_view::npos) {
        read(file.path, file.text, entries_[file.path]);
        continue;
      }
      Instance& single = instances_.emplace_back(Instance{instantiate(file.text, "_f32"), {}});
      read(file.path, single.text, single.entry);
      Instance& wide = instances_.emplace_back(
          Instance{cat("#if IK_HAS_DOUBLE\n", instantiate(file.text, "_f64"), "#endif\n"), {}});
      read(file.path, wide.text, wide.entry);
    }
  }

  const Entry& at(std::string_view path) const {
    const auto found = entries_.find(path);
    if (found == entries_.end()) throw Error(cat("no device file '", path, "'"));
    return found->second;
  }

  const Entry* provider(std::string_view name) const {
    if (const auto found = names_.find(name); found != names_.end()) return found->second;
    for (const auto& [prefix, entry] : prefixes_) {
      if (name.starts_with(prefix)) return entry;
    }
    return nullptr;
  }

  void add(const Entry& entry, std::vector<const Entry*>& seen, std::string& out) const {
    if (std::find(seen.begin(), seen.end(), &entry) != seen.end()) return;
    seen.push_back(&entry);
    for (const std::string& path : entry.includes) add(at(path), seen, out);
    add_named(entry.text, seen, out);
    out += entry.text;
  }

  void add_named(std::string_view text, std::vector<const Entry*>& seen, std::string& out) const {
    for (std::size_t at = 0; at < text.size();) {
      std::size_t end = at;
      while (end < text.size() && is_word(text[end])) ++end;
      if (end > at) {
        if (const Entry* entry = provider(text.substr(at, end - at))) add(*entry, seen, out);
      } else if (text.substr(at, 2) == "//") {
        end = text.find('\n', at);
      }
      at = std::max(end, at + 1);
    }
  }

 private:
  struct Instance {
    std::string text;
    Entry entry;
  };

  void read(std::string_view path, std::string_view text, Entry& entry) {
    while (!text.empty()) read_line(path, take_until(text, '\n'), entry);
  }

  void read_line(std::string_view path, std::string_view line, Entry& entry) {
    constexpr std::string_view provides = "// provides:", include = "#include \"";
    if (line.starts_with(provides)) {
      for (line.remove_prefix(provides.size()); !line.empty();) {
        const std::string_view name = take_until(line, ' ');
        if (name.ends_with('*')) {
          prefixes_.emplace_back(name.substr(0, name.size() - 1), &entry);
        } else if (!name.empty()) {
          names_[name] = &entry;
        }
      }
    } else if (line.starts_with(include)) {
      line.remove_prefix(include.size());
      entry.includes.push_back(resolve(path, take_until(line, '"')));
    } else if (line != "#pragma once") {
      (entry.text += line) += '\n';
    }
  }

  std::map<std::string_view, Entry> entries_;
  std::deque<Instance> instances_;
  std::unordered_map<std::string_view, const Entry*> names_;
  std::vector<std::pair<std::string_view, const Entry*>> prefixes_;
};

const Library& library() {
  static const auto* const instance = new Library;
  return *instance;
}

}  // namespace

const std::string& device_text(std::string_view path) { return library().at(path).text; }

bool library_provides(std::string_view name) { return library().provider(name) != nullptr; }

std::string with_library(std::string_view text, const Target& target, Math math) {
  std::string out;
  const auto define = [&](std::string_view name, bool value) {
    out += cat("#define ", name, " ", int(value), "\n");
  };
  define("IK_CPU", target.kind == DeviceKind::cpu);
  define("IK_OPENCL", target.kind == DeviceKind::opencl);
  define("IK_CUDA", target.kind == DeviceKind::cuda);
  define("IK_NVIDIA", target.has_ptx());
  define("IK_HAS_DOUBLE", target.has_double);
  define("IK_CHECKED", target.checked);
  define("IK_NATIVE_MATH", math == Math::native);
  std::vector<const Entry*> seen;
  library().add(library().at("prelude/base.h"), seen, out);
  library().add_named(text, seen, out);
  return out += text;
}

}  // namespace isokern::language
