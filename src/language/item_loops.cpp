#include "language/item_loops.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "language/loop_writer.hpp"

namespace isokern::language {

ItemLoops::ItemLoops(const Unit& unit, const CallGraph& graph, Draft& draft)
    : unit_(unit), graph_(graph), draft_(draft), syntax_(unit, {}), meetings_(syntax_, unit) {}

const Routine* ItemLoops::routine_of(const FunctionOutline& function) const {
  const auto found = std::ranges::find_if(syntax_.routines, [&](const Routine& routine) {
    return routine.body && routine.body->range.begin == function.body;
  });
  return found == syntax_.routines.end() ? nullptr : &*found;
}

bool ItemLoops::shares_stores(const FunctionOutline& kernel) const {
  return meetings_.storing_routines.contains(routine_of(kernel));
}

void ItemLoops::write(const FunctionOutline& kernel) {
  if (graph_.has_ambient_item) throw NoLoops{kernel.name_at, "a method or an operator asks which item it is"};
  const Tokens& t = unit_.file();
  for (std::size_t k = 0; k < t.size(); ++k) {
    if (t[k] == "~" && t[k + 1].is_word() && t[k + 2] == "(" && t[t.after(k + 2)].in("{ noexcept"))
      throw NoLoops{k, "there is a destructor"};
  }
  if (!variation_) variation_.emplace(syntax_, meetings_, true);
  std::vector<const Routine*> wanted = {routine_of(kernel)};
  if (!wanted[0] || !variation_->is_settled) throw NoLoops{kernel.name_at, "this text cannot be followed"};

  std::map<const Routine*, std::string> texts;
  while (!wanted.empty()) {
    const Routine& routine = *wanted.back();
    wanted.pop_back();
    if (written_.contains(&routine) || texts.contains(&routine)) continue;
    const std::size_t body = routine.body->range.begin;
    const auto outline = std::ranges::find(unit_.outline.functions, body, &FunctionOutline::body);
    if (outline == unit_.outline.functions.end() || graph_.at(outline->name).is_recursive)
      throw NoLoops{body, "items meet in a method or in recursion"};
    if (routine.result.is_reference) throw NoLoops{body, "items meet in a function that gives a reference"};
    const LoopWriter::Context context{unit_, graph_, syntax_, meetings_, *variation_, *outline, routine};
    // The first writing finds the variables that live from one loop to another.
    LoopWriter trial(context, draft_, nullptr);
    trial.write();
    texts[&routine] = LoopWriter(context, draft_, &trial).write();
    wanted.insert(wanted.end(), trial.callees.begin(), trial.callees.end());
  }
  for (const auto& [routine, text] : texts) {
    draft_.wrap({routine->body->range.end - 1, routine->body->range.end}, "", text);
    written_.insert(routine);
  }
}

}  // namespace isokern::language
