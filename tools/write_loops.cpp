// write_loops FOLDER writes the two sources that define graph/interpreter/loops.hpp, from the text that
// kernels get. It runs at build time, and leaves a file alone that would not change.
#include <cstdio>
#include <fstream>
#include <map>
#include <sstream>

#include "core/text.hpp"
#include "graph/interpreter/signature.hpp"
#include "language/library.hpp"

namespace isokern::interpreter {
namespace {

using detail::Fold;
using detail::type_text;

constexpr int fold_kinds = int(Fold::Kind::exact_mean) + 1;

// What the kernel language would give the text of operations and folds.
constexpr const char* language_text = R"(
#undef INFINITY
#undef NAN
#define INFINITY ik_infinity
#define NAN ik_not_a_number
#define ik_is_reordered 0
IK_FN float fabs(float x) { return ik_fabs_f32(x); }
IK_FN double fabs(double x) { return ik_fabs_f64(x); }
IK_FN float sqrt(float x) { return ik_sqrt_f32(x); }
IK_FN double sqrt(double x) { return ik_sqrt_f64(x); }
template <class T> T* ik_items_of(void (*)(const ulong*, ulong, T*));
)";

std::vector<DType> numbers() {
  std::vector<DType> all;
  for (std::uint32_t id = 0; DType::from_id(id).is_number(); ++id) all.push_back(DType::from_id(id));
  return all;
}

bool has_fold(Fold::Kind kind, DType item) {
  if (item == float16) return false;
  if (kind == Fold::Kind::mean) return item.element().is_real();
  return kind != Fold::Kind::none && (kind <= Fold::Kind::argmax || item.is_real());
}

class Writer {
 public:
  explicit Writer(bool vectorised) : vectorised_(vectorised) {}

  std::string source() {
    std::string operations, casts, folds;
    for (const detail::Operation& operation : detail::operations()) {
      for (const DType dtype : numbers()) operations += operation_loop(operation, dtype) + ",";
    }
    for (const DType to : numbers()) {
      for (const DType from : numbers()) casts += cast_loop(from, to) + ",";
    }
    for (int kind = 0; kind < fold_kinds; ++kind) {
      for (const DType item : numbers()) folds += fold_loops(Fold::Kind(kind), item) + ",\n";
    }
    const std::string draws = draw_loops();
    const std::string loops = language::with_library(
        cat("namespace ik_loops {\nnamespace {\n", language_text, functions_, "}\n}\n"), language::Target{},
        Math::same_bits);
    return cat("#include \"graph/interpreter/loops.hpp\"\n", loops,
               "namespace isokern::interpreter {\nusing namespace ik_loops;\n",
               "static const Loop operations[] = {", operations, "};\nstatic const Loop casts[] = {", casts,
               "};\nstatic const FoldLoops folds[] = {\n", folds, "};\nstatic const DrawLoop draws[] = {\n",
               draws, "{}};\nconst Loops ", vectorised_ ? "vector" : "plain", "_loops = {", numbers().size(),
               ", ", fold_kinds, ", operations, casts, folds, draws};\n}\n");
  }

 private:
  // Each vectorised loop takes long to build. Those of complex numbers are also where optimisers fuse
  // products.
  bool wants(DType dtype) const {
    return !vectorised_ || dtype.is_real() || dtype == bool_ || dtype == int32 || dtype == int64;
  }

  struct Input {
    DType dtype;
    const char *name, *from, *index = "j";
  };

  std::string loop(DType result, const std::string& text, std::initializer_list<Input> inputs) {
    std::string body;
    for (const Input& input : inputs) {
      if (text.find(input.name) == std::string::npos) continue;
      const std::string type = type_text(input.dtype);
      body += cat("const ", type, " ", input.name, " = ((const ", type, "*)", input.from, ")[", input.index,
                  "]; ");
    }
    body += cat("((", type_text(result), "*)out)[j] = ", text, ";");
    const auto [entry, is_new] = names_.emplace(body, cat("loop", names_.size()));
    if (is_new) {
      functions_ +=
          cat("__attribute__((flatten)) void ", entry->second,
              "(void* out, const void* x, const void* y, const void* z, long count) {\n  ",
              vectorised_ ? "IK_SIMD_LOOP " : "", "for (long j = 0; j < count; ++j) { ", body, " }\n}\n");
    }
    return entry->second;
  }

  std::string operation_loop(const detail::Operation& operation, DType dtype) {
    if (!wants(dtype) || !operation.text_for(dtype)) return "{}";
    const auto [inputs, result] = signature_of(operation, dtype);
    const std::string names[] = {"v0", "v1", "v2"};
    return loop(result, operation_text(operation, dtype, result, names),
                {{inputs[0], "v0", "x"}, {inputs[1], "v1", "y"}, {inputs[2], "v2", "z"}});
  }

  std::string cast_loop(DType from, DType to) {
    return wants(from) && wants(to) ? loop(to, detail::cast_text(from, to, "v0"), {{from, "v0", "x"}}) : "{}";
  }

  std::string fold_loops(Fold::Kind kind, DType item) {
    if (!wants(item) || !has_fold(kind, item)) return "{}";
    const auto [inputs, result] = signature_of(kind, item);
    const detail::FoldText text = fold_text(kind, item, inputs[1], {"v0", "v1", "v2", "v3", "v4"});
    const DType node = text.accumulator;
    if (!node.is_number() && names_.emplace(node.c_name(), "").second) {
      functions_ += cat("struct ", node.c_name(), " {");
      for (const Field& field : node.fields())
        functions_ += cat(" ", type_text(field.dtype), " ", field.name, ";");
      functions_ += " };\n";
    }
    functions_ += text.preamble;
    const std::string loops[] = {
        loop(node, text.start, {{item, "v0", "x"}, {inputs[1], "v1", "y"}}),
        loop(node, text.combine, {{node, "v3", "x"}, {node, "v4", "y"}}),
        loop(node, text.combine, {{node, "v3", "x", "2 * j"}, {node, "v4", "x", "2 * j + 1"}}),
        loop(node, text.neutral, {}),
        loop(result, text.finish, {{node, "v3", "x"}, {int64, "n", "y", "0"}, {inputs[2], "v2", "z", "0"}})};
    std::string entry = cat("{\"", text.name, "\", sizeof(", type_text(node), ")");
    for (const std::string& name : loops) entry += ", " + name;
    return entry + "}";
  }

  // Those that the files random/*_draws.h provide, less the kernel language's built-in functions.
  std::string draw_loops() {
    std::string entries;
    for (const language::DeviceFile& file : language::device_files()) {
      if (!file.path.ends_with("_draws.h")) continue;
      std::istringstream words{std::string(file.text.substr(0, file.text.find("\n#")))};
      for (std::string name; words >> name;) {
        if (!name.starts_with("ik_") || name.starts_with("ik_builtin_")) continue;
        functions_ += cat(
            "static void loop_", name, "(const ulong* key, ulong first, long count, void* out) {\n",
            "  const auto items = (decltype(ik_items_of(", name, ")))out;\n  ",
            vectorised_ ? cat("if (count > 1) return ", name, "_blocks(key, first, count, items);\n  ") : "",
            "for (long k = 0; k < ", vectorised_ ? "1" : "count", "; ++k) ", name,
            "(key, first + k, items + k * (16 / sizeof *items));\n}\n");
        entries += cat("{\"", name, "\", loop_", name, "},\n");
      }
    }
    return entries;
  }

  bool vectorised_;
  std::string functions_;
  std::map<std::string, std::string> names_;  // By their text.
};

bool update(const std::string& path, const std::string& text) {
  std::ostringstream before;
  before << std::ifstream(path).rdbuf();
  if (before.str() == text || std::ofstream(path) << text << std::flush) return true;
  std::perror(path.c_str());
  return false;
}

}  // namespace
}  // namespace isokern::interpreter

int main(int argc, char** argv) {
  using namespace isokern::interpreter;
  if (argc != 2) return std::fputs("usage: write_loops FOLDER\n", stderr), 2;
  const std::string folder = argv[1];
  const bool written = update(folder + "/plain_loops.cpp", Writer(false).source()) &&
                       update(folder + "/vector_loops.cpp", Writer(true).source());
  return written ? 0 : 1;
}
