#include "language/edits.hpp"

#include <algorithm>
#include <cstdlib>

#include "language/unit.hpp"

namespace isokern::language {

void Edits::replace(std::size_t piece, Range range, std::string pattern, std::vector<Range> parts) {
  std::vector<Change>& here = changes_[{piece, range.begin}];
  const auto place = std::partition_point(here.begin(), here.end(),
                                          [&](const Change& other) { return other.end <= range.end; });
  here.insert(place, {range.end, std::move(pattern), std::move(parts)});
}

bool Edits::apply(Unit& unit) {
  if (changes_.empty()) return false;
  for (std::size_t piece = 0; piece < unit.pieces.size(); ++piece) {
    const Tokens& t = unit.pieces[piece];
    // Some of the user's tokens, or else text of ours that stands for the one at `range.begin`.
    struct Step {
      Range range;
      std::string text;
    };
    std::vector<Step> steps = {{{0, t.size()}, ""}};
    std::vector<Token> out;
    while (!steps.empty()) {
      const Step step = std::move(steps.back());
      steps.pop_back();
      for (Token& token : builtin_tokens(step.text, t[step.range.begin].at)) out.push_back(std::move(token));
      for (std::size_t k = step.range.begin; k < step.range.end; ++k) {
        const auto found = changes_.find({piece, k});
        const auto fits = [&](const Change& change) { return change.end <= step.range.end; };
        if (found == changes_.end() || found->second.empty() || !fits(found->second.front())) {
          out.push_back(t[k]);
          continue;
        }
        const auto longest = std::partition_point(found->second.begin(), found->second.end(), fits) - 1;
        const Change change = std::move(*longest);
        found->second.erase(longest);
        steps.push_back({{change.end, step.range.end}, ""});
        for (std::string rest = change.pattern;;) {
          const std::size_t dollar = rest.rfind('$');
          char* tail = rest.data();
          const std::size_t part = dollar == none ? 0 : std::strtoul(&rest[dollar + 1], &tail, 10);
          steps.push_back({{k, k}, tail});
          if (dollar == none) break;
          steps.push_back({change.parts[part], ""});
          rest.resize(dollar);
        }
        break;
      }
    }
    unit.pieces[piece] = Tokens(std::move(out), *unit.map, none);
  }
  changes_.clear();
  unit.outline.read_file_scope(unit.file());
  return true;
}

}  // namespace isokern::language
