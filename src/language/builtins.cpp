#include "language/builtins.hpp"

#include "core/text.hpp"
#include "language/halves.hpp"
#include "language/library.hpp"
#include "language/normalize.hpp"
#include "language/translate.hpp"
#include "language/words.hpp"

namespace isokern::language {
namespace {

// Functions of one signature. `shape` ends the names of their macros in language/overloads.h.
struct Family {
  std::string_view shape, prefix;
  std::size_t cost;
  std::string_view names;
  std::string_view parameters = "", as_floats = "";  ///< For CUDA's spellings that end in f.
};

constexpr std::string_view one = "(x)", one_float = "((float)(x))";
constexpr std::string_view two = "(x, y)", two_floats = "((float)(x), (float)(y))";
constexpr std::string_view float_first = "((float)(x), y)", three = "(x, y, z)";

constexpr Family families[] = {
    {"1", "ik_", 30,
     "acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt cos cosh cospi erf erfc exp exp2 exp10 "
     "expm1 "
     "lgamma log log2 log10 log1p sin sinh sinpi tan tanh tanpi tgamma",
     one, one_float},
    {"1", "ik_", 4, "ceil fabs floor logb rint round rsqrt sqrt trunc", one, one_float},
    {"2", "ik_", 30, "atan2 atan2pi fmod hypot pow powr remainder", two, two_floats},
    {"2", "ik_", 3, "copysign fdim fmax fmin maxmag minmag nextafter", two, two_floats},
    {"3", "ik_sealed_", 1, "fma", three, "((float)(x), (float)(y), (float)(z))"},
    {"1_INT", "ik_", 30, "pown rootn"},
    {"1_INT", "ik_", 10, "ldexp", two, float_first},
    {"1_INT", "ik_", 10, "approx_exp approx_log fast_sin fast_cos"},
    {"2_INT", "ik_", 15, "approx_atan2"},
    {"TO_INT", "ik_", 4, "ilogb", one, one_float},
    {"1_OUT", "ik_", 4, "fract modf", two, float_first},
    {"1_OUT", "ik_", 40, "sincos"},
    {"1_OUT_INT", "ik_", 10, "frexp lgamma_r", two, float_first},
    {"2_OUT_INT", "ik_", 30, "remquo", three, "((float)(x), (float)(y), z)"},
    {"1", "ik_common_", 2, "degrees radians sign recip"},
    {"2", "ik_common_", 2, "step divide pow_2"},
    {"3", "ik_common_", 4, "mad mix smoothstep"}};

// Exact in every OpenCL driver, so there the driver's own are used.
constexpr std::string_view exact_names =
    "abs_diff add_sat sub_sat hadd rhadd clz popcount mad_hi mul_hi mad_sat rotate upsample mul24 mad24 "
    "isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater isfinite isinf isnan "
    "isnormal "
    "isordered isunordered signbit any all bitselect select shuffle shuffle2 printf";

constexpr std::string_view geometric_names = "dot cross length distance normalize";
constexpr std::string_view fast_names =
    "cos divide exp exp2 exp10 log log2 log10 powr recip rsqrt sin sqrt tan";
constexpr std::string_view absent_in_cuda =
    "acospi asinpi atanpi atan2pi tanpi powr maxmag minmag pown rootn fract sincos lgamma_r approx_exp "
    "approx_log fast_sin fast_cos approx_atan2";

const Family* find_family(std::string_view name) {
  for (const Family& family : families) {
    if (is_listed(name, family.names)) return &family;
  }
  return nullptr;
}

std::string_view without(std::string_view prefix, std::string_view name) {
  return name.starts_with(prefix) ? name.substr(prefix.size()) : "";
}

bool take_suffix(std::string_view& name, std::string_view suffix) {
  if (!name.ends_with(suffix)) return false;
  name.remove_suffix(suffix.size());
  return true;
}

template <class Visit>
void for_each_word(std::string_view words, Visit visit) {
  for (const Token& word : builtin_tokens(words, {})) visit(word.text);
}

// `__float2int_rn` and the others that name two types and a rounding.
std::string cuda_conversions() {
  std::string text;
  const auto define = [&](const std::string& from, const std::string& to) {
    const auto type = [](const std::string& name) {
      return name == "ll" ? "long" : name == "ull" ? "ulong" : name;
    };
    const bool to_real = is_listed(to, "float double");
    for (const std::string_view modes : {"ne", "zz", "up", "dn"}) {
      const std::string value = cat("((", type(from), ")(x))");
      text += cat("#define __", from, "2", to, "_r", modes[0], "(x) ",
                  to_real && modes == "ne"
                      ? cat("((", to, ")", value, ")")
                      : cat("convert_", type(to), to_real ? "" : "_sat", "_rt", modes[1], value),
                  "\n");
    }
  };
  for_each_word("int uint ll ull", [&](const std::string& whole) {
    define("float", whole), define("double", whole), define(whole, "float");
    if (whole.ends_with("ll")) define(whole, "double");
  });
  define("double", "float");
  return text;
}

MacroTable make_cuda_functions(Language language) {
  std::string text = device_text("language/cuda_functions.h") + cuda_conversions();
  for (const Family& family : families) {
    if (family.parameters.empty()) continue;
    for_each_word(family.names, [&](const std::string& name) {
      text += cat("#define ", name, "f", family.parameters, " ", name, family.as_floats, "\n");
    });
  }
  for_each_word(
      "char uchar short ushort int uint long ulong longlong ulonglong float double",
      [&](const std::string& name) {
        const std::string element = name.ends_with("longlong") ? name.substr(0, name.size() - 4) : name;
        std::string parameters, values;
        for (int lanes = 1; lanes <= 4; ++lanes) {
          parameters += cat(lanes > 1 ? ", " : "", "xyzw"[lanes - 1]);
          values += cat(lanes > 1 ? ", (" : "(", element, ")(", "xyzw"[lanes - 1], ")");
          const bool is_struct = lanes % 2 == 1 && language == Language::cuda;
          if (lanes == 1 && !is_struct) continue;
          text += cat("#define make_", name, lanes, "(", parameters, ") ((", is_struct ? "packed_" : "",
                      element, lanes, is_struct ? "){" : ")(", values, is_struct ? "})\n" : "))\n");
        }
      });
  if (language == Language::cuda) {
    text +=
        "#define sincos(x, s, c) ((void)(*(s) = sincos_returning_sine(x, c)))\n#define nan(tag) "
        "((double)ik_not_a_number)\n";
  }
  return read_macros(text);
}

}  // namespace

std::string Builtins::use_math(const std::string& name) {
  const std::string_view fast = name.starts_with("half_") ? without("half_", name) : without("native_", name);
  const bool is_fast = is_listed(fast, fast_names);
  const std::string base(is_fast ? fast : name);
  const Family* family = find_family(base);
  if (!family || (!is_fast && is_listed(name, "recip divide"))) return "";
  std::string for_float = cat(family->prefix, base, "_f32"), for_double = cat(family->prefix, base, "_f64");
  const bool native = (is_fast || math_ == Math::native) && family->prefix == "ik_";
  if (native && target_.is_opencl_c() &&
      !is_listed(base, "approx_exp approx_log fast_sin fast_cos approx_atan2")) {
    for_float = cat(is_fast ? "native_" : "", base);
    for_double = base;
  } else if (native && target_.kind == DeviceKind::cuda && !is_listed(base, absent_in_cuda)) {
    for_float =
        cat(is_fast && is_listed(base, "cos exp exp10 log log2 log10 sin tan") ? "__" : "", base, "f");
    for_double = base;
  }
  std::string code = "ikf_" + name;
  Overloads& overloads = used_[name];
  overloads.scalar = cat("IK_REAL_", family->shape, "(", code, ", ", for_float, ", ", for_double, ")\n");
  overloads.vector = cat("IK_LIFT_REAL(IK_LIFT_", family->shape, ", ", code, ")\n");
  if (family->shape.size() == 1 && library_provides(cat("ik_c", base, "_f32")) && !find_family("c" + base)) {
    overloads.complex =
        cat("IK_COMPLEX_", family->shape, "(", code, ", ik_c", base, "_f32, ik_c", base, "_f64)\n");
  }
  return code;
}

std::string Builtins::use_exact(const std::string& name) {
  const bool own = target_.is_opencl_c();
  if (own && name == "mad_sat") return "ik_opencl_mad_sat";
  if (is_listed(name, exact_names)) return own ? name : "ikf_" + name;
  for (const std::string_view access : {"vload", "vstore"}) {
    const std::string_view lanes = without(access, name);
    if (is_listed(lanes, "2 3 4 8 16")) return own ? name : cat("ikf_", access, "<", lanes, ">");
  }
  const bool converts = name.starts_with("convert_");
  std::string_view type_name = without(converts ? "convert_" : "as_", name);
  char rounding = 'd';
  for (const char mode : {'e', 'z', 'p', 'n'}) {
    if (converts && rounding == 'd' && take_suffix(type_name, cat("_rt", mode))) rounding = mode;
  }
  const bool saturates = converts && take_suffix(type_name, "_sat");
  const std::optional<DType> type = builtin_type(type_name);
  if (!type || type->c_name() != type_name || type->is_complex() || type == bool_ ||
      (saturates && type->element().is_real())) {
    return "";
  }
  if (own && saturates) {
    const std::string lanes = type->lanes() > 1 ? cat(type->lanes()) : "";
    used_[name] = {cat("IK_CONVERT_SAT(", type_name, ", ikf_", name, ", ", name, ", ", lanes, ")\n")};
    return "ikf_" + name;
  }
  if (own) return name;
  const std::string element = code_name(type->element());
  return converts
             ? cat("ikf_convert<", element, ", ", type->lanes(), ", ", int(saturates), ", '", rounding, "'>")
             : cat("ikf_as<", element, ", ", type->lanes(), ">");
}

std::string Builtins::use(const std::string& name) {
  if (name == "sincos_returning_sine") return use_math("sincos");  // CUDA's sincos returns nothing.
  if (std::string code = use_math(name); !code.empty()) return code;
  if (std::string code = use_exact(name); !code.empty()) return code;
  std::string code = "ikf_" + name;
  if (const std::optional<HalfAccess> access = HalfAccess::named(name)) {
    used_[name] = {access->definition(code)};
    return code;
  }
  if (is_listed(name, "min max clamp")) {
    const int count = name == "clamp" ? 3 : 2;
    used_[name] = {cat("IK_NUMBER_", count, "(", code, ", ik_common_", name, ")\n"),
                   cat("IK_LIFT_NUMBER(IK_LIFT_", count, ", ", code, ")\n")};
    return code;
  }
  if (name == "abs") {
    used_[name] = {cat("IK_ABS(ikf_abs, ", language_ == Language::cuda ? "IK_SIGNED" : "IK_UNSIGNED", ")\n"),
                   "IK_LIFT_ABS(ikf_abs)\n", "IK_COMPLEX_TO_REAL(ikf_abs, ik_cabs_f32, ik_cabs_f64)\n"};
    return code;
  }
  const std::string_view geometric = name.starts_with("fast_") ? without("fast_", name) : name;
  if (is_listed(geometric, geometric_names)) return cat("ikf_", geometric);
  if (name.starts_with("atom")) {
    const std::string_view operation =
        name.starts_with("atom_") ? without("atom_", name) : without("atomic_", name);
    if (is_listed(operation, "add sub xchg inc dec cmpxchg min max and or xor"))
      return cat("ikf_atomic_", operation);
    if (is_listed(name, "atomic_wrapping_inc atomic_wrapping_dec")) return code;
  }
  if (is_listed(name, "nan ctz bit_reverse mem_fence read_mem_fence write_mem_fence")) return code;
  if (library_provides("ik_builtin_" + name)) return "ik_builtin_" + name;
  const bool is_complex = name.starts_with("cfloat_") || name.starts_with("cdouble_");
  return is_complex && library_provides(name) ? name : "";
}

std::string Builtins::definitions(bool for_vectors, bool for_complex) const {
  std::string text;
  for (const auto& [name, overloads] : used_) {
    text += cat(overloads.scalar, for_complex ? overloads.complex : "", for_vectors ? overloads.vector : "");
  }
  return text;
}

std::size_t builtin_cost(std::string_view name) {
  if (const Family* family = find_family(name)) return family->cost;
  const bool is_heavy = name.starts_with("cfloat_") || name.starts_with("cdouble_") ||
                        name.starts_with("atom") || name.starts_with("native_") ||
                        library_provides(cat("ik_builtin_", name));
  if (name.starts_with("ik_") && name.size() > 7) {  // Generated text calls ik_exp_f32 by that name.
    const Family* family = find_family(name.substr(3, name.size() - 7));
    return family ? family->cost : 10;
  }
  return is_heavy ? 30 : 3;
}

std::string_view math_shape(std::string_view name) {
  for (const std::string_view prefix : {"native_", "half_"}) {
    if (is_listed(without(prefix, name), fast_names)) name.remove_prefix(prefix.size());
  }
  const Family* family = find_family(name == "sincos_returning_sine" ? "sincos" : name);
  return family ? family->shape : "";
}

std::optional<std::size_t> cuda_arity(const std::string& name) {
  if (is_listed(name, "abs isnan isinf isfinite signbit ilogb")) return 1;
  if (is_listed(name, "min max")) return 2;
  const MacroTable& macros = cuda_functions(Language::cuda);
  if (const auto macro = macros.find(name); macro != macros.end() && name != "prefetch")
    return macro->second.parameters.size();
  const Family* family = find_family(name);
  if (!family || family->prefix != "ik_" || is_listed(name, absent_in_cuda)) return std::nullopt;
  return std::size_t(family->shape[0] - '0') + (family->shape.size() > 1);
}

bool implies_vectors(std::string_view name) {
  if (const std::optional<HalfAccess> access = HalfAccess::named(name)) return access->lanes > 1;
  if (name.starts_with("vload") || name.starts_with("vstore")) return true;
  return (name.starts_with("convert_") || name.starts_with("as_")) && name.find_first_of("12348") != none;
}

const MacroTable& cuda_functions(Language language) {
  if (language == Language::cuda) {
    static const auto* const for_cuda = new MacroTable(make_cuda_functions(language));
    return *for_cuda;
  }
  static const auto* const for_opencl = new MacroTable(make_cuda_functions(language));
  return *for_opencl;
}

std::string_view unsupported(std::string_view name) {
  const auto starts = [&](std::string_view prefixes) {
    bool found = false;
    for_each_word(prefixes, [&](const std::string& prefix) { found |= name.starts_with(prefix); });
    return found;
  };
  if (starts("vload_half vloada_half vstore_half vstorea_half convert_half as_half __half")) {
    return "16-bit floats can only be stored: use a pointer to half, with vload_half and vstore_half, or in "
           "CUDA C include cuda_fp16.h";
  }
  if (starts("read_image write_image get_image_ tex1D tex2D tex3D surf1D surf2D surf3D")) {
    return "images and textures are not supported: use arrays";
  }
  if (starts("__fmaf_r __frsqrt_r __fma_r")) return "arithmetic with this rounding is not supported";
  if (starts("cyl_bessel_") || is_listed(name, "j0f j1f jnf y0f y1f ynf"))
    return "Bessel functions are not supported";
  if (starts("atomic_fetch_ atomic_load atomic_store atomic_compare_exchange"))
    return "OpenCL 2's atomic types are not supported: use atomic_add and its like";
  if (starts("async_work_group_strided_copy __pipeline_ __float2bfloat __bfloat __nanosleep cudaMalloc "
             "cudaMemcpy cudaDevice"))
    return "this function is not supported in kernels: see docs/language.md for what is";
  return is_listed(name, "asm __asm __asm__") ? "inline assembly is not supported" : "";
}

}  // namespace isokern::language
