#include "core/text.hpp"
#include "graph/sorted_rows.hpp"
#include "isokern/creation.hpp"
#include "isokern/sort.hpp"
#include "kernels/kernel_call.hpp"
#include "primitives/map/map.hpp"

namespace isokern {

using namespace detail;

struct RadixSort::State {
  Definition definition;
  primitives::KernelFamily declared;  ///< Checks a call's arguments. It is never compiled.
  primitives::KernelFamily key_writer;

  std::vector<Array> arrays_to_sort(ListOf<Argument> arguments, runtime::Context& context) const {
    const std::vector<codegen::Parameter>& parameters = declared.translation(context).parameters;
    std::vector<Array> arrays;
    for (const std::string& name : definition.sorted) {
      const auto found = std::find_if(parameters.begin(), parameters.end(), [&](const auto& parameter) {
        return parameter.is_array && parameter.name == name;
      });
      if (found == parameters.end())
        throw ValueError(cat("kernel '", definition.name, "' is to sort '", name,
                             "', but has no array argument of that name"));
      arrays.push_back(*arguments[found - parameters.begin()].array());
      if (arrays.back().size() != arrays[0].size()) {
        throw ValueError(cat("kernel '", definition.name, "': '", definition.sorted[0], "' has ",
                             arrays[0].size(), " items, but '", name, "' has ", arrays.back().size()));
      }
    }
    return arrays;
  }
};

RadixSort::RadixSort(Definition definition) {
  const std::string about = cat("kernel '", definition.name, "'");
  check_key_dtype(about, definition.key_dtype);
  if (definition.key_expr.empty()) throw ValueError(about + " needs a key_expr, such as \"x[i]\"");
  if (definition.sorted.empty()) throw ValueError(about + " needs the name of at least one array to sort");
  const auto text = [&](std::string arguments, std::vector<codegen::Snippet> snippets) {
    return codegen::KernelText{
        std::move(arguments), definition.preamble, std::move(snippets), definition.options, {},
        definition.math,      definition.language};
  };
  state_.reset(
      new State{definition,
                {definition.name, text(definition.arguments, {})},
                {definition.name,
                 text(with_arguments(definition.arguments, definition.key_dtype.c_name() + " *isokern_keys"),
                      {{"key_expr", cat("isokern_keys[i] = (", definition.key_expr, "\n)")}})}});
}

std::vector<Array> RadixSort::run(ListOf<Argument> arguments) const {
  if (detail::journal::is_open())
    return detail::run_journaled(state_->key_writer, arguments, {}, [&] { return run(arguments); });
  const Definition& definition = state_->definition;
  runtime::Context& context = KernelCall(state_->declared, arguments, {.range = Range()}).context();
  const std::vector<Array> arrays = state_->arrays_to_sort(arguments, context);
  const std::int64_t size = arrays[0].size();
  std::vector<Argument> extended(arguments.begin(), arguments.end());
  const Array* const keys =
      extended.emplace_back(empty({size}, definition.key_dtype, Device(context))).array();
  {
    KernelCall call(state_->key_writer, extended, {.range = Range{0, size}});
    primitives::map(state_->key_writer, context, call.operands(), call.shape());
    call.finish();
  }
  SortedRows rows(definition.name, *keys, std::nullopt);
  primitives::SortJob job{.keys = rows.take(*keys), .descending = definition.descending, .wants_keys = false};
  extended.clear();  // The keys' buffer may now serve as scratch.
  return sort_along(rows, std::move(job), arrays).values;
}

std::vector<KernelParameter> RadixSort::parameters(Device device) const {
  std::vector<KernelParameter> parameters = describe_parameters(state_->key_writer, device);
  parameters.pop_back();
  return parameters;
}

}  // namespace isokern
