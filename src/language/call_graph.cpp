#include "language/call_graph.hpp"

#include <algorithm>

#include "language/words.hpp"

namespace isokern::language {
namespace {

constexpr std::size_t most = std::size_t(1) << 32;
constexpr std::size_t assumed_trips = 16;

std::size_t statement_end(const Tokens& t, std::size_t k, std::size_t end) {
  // Bounded, since a run of loop heads without bodies would make this quadratic.
  for (std::size_t steps = 0; k < end && steps < 256 && !t[k].in("; {") && !t[k].closes(); ++steps)
    k = t.after(k);
  return t.after(k);
}

// A CPU loop only vectorises if all is inlined. A GPU compiler takes seconds over copies of a big function.
bool is_worth_inlining(const CallGraph::Function& function, const Target& target) {
  const std::size_t copies = function.size * function.call_sites;
  if (function.call_sites < 2 || function.needs_item) return true;
  return !target.has_threads() ? copies < 100'000 : function.size < 150 || copies < 2'000;
}

}  // namespace

bool is_warp_function(const Token& word) {
  return word.in("ik_shuffle ik_ballot ik_fold_lanes ik_warp_sync");
}

bool is_meeting_function(const Token& word) {
  return word.in("barrier work_group_barrier wait_group_events ik_count_group") || is_warp_function(word);
}

bool is_work_item_function(const Token& word) {
  return is_meeting_function(word) ||
         word.in(
             "get_work_dim get_global_id get_global_size get_global_offset get_local_id get_local_size "
             "get_group_id get_num_groups async_work_group_copy ik_exchange");
}

CallGraph::CallGraph(const Unit& unit) {
  std::map<std::string, std::vector<Range>> bodies;
  for (const FunctionOutline& function : unit.outline.functions) {
    functions_[function.name].definitions += function.body != none;
    functions_[function.name].is_template |= function.begin != function.specifiers;
    std::vector<Range>& ranges = bodies[function.name];
    if (function.body != none) ranges.push_back({function.body, function.end});
  }
  const auto for_each_call = [&](const Tokens& t, Range range, const auto& visit) {
    for (std::size_t k = range.begin; k < range.end; ++k) {
      if (callee(t, k)) visit(t[k].text);
    }
  };
  std::map<std::string, std::vector<std::string>> callers;
  std::map<std::string, std::size_t> waiting;
  std::vector<std::string> ready;
  for (const auto& entry : bodies) {
    for (const Range range : entry.second) {
      for_each_call(unit.file(), range, [&](const std::string& called) {
        ++functions_[called].call_sites;
        if (called == entry.first && entry.second.size() > 1) return;  // One overload calls another.
        callers[called].push_back(entry.first);
        ++waiting[entry.first];
      });
    }
    if (waiting[entry.first] == 0) ready.push_back(entry.first);
  }
  for (std::size_t k = 1; k < unit.pieces.size(); ++k) {
    for_each_call(unit.pieces[k], {0, unit.pieces[k].size()},
                  [&](const std::string& called) { ++functions_[called].call_sites; });
  }
  const auto settle = [&](const std::string& name) {
    Function& function = functions_[name];
    for (const Range range : bodies[name]) {
      const Function body = measure(unit.file(), range);
      function.cost = std::max(function.cost, body.cost);
      function.size = std::max(function.size, body.size);
      function.needs_item |= body.needs_item;
      function.has_barrier |= body.has_barrier;
      function.sees_group |= body.sees_group;
    }
    function.is_inlined = is_worth_inlining(function, unit.target);
  };
  while (!ready.empty()) {  // Callees come before their callers.
    const std::string name = std::move(ready.back());
    ready.pop_back();
    settle(name);
    functions_[name].is_recursive = false;
    for (const std::string& caller : callers[name]) {
      if (--waiting[caller] == 0) ready.push_back(caller);
    }
  }
  // What is left calls itself or one that does. Each passes what it needs on to its callers.
  for (auto& [name, function] : functions_) {
    if (!function.is_recursive) continue;
    settle(name);
    ready.push_back(name);
  }
  for (const std::string& name : ready)
    functions_[name].cost = std::min(most, functions_[name].cost * assumed_trips);
  while (!ready.empty()) {
    const std::string name = std::move(ready.back());
    ready.pop_back();
    Function& function = functions_[name];
    function.sees_group |= function.needs_item;
    for (const std::string& caller : callers[name]) {
      Function& other = functions_[caller];
      if (function.needs_item > other.needs_item || function.has_barrier > other.has_barrier)
        ready.push_back(caller);
      other.needs_item |= function.needs_item;
      other.has_barrier |= function.has_barrier;
    }
  }
  if (!unit.to_opencl()) settle_methods(unit);
}

// Calls of methods and operators, and those through pointers, are not traced, so each kernel is taken to make
// them all.
void CallGraph::settle_methods(const Unit& unit) {
  const Tokens& t = unit.file();
  Function methods;
  std::size_t begin = 0;
  const auto add = [&](std::size_t end) {
    const Function part = measure(t, {begin, end});
    methods.needs_item |= part.needs_item;
    methods.has_barrier |= part.has_barrier;
    methods.sees_group |= part.sees_group;
  };
  std::map<std::string, bool> is_pointed_to;
  for (std::size_t k = 0; unit.is_cuda_text() && k < t.size(); ++k) {
    const Function* named = find(t[k]);
    if (!named || !named->needs_item || callee(t, k) || t[k - 1].in(". ->")) continue;
    // Any other use shows a variable of that name.
    is_pointed_to.emplace(t[k].text, true).first->second &=
        t[k - 1].in("< , ( & = ? : {") && t[after_name(t, k)].in("> >> , ) ; : }");
  }
  for (const FunctionOutline& function : unit.outline.functions) {
    if (!t[function.name_at].is_word() || (is_pointed_to[function.name] && !function.is_kernel)) {
      functions_[function.name].needs_item = false;
      continue;
    }
    add(function.begin);
    begin = function.end;
  }
  add(t.size());
  has_ambient_item = methods.needs_item;
  for (const FunctionOutline& function : unit.outline.functions) {
    if (!function.is_kernel || !has_ambient_item) continue;
    Function& kernel = functions_[function.name];
    kernel.has_barrier |= methods.has_barrier;
    kernel.sees_group |= methods.sees_group;
  }
}

const CallGraph::Function* CallGraph::find(const Token& word) const {
  if (!word.is_word() || word.builtin) return nullptr;
  const auto found = functions_.find(word.text);
  return found == functions_.end() ? nullptr : &found->second;
}

std::size_t CallGraph::after_name(const Tokens& t, std::size_t k) const {
  const Function* named = t[k + 1] == "<" ? find(t[k]) : nullptr;
  const std::size_t close = named && named->is_template ? angle_end(t, k + 1) : none;
  return (close == none ? k : close) + 1;
}

const CallGraph::Function* CallGraph::callee(const Tokens& t, std::size_t k) const {
  return t[after_name(t, k)] == "(" && !t[k - 1].in(". ->") ? find(t[k]) : nullptr;
}

CallGraph::Function CallGraph::measure(const Tokens& t, Range range) const {
  Function total;
  std::vector<std::size_t> loop_ends;
  for (std::size_t k = range.begin; k < range.end; ++k) {
    while (!loop_ends.empty() && loop_ends.back() <= k) loop_ends.pop_back();
    const Token& token = t[k];
    std::size_t cost = 0, size = 0;
    if (token.kind == Token::Kind::symbol) {
      cost = size = token.in("/ % /= %=") ? 4 : !token.in("( ) ] { } , ; . : =");
    } else if (token.in("for while do")) {
      loop_ends.push_back(statement_end(t, k + 1, range.end));
    } else if (const Function* called = callee(t, k)) {
      cost = called->cost;
      size = called->is_inlined ? called->size : 5;
      total.needs_item |= called->needs_item;
      total.has_barrier |= called->has_barrier;
      total.sees_group |= called->sees_group;
    } else if (token.is_word() && t[k + 1] == "(" && !is_keyword(token.text)) {
      cost = size = builtin_cost(token.text);
      total.needs_item |= is_work_item_function(token);
      total.has_barrier |= is_meeting_function(token);
    }
    total.needs_item |= token == "ik_item_state";
    total.sees_group |=
        total.has_barrier || (token.is_word() && token.in("__local get_local_id get_group_id"));
    for (std::size_t depth = 0; depth < std::min<std::size_t>(loop_ends.size(), 3); ++depth)
      cost *= assumed_trips;
    total.cost = std::min(most, total.cost + cost);
    total.size = std::min(most, total.size + size);
  }
  return total;
}

}  // namespace isokern::language
