#include "compare/report.hpp"

#include <algorithm>
#include <iostream>
#include <sstream>

#include "compare/items.hpp"
#include "compare/places.hpp"
#include "isokern/device.hpp"

namespace isokern::cli::comparing {
namespace {

void print_indented(const std::string& text) {
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) std::cout << "    " << line << '\n';
}

void print_place(const char* words, const Report& report, const Mismatch& mismatch) {
  const Call* const call = mismatch.call();
  const Place place = call ? place_of_site(*call->site) : Place{"the program's end"};
  std::cout << words << " at " << place.name;
  if (report.ours->has_ranks) std::cout << ", on rank " << mismatch.key.rank;
  const auto is_earlier_visit = [&](const Call* other) {
    return other->site == call->site && other->number < call->number;
  };
  if (!mismatch.ours.empty() && !mismatch.key.is_unordered && mismatch.key.kind == Kind::output) {
    const auto visits = std::ranges::count_if(report.ours->series(mismatch.key), is_earlier_visit);
    if (visits > 0)
      std::cout << ", in call " << visits + 1 << " there"
                << (mismatch.ours.size() > 1 ? " or soon after" : "");
  }
  std::cout << '\n';
  print_indented(place.text);
}

void print_items(const Report& report, const Mismatch& mismatch) {
  const Call *const ours = mismatch.call(), *const theirs = mismatch.theirs;
  const std::string &our_label = report.ours->label, &their_label = report.their_label;
  std::cout << "  " << (ours ? *ours->name : mismatch.key.name);
  if (mismatch.is_unpaired) {
    std::cout << ": " << their_label << " and " << our_label
              << " do not make the same number of these calls\n";
  } else if (theirs && form_of(*theirs) != form_of(*ours)) {
    std::cout << ": " << form_of(*theirs) << " on " << their_label << ", but " << form_of(*ours) << " on "
              << our_label << '\n';
  } else if (const auto found = theirs ? first_difference(*theirs, *ours) : std::nullopt) {
    std::cout << ", " << form_of(*ours);
    if (found->count > 1) std::cout << ": " << found->differing << " of " << found->count << " items differ";
    const bool shows_distance = mismatch.key.kind != Kind::input;
    if (shows_distance && found->differing > 1 && found->is_real)
      std::cout << ", by up to " << found->most_ulp << " ULP";
    std::cout << "\n  " << (found->index.empty() ? "value" : "first item " + found->index) << ": "
              << found->values[0] << " on " << their_label << ", " << found->values[1] << " on " << our_label;
    if (shows_distance) std::cout << "; distance: " << found->distance;
    std::cout << '\n';
  } else {
    std::cout << ", " << form_of(*ours) << ": the digests differ. "
              << (theirs ? "The items were not kept" : "A record holds no items to show") << '\n';
  }
}

// Empty for code that is not known to leave the promise.
std::string cause_in(const Call& call) {
  if (call.breach->empty()) return "";
  return call.breach->find("atomic operation") == std::string::npos
             ? "native math, whose bits are each vendor's own"
             : "float atomics, which add in the order that threads arrive; an Accumulator is exact";
}

std::string gap_of(const Call* call) {
  for (const Device& device : devices()) {
    if (call && device.name() == *call->device && !device.info().same_bits)
      return device.name() + " lacks " + device.info().same_bits_gap;
  }
  return "";
}

// The latest kernel before a call that was not checked, by preference one that leaves the promise.
const Call* unchecked_before(const Run& run, std::uint64_t number) {
  const Call* found = nullptr;
  for (const Call& call : run.calls) {
    if (!call.digest && call.number < number && (!found || found->breach->empty() || !call.breach->empty()))
      found = &call;
  }
  return found;
}

std::string cause_of(const Report& report) {
  const Mismatch& result = *report.finding.result;
  const Call* const call = result.call();
  const char* const race =
      "a race between the kernel's items, or undefined behaviour in it, which ISOKERN_CHECK=1 finds";
  const bool is_own_doing =
      result.has_same_arguments || (result.ours.size() > 1 && result.key.kind == Kind::output);
  if (is_own_doing && !cause_in(*call).empty()) return cause_in(*call);
  if (std::string gap = gap_of(call) + gap_of(result.theirs); !gap.empty()) return gap;
  if (is_own_doing) return race;
  if (const Call* skipped = unchecked_before(*report.ours, result.first())) {
    return "an earlier call that was too large or frequent to be checked each time, such as the one at " +
           place_of_site(*skipped->site).name + ": " +
           (cause_in(*skipped).empty() ? race : cause_in(*skipped));
  }
  if (report.varies_by_run == true)
    return "the inputs differ between the runs, also on one device: the host chooses a size, an index or a "
           "branch by chance";
  if (result.is_unpaired || !result.theirs)
    return "the program, or a size, an index or a branch in it, is not the same on both sides";
  return "the program chooses its work by the device, or looks at a NaN's sign or payload. If neither, this "
         "is a fault in isokern";
}

}  // namespace

void Report::print() const {
  const std::string sides = their_label + " and " + ours->label;
  if (finding.is_due_to_input) {
    std::cout << "The inputs differ between the runs, so this says nothing of " << sides << ".\n";
    print_place("The first input that differs is", *this, *finding.input);
    print_items(*this, *finding.input);
    std::cout << "  likely cause: an unseeded generator, the clock, a file that changed, or a choice made by "
                 "the device\n";
    print_place("It shows in a result", *this, *finding.result);
    return;
  }
  const Mismatch& result = *finding.result;
  std::cout << "The results of " << sides << " differ.\n";
  print_place("The first call that differs is", *this, result);
  print_items(*this, result);
  const std::string cause = cause_of(*this);
  std::cout << "  likely cause: " << cause << '\n';
  if (result.call() && cause == cause_in(*result.call())) print_indented(*result.call()->breach);
  if (result.has_same_arguments && varies_by_run == true)
    std::cout << "  It also differs between two runs on one device.\n";
  for (const Call* other : std::span(finding.others).first(std::min<std::size_t>(finding.others.size(), 5)))
    std::cout << "  The record is coarse here, so the first could also be at "
              << place_of_site(*other->site).name << '\n';
}

void Report::print_unused_input() const {
  if (finding.input && !finding.input->is_unpaired)
    print_place("Note: an input that changes no result varies", *this, *finding.input);
}

}  // namespace isokern::cli::comparing
