#include "core/text.hpp"
#include "language/normalize.hpp"
#include "language/rewrite.hpp"
#include "language/words.hpp"

namespace isokern::language {
namespace {

class WordRewriter {
 public:
  WordRewriter(Draft& draft, Unit& unit, const CallGraph& graph, bool whole_kernels)
      : draft_(draft), t_(draft.t), unit_(unit), graph_(graph), whole_kernels_(whole_kernels) {}

  void run() {
    for (std::size_t k = 0; k < t_.size(); ++k) {
      const Token& token = t_[k];
      if (token == "__attribute__" && t_[k + 3] == "reqd_work_group_size") {
        draft_.drop({k, t_.after(k + 1)});
        k = t_.after(k + 1) - 1;
      } else if (token == "__attribute__") {
        k += 3;
      } else if (token.is_word()) {
        word(k);
      } else if (token == "(" && t_[token.partner + 1] == "{") {
        compound_literal(k);
      } else if (token == "[" && t_[k - 1].in("= ( , return") && unit_.is_cuda_text()) {
        capture_item(k);
      } else if (token == "::" && !(unit_.is_cuda_text() && !unit_.to_opencl())) {
        refuse_cpp(token);
      }
    }
  }

 private:
  [[noreturn]] void refuse_cpp(const Token& token) const {
    unit_.fail(token, unit_.is_cuda_text()
                          ? cat("'", token.text,
                                "' is C++, which OpenCL devices lack: use C, or the CPU or a CUDA device")
                          : cat("OpenCL C has no '", token.text, "'"));
  }

  void word(std::size_t k) {
    const Token& token = t_[k];
    if (t_[k - 1].in(". ->") && !(unit_.is_cuda_text() && is_result_type(t_, k)))
      return draft_.set(k, user_name(token.text));
    if (is_keyword(token.text)) return keyword(k);
    if (unit_.is_cuda_text() && is_cpp_keyword(token.text)) {
      if (token == "static_assert" && unit_.to_opencl()) return draft_.set(k, "_Static_assert");
      if (unit_.to_opencl()) refuse_cpp(token);
      return;
    }
    if (const std::optional<Type> type = unit_.outline.find_type(token)) {
      const bool is_own = !token.builtin && unit_.outline.typedefs.contains(token.text);
      const std::optional<DType> builtin = is_own ? std::nullopt : builtin_type(token.text);
      if (builtin && (builtin->element() == float64)) require_double(token);
      draft_.set(k, builtin ? code_name(*builtin) : user_name(token.text));
      if (type->dtype && type->dtype->is_number()) functional_cast(k);
      return;
    }
    if (t_[k + 1] == "(" && !unit_.outline.defines(token) && call_builtin(k)) return;
    if (t_[k + 1].is_word() && token.in("half half2 half3 half4 half8 half16 __half"))
      unit_.fail(token, unsupported("__half"));
    if (token.in("image1d_t image2d_t image3d_t sampler_t cudaTextureObject_t"))
      unit_.fail(token, unsupported("tex2D"));
    if (token.in("asm __asm __asm__") && t_[k + 1] == "volatile") unit_.fail(token, unsupported("asm"));
    draft_.set(k, user_name(token.text));
    const CallGraph::Function* function = graph_.callee(t_, k);
    if (function && function->needs_item) pass_item(k);
  }

  void require_double(const Token& token) const {
    if (!unit_.target.has_double)
      unit_.fail(token, "this device has no double: use float, or another device");
  }

  // CUDA's `float(x)`.
  void functional_cast(std::size_t k) {
    if (!unit_.is_cuda_text() || !unit_.to_opencl() || t_[k + 1] != "(" || t_[k + 2] == "*") return;
    if (t_[k - 1].is_word() && t_[k - 1] != "return") return;
    draft_.wrap({k, k + 1}, "(", ")");
    draft_.wrap({k, t_.after(k + 1)}, "(", ")");
  }

  // `(T){...}` is C, and only an extension in C++.
  void compound_literal(std::size_t k) {
    const std::size_t close = t_[k].partner, name = close - 1;
    if (unit_.to_opencl() || !t_[name].is_word() || is_keyword(t_[name].text) ||
        !unit_.outline.cast_at(t_, k))
      return;
    if (name != k + 1 + t_[k + 1].in("struct union")) return;
    draft_.set(k, name == k + 1 ? "" : "ik_plain_t<");
    draft_.set(close, name == k + 1 ? "" : ">");
  }

  bool is_beside(std::size_t k, std::string_view words) const {
    for (const std::size_t step : {std::size_t(1), none}) {
      for (std::size_t at = k + step, count = 0; t_[at].is_word() && count < 8; at += step, ++count) {
        if (t_[at].in(words)) return true;
      }
    }
    return false;
  }

  void keyword(std::size_t k) {
    const Token& token = t_[k];
    const DeviceKind kind = unit_.target.kind;
    if (token == "double") require_double(token);
    if (token == "const" && t_[k - 1] == "if") draft_.set(k, unit_.to_opencl() ? "" : "constexpr");
    if (token == "const" && token.builtin && is_constant_member(k)) draft_.set(k, "constexpr");
    if (token.unroll != 0 && token.in("for while do") && unit_.target.has_threads()) {
      draft_.prepend(
          k, token.unroll < 0 ? "_Pragma(\"unroll\") " : cat("_Pragma(\"unroll ", token.unroll, "\") "));
    }
    if (token == "__kernel" && !whole_kernels_) unit_.fail(token, "a whole kernel needs a Program");
    if (token == "__local" && !whole_kernels_)
      unit_.fail(token, "only a Program's kernels have local memory");
    if (token == "auto" && !unit_.is_cuda_text()) return draft_.set(k, "");
    if (is_type_keyword(token.text)) functional_cast(k);
    if (token == "char" && !is_beside(k, "signed unsigned")) draft_.set(k, code_name(int8));
    if (unit_.to_opencl()) {
      // Only NVIDIA's compiler gains by it, and Oclgrind cannot run it once it is inlined.
      if (token == "__restrict__") draft_.set(k, unit_.target.nvidia ? "restrict" : "");
      if (token == "auto") draft_.set(k, "__auto_type");
      if (token == "static" && unit_.is_cuda_text() && t_[k + 1].in("const __local")) draft_.set(k, "");
    } else if (token == "__constant") {
      draft_.set(k, is_beside(k, "const") ? "" : "const");
    } else if (token == "__local") {
      draft_.set(k, !declares_local_memory(k)  ? ""
                    : kind == DeviceKind::cuda ? "__shared__"
                                               : "thread_local");
    } else if (token == "__global") {
      draft_.set(k, "");
    } else if (token == "__typeof__" && kind == DeviceKind::cuda) {
      draft_.set(k, "IK_TYPEOF");
    }
  }

  // `constexpr` has become `const`, which is too little for a struct's static member.
  bool is_constant_member(std::size_t k) const {
    std::size_t after = k, open = k;
    while (t_[after].is_word()) ++after;
    if (unit_.to_opencl() || !is_beside(k, "static") || !t_[after].in("= { [")) return false;
    while (open < t_.size() && t_[open] != "{") open = (t_[open].closes() ? t_[open].partner : open) - 1;
    for (std::size_t at = open - 1; open < t_.size() && at < t_.size() && !t_[at].in("; { }"); --at) {
      if (t_[at] == ")" && t_[t_[at].partner - 1] != "__attribute__") return false;
      if (t_[at].in("struct class")) return true;
      if (t_[at] == ")") at = t_[at].partner;
    }
    return false;
  }

  // `__local float tile[8];`, but not a pointer to it, a cast or a parameter.
  bool declares_local_memory(std::size_t k) const {
    std::size_t begin = k;
    while (t_[begin - 1].is_word() && k - begin < 8) --begin;
    if (t_[begin - 1].in("( ,") || t_[begin] == "typedef") return false;
    const Declaration variable = unit_.outline.read_declaration(t_, begin);
    return variable.name != none && variable.type.pointers == 0;
  }

  void pass_item(std::size_t k) {
    const std::size_t open = graph_.after_name(t_, k);
    draft_.set(open, t_[open + 1] == ")" ? "(ik_item_state" : "(ik_item_state, ");
  }

  // A lambda that asks which item it is must capture that.
  void capture_item(std::size_t k) {
    const std::size_t close = t_[k].partner;
    if (t_[k + 1].in("& =") && t_[k + 2].in(", ]")) return;
    std::size_t body = close + 1;
    while (body < close + 256 && (t_[body].is_word() || t_[body].in("( ->"))) body = t_.after(body);
    if (t_[body] == "{" && graph_.measure(t_, {body, t_.after(body)}).needs_item)
      draft_.set(close, cat(close == k + 1 ? "" : ", ", "ik_item_state = ik_item_state]"));
  }

  bool call_builtin(std::size_t k) {
    const Token& token = t_[k];
    if (is_work_item_function(token)) {
      if (!whole_kernels_) unit_.fail(token, "only a Program's kernels have work items: the index here is i");
      draft_.set(k, "ikf_" + token.text);
      pass_item(k);
      return true;
    }
    const auto is_bin = [](const auto& entry) { return entry.first.starts_with("accumulator_"); };
    if (token == "accumulate" && std::ranges::any_of(unit_.outline.given_structs, is_bin)) {
      draft_.set(k, "ik_accumulate");
      return true;
    }
    if (token == "vec_step") {
      draft_.set(k, unit_.to_opencl() ? "vec_step" : "IK_VEC_STEP");
      if (!unit_.to_opencl() && unit_.outline.starts_type(t_[k + 2])) draft_.set(t_[k + 1].partner, "())");
      return true;
    }
    const std::size_t close = t_[k + 1].partner;
    const bool squares = token == "pow" && t_[close - 2] == "," && t_[close - 1].in("2 2.f 2.0f 2. 2.0");
    std::string code = unit_.builtins.use(squares && !unit_.uses_complex ? "pow_2" : token.text);
    if (code.empty()) {
      if (const std::string_view advice = unsupported(token.text); !advice.empty()) unit_.fail(token, advice);
      return false;
    }
    draft_.set(k, std::move(code));
    return true;
  }

  Draft& draft_;
  const Tokens& t_;
  Unit& unit_;
  const CallGraph& graph_;
  bool whole_kernels_;
};

}  // namespace

void rewrite_words(Draft& draft, Unit& unit, const CallGraph& graph, bool whole_kernels) {
  WordRewriter(draft, unit, graph, whole_kernels).run();
}

}  // namespace isokern::language
