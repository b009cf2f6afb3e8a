#include "language/program.hpp"

#include "core/text.hpp"
#include "language/breach.hpp"
#include "language/item_loops.hpp"
#include "language/library.hpp"
#include "language/meaning.hpp"
#include "language/memory_needs.hpp"
#include "language/range_guard.hpp"
#include "language/rewrite.hpp"
#include "language/uses.hpp"
#include "language/words.hpp"

namespace isokern::language {
namespace {

using Kind = WholeParameter::Kind;

class EntryWriter {
 public:
  EntryWriter(const Unit& unit, Draft& draft, const FunctionOutline& outline,
              const CallGraph::Function& function, WholeKernel& kernel)
      : unit_(unit), draft_(draft), t_(draft.t), outline_(outline), function_(function), kernel_(kernel) {
    for (const Range range : t_.arguments(outline.parameters)) {
      if (t_[range.begin] != "void" || range.end > range.begin + 1) read_parameter(range);
    }
    for (std::size_t k = outline.begin; k < outline.body; ++k) {
      if (t_[k] == "reqd_work_group_size" && t_[k + 1] == "(") read_required_group(k + 1);
    }
    kernel.takes_local |= unit.is_cuda_text() && function.sees_group && unit.has_dynamic_shared;
    kernel.sees_group |= function.sees_group || kernel.takes_local;
    kernel.cost = function.cost;
  }

  /// What to add after the user's text.
  std::string write(bool in_loops) { return unit_.target.has_threads() ? for_gpu() : for_cpu(in_loops); }

 private:
  void read_parameter(Range range) {
    const Declaration declared = unit_.outline.read_declaration(t_, range.begin);
    const Type& type = declared.type;
    const Token& first = t_[range.begin];
    if (declared.name == none || declared.end != range.end || type.is_reference) {
      unit_.fail(first, "a kernel's parameter is a type and a name, such as 'const float *x' or 'int k'");
    }
    const std::string& name = t_[declared.name].text;
    const int depth = type.pointers + (type.count > 0);
    if (kernel_.parameters.size() == limit::arguments)
      unit_.fail(first, cat("a kernel has at most ", limit::arguments, " parameters"));
    if (!type.is_known) unit_.fail(first, cat("the type of '", name, "' is unknown"));
    if (depth > 1) unit_.fail(first, cat("'", name, "' must be a value or a pointer to values"));
    if (depth == 0 && !type.dtype)
      unit_.fail(first, cat("'", name, "' must be a number, a vector or a plain struct of those"));
    if (depth == 1 && type.space == Space::unstated && !unit_.is_cuda_text()) {
      unit_.fail(first, cat("'", name, "' must point to __global, __constant or __local memory"));
    }
    const Kind kind = depth == 0 ? Kind::value : type.space == Space::local ? Kind::local : Kind::array;
    kernel_.parameters.push_back({name, kind, type.dtype, type.is_const});
    kernel_.takes_local |= kind == Kind::local;
    declarations_.push_back({declared, range});
  }

  void read_required_group(std::size_t open) {
    const std::vector<Range> sizes = t_.arguments(open);
    for (std::size_t d = 0; d < 3; ++d) {
      const Range range = sizes.size() == 3 ? sizes[d] : Range{};
      kernel_.required_group[d] =
          evaluate(std::span(t_.list()).subspan(range.begin, range.end - range.begin)).value_or(0);
      if (kernel_.required_group[d] < 1)
        unit_.fail(t_[open], "reqd_work_group_size needs three positive numbers");
    }
  }

  std::string type_of(std::size_t p) const {
    return draft_.text({declarations_[p].second.begin, declarations_[p].first.name});
  }

  std::string call(const std::vector<std::string>& values) const {
    std::string text = function_.needs_item ? "ik_item_state" : "";
    for (const std::string& value : values) text += cat(text.empty() ? "" : ", ", value);
    return cat(user_name(kernel_.name), "(", text, ");");
  }

  // Where the CPU's loop over the first dimension may end.
  std::string loop_limit() {
    std::set<std::string> integers;
    std::string copies;
    for (std::size_t p = 0; p < kernel_.parameters.size(); ++p) {
      const WholeParameter& parameter = kernel_.parameters[p];
      if (parameter.kind != Kind::value || !parameter.dtype || !parameter.dtype->is_integer()) continue;
      integers.insert(parameter.name);
      copies += cat("const auto ", user_name(parameter.name), " = ik_given", p, "; ");
    }
    const bool may_shorten = !function_.has_barrier && function_.call_sites == 0 && !unit_.target.checked;
    const std::optional<RangeGuard> guard =
        may_shorten ? find_range_guard(unit_, outline_, integers) : std::nullopt;
    if (!guard) return "ik_no_limit";
    const std::string bound = draft_.text(guard->bound);
    draft_.wrap(guard->test, "(IK_WIDE_LAUNCH ? ", guard->in_range ? " : true)" : " : false)");
    return cat("[=] { ", copies, "return ik_limit(", code_name(guard->index), "() + (", bound, ")); }()");
  }

  std::string for_cpu(bool in_loops) {
    std::string reads;
    std::vector<std::string> values;
    std::size_t slot = 3;
    const auto next = [&](std::string_view type) {
      return cat("ik_argument<", type, ">(ik_arg, ", slot++, ")");
    };
    for (std::size_t p = 0; p < kernel_.parameters.size(); ++p) {
      const Kind kind = kernel_.parameters[p].kind;
      const std::string name = cat("ik_given", p);
      reads += cat("  const auto ", name, " = ",
                   next(kind == Kind::value   ? type_of(p)
                        : kind == Kind::array ? "char*"
                                              : "long"));
      if (kind == Kind::array) {
        reads += cat(" + ", next("long"));
        const std::string length = next("long");
        if (unit_.target.checked)
          reads += cat(";\n  ik_check_note(", name, ", ", length, ", ", p, ", \"", kernel_.parameters[p].name,
                       "\")");
      }
      reads += ";\n";
      values.push_back(
          kind == Kind::value
              ? name
              : cat("ik_address{", kind == Kind::local ? "ik_item_state.shared + " : "", name, "}"));
    }
    if (in_loops) {
      std::string given;
      for (const std::string& value : values) given += ", " + value;
      return cat("IK_ENTRY(", kernel_.entry, ") {\n", reads,
                 "  ik_run_loops(ik_arg, begin, end, [=](const auto ik_caller, const ik_work_item "
                 "ik_item_state) IK_INLINED {\n    ",
                 ItemLoops::name_of(kernel_.name), "(ik_caller", given, ");\n  });\n}\n");
    }
    return cat("IK_ENTRY(", kernel_.entry, ") {\n", reads, "  ik_run_tiles<",
               function_.has_barrier ? "true" : "false", ">(ik_arg, begin, end, ", loop_limit(),
               ", [=](const ik_work_item ik_item_state) __attribute__((always_inline)) {\n    "
               "ik_note_item(ik_item_state); ",
               call(values), "\n  });\n}\n");
  }

  std::string for_gpu() {
    const bool opencl = unit_.to_opencl();
    std::string head = cat(opencl ? "__kernel" : "extern \"C\" __global__", " void ", kernel_.entry,
                           "(const ik_launch ik_given_launch",
                           opencl && kernel_.takes_local ? ", __local long16* ik_shared" : "",
                           unit_.has_globals() ? ", IK_GLOBAL char* ik_given_globals" : "");
    std::vector<std::string> values;
    for (std::size_t p = 0; p < kernel_.parameters.size(); ++p) {
      const WholeParameter& parameter = kernel_.parameters[p];
      const std::string name = cat("ik_given", p);
      if (parameter.kind == Kind::value) {
        head += cat(", ", parameter.dtype == bool_ ? "uchar " : type_of(p), name);
        values.push_back(name);
        continue;
      }
      const Space space = declarations_[p].first.type.space;
      const char* qualifier = !opencl                    ? ""
                              : space == Space::local    ? "__local "
                              : space == Space::constant ? "__constant "
                                                         : "__global ";
      head += parameter.kind == Kind::local
                  ? cat(", long ", name)
                  : cat(", ", qualifier, "char* ", name, ", long ik_skip", p, ", long ik_bytes", p);
      const std::string address =
          parameter.kind == Kind::local ? cat("ik_item_state.shared + ", name) : cat(name, " + ik_skip", p);
      values.push_back(opencl ? cat("(", qualifier, "void*)(", address, ")")
                              : cat("ik_address{", address, "}"));
    }
    head += ")";
    const std::string start = cat(
        "{ IK_BEGIN_ITEM(", kernel_.takes_local ? "ik_shared" : "0",
        unit_.has_globals() ? ", ik_given_globals) " : ", 0) ", kernel_.sees_group ? "" : "IK_SKIP_PADDING ",
        opencl && unit_.keeps_in_step && function_.has_barrier ? "IK_GIVE_BALLOT " : "",
        unit_.moved_local_bytes && kernel_.sees_group
            ? cat("IK_GIVE_MOVED_MEMORY(", unit_.moved_local_bytes, ") ")
            : "",
        opencl && unit_.uses_exchange && function_.has_barrier
            ? cat("IK_GIVE_EXCHANGE(", unit_.target.shares_stack ? 8192 : 1024, ") ")
            : "");
    if (!opencl || !declares_memory()) return cat(head, " ", start, call(values), " }\n");

    // OpenCL allows local variables in a kernel alone, so this one stays a kernel and is not wrapped in one.
    std::string declarations;
    for (std::size_t p = 0; p < values.size(); ++p) {
      const Declaration& declared = declarations_[p].first;
      const bool is_array = t_[declared.name + 1] == "[";
      declarations += cat(is_array ? cat(type_of(p), "* ", user_name(t_[declared.name].text))
                                   : draft_.text(declarations_[p].second),
                          " = ", values[p], "; ");
    }
    draft_.drop({outline_.begin, outline_.body});
    draft_.set(outline_.name_at, head);
    draft_.set(outline_.body, start + declarations);
    return "";
  }

  bool declares_memory() const {
    for (std::size_t k = outline_.body; k < outline_.end; ++k) {
      for (const Declaration& variable : unit_.outline.read_variables(t_, k)) {
        const Space space = variable.type.space;
        if (variable.type.pointers == 0 && (space == Space::local || space == Space::constant)) return true;
      }
    }
    return false;
  }

  const Unit& unit_;
  Draft& draft_;
  const Tokens& t_;
  const FunctionOutline& outline_;
  const CallGraph::Function& function_;
  WholeKernel& kernel_;
  std::vector<std::pair<Declaration, Range>> declarations_;
};

// Empty if the kernel got its loops. Otherwise why not.
std::string try_loops(ItemLoops& loops, const Unit& unit, const FunctionOutline& kernel,
                      const MemoryNeeds& needs) {
  constexpr std::int64_t most_private_bytes = 2048;  // A group's must fit the stack.
  if (needs.private_bytes > most_private_bytes) return "an item's variables take more than 2 KiB";
  try {
    loops.write(kernel);
    return "";
  } catch (const NoLoops& refusal) {
    return cat(refusal.reason, " (line ", unit.map->line(unit.file()[refusal.at].at), ")");
  }
}

}  // namespace

ProgramTranslation translate_program(const ProgramText& text, const Target& target, Obstacles obstacles) {
  if (target.checked) obstacles[""] = "checked mode is on";
  Unit unit({{"program", text.source}}, text.options, {}, text.math, text.language, target, &text.asked_for);
  const Syntax syntax(unit, {});
  std::map<std::string, std::vector<bool>> writes;
  std::map<std::string, std::string> breaches = {{"", find_breach(syntax, unit)}};
  for (const Routine& routine : syntax.routines) {
    if (!routine.is_kernel || !routine.body) continue;
    breaches[routine.name] = find_breach(syntax, unit, routine.name);
    for (const Variable* parameter : routine.parameters)
      writes[routine.name].push_back(parameter->type.is_address() && writes_through(syntax, *parameter));
  }
  std::map<std::string, MemoryNeeds> needs = memory_needs(syntax, unit);
  const bool wants_loops = !target.has_threads() && !obstacles.contains("");
  const std::size_t shared_stores = wants_loops ? Meetings(syntax, unit).shared_stores() : 0;
  const bool has_arrays = has_private_arrays(syntax);
  pin_meaning(syntax, unit, {}, true, wants_loops);
  const CallGraph graph(unit);
  Draft draft(unit.file());
  rewrite_file(draft, unit, graph, true);
  ProgramTranslation result{.globals = unit.globals,
                            .math = unit.math,
                            .has_ambient_item = graph.has_ambient_item,
                            .has_private_arrays = has_arrays,
                            .source_map = unit.map};
  std::optional<ItemLoops> loops;
  if (wants_loops && (shared_stores > 0 || std::ranges::any_of(unit.file().list(), is_meeting_function))) {
    if (loops.emplace(unit, graph, draft).meetings().shared_stores() != shared_stores)
      return translate_program(text, target, {{"", "a store to volatile memory is no plain one"}});
  }
  const auto kernel_count = std::ranges::count_if(unit.outline.functions, &FunctionOutline::is_kernel);
  std::string entries;
  for (const FunctionOutline& function : unit.outline.functions) {
    if (!function.is_kernel || function.body == none || function.begin != function.specifiers) continue;
    const CallGraph::Function& facts = graph.at(function.name);
    if (facts.definitions > 1) unit.fail(unit.file()[function.name_at], "a kernel's name must be its own");
    WholeKernel kernel{.name = function.name, .entry = "ik_kernel_" + function.name};
    kernel.breach = breaches.contains(function.name) ? breaches[function.name] : breaches[""];
    kernel.local_bytes = needs[function.name].local_bytes;
    kernel.private_bytes = needs[function.name].private_bytes;
    if (target.shares_stack && kernel.private_bytes > 0)
      kernel.most_items = stack_bytes / kernel.private_bytes;
    const bool shares_stores = loops && loops->shares_stores(function);
    const bool meets = !target.has_threads() && (facts.has_barrier || shares_stores);
    std::string& obstacle = obstacles[wants_loops ? function.name : ""];
    if (meets && loops && obstacle.empty())
      obstacle = try_loops(*loops, unit, function, needs[function.name]);
    if (shares_stores && !obstacle.empty()) return translate_program(text, target, {{"", obstacle}});
    const bool in_loops = meets && loops && obstacle.empty();
    kernel.sees_group = meets;
    result.has_loops |= in_loops;
    if (meets) {
      entries += cat("// Kernel '", function.name, "' runs its items ",
                     in_loops ? "in loops between barriers" : "as fibers, because " + obstacle, ".\n");
    }
    const std::string entry = EntryWriter(unit, draft, function, facts, kernel).write(in_loops);
    (in_loops && kernel_count > 1 ? kernel.own_entry : entries) += entry;
    const std::vector<bool>& written = writes[function.name];
    for (std::size_t p = 0; p < kernel.parameters.size(); ++p) {
      WholeParameter& parameter = kernel.parameters[p];
      parameter.written = p < written.size() ? written[p] : !parameter.is_const;
      if (parameter.dtype) unit.need(*parameter.dtype);
    }
    result.kernels.push_back(std::move(kernel));
  }
  const std::string body = draft.emit({0, unit.file().size()}, *unit.map);
  result.text = cat(unit.prologue(), body, unit.epilogue());
  result.entries = std::move(entries);
  return result;
}

std::string program_source(const ProgramTranslation& translation, const Target& target, bool wide,
                           const WholeKernel* alone) {
  return cat("#define IK_WIDE_LAUNCH ", int(wide), "\n#define IK_AMBIENT_ITEM ",
             int(translation.has_ambient_item), "\n#define IK_HAS_PRIVATE_ARRAYS ",
             int(translation.has_private_arrays), "\n",
             with_library(translation.text + (alone ? alone->own_entry : translation.entries), target,
                          translation.math));
}

}  // namespace isokern::language
