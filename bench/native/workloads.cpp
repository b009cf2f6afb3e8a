// Our side of each comparison, with a check against plain host code.
#include <cmath>
#include <fstream>
#include <numeric>
#include <sstream>
#include <utility>

#include "harness.hpp"

namespace bench {
namespace {

using ik::Slice;
constexpr std::int64_t sample = 1 << 16;

template <class T = float>
std::vector<T> tail(const ik::Array& array) {
  return array.ravel()[Slice{-sample}].to_vector<T>();
}

template <class Expected>
bool tail_is(const Data& d, const ik::Array& got, const Expected& expected) {
  const std::vector<float> a = tail(d.a), b = tail(d.b), c = tail(got);
  for (std::size_t k = 0; k < c.size(); ++k) {
    if (c[k] != expected(a[k], b[k])) return false;
  }
  return true;
}

// Within five standard errors of the distribution's own value.
bool is_near(const ik::Array& total, double n, double mean) {
  return std::abs(total.item<double>() - n * mean) < 5 * std::sqrt(n);
}

struct Best {
  float value;
  int index;
};

std::vector<ik::Array> seven_points(const Data& d) {
  const auto shifted = [&](int z, int y, int x) {
    return d.field(Slice{z, z + d.side}, Slice{y, y + d.side}, Slice{x, x + d.side});
  };
  return {shifted(2, 1, 1), shifted(0, 1, 1), shifted(1, 2, 1), shifted(1, 0, 1),
          shifted(1, 1, 2), shifted(1, 1, 0), shifted(1, 1, 1)};
}

ik::Array combined(const std::vector<ik::Array>& u) {
  return u[0] + u[1] + u[2] + u[3] + u[4] + u[5] - 6 * u[6];
}

void add_maps(const Data& d, std::vector<Workload>& list) {
  const auto out = std::make_shared<ik::Array>();
  const double bytes = 4.0 * double(d.n);
  const auto combination = [](float a, float b) { return 5 * a + 6 * b; };
  const ik::ElementwiseKernel kernel("const float *a, const float *b, float *c",
                                     "c[i] = 5 * a[i] + 6 * b[i]");
  list.push_back({"copy", 2 * bytes, [=] { d.c.assign(d.a); }, [=] { return tail(d.c) == tail(d.a); }});
  list.push_back({"map kernel", 3 * bytes, [=] { kernel(d.a, d.b, d.c); },
                  [=] { return tail_is(d, d.c, combination); }});
  list.push_back({"map operators", 3 * bytes, [=] { *out = {}, *out = ik::eval(5 * d.a + 6 * d.b); },
                  [=] { return tail_is(d, std::exchange(*out, {}), combination); }});
  const ik::Array matrix = d.a.reshape({8192, -1}), transposed = d.c.reshape({-1, 8192});
  list.push_back({"transposed copy", 2 * bytes, [=] { transposed.assign(matrix.transpose()); },
                  [=] { return transposed(77, 8000).item<float>() == matrix(8000, 77).item<float>(); }});

  const std::vector<ik::Array> u = seven_points(d);
  list.push_back({"stencil", double(d.field.nbytes() + d.laplacian.nbytes()),
                  [=] { d.laplacian.assign(combined(u)); },
                  [=] {
                    double sum = 0;
                    for (int k = 0; k < 7; ++k) sum += (k < 6 ? 1 : -6) * u[k](-1, 5, -1).item<double>();
                    return d.laplacian(-1, 5, -1).item<double>() == sum;
                  }});

  std::ostringstream preamble;
  preamble << std::ifstream(ISOKERN_SOURCE_DIR "/examples/function_chain.cl").rdbuf();
  const ik::Range chain_items{0, d.a.device().info().is_gpu ? 1 << 24 : 1 << 17};
  for (const ik::Math math : {ik::Math::same_bits, ik::Math::native}) {
    const ik::ElementwiseKernel chain({"const float *a, const float *b, float *c",
                                       "c[i] = S16(a[i]) + S16(b[i])",
                                       preamble.str(),
                                       "chain",
                                       {},
                                       math});
    list.push_back({math == ik::Math::native ? "chain native" : "chain", 12.0 * double(chain_items.stop),
                    [=] {
                      chain.run({d.a, d.b, d.c}, {.range = chain_items});
                    },
                    [=] {
                      return std::abs(d.c[9].item<float>() - d.a[9].item<float>() - d.b[9].item<float>()) <
                             1e-2;
                    }});
  }
}

void add_reductions(const Data& d, std::vector<Workload>& list) {
  const auto out = std::make_shared<ik::Array>();
  const auto n = double(d.n);
  const double bytes = 4 * n;
  list.push_back(
      {"sum", bytes, [=] { *out = ik::eval(ik::sum(d.a)); }, [=] { return is_near(*out, n, 0.5); }});
  list.push_back({"squared error", 2 * bytes, [=] { *out = ik::eval(ik::sum(ik::square(d.a - d.b))); },
                  [=] { return is_near(*out, n, 1.0 / 6); }});
  for (const auto& [name, shape, axis] : {std::tuple{"sum of columns", ik::Shape{-1, 4096}, 0},
                                          {"sum of short rows", ik::Shape{-1, 16}, 1},
                                          {"sum of 4 columns", ik::Shape{-1, 4}, 0}}) {
    list.push_back({name, bytes,
                    [=, shape = shape, axis = axis] { *out = ik::eval(ik::sum(d.a.reshape(shape), axis)); },
                    [=] { return is_near(ik::sum(std::exchange(*out, {})), n, 0.5); }});
  }
  const auto is_least = [=](std::int64_t index) {
    return d.a[index].item<float>() == ik::min(d.a).item<float>();
  };
  list.push_back({"argmin", bytes, [=] { *out = ik::eval(ik::argmin(d.a)); },
                  [=] { return is_least(out->item<std::int64_t>()); }});
  const ik::ReductionKernel least(
      {.dtype = ik::DType::structure("best", {{"value", ik::float32}, {"index", ik::int32}}),
       .reduce_expr = "b.value < a.value ? b : a",
       .map_expr = "at(x[i], i)",
       .arguments = "const float *x",
       .preamble = "best at(float value, int index) { best r = {value, index}; return r; }"});
  list.push_back({"argmin struct", bytes, [=] { *out = least(d.a); },
                  [=] { return is_least(out->item<Best>().index); }});
  list.push_back({"mean and variance", bytes,
                  [=] {
                    ik::eval({ik::mean(d.a), *out = ik::var(d.a)});
                  },
                  [=] { return is_near(*out * n, n, 1.0 / 12); }});

  const ik::ReductionKernel total({.dtype = ik::float32, .neutral = "0", .reduce_expr = "a + b"});
  const ik::Array few = d.a[Slice{0, 256}];
  const auto result = std::make_shared<float>();
  list.push_back({"256 points to the host", 1024, [=] { *result = total(few).item<float>(); },
                  [=] {
                    const std::vector<float> items = few.to_vector<float>();
                    return std::abs(*result - std::accumulate(items.begin(), items.end(), 0.0)) < 1e-4;
                  },
                  200});
}

void add_draws(const Data& d, std::vector<Workload>& list) {
  const auto n = double(d.n);
  const auto rng = std::make_shared<ik::random::Philox>(7, d.a.device());
  list.push_back({"uniform", 4 * n, [=] { d.c.assign(rng->uniform({d.n})); },
                  [=] { return is_near(ik::sum(d.c), n, 0.5); }});
  list.push_back({"normal", 4 * n, [=] { d.c.assign(rng->normal({d.n})); },
                  [=] { return is_near(ik::sum(d.c), n, 0); }});
}

void add_scans(const Data& d, std::vector<Workload>& list) {
  const auto n = double(d.n);
  // Where the length is a power of two, the last prefix is the reduction's tree.
  for (const auto& [name, shape, axis] : {std::tuple{"cumulative sum", ik::Shape{1, -1}, 1},
                                          {"cumulative columns", ik::Shape{-1, 4096}, 0},
                                          {"cumulative short rows", ik::Shape{-1, 64}, 1}}) {
    const ik::Array from = d.a.reshape(shape), to = d.c.reshape(shape);
    list.push_back({name, 8 * n, [=, axis = axis] { ik::cumsum(from, axis, {}, to); },
                    [=, axis = axis] {
                      return ik::all(ik::moveaxis(to, axis, 0)[-1] == ik::sum(from, axis)).item<bool>();
                    }});
  }
  const auto out = std::make_shared<ik::Array>();
  list.push_back({"copy_if", 6 * n, [=] { *out = {}, *out = ik::copy_if(d.a, d.a < 0.5); },
                  [=] { return is_near(ik::sum(std::exchange(*out, {})), n, 0.125); }});
}

bool ascends(const ik::Array& rows) {
  return ik::all(rows(ik::ellipsis, Slice{0, -1}) <= rows(ik::ellipsis, Slice{1})).item<bool>();
}

void add_sorts(const Data& d, std::vector<Workload>& list) {
  const auto out = std::make_shared<ik::Array>();
  const auto bytes = double(d.keys.nbytes());
  const ik::Array reals = d.a[Slice{0, d.keys.size()}];
  for (const auto& [name, keys] :
       {std::pair{"sort", d.keys}, {"sort small keys", d.small_keys}, {"sort reals", reals}}) {
    list.push_back({name, 2 * bytes, [=, keys = keys] { *out = {}, *out = ik::sort(keys); },
                    [=, keys = keys] {
                      const auto total = [](const ik::Array& a) {
                        return ik::sum(a.view(ik::uint32)).item<std::uint64_t>();
                      };
                      return total(*out) == total(keys) && ascends(std::exchange(*out, {}));
                    }});
  }
  list.push_back({"argsort", 3 * bytes, [=] { *out = {}, *out = ik::argsort(d.keys); },
                  [=] { return ascends(ik::eval(d.keys[std::exchange(*out, {})])); }});
  const ik::Array rows = reals.reshape({-1, 256});
  list.push_back({"sort rows", 4 * bytes, [=] { *out = {}, *out = ik::sort_with_indices(rows).indices; },
                  [=] { return ascends(ik::eval(ik::take_along_axis(rows, std::exchange(*out, {}), 1))); }});
}

}  // namespace

ik::Array seven_point_sum(const Data& data) { return combined(seven_points(data)); }

std::vector<Workload> workloads(const Data& data) {
  std::vector<Workload> list;
  add_maps(data, list);
  add_reductions(data, list);
  add_draws(data, list);
  add_scans(data, list);
  add_sorts(data, list);
  return list;
}

}  // namespace bench
