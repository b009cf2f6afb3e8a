#include "primitives/fft/tables.hpp"

#include <list>
#include <mutex>

#include "device/fft/table.h"
#include "primitives/fft/plan.hpp"
#include "primitives/fft/roots.hpp"
#include "primitives/fft/tuning.hpp"
#include "runtime/float_mode.hpp"
#include "runtime/thread_pool.hpp"

namespace isokern::primitives::fft {
namespace {

using Complex = std::complex<double>;

template <class Real>
class TableWriter {
 public:
  TableWriter(const Scheme& scheme, bool splits)
      : items_(2 * scheme.entries), step_(splits ? 1 : 2), imaginary_(splits ? scheme.entries : 1) {
    const runtime::StandardFloatMode mode;
    for (const auto* stages : {&scheme.padded_stages, &scheme.stages}) {
      for (const Stage& stage : *stages) add_stage(stage);
    }
    if (scheme.is_packed) add_twiddles(scheme.mixing, 1, scheme.length + 1, scheme.points);
    if (scheme.rough > 1) add_bluestein(scheme);
  }
  std::vector<Real> take() { return std::move(items_); }

 private:
  template <class Entry>
  void fill(std::int64_t at, std::int64_t count, const Entry& entry) {
    const auto some = [&](std::int64_t begin, std::int64_t end) {
      const runtime::StandardFloatMode mode;
      for (std::int64_t k = begin; k < end; ++k) {
        const Complex z = entry(k);
        items_[(at + k) * step_] = Real(z.real()), items_[(at + k) * step_ + imaginary_] = Real(z.imag());
      }
    };
    runtime::is_worth_threads(count * 64) ? runtime::parallel_for(count, some) : some(0, count);
  }

  void add_twiddles(std::int64_t at, std::int64_t inputs, std::int64_t count, std::int64_t n) {
    const Roots root(2 * n);
    for (std::int64_t q = 1; q <= inputs; ++q, at += IK_TWIDDLE_PITCH(count)) {
      if (count <= IK_MOST_DIRECT) {
        fill(at, count, [&](std::int64_t k) { return root(2 * q * k); });
        continue;
      }
      fill(at, IK_FINE + IK_SLACK, [&](std::int64_t k) {
        const double half = root(q * (k % IK_FINE)).imag();
        return Complex(-2 * (half * half), root(2 * q * (k % IK_FINE)).imag());
      });
      fill(at + IK_FINE + IK_SLACK, count / IK_FINE + 1,
           [&](std::int64_t k) { return root(2 * q * k * IK_FINE); });
    }
  }

  void add_stage(const Stage& stage) {
    const std::int64_t radix = stage.radix, pitch = IK_ROOT_PITCH(radix);
    if (stage.span > 1) add_twiddles(stage.twiddles, radix - 1, stage.span, radix * stage.span);
    if (radix % 2 == 0) return;
    const Roots root(radix);
    fill(stage.roots, radix / 2 * pitch,
         [&](std::int64_t k) { return root(radix - (k / pitch + 1) * (k % pitch) % radix); });
  }

  // The spectrum is even, so the mean of its two sides errs less.
  void add_bluestein(const Scheme& scheme) {
    const std::int64_t padded = scheme.padded;
    const Roots root(2 * scheme.rough);
    std::vector<Complex> taps(padded);
    fill(scheme.chirp, scheme.rough, [&](std::int64_t k) {
      const Complex z = root(std::int64_t(__int128(k) * k % (2 * scheme.rough)));
      taps[k] = taps[(padded - k) % padded] = std::conj(z);
      return z;
    });
    transform_on_host(taps);
    fill(scheme.spectrum, padded,
         [&](std::int64_t k) { return (taps[k] + taps[(padded - k) % padded]) / double(2 * padded); });
  }

  std::vector<Real> items_;
  std::int64_t step_, imaginary_;
};

template <class Real>
runtime::BufferPtr uploaded(const Scheme& scheme, runtime::Context& context) {
  const std::vector<Real> items = TableWriter<Real>(scheme, context.is_cpu()).take();
  auto buffer = std::make_shared<runtime::Buffer>(context, items.size() * sizeof(Real));
  buffer->upload(0, items.data(), buffer->bytes());
  return buffer;
}

class TableCache {
 public:
  using Key = std::tuple<const runtime::Context*, std::int64_t, bool, std::size_t>;

  runtime::BufferPtr find(const Key& key) {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find(tables_, key, &Table::first);
    if (found == tables_.end()) return nullptr;
    tables_.splice(tables_.begin(), tables_, found);
    return found->second;
  }

  void add(const Key& key, const runtime::BufferPtr& buffer) {
    std::list<Table> dropped;
    const std::lock_guard lock(mutex_);
    tables_.emplace_front(key, buffer);
    bytes_ += buffer->bytes();
    while (tables_.size() > tuning::fft_tables_kept ||
           (bytes_ > tuning::fft_table_bytes && tables_.size() > 1)) {
      bytes_ -= tables_.back().second->bytes();
      dropped.splice(dropped.end(), tables_, std::prev(tables_.end()));
    }
  }

 private:
  using Table = std::pair<Key, runtime::BufferPtr>;
  std::mutex mutex_;
  std::list<Table> tables_;  // the newest first
  std::size_t bytes_ = 0;
};

}  // namespace

runtime::BufferPtr table_for(const Scheme& scheme, DType real, runtime::Context& context) {
  static auto* const cache = new TableCache;
  const TableCache::Key key{&context, scheme.length, scheme.is_packed, real.size()};
  runtime::BufferPtr table = cache->find(key);
  if (table) return table;
  const auto make = [&] {
    table = real == float32 ? uploaded<float>(scheme, context) : uploaded<double>(scheme, context);
  };
  runtime::Tape* const tape = runtime::current_tape();
  tape ? tape->aside(make) : make();
  cache->add(key, table);
  return table;
}

std::vector<double> host_table(const Scheme& scheme) { return TableWriter<double>(scheme, true).take(); }

}  // namespace isokern::primitives::fft
