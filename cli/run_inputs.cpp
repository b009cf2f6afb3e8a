#include "run_inputs.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "isokern/random.hpp"

namespace isokern::cli {
namespace {

template <class T>
std::optional<Scalar> parse(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return end == text.data() + text.size() && error == std::errc() ? std::optional<Scalar>(value)
                                                                  : std::nullopt;
}

std::optional<Scalar> number(std::string_view text) {
  if (auto whole = parse<std::int64_t>(text)) return whole;
  if (auto large = parse<std::uint64_t>(text)) return large;
  return parse<double>(text);
}

bool exists(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0;
}

// Both a path and a column's name may hold colons: the split is where the file exists.
std::size_t column_separator(const std::string& source) {
  if (exists(source)) return std::string::npos;
  for (std::size_t at = source.find(':'); at != std::string::npos; at = source.find(':', at + 1)) {
    if (exists(source.substr(0, at))) return at;
  }
  return source.rfind(':');
}

int kind_rank(DType dtype) { return dtype.is_complex() ? 3 : dtype.is_real() ? 2 : dtype.is_integer(); }

HostArray converted(const HostArray& items, DType dtype, const std::string& path) {
  if (!items.dtype.is_number() || kind_rank(items.dtype) > kind_rank(dtype)) {
    throw TypeError("'" + path + "' holds " + items.dtype.name() + ", which --dtype " + dtype.name() +
                    " cannot hold");
  }
  HostArray result{dtype, items.shape,
                   std::vector<char>(items.bytes.size() / items.dtype.size() * dtype.size())};
  for (std::size_t k = 0; k * dtype.size() < result.bytes.size(); ++k) {
    std::memcpy(&result.bytes[k * dtype.size()],
                Scalar(items.dtype, &items.bytes[k * items.dtype.size()]).to(dtype).data(), dtype.size());
  }
  return result;
}

bool is_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) || c == '_'; }

// The names in `name[...] = `, so that a result need not be saved to be compared.
std::vector<std::string> assigned_arrays(std::string_view text) {
  std::vector<std::string> words;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (std::isspace(static_cast<unsigned char>(text[at]))) continue;
    if (at == 0 || !is_word(text[at - 1]) || !is_word(text[at])) words.emplace_back();
    words.back() += text[at];
  }
  std::vector<std::string> names;
  for (std::size_t k = 0; k + 5 < words.size(); ++k) {
    if (is_word(words[k][0]) && words[k + 1] + words[k + 2] + words[k + 3] + words[k + 4] == "[i]=" &&
        words[k + 5] != "=")
      names.push_back(words[k]);
  }
  return names;
}

void add_outputs(Inputs& inputs, const RunRequest& request) {
  std::vector<RunRequest::Named> outputs = request.outputs;
  if (outputs.empty()) {
    for (const std::string& name : assigned_arrays(request.text)) outputs.push_back({name, ""});
  }
  if (outputs.empty())
    throw ValueError("there is no result: name one with --out NAME=FILE, or give --reduce");
  for (const auto& [name, path] : outputs) {
    auto known = std::find_if(inputs.variables.begin(), inputs.variables.end(),
                              [&name = name](const Variable& v) { return v.name == name; });
    Variable& variable = known != inputs.variables.end()
                             ? *known
                             : inputs.variables.emplace_back(Variable{name, inputs.dtype});
    if (variable.scalar) throw ValueError("'" + name + "' is a number, so it cannot be an output");
    variable.saved_as = path;
  }
}

}  // namespace

Inputs read_inputs(const RunRequest& request) {
  Inputs inputs;
  std::optional<DType> common = request.dtype;
  for (const auto& [name, source] : request.inputs) {
    Variable& variable = inputs.variables.emplace_back(
        Variable{.name = name, .scalar = number(source), .is_uniform = source == "uniform"});
    if (variable.scalar || variable.is_uniform || column_separator(source) != std::string::npos) continue;
    if (source.ends_with(".csv") || source.ends_with(".CSV"))
      throw ValueError("--in " + name + ": name a column, as in '" + source + ":COLUMN'");
    variable.items = read_npy(source);
    // Kernel text has no arithmetic on halves.
    const DType own = variable.items->dtype, wanted = request.dtype.value_or(own == float16 ? float32 : own);
    if (wanted != own) variable.items = converted(*variable.items, wanted, source);
    common = promote_types(common.value_or(variable.items->dtype), variable.items->dtype);
  }
  inputs.dtype = common.value_or(float32);

  for (std::size_t k = 0; k < request.inputs.size(); ++k) {
    Variable& variable = inputs.variables[k];
    const std::string& source = request.inputs[k].value;
    variable.dtype = variable.items ? variable.items->dtype : inputs.dtype;
    if (variable.scalar) {
      const auto value = variable.scalar->as<double>();
      if (kind_rank(inputs.dtype) < 2 && value != std::trunc(value)) {
        throw TypeError("--in " + variable.name + "=" + source + " is not a whole number, as " +
                        inputs.dtype.name() + " needs; see --dtype");
      }
      variable.scalar = variable.scalar->to(inputs.dtype);
    } else if (!variable.items && !variable.is_uniform) {
      const std::size_t colon = column_separator(source);
      variable.items =
          read_csv(source.substr(0, colon), source.substr(colon + 1), {inputs.dtype, request.decimal_mark});
    }
  }
  if (!request.reduce) add_outputs(inputs, request);
  return inputs;
}

void draw_inputs(Inputs& inputs, const RunRequest& request, const Shape& shape) {
  random::Philox generator(request.seed, request.devices[0]);
  for (Variable& variable : inputs.variables) {
    if (!variable.is_uniform) continue;
    if (!variable.dtype.element().is_real())
      throw TypeError("--in " + variable.name + "=uniform gives reals in [0, 1), and the dtype is " +
                      variable.dtype.name());
    variable.items = to_host(generator.uniform(shape, variable.dtype));
  }
}

}  // namespace isokern::cli
