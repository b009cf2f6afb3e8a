#include "isokern/sort.hpp"

#include "array/kernel_call.hpp"
#include "core/text.hpp"
#include "isokern/creation.hpp"
#include "isokern/views.hpp"
#include "primitives/map.hpp"
#include "primitives/sort.hpp"

namespace isokern {

using namespace detail;
using runtime::View;

namespace {

void check_key_dtype(std::string_view name, DType dtype) {
  if (!dtype.is_number() || dtype.is_complex())
    throw TypeError(cat(name, ": keys must be bools, integers or reals, not ", dtype.name()));
}

// Arrays of one shape, with the sorted axis moved to the end and back.
class Rows {
 public:
  Rows(std::string_view name, const Array& keys, std::optional<std::int64_t> axis) : flat_(!axis) {
    check_key_dtype(name, keys.dtype());
    if (axis) axis_ = std::int64_t(checked_axis(*axis, keys.ndim()));
  }

  Array arranged(const Array& a) const { return flat_ ? a.ravel() : moveaxis(a, axis_, -1); }

  View take(const Array& a) {
    const Array moved = flat_ ? a : arranged(a);
    View view = readable(moved);
    exports_.add(*handle_of(moved).storage);
    view = primitives::contiguous(view);
    if (flat_) view.layout = Layout::contiguous({a.size()}, view.layout.offset);
    return view;
  }

  Array restore(const Array& a) const { return flat_ ? a : eval(ascontiguousarray(moveaxis(a, -1, axis_))); }
  Array restore(View view) const { return restore(array_of(std::move(view))); }
  Array restore_indices(View view) const {
    const Array indices = array_of(std::move(view));
    return restore(indices.dtype() == int64 ? indices : eval(indices.astype(int64)));
  }

 private:
  bool flat_;
  std::int64_t axis_ = 0;
  ExportGuard exports_;
};

// One array of plain words travels with the keys. Others are gathered afterwards, by indices that did.
SortedByKey sort_along(Rows& rows, primitives::SortJob job, ListOf<Array> values) {
  const bool travels =
      values.size() == 1 && values[0].dtype().size() <= 8 && std::has_single_bit(values[0].dtype().size());
  const bool wants_keys = job.wants_keys;
  if (travels) job.values = rows.take(values[0]);
  job.numbers = !travels && !values.empty();
  primitives::SortResult result = primitives::sort(std::move(job));
  SortedByKey sorted;
  if (wants_keys) sorted.keys = rows.restore(std::move(result.keys));
  result.keys = {};
  if (travels) {
    sorted.values.push_back(rows.restore(std::move(result.values)));
  } else if (!values.empty()) {
    const Array indices = array_of(std::move(result.values));
    for (const Array& array : values)
      sorted.values.push_back(rows.restore(eval(take_along_axis(rows.arranged(array), indices, -1))));
  }
  return sorted;
}

}  // namespace

Array sort(const Array& a, std::optional<std::int64_t> axis, bool descending) {
  Rows rows("sort", a, axis);
  View keys = primitives::sort({.keys = rows.take(a), .descending = descending}).keys;
  return rows.restore(std::move(keys));
}

Array argsort(const Array& a, std::optional<std::int64_t> axis, bool descending) {
  Rows rows("argsort", a, axis);
  View indices =
      primitives::sort({.keys = rows.take(a), .numbers = true, .descending = descending, .wants_keys = false})
          .values;
  return rows.restore_indices(std::move(indices));
}

SortedWithIndices sort_with_indices(const Array& a, std::optional<std::int64_t> axis, bool descending) {
  Rows rows("sort_with_indices", a, axis);
  primitives::SortResult result =
      primitives::sort({.keys = rows.take(a), .numbers = true, .descending = descending});
  return {rows.restore(std::move(result.keys)), rows.restore_indices(std::move(result.values))};
}

SortedByKey sort_by_key(const Array& keys, ListOf<Array> values, std::optional<std::int64_t> axis,
                        bool descending) {
  Rows rows("sort_by_key", keys, axis);
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (values[k].shape() != keys.shape()) {
      throw ValueError(cat("sort_by_key: the keys have shape ", to_string(keys.shape()), ", but values[", k,
                           "] has ", to_string(values[k].shape())));
    }
    if (values[k].device() != keys.device()) {
      throw ValueError(cat("sort_by_key: the arrays are on different devices, ", keys.device().name(),
                           " and ", values[k].device().name(), "; move one with to_device"));
    }
  }
  return sort_along(rows, {.keys = rows.take(keys), .descending = descending}, values);
}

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
  Rows rows(definition.name, *keys, std::nullopt);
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
