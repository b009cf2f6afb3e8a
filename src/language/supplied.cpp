#include "language/supplied.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "language/library.hpp"
#include "language/normalize.hpp"
#include "language/preprocessor.hpp"
#include "language/words.hpp"

namespace isokern::language {
namespace {

struct SuppliedFile {
  const char* name;
  std::vector<std::string_view> prefixes;  ///< Each name that users may call starts with one.
};

void supply_from(const SuppliedFile& file, Unit& unit) {
  std::set<std::string> wanted;
  const auto is_offered = [&](const Token& token) {
    return token.is_word() && !unit.outline.defines(token) && !unit.outline.typedefs.contains(token.text) &&
           std::ranges::any_of(file.prefixes,
                               [&](std::string_view prefix) { return token.text.starts_with(prefix); });
  };
  for (const Tokens& piece : unit.pieces) {
    for (const Token& token : piece.list()) {
      if (is_offered(token)) wanted.insert(token.text);
    }
  }
  if (wanted.empty()) return;

  const bool is_cuda = unit.target.kind == DeviceKind::cuda;
  Preprocessor preprocessor(*unit.map, {.definitions = cat("#define IK_IS_CUDA ", int(is_cuda))}, unit.target,
                            unit.language);
  const std::string& text = device_text(cat("language/supplied/", file.name));
  const Tokens all = normalize(Tokens(preprocessor.run(cat("isokern's ", file.name), text), *unit.map),
                               unit.language, !unit.target.has_double, *unit.map);
  Outline outline(unit.is_cuda_text());
  outline.read_file_scope(all);
  std::map<std::size_t, std::pair<std::size_t, std::string>> items;  // By where each begins.
  for (const FunctionOutline& function : outline.functions)
    items[function.begin] = {function.end, function.name};
  for (const Range range : outline.variables)
    items[range.begin] = {range.end, all[outline.read_declaration(all, range.begin).name].text};

  // Each uses only what stands before it. The built-ins that they call are never the user's functions.
  std::vector<Token> tokens;
  for (auto item = items.rbegin(); item != items.rend(); ++item) {
    if (!wanted.contains(item->second.second)) continue;
    for (std::size_t k = item->second.first; k-- > item->first;) {
      Token& token = tokens.emplace_back(all[k]);
      if (token.text.starts_with("ik_")) wanted.insert(token.text);
      token.builtin |=
          token.is_word() && ((all[k + 1] == "(" && !outline.defines(token)) || builtin_type(token.text));
    }
  }
  std::ranges::reverse(tokens);
  tokens.insert(tokens.end(), unit.file().list().begin(), unit.file().list().end());
  unit.pieces[0] = Tokens(std::move(tokens), *unit.map);
  unit.outline.read_file_scope(unit.file());
}

}  // namespace

void supply_functions(Unit& unit) {
  static const SuppliedFile files[] = {
      {"collectives.h",
       {"warpSize", "sub_group_", "work_group_", "get_sub_group_", "get_num_sub_groups",
        "get_enqueued_num_sub_groups", "get_max_sub_group_size", "get_local_linear_id", "__syncthreads_",
        "__reduce_", "__match_", "__uni_sync", "ik_cg_"}},
      {"special.h",
       {"erfinv", "erfcinv", "erfcx", "normcdf", "rcbrt", "rhypot", "norm3d", "rnorm3d", "sincospi",
        "__byte_perm", "__funnelshift_", "__sad", "__usad", "__brevll", "__dp4a", "norm4d", "rnorm4d"}},
      {"rounding.h",
       {"__fadd_r", "__fsub_r", "__fmul_r", "__fdiv_r", "__frcp_r", "__fsqrt_r", "__dadd_r", "__dsub_r",
        "__dmul_r", "__ddiv_r", "__drcp_r", "__dsqrt_r"}}};
  for (const SuppliedFile& file : files) supply_from(file, unit);
  if (unit.has_complex_class)
    supply_from({"complex.h", {"real", "imag", "norm", "arg", "conj", "polar"}}, unit);
}

}  // namespace isokern::language
