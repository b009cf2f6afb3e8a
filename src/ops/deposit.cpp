#include "ops/deposit.hpp"

#include <bit>
#include <cmath>

#include "core/dtype_traits.hpp"
#include "core/lru_cache.hpp"
#include "core/text.hpp"
#include "graph/evaluate.hpp"
#include "graph/expression.hpp"
#include "graph/lowering.hpp"
#include "graph/writes.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/reductions.hpp"
#include "isokern/views.hpp"

namespace isokern::detail {

using primitives::Bins, primitives::Scattering;

namespace {

void launch_scatter(const Terms& terms, Scattering operation, const std::string& bits, const Bins& bins,
                    const Array& words, const Array* notes) {
  runtime::Context& context = terms.bins.device().context();
  const runtime::View to = writable(words), noted = notes ? writable(*notes) : runtime::View();
  ExportGuard exports;
  exports.add(*handle_of(words).storage);
  const Input inputs[] = {input_of(terms.bins, int64), input_of(terms.values, terms.values.dtype())};
  const FusedInputs fused(context, terms.bins.shape(), inputs, ~primitives::AxisMask());
  Lowering lowering(fused.kernel());
  const Value bin = lowering.add(fused.term(0)), value = lowering.add(fused.term(1));
  lowering.prepare();
  Steps& steps = lowering.steps;
  const std::string last =
      cat("*ik_bin = ", Steps::name_of(bin), ";\nconst ", type_text(terms.values.dtype()),
          " ik_v = ", Steps::name_of(value), ";\nreturn ", bits, ";");
  static auto* const families = new LruCache<primitives::KernelFamily>(256);
  const auto family = families->get(cat(last, steps.key()), [&] {
    return std::make_shared<primitives::KernelFamily>(
        "scatter", steps.kernel_text({{"term", steps.statements_text() + last}}));
  });
  const Layout index = Layout::contiguous(terms.bins.shape());
  const bool is_numbered = bits.find("(ulong)i") != std::string::npos;
  steps.operands.push_back(is_numbered ? primitives::Operand::index(index) : primitives::Operand());
  primitives::scatter(*family, operation, context, {steps.operands.data(), steps.operands.size()},
                      terms.bins.shape(), bins, *to.buffer, noted.buffer.get());
}

}  // namespace

Array values_for(const Array& bins, const Argument& value, DType dtype) {
  Array values = value.array() ? value.array()->astype(dtype)
                               : lazy_number(bins.device().context(), value.scalar()->to(dtype));
  check_device("assignment", bins.device().context(), values);
  while (values.ndim() > bins.ndim() && values.shape()[0] == 1) values = values[0];
  try {
    return broadcast_to(values, bins.shape());
  } catch (const ValueError&) {
    throw ValueError(cat("cannot assign an array of shape ", to_string(value.array()->shape()),
                         " to one of shape ", to_string(bins.shape())));
  }
}

Array memory_of(const Array& a, DType dtype) {
  return view_of(a, dtype, Layout::contiguous({std::int64_t(handle_of(a).storage->bytes() / dtype.size())}));
}

std::shared_ptr<OwnKernel> own_kernel(const char* name, const std::string& arguments,
                                      const std::string& operation) {
  static auto* const kernels = new LruCache<OwnKernel>(256);
  return kernels->get(cat(arguments, ';', operation), [&] {
    return std::make_shared<OwnKernel>(ElementwiseKernel::Definition{arguments, operation, "", name});
  });
}

std::string bits_text(DType dtype, const std::string& value) {
  if (dtype.is_real()) return cat("(ulong)ik_to_bits_", math_suffix(dtype), "(", value, ")");
  if (dtype.is_complex())
    return cat("(", bits_text(float32, value + ".real"), " | ", bits_text(float32, value + ".imag"),
               " << 32)");
  return cat("(ulong)", value);
}

std::string from_bits_text(DType dtype, const std::string& bits) {
  if (dtype.is_real()) return cat("ik_from_bits_", math_suffix(dtype), "(", bits, ")");
  return cat("(", type_text(dtype), ")(", bits, ")");
}

void deposit(const Terms& terms, Scattering operation, const std::string& bits, Bins layout,
             const DepositUse& use) {
  if (terms.bins.size() == 0) return;
  const double item = double(terms.values.dtype().size());
  const double room =
      2 * (double(terms.bins.size()) * (8 + item) + double(terms.end - terms.first) * item) + 0x1p20;
  const auto most = std::int64_t(std::min(room / 8, double(primitives::most_scatter_words)) / layout.words);
  for (layout.first = terms.first; layout.first < terms.end; layout.first += most) {
    layout.count = std::min(most, terms.end - layout.first);
    const Deposit part{layout, zeros({layout.count * layout.words}, int64, terms.bins.device()),
                       zeros({layout.noted ? layout.count : 0}, uint32, terms.bins.device())};
    launch_scatter(terms, operation, bits, layout, part.words, layout.noted ? &part.notes : nullptr);
    use(part);
  }
}

std::vector<Array> magnitudes_of(const Array& values) {
  if (values.size() == 0) return {};
  const Array sizes = abs(values);
  return {min(where(sizes > 0, sizes, HUGE_VAL)), max(sizes)};
}

// The top word ends with the largest value, so that most values fill few words.
void deposit_exactly(const Terms& terms, std::span<const Scalar> magnitudes, bool notes_zeros,
                     const DepositUse& use) {
  const DType dtype = terms.values.dtype();
  const int digits = by_precision(dtype, 24, 53), least = by_precision(dtype, -126, -1022),
            greatest = by_precision(dtype, 127, 1023);
  const auto position = [&](double magnitude) {
    return (std::isfinite(magnitude) ? std::max(std::ilogb(magnitude), least) : greatest) - least;
  };
  const double largest = magnitudes.empty() ? HUGE_VAL : magnitudes[1].as<double>();
  const int high = position(largest) + digits,
            low = std::min(magnitudes.empty() ? 0 : position(magnitudes[0].as<double>()), high - digits);
  Bins layout{.width = std::min(56, 63 - int(std::bit_width(std::uint64_t(terms.bins.size()))))};
  if (layout.width < 27) throw ValueError("an exact sum takes fewer than 2^36 terms at a time");
  layout.words = (high - low + layout.width - 1) / layout.width;
  layout.origin = high - layout.words * layout.width;
  layout.words_apart = dtype == float32;
  layout.noted = (std::isfinite(largest) ? 0 : 7) | (notes_zeros ? 8 : 0);
  deposit(terms, by_precision(dtype, Scattering::exact_float32, Scattering::exact_float64),
          bits_text(dtype, "ik_v"), layout, use);
}

// A GPU finds the greatest number among each bin's terms. A small value travels in the same word.
bool try_to_store_last(const Array& a, const Terms& terms) {
  const DType dtype = a.dtype();
  if (dtype == float16)
    return try_to_store_last(a.view(uint16), {terms.bins, terms.values.view(uint16), terms.first, terms.end});
  const std::int64_t bins = terms.end - terms.first;
  if (!dtype.is_number() || dtype.size() > 8 || bins > primitives::most_scatter_words) return false;
  if (a.device().kind() == DeviceKind::cpu) {
    launch_scatter(terms, Scattering::store, bits_text(dtype, "ik_v"),
                   {.first = terms.first, .count = bins, .item_bytes = int(dtype.size())}, a, nullptr);
    return true;
  }
  if (bins / 4 > terms.bins.size() || terms.bins.size() >= UINT32_MAX) return false;
  const bool is_small = dtype.size() <= 4;
  const std::string type = type_text(dtype);
  const auto finish =
      own_kernel("put", cat("const long *words, ", type, " *items, long first, const ", type, " *values"),
                 cat("if (words[i]) items[first + i] = ",
                     is_small ? from_bits_text(dtype, "words[i]") : "values[words[i] - 1]"));
  deposit(terms, Scattering::max,
          is_small ? cat("((ulong)i + 1) << 32 | (uint)", bits_text(dtype, "ik_v")) : "(ulong)i + 1", {},
          [&](const Deposit& part) {
            (*finish)(part.words, memory_of(a, dtype), part.bins.first, terms.values);
          });
  return true;
}

void store_items(const Array& a, const Array& positions, const Array& values) {
  if (a.dtype() == float16) return store_items(a.view(uint16), positions, values.view(uint16));
  const std::string type = type_text(a.dtype());
  (*own_kernel("put", cat("const long *position, const ", type, " *value, ", type, " *memory"),
               "if (position[i] >= 0) memory[position[i]] = value[i]"))(positions, values,
                                                                        memory_of(a, a.dtype()));
}

}  // namespace isokern::detail
