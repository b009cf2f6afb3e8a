#include "grid/subtrees.hpp"

#include <bit>
#include <cstring>

namespace isokern::grid {
namespace {

std::int64_t middle_of(Span node) {
  return node.first + std::int64_t(std::bit_floor(std::uint64_t(node.second - node.first - 1)));
}

void collect(Span node, Span range, std::vector<Span>& found) {
  if (node.second <= range.first || node.first >= range.second) return;
  if (node.first >= range.first && node.second <= range.second) return found.push_back(node);
  collect({node.first, middle_of(node)}, range, found);
  collect({middle_of(node), node.second}, range, found);
}

// The same operations as the kernels', for the same bits.
template <class T>
T combined(Reduce kind, T a, T b) {
  if constexpr (std::is_arithmetic_v<T>) {
    using Wrapping = std::conditional_t<std::is_integral_v<T>, std::uint64_t, T>;
    switch (kind) {
      case Reduce::min: return b < a || b != b ? b : a;
      case Reduce::max: return b > a || b != b ? b : a;
      case Reduce::prod: return T(Wrapping(a) * Wrapping(b));
      default: return T(Wrapping(a) + Wrapping(b));
    }
  } else {
    if (kind != Reduce::prod) return a + b;
    // Through memory, since a vectoriser may fuse these products whatever the flags say.
    const volatile typename T::value_type products[] = {a.real() * b.real(), a.imag() * b.imag(),
                                                        a.real() * b.imag(), a.imag() * b.real()};
    return {products[0] - products[1], products[2] + products[3]};
  }
}

template <class... Types>
void combine_into(Reduce kind, HostArray& left, const HostArray& right) {
  const auto as = [&]<class T>(T a) {
    if (left.dtype != dtype_of<T>()) return;
    for (std::size_t at = 0; at < left.bytes.size(); at += sizeof(T)) {
      T b;
      std::memcpy(static_cast<void*>(&a), &left.bytes[at], sizeof a);
      std::memcpy(static_cast<void*>(&b), &right.bytes[at], sizeof b);
      a = combined(kind, a, b);
      std::memcpy(&left.bytes[at], &a, sizeof a);
    }
  };
  (as(Types()), ...);
}

HostArray value_of(Span node, Reduce kind, std::map<Span, HostArray>& subtrees) {
  if (const auto known = subtrees.find(node); known != subtrees.end()) return std::move(known->second);
  HostArray left = value_of({node.first, middle_of(node)}, kind, subtrees);
  combine_into<float, double, std::complex<float>, std::complex<double>, std::int64_t, std::uint64_t>(
      kind, left, value_of({middle_of(node), node.second}, kind, subtrees));
  return left;
}

}  // namespace

std::vector<Span> subtrees_within(Span range, std::int64_t count) {
  std::vector<Span> found;
  collect({0, count}, range, found);
  return found;
}

HostArray combine(Reduce kind, std::map<Span, HostArray>& subtrees, std::int64_t count) {
  return value_of({0, count}, kind, subtrees);
}

}  // namespace isokern::grid
