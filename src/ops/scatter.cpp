#include "isokern/scatter.hpp"

#include <cmath>

#include "core/dtype_traits.hpp"
#include "core/text.hpp"
#include "graph/expression.hpp"
#include "graph/writes.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/reductions.hpp"
#include "isokern/views.hpp"
#include "ops/scatter.hpp"
#include "ops/subscript.hpp"
#include "ops/typing.hpp"

namespace isokern {
namespace detail {
namespace {

using primitives::Scattering;
// Changes the items of a vector that the terms' bins number.
using Change = std::function<void(const Array& items, const Terms& terms)>;

// Where the terms are few, each bin in use lends its item to one of them. It does not matter which.
void change_items(const Array& items, const Terms& terms, const Change& change) {
  if (!terms.are_sparse()) return change(items, terms);
  const journal::Quiet quiet;
  const Array bins = eval(terms.bins.ravel()),
              owners = empty({terms.end - terms.first}, int32, items.device());
  (*own_kernel("scatter", "const long *bins, int *owners, long first", "owners[bins[i] - first] = i"))(
      bins, owners, terms.first);
  const Array places = eval(lazy_gather(owners, bins - terms.first).astype(int64)),
              lent = eval(lazy_gather(items, bins));
  change(lent, {places.reshape(terms.bins.shape()), terms.values, 0, bins.size()});
  store_items(items, bins, lazy_gather(lent, places));
}

void add_integers(const Array& items, const Terms& terms) {
  const std::string type = type_text(items.dtype());
  const auto finish =
      own_kernel("scatter_add", cat("const long *words, ", type, " *items, long first"),
                 items.dtype() == bool_ ? "if (words[i]) items[first + i] = 1"
                                        : "if (words[i]) items[first + i] += (ulong)words[i]");
  deposit(terms, Scattering::add, "(ulong)ik_v", {},
          [&](const Deposit& part) { (*finish)(part.words, items, part.bins.first); });
}

void add_reals(const Array& items, const Terms& terms, std::span<const Scalar> magnitudes, bool notes_zeros) {
  const DType dtype = items.dtype();
  const auto finish = own_kernel(
      "scatter_add",
      cat(type_text(dtype),
          " *items, long first, const long *words, const uint *notes, int noted, long bin_stride, ",
          "long word_stride, int count, int origin, int width"),
      cat("const ulong old = ", bits_text(dtype, "items[first + i]"),
          ";\nconst ulong sum = ik_rounded_bin(old, ", by_precision(dtype, 0, 1),
          ", noted ? *(notes + i) : 0, words + i * bin_stride, word_stride, count, origin, width);\n"
          "if (sum != old) items[first + i] = ",
          from_bits_text(dtype, "sum")));
  const auto least_bit = [](DType real) { return by_precision(real, -149, -1074); };
  deposit_exactly(terms, magnitudes, notes_zeros, [&](const Deposit& part) {
    const primitives::Bins& bins = part.bins;
    finish->run({items, bins.first, part.words, part.notes, bins.noted, bins.bin_stride(), bins.word_stride(),
                 bins.words, bins.origin + least_bit(terms.values.dtype()) - least_bit(dtype), bins.width},
                {.range = Range{0, bins.count}});
  });
}

// The bins' memory has the real and imaginary parts in turn.
Terms part_of(const Terms& terms, bool imaginary) {
  if (!terms.values.dtype().is_complex()) return terms;
  return {terms.bins * 2 + int(imaginary), detail::part_of(terms.values, imaginary), 2 * terms.first,
          2 * terms.end};
}

// Reals keep their own precision, so that they too are rounded only once.
DType term_type(DType target, const Argument& values) {
  if (!target.element().is_real() || (values.scalar() && values.scalar()->is_weak())) return target;
  const DType real = compute_type(promote_types(values.dtype(), float32).element());
  return target.is_complex() ? promote_types(real, complex64) : real;
}

// `positions` may lie outside what `subscript` finds.
void add_terms(const Array& a, const Subscript& subscript, const Array& positions, const Argument& given,
               bool is_fresh) {
  const bool is_weak = given.scalar() && given.scalar()->is_weak();
  if (a.dtype().element().is_real() && given.dtype().is_integer() && given.dtype().size() == 8 && !is_weak) {
    // No real holds every such integer, but one holds each half.
    const Array whole = values_for(positions, given, given.dtype()), low = whole & 0xffffffffU;
    const Array halves = stack({whole - low, low}).astype(float64);
    return add_terms(a, subscript, broadcast_to(positions, halves.shape()), halves, is_fresh);
  }
  const Array values = values_for(positions, given, term_type(a.dtype(), given));
  const DType real = a.dtype().element();
  const int parts = a.dtype().is_complex() ? 2 : 1;
  const bool looks_for_zeros =
      !is_fresh && real.is_real() && a.size() / 16 <= positions.size() && a.size() > 0;
  std::vector<Array> wanted;
  for (int part = 0; part < parts && real.is_real() && positions.size() > 0; ++part) {
    for (const Array& bound : magnitudes_of(detail::part_of(values, part))) wanted.push_back(bound);
    const Array old = detail::part_of(a, part);
    if (looks_for_zeros) wanted.push_back(any((old == 0) & signbit(old)));
  }
  const Subscript::Findings found = subscript.check(/*is_preview=*/true, std::move(wanted));
  const Terms terms{positions, values, found.first, found.end};
  const auto apply = [&](const Array& items, const Terms& own, const Change& change) {
    is_fresh ? change(items, own) : change_items(items, own, change);
  };
  if (!real.is_real()) return apply(memory_of(a, real), terms, add_integers);
  for (int part = 0; part < parts; ++part) {
    const std::size_t each = found.extra.size() / parts;
    const std::span<const Scalar> own = std::span(found.extra).subspan(part * each, each);
    const bool notes_zeros = !is_fresh && (each < 3 || own[2].as<bool>());
    apply(memory_of(a, real), part_of(terms, part),
          [&](const Array& items, const Terms& some) { add_reals(items, some, own, notes_zeros); });
  }
}

std::string key_text(DType dtype, const std::string& value, bool least) {
  if (dtype.is_real())
    return cat("ik_order_key(", bits_text(dtype, value), ", ", by_precision(dtype, 0, 1), ", ", int(least),
               ")");
  return cat("((ulong)", value, " ^ ", least ? "~" : "",
             dtype.kind() == DType::Kind::signed_int ? "(1UL << 63))" : "0UL)");
}

void keep_extreme(const Array& items, const Terms& terms, bool least) {
  const DType dtype = items.dtype();
  const std::string value =
      dtype.is_real() ? cat("ik_from_order_key(words[i], ", by_precision(dtype, 0, 1), ", ", int(least), ")")
                      : key_text(dtype, "words[i]", least);
  const auto finish = own_kernel(least ? "scatter_min" : "scatter_max",
                                 cat("const ulong *words, ", type_text(dtype), " *items, long first"),
                                 cat("if (words[i] > ", key_text(dtype, "items[first + i]", least),
                                     ") items[first + i] = ", from_bits_text(dtype, value)));
  deposit(terms, Scattering::max, key_text(dtype, "ik_v", least), {},
          [&](const Deposit& part) { (*finish)(part.words, items, part.bins.first); });
}

// The real parts decide first. A number with a NaN in it counts as NaN in both.
void keep_complex_extreme(const Array& items, const Terms& terms, bool least) {
  const DType real = items.dtype().element();
  const auto part = [](const Array& z, bool imaginary) {
    return where(isnan(z), NAN, detail::part_of(z, imaginary));
  };
  const double worst = least ? HUGE_VAL : -HUGE_VAL;
  const Array own = items[Slice{terms.first, terms.end}], bins = terms.bins - terms.first;
  const Array reals = eval(part(own, false));
  keep_extreme(reals, {bins, part(terms.values, false), 0, own.size()}, least);
  const auto rival = [&](const Array& z, const Array& best) {
    return where((detail::part_of(z, false) == best) | isnan(best), part(z, true), Scalar(worst).to(real));
  };
  const Array imaginaries = eval(rival(own, reals));
  keep_extreme(imaginaries, {bins, rival(terms.values, lazy_gather(reals, bins)), 0, own.size()}, least);
  const Array stays = isnan(own);
  assign(
      {{own.real(), where(stays, own.real(), reals)}, {own.imag(), where(stays, own.imag(), imaginaries)}});
}

Subscript checked_target(const char* name, const Array& a, ListOf<Index> index, const Argument& values) {
  check_writable(a);
  check_terms(name, a.dtype(), values);
  return {handle_of(a).layout, a.device(), index};
}

// Halves and integers are multiples of 2^-24, so float64 holds every sum of them that float16 does not
// overflow at. Wider reals would be rounded twice.
Argument terms_for_halves(const Argument& values) {
  if (values.scalar() && values.scalar()->is_weak()) return values.scalar()->to(float16);
  if (values.dtype().is_real() && values.dtype() != float16) {
    throw TypeError(cat("scatter_add: cannot add ", values.dtype().name(),
                        " values to float16 bins: convert one of them with astype"));
  }
  return values;
}

// An integer beyond the dtype counts as its nearest, and does not wrap.
Argument within_range(const Argument& values, DType dtype) {
  if (!values.array() || !dtype.is_integer() || promote_types(values.dtype(), dtype) == dtype) return values;
  const bool is_signed = dtype.kind() == DType::Kind::signed_int;
  const std::uint64_t greatest = ~std::uint64_t() >> (64 - 8 * dtype.size() + is_signed);
  return clip(values, is_signed ? -std::int64_t(greatest) - 1 : 0, greatest);
}

void scatter_extreme(const char* name, const Array& a, ListOf<Index> index, const Argument& given,
                     bool least) {
  const Subscript subscript = checked_target(name, a, index, given);
  if (a.dtype() == float16) {
    const Array wide = a.astype(float32);
    scatter_extreme(name, wide, index, values_for(subscript.positions(), given, float16), least);
    return a.assign(wide);
  }
  const Array positions = subscript.positions(),
              values = values_for(positions, within_range(given, a.dtype()), a.dtype());
  const Subscript::Findings found = subscript.check(/*is_preview=*/true);
  if (positions.size() == 0) return;
  change_items(memory_of(a, a.dtype()), {positions, values, found.first, found.end},
               [&](const Array& items, const Terms& terms) {
                 (a.dtype().is_complex() ? keep_complex_extreme : keep_extreme)(items, terms, least);
               });
}

}  // namespace

void check_terms(const char* name, DType dtype, const Argument& values) {
  if (!dtype.is_number() || !values.dtype().is_number())
    throw TypeError(cat(name, " is not defined for ", (dtype.is_number() ? values.dtype() : dtype).name()));
  const auto rank = [](DType of) { return of == bool_ ? 0 : of.is_integer() ? 1 : of.is_real() ? 2 : 3; };
  if (rank(values.dtype()) > rank(dtype)) {
    throw TypeError(cat(name, ": cannot put ", values.dtype().name(), " values into ", dtype.name(),
                        " bins: convert them with astype"));
  }
}

Array part_of(const Array& values, bool imaginary) {
  const Argument argument = values;
  return values.dtype().is_complex() ? apply(operation(imaginary ? "imag" : "real"), {{&argument}}) : values;
}

Array binned_totals(const Array& bins, const Argument& values, std::int64_t count, DType dtype) {
  if (dtype == float16) return binned_totals(bins, terms_for_halves(values), count, float64).astype(dtype);
  if (dtype == int64 && bins.size() > 0 && count > 0 && count <= primitives::most_scatter_words) {
    Array words;  // They come in one piece, which is the result.
    deposit({bins, values_for(bins, values, int64), 0, count}, Scattering::add, "(ulong)ik_v", {},
            [&](const Deposit& part) { words = part.words; });
    return words;
  }
  Array totals = zeros({count}, dtype, bins.device());
  add_terms(totals, Subscript(handle_of(totals).layout, bins.device(), {}), bins, values, true);
  return totals;
}

}  // namespace detail

using namespace detail;

void scatter_add(const Array& a, ListOf<Index> index, const Argument& values) {
  const Subscript subscript = checked_target("scatter_add", a, index, values);
  if (a.dtype() == float16) {
    const Array wide = a.astype(float64);
    scatter_add(wide, index, terms_for_halves(values));
    return a.assign(wide);
  }
  add_terms(a, subscript, subscript.positions(), values, false);
}
void scatter_min(const Array& a, ListOf<Index> index, const Argument& values) {
  scatter_extreme("scatter_min", a, index, values, true);
}
void scatter_max(const Array& a, ListOf<Index> index, const Argument& values) {
  scatter_extreme("scatter_max", a, index, values, false);
}

void scatter_add(const Array& a, const Array& indices, const Argument& values, std::int64_t axis) {
  scatter_add(a, index_along(a, indices, axis), values);
}
void scatter_min(const Array& a, const Array& indices, const Argument& values, std::int64_t axis) {
  scatter_min(a, index_along(a, indices, axis), values);
}
void scatter_max(const Array& a, const Array& indices, const Argument& values, std::int64_t axis) {
  scatter_max(a, index_along(a, indices, axis), values);
}

}  // namespace isokern
