#include "compare/finding.hpp"

#include <algorithm>

#include "compare/items.hpp"

namespace isokern::cli::comparing {
namespace {

using Mismatches = std::vector<Mismatch>;

Mismatch mismatch_of(const SeriesKey& key, const Call* ours, const Call* theirs) {
  return {key, ours ? Series{ours} : Series(), theirs, !ours || !theirs,
          ours && theirs && key.kind == Kind::output && ours->given == theirs->given};
}

std::optional<Mismatch> pair_in_order(const SeriesKey& key, const Series& ours, const Series& theirs) {
  for (std::size_t k = 0; k < std::max(ours.size(), theirs.size()); ++k) {
    const Call *const a = k < ours.size() ? ours[k] : nullptr, *const b =
                                                                   k < theirs.size() ? theirs[k] : nullptr;
    if (!a || !b || (a->digest && b->digest && a->digest != b->digest)) return mismatch_of(key, a, b);
  }
  return {};
}

// Those that `others` has no equal of, earliest first.
Series left_over(const Series& calls, const Series& others) {
  std::map<std::uint64_t, std::int64_t> counts;
  for (const Call* call : others) ++counts[call->digest];
  Series left;
  std::ranges::copy_if(calls, std::back_inserter(left),
                       [&](const Call* call) { return counts[call->digest]-- <= 0; });
  std::ranges::stable_sort(left, {}, &Call::number);
  return left;
}

std::optional<Mismatch> pair_in_any_order(const SeriesKey& key, const Series& ours, const Series& theirs) {
  const auto is_checked = [](const Call* call) { return call->digest != 0; };
  if (!std::ranges::all_of(ours, is_checked) || !std::ranges::all_of(theirs, is_checked)) return {};
  const Series a = left_over(ours, theirs), b = left_over(theirs, ours);
  if (a.empty() && b.empty()) return {};
  if (a.empty() || b.empty()) return mismatch_of(key, a.empty() ? nullptr : a[0], b.empty() ? nullptr : b[0]);
  // Its partner had the same arguments, or else is the nearest in value among the first few.
  const auto twin = std::ranges::find(b, a[0]->given, &Call::given);
  if (key.kind == Kind::output && twin != b.end()) return mismatch_of(key, a[0], *twin);
  const auto distance = [&](const Call* call) {
    const std::optional<ItemDifference> difference = first_difference(*a[0], *call);
    return difference ? difference->most_ulp : UINT64_MAX;
  };
  return mismatch_of(key, a[0],
                     std::ranges::min(std::span(b).first(std::min<std::size_t>(b.size(), 16)), {}, distance));
}

std::optional<Mismatch> pair_with_stretches(const SeriesKey& key, const Series& ours,
                                            std::span<const Stretch> theirs) {
  std::span<const Call* const> rest(ours);
  for (const Stretch& saved : theirs) {
    const auto calls =
        rest.first(key.is_unordered ? rest.size() : std::min<std::size_t>(saved.count, rest.size()));
    rest = rest.subspan(calls.size());
    const Stretch own = Stretch::of(calls, key.is_unordered);
    if (own.count == saved.count && (own.digest == saved.digest || !own.digest || !saved.digest)) continue;
    Mismatch mismatch{key,
                      {calls.begin(), calls.end()},
                      nullptr,
                      own.count != saved.count,
                      key.kind == Kind::output && own.given == saved.given};
    std::ranges::stable_sort(mismatch.ours, {}, &Call::number);
    return mismatch;
  }
  return rest.empty() ? std::nullopt : std::optional(mismatch_of(key, rest[0], nullptr));
}

bool is_outside_promise(const Call* call) { return !call->breach->empty(); }

// Numbers order the calls of one thread only. Elsewhere, either may have come first.
bool may_precede(const Mismatch& a, std::uint64_t number, const Mismatch& b) {
  return a.first() <= number || a.key.rank != b.key.rank || a.key.is_unordered || b.key.is_unordered;
}

Finding finding_from(Mismatches all) {
  Finding finding;
  std::ranges::stable_sort(all, {}, &Mismatch::last);
  const auto is_input = [](const Mismatch& each) { return each.key.kind == Kind::input; };
  if (const auto input = std::ranges::find_if(all, is_input); input != all.end()) finding.input = *input;
  std::erase_if(all, is_input);
  if (all.empty()) return finding;

  // The first difference is no later than this. Of those that could be it, the likeliest is named.
  const Mismatch earliest = all[0];
  std::erase_if(all, [&](const Mismatch& each) { return !may_precede(each, earliest.last(), earliest); });
  Mismatch result = std::ranges::min(all, {}, [](const Mismatch& each) {
    const bool is_suspect = !each.theirs && std::ranges::any_of(each.ours, is_outside_promise);
    return std::tuple(!each.has_same_arguments, !is_suspect,
                      each.ours.size() > 1 && each.key.kind != Kind::output, each.first());
  });
  if (const auto suspect = std::ranges::find_if(result.ours, is_outside_promise);
      suspect != result.ours.end())
    result.ours.erase(result.ours.begin(), suspect);
  const bool is_suspect_in_loop = result.ours.size() > 1 && is_outside_promise(result.ours[0]);
  // In a loop, what differs may also come back as an input.
  finding.is_due_to_input = finding.input && !result.has_same_arguments &&
                            (is_suspect_in_loop ? finding.input->last() <= result.first()
                                                : may_precede(*finding.input, earliest.last(), result));
  std::set<std::string_view> sites;
  if (result.call()) sites.insert(*result.call()->site);
  for (const Mismatch& each : all) {
    for (const Call* call : each.ours) {
      if (result.ours.size() > 1 && call->number <= earliest.last() && sites.insert(*call->site).second)
        finding.others.push_back(call);
    }
  }
  finding.result = std::move(result);
  return finding;
}

template <class Theirs>
std::set<SeriesKey> keys_of(const Run& ours, const Theirs& theirs) {
  std::set<SeriesKey> keys;
  for (const auto& each : ours.all_series) keys.insert(each.first);
  for (const auto& each : theirs) keys.insert(each.first);
  return keys;
}

}  // namespace

Finding compare_runs(const Run& ours, const Run& theirs) {
  Mismatches all;
  for (const SeriesKey& key : keys_of(ours, theirs.all_series)) {
    const Series &a = ours.series(key), &b = theirs.series(key);
    if (key.kind == Kind::step && (a.empty() || b.empty() || *a[0]->site != *b[0]->site)) continue;
    if (auto found = key.is_unordered ? pair_in_any_order(key, a, b) : pair_in_order(key, a, b))
      all.push_back(std::move(*found));
  }
  return finding_from(std::move(all));
}

Finding compare_with_record(const Run& ours, const Record& theirs) {
  Mismatches all;
  for (const SeriesKey& key : keys_of(ours, theirs.series)) {
    const auto saved = theirs.series.find(key);
    const auto stretches = saved == theirs.series.end() ? std::span<const Stretch>() : saved->second;
    if (auto found = pair_with_stretches(key, ours.series(key), stretches)) all.push_back(std::move(*found));
  }
  return finding_from(std::move(all));
}

}  // namespace isokern::cli::comparing
