// The layout of its bins is that of device/scatter/accumulate.h.
#include "core/dtype_traits.hpp"
#include "core/text.hpp"
#include "graph/expression.hpp"
#include "graph/writes.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/scatter.hpp"
#include "isokern/views.hpp"
#include "ops/scatter.hpp"
#include "ops/subscript.hpp"

namespace isokern {

using namespace detail;

namespace {

// For one real or integer.
int words_for(DType dtype) { return dtype == int64 ? 1 : by_precision(dtype, 7, 40); }

struct BinType {
  DType number, bin;
  BinType(DType dtype, const char* name)
      : number(dtype),
        bin(DType::structure(name, {{"words", int64, std::size_t(words_for(dtype) * dtype.lanes())}})) {}
};
// They exist from the start, so that kernel text can name them.
const BinType bin_types[] = {{float32, "accumulator_float"},
                             {float64, "accumulator_double"},
                             {complex64, "accumulator_cfloat"},
                             {complex128, "accumulator_cdouble"},
                             {int64, "accumulator_long"}};

DType bin_for(DType dtype) {
  for (const BinType& type : bin_types) {
    if (type.number == dtype) return type.bin;
  }
  throw TypeError(
      cat("an Accumulator holds float32, float64, complex64, complex128 or int64, not ", dtype.name()));
}

void add_to_bins(const Array& words, const Terms& terms, std::span<const Scalar> magnitudes, int stride,
                 int offset) {
  const DType dtype = terms.values.dtype();
  const std::string is_wide = by_precision(dtype, "0", "1");
  const auto finish = own_kernel(
      "accumulate",
      "long *all, long first, long stride, const long *words, const uint *notes, int noted, long bin_stride, "
      "long word_stride, int count, int origin, int width",
      cat(R"(const long bin = first + i * stride;
             if (noted) all[bin + )",
          words_for(dtype) - 1, R"(] |= *(notes + i);
             for (int k = 0; k < count; ++k) {
               const long word = words[i * bin_stride + k * word_stride];
               if (word) ik_add_shifted(all + bin, word < 0 ? -1 : 1, abs(word), origin + k * width, )",
          is_wide, "); }"));
  deposit_exactly(terms, magnitudes, false, [&](const Deposit& part) {
    const primitives::Bins& bins = part.bins;
    finish->run({words, bins.first * stride + offset, stride, part.words, part.notes, bins.noted,
                 bins.bin_stride(), bins.word_stride(), bins.words, bins.origin, bins.width},
                {.range = Range{0, bins.count}});
  });
}

}  // namespace

Accumulator::Accumulator(const Shape& shape, DType dtype, Device device)
    : bins_(empty(shape, bin_for(dtype), device)), dtype_(dtype) {
  clear();
}

Accumulator Accumulator::from_bins(const Array& bins) {
  const std::span<const Field> fields = bins.dtype().fields();
  for (const BinType& type : bin_types) {
    if (std::ranges::equal(fields, type.bin.fields())) return {bins.view(type.bin), type.number};
  }
  throw TypeError(cat("an array of ", bins.dtype().name(), " is not an Accumulator's bins"));
}

void Accumulator::clear() const { bins_.field("words").assign(0); }

void Accumulator::add(ListOf<Index> index, const Argument& given) const {
  check_writable(bins_);
  check_terms("Accumulator.add", dtype_, given);
  if (dtype_ == int64) return scatter_add(bins_.view(int64), index, given);
  const Subscript subscript(handle_of(bins_).layout, device(), index);
  const Array positions = subscript.positions(), values = values_for(positions, given, dtype_);
  const int parts = dtype_.lanes();
  std::vector<Array> wanted;
  for (int part = 0; part < parts; ++part) {
    for (const Array& bound : magnitudes_of(part_of(values, part))) wanted.push_back(bound);
  }
  const Subscript::Findings found = subscript.check(/*is_preview=*/true, std::move(wanted));
  if (found.end - found.first > positions.size() / 4) {  // Few terms meet in a bin.
    const auto direct = own_kernel(
        "accumulate",
        cat("const long *bin, const ", dtype_.c_name(), " *value, ", bins_.dtype().c_name(), " *bins"),
        "accumulate(bins + bin[i], value[i])");
    return (*direct)(positions, values, memory_of(bins_, bins_.dtype()));
  }
  for (int part = 0; part < parts; ++part) {
    const std::size_t each = found.extra.size() / parts;
    add_to_bins(memory_of(bins_, int64), {positions, part_of(values, part), found.first, found.end},
                std::span(found.extra).subspan(part * each, each), parts * words_for(dtype_),
                part * words_for(dtype_));
  }
}

void Accumulator::add(const Array& indices, const Argument& values, std::int64_t axis) const {
  add(index_along(bins_, indices, axis), values);
}

void Accumulator::merge(const Accumulator& other) const {
  if (other.dtype_ != dtype_ || other.shape() != shape()) {
    throw ValueError(cat("merge: one Accumulator has ", to_string(shape()), " bins of ", dtype_.name(),
                         ", and the other ", to_string(other.shape()), " of ", other.dtype_.name()));
  }
  const Array theirs = other.bins_.to_device(device()).field("words"), ours = bins_.field("words");
  if (dtype_ == int64) return ours.assign(ours + theirs);
  const int words = words_for(dtype_);
  (*own_kernel("merge", "const long *theirs, long *ours",
               cat("const int k = i % ", words, ";\nif (k == ", words - 1, ") *(ours + i) |= theirs[i];\n",
                   "else ik_add_carrying(ours + (i - k), k, theirs[i], ", by_precision(dtype_, 0, 1), ")")))(
      theirs, ours);
}

Array Accumulator::result() const {
  if (dtype_ == int64) return bins_.view(int64).copy();
  const DType real = dtype_.element();
  Array sums = empty(shape(), dtype_, device());
  (*own_kernel("accumulated", cat(real.c_name(), " *sums, const long *words"),
               cat("sums[i] = ", from_bits_text(real, cat("ik_accumulated(words + i * ", words_for(dtype_),
                                                          ", ", by_precision(dtype_, 0, 1), ")")))))(
      memory_of(sums, real), bins_.field("words"));
  return sums;
}

}  // namespace isokern
