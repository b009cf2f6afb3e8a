#include "codegen/glue.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace isokern::codegen {
namespace {

using Source = Binding::Source;

std::vector<std::string> listed(std::string_view names) {
  std::vector<std::string> all;
  for (std::size_t at = 0; at < names.size(); at += all.back().size() + 2)
    all.emplace_back(names.substr(at, names.find(',', at) - at));
  return all;
}

// One operand, with the spellings that the generated text uses for it.
struct Operand : Binding {
  std::size_t number;
  DType dtype;
  std::string type;
  bool written;

  std::string field() const { return cat("x", number); }
  std::string position() const { return cat("p.at", strides); }
  std::string index() const { return cat("(a->v.offset", number, " + ", position(), ")"); }
  std::string memory() const { return cat("a->p", number, "[", position(), "]"); }
  std::string key() const { return cat("a->v.key", number); }
  bool in_memory() const { return source == Source::item || source == Source::pointer; }
  bool holds_item() const { return has_place() && same_as == none; }
};

class GlueWriter {
 public:
  GlueWriter(const Translation& translation, const Form& form, const Target& target)
      : form_(form), cpu_(!target.has_threads()) {
    for (std::size_t k = 0; k < form.bindings.size(); ++k) {
      const bool is_index = k == translation.parameters.size();
      const DType dtype = is_index ? int64 : translation.parameters[k].dtype;
      const bool written = !is_index && translation.parameters[k].written;
      operands_.push_back({form.bindings[k], k, dtype, code_name(dtype), written});
      if (form.bindings[k].same_as != Binding::none) operands_[form.bindings[k].same_as].written |= written;
    }
  }

  std::string write() const {
    return cat(define("IK_RANK", form_.rank), define("IK_FAST", form_.fast), define("IK_RUN", form_.run),
               define("IK_HAS_INT_SIZES", form_.has_int_sizes), "typedef ",
               form_.has_int_sizes ? "int" : "long", " ik_size;\n", arguments(), binder(), places(), items(),
               cpu_ ? stages() : runs());
  }

 private:
  template <class Line>
  std::string each(const Line& line) const {
    std::string out;
    for (const Operand& operand : operands_) out += line(operand);
    return out;
  }

  // The host lays out the same fields in primitives/iteration.cpp.
  std::string arguments() const {
    const std::string words = each([](const Operand& x) {
      return cat(x.source >= Source::pointer ? cat("  long offset", x.number, ";\n") : "",
                 x.source == Source::pointer ? cat("  long length", x.number, ";\n") : "",
                 x.source == Source::draw ? cat("  ulong key", x.number, "[", draw_key_words, "];\n") : "");
    });
    const std::string scalars = each([](const Operand& x) {
      return x.source == Source::scalar
                 ? cat("  ", x.dtype == bool_ ? "uchar" : x.type, " s", x.number, ";\n")
                 : "";
    });
    const std::string pointers = each([](const Operand& x) {
      return x.in_memory() ? cat("  IK_GLOBAL ", x.type, "* p", x.number, ";\n") : "";
    });
    return cat("typedef struct {\n  long ", form_.names.numbers, ", n, extent[IK_RANK]",
               form_.has_int_sizes ? ", inverse[IK_RANK];\n" : ";\n",
               form_.stride_sets ? cat("  long stride[", form_.stride_sets, "][IK_RANK];\n") : "", words,
               scalars, "} ik_values;\ntypedef struct {\n  ik_values v;\n", pointers, "} ik_args;\n");
  }

  std::string binder() const {
    const auto buffer = [&](int k) {
      return cpu_ ? cat("(*(char* const*)ik_arg[", k + 1, "])") : cat("ik_buffer", k);
    };
    std::string out = cat("#define IK_PARAMETERS ", form_.values_in_memory ? "IK_GLOBAL const ik_values* ik_v"
                                                                           : "const ik_values ik_v");
    for (int k = 0; k < form_.buffers; ++k) out += cat(", IK_GLOBAL char* ik_buffer", k);
    std::vector<std::string> extras = listed(form_.names.buffers);
    for (int k = 0; k < form_.names.results; ++k)
      extras.insert(extras.end(), {cat("result", k), cat("mirror", k)});
    for (int k = 0; k < std::ssize(extras); ++k)
      out += cpu_ ? cat("\n#define ik_extra_", extras[k], " ", buffer(form_.buffers + k))
                  : cat(", IK_GLOBAL char* ik_extra_", extras[k]);
    out += "\n#define IK_EXTRA(type, name) ((IK_GLOBAL type*)ik_extra_##name)\n";
    out += cat("#define IK_BIND(a) \\\n  ik_args ik_bound; \\\n",
               cpu_ ? "  __builtin_memcpy(&ik_bound.v, ik_arg[0], sizeof ik_bound.v); \\\n"
               : form_.values_in_memory ? "  ik_bound.v = *ik_v; \\\n"
                                        : "  ik_bound.v = ik_v; \\\n");
    out += each([&](const Operand& x) {
      if (!x.in_memory()) return std::string();
      return cat("  ik_bound.p", x.number, " = (IK_GLOBAL ", x.type, "*)(", buffer(x.buffer),
                 " + ik_bound.v.offset", x.number, "); \\\n",
                 x.dtype.size() == 1 ? cat("  IK_SETTLE(ik_bound.p", x.number, "); \\\n") : "");
    });
    return out + "  const ik_args* const a = &ik_bound\n";
  }

  std::string places() const {
    std::string fields, steps;
    for (int set = 0; set < form_.stride_sets; ++set) {
      const auto user = std::find_if(operands_.begin(), operands_.end(),
                                     [&](const Operand& x) { return x.has_place() && x.strides == set; });
      std::string known = user->step == Binding::Step::one    ? "d == IK_FAST ? 1 : "
                          : user->step == Binding::Step::zero ? "d == IK_FAST ? 0 : "
                                                              : "";
      for (int back = 0; back < Form::stated_dimensions && !form_.known_strides.empty(); ++back) {
        const std::int8_t* const own = &form_.known_strides[std::size_t(Form::stated_dimensions) * set];
        if (own[back] == Form::unknown) continue;
        const std::string suits = back ? "" : cat(" && IK_STATES(", int(own[0]), ", ", int(own[1]), ")");
        known += cat("d == IK_FAST - ", back, suits, " ? ", int(own[back]), " : ");
      }
      fields += cat("ik_size at", set, "; ");
      steps += cat("  p.at", set, " += count * (", known, "(ik_size)a->v.stride[", set, "][d]);\n");
    }
    return cat(form_.known_strides.empty() ? "" : device_text("map/cpu_strides.h"), "typedef struct { ",
               fields.empty() ? "long none; " : fields, "} ik_place;\n",
               "IK_FN ik_place ik_origin(void) { ik_place p = {0}; return p; }\n",
               "IK_FN ik_place ik_step(const ik_args* a, ik_place p, int d, ik_size count) {\n", steps,
               "  return p;\n}\n");
  }

  static std::string load(const Operand& x, std::string_view to) {
    if (x.source != Source::draw)
      return cat("  ", to, x.field(), " = ", x.source == Source::item ? x.memory() : x.index(), ";\n");
    return cat("  ", to, x.field(), " = ik_draw", x.number, "(a, ", x.index(), ");\n");
  }

  static std::string store(const Operand& x, std::string_view from) {
    return x.holds_item() && x.written ? cat("  ", x.memory(), " = ", from, x.field(), ";\n") : "";
  }

  // A written item is loaded too, since the write may be conditional. Compilers drop the load if it is not.
  std::string items() const {
    const std::string fields =
        each([](const Operand& x) { return x.holds_item() ? cat(x.type, " ", x.field(), "; ") : ""; });
    const std::string draws = each([](const Operand& x) {
      if (x.source != Source::draw) return std::string();
      return cat("IK_FN ", x.type, " ik_draw", x.number, "(const ik_args* a, ulong index) {\n  ", x.type,
                 " block[", x.draw->group, "];\n  ", x.draw->name, "(", x.key(), ", index / ", x.draw->group,
                 ", block);\n  ", x.type, " item = block[0];\n  IK_UNROLL for (int k = 1; k < ",
                 x.draw->group, "; ++k) item = index % ", x.draw->group,
                 " == k ? block[k] : item;\n  return item;\n}\n");
    });
    return cat("typedef struct { ", fields.empty() ? "char none; " : fields, "} ik_items;\n", draws,
               "IK_FN ik_items ik_load(const ik_args* a, ik_place p) {\n  ik_items x;\n",
               each([](const Operand& x) { return x.holds_item() ? load(x, "x.") : ""; }), "  return x;\n}\n",
               "IK_FN void ik_store(const ik_args* a, ik_place p, const ik_items* x) {\n",
               each([](const Operand& x) { return store(x, "x->"); }), "}\n");
  }

  std::string runs() const {
    constexpr std::string_view each_item = "  IK_UNROLL for (int k = 0; k < IK_RUN; ++k)";
    std::string types, wide_loads, wide_stores, loads, stores;
    for (const Operand& x : operands_) {
      if (!x.holds_item()) continue;
      const std::string run = cat("run", x.number), type = cat("ik_", run);
      if (!x.aligned) {
        loads += "  " + load(x, "x[k].");
        stores += x.written ? "  " + store(x, "x[k].") : "";
        continue;
      }
      const std::string whole = cat("*(IK_GLOBAL ", type, "*)&", x.memory());
      types += cat("typedef struct __attribute__((aligned(", run_alignment(x.dtype.size(), form_.run),
                   "))) { ", x.type, " item[IK_RUN]; } ", type, ";\n");
      wide_loads += x.source == Source::item
                        ? cat("  const ", type, " ", run, " = ", whole, ";\n")
                        : cat("  ", type, " ", run, ";\n  IK_UNROLL for (int k = 0; k < IK_RUN / ",
                              x.draw->group, "; ++k) ", x.draw->name, "(", x.key(), ", (ulong)", x.index(),
                              " / ", x.draw->group, " + k, ", run, ".item + k * ", x.draw->group, ");\n");
      loads += cat("    x[k].", x.field(), " = ", run, ".item[k];\n");
      if (x.written) {
        wide_stores += cat("  ", type, " ", run, ";\n", each_item, " ", run, ".item[k] = x[k].", x.field(),
                           ";\n  ", whole, " = ", run, ";\n");
      }
    }
    constexpr std::string_view advance = "    p = ik_step(a, p, IK_RANK - 1, 1);\n  }\n}\n";
    return cat(types, "IK_FN void ik_load_run(const ik_args* a, ik_place p, ik_items* x) {\n", wide_loads,
               each_item, " {\n", loads, advance,
               "IK_FN void ik_store_run(const ik_args* a, ik_place p, const ik_items* x) {\n", wide_stores,
               each_item, " {\n", stores, advance);
  }

  std::string stages() const {
    std::string fields, fills, repeated, tiles, loads, fetches;
    for (const Operand& x : operands_) {
      if (!x.holds_item()) continue;
      const std::string staged = "s->" + x.field(), skip = cat("s->skip", x.number);
      if (x.step == Binding::Step::across) {
        // The padding keeps a column's items in different cache sets.
        fields += cat("alignas(64) ", x.type, " ", x.field(), "[IK_RUN][IK_RUN + ",
                      std::max<std::size_t>(1, 64 / x.dtype.size()), "]; ");
        tiles += cat("  ik_transpose(", staged, ", &", x.memory(), ", a->v.stride[", x.strides,
                     "][IK_FAST], width, height);\n");
        loads += cat("  x.", x.field(), " = ", staged, "[s->row][j];\n");
      } else if (x.source == Source::draw && x.step == Binding::Step::one) {
        const int group = x.draw->group;
        fields += cat(x.type, " ", x.field(), "[IK_STAGE + ", 2 * group, "]; long skip", x.number, "; ");
        fills += cat("  ", skip, " = ", x.index(), " & ", group - 1, ";\n  ", x.draw->name, "_blocks(",
                     x.key(), ", (", x.index(), " - ", skip, ") / ", group, ", (", skip, " + count + ",
                     group - 1, ") / ", group, ", ", staged, ");\n");
        loads += cat("  x.", x.field(), " = ", staged, "[", skip, " + j];\n");
      } else if (x.source == Source::item && x.step == Binding::Step::zero && !x.written) {
        // A compiler would fear that the line's stores change it.
        fields += cat(x.type, " ", x.field(), "; ");
        repeated += load(x, "s->");
        loads += cat("  x.", x.field(), " = ", staged, ";\n");
      } else {
        loads += load(x, "x.");
        if (x.source == Source::item && x.step == Binding::Step::one)
          fetches += cat("  ik_fetch_ahead(&", x.memory(), ");\n");
      }
    }
    return cat(
        define("IK_STAGED", !fills.empty()), define("IK_STAGE", 1024), "struct ik_stage { long row; ", fields,
        "};\n", "IK_FN void ik_fill_stage(const ik_args* a, ik_place p, long count, ik_stage* s) {\n", fills,
        repeated, "}\n",
        "IK_FN void ik_fill_tile(const ik_args* a, ik_place p, long width, long height, ik_stage* s) {\n",
        tiles, "}\n",
        "IK_FN ik_items ik_load_staged(const ik_args* a, ik_place p, const ik_stage* s, long j) {\n  "
        "ik_items x;\n",
        loads, "  return x;\n}\n", "IK_FN void ik_prefetch(const ik_args* a, ik_place p) {\n", fetches,
        "}\n");
  }

  const Form& form_;
  bool cpu_;
  std::vector<Operand> operands_;
};

}  // namespace

std::string define(std::string_view name, std::int64_t value) {
  return cat("#define ", name, " ", value, "\n");
}

std::string assemble(const Translation& translation, const Form& form, const Target& target,
                     std::string_view skeleton) {
  std::string text = translation.preamble;
  if (translation.is_generated && target.has_threads()) text += shared_routines(translation);
  const int* value = form.constants.data();
  for (std::string& name : listed(form.names.constants)) {
    for (char& letter : name) letter = char(std::toupper(letter));
    text += define("IK_" + name, *value++);
  }
  const std::string loops = target.has_threads()
                                ? ""
                                : define("IK_IS_GENERATED", translation.is_generated) +
                                      define("IK_HAS_FEW_CALLS", has_few_calls(translation)) +
                                      define("IK_HAS_PRIVATE_ARRAYS", translation.has_private_arrays);
  return loops + with_library(cat(text, GlueWriter(translation, form, target).write(),
                                  device_text("prelude/locate.h"), skeleton),
                              target, translation.math);
}

}  // namespace isokern::codegen
