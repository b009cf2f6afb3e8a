// `isokern compare`: runs a program on each device, and reports where the runs part.
#include <algorithm>
#include <iostream>

#include "commands.hpp"
#include "compare/items.hpp"
#include "compare/launcher.hpp"
#include "compare/report.hpp"
#include "compare/request.hpp"
#include "isokern/error.hpp"

namespace isokern::cli {
namespace comparing {
namespace {

constexpr int most_closer_looks = 3;

std::string counted(std::size_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

std::string listed(const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names)
    text += (text.empty() ? "" : &name == &names.back() ? " and " : ", ") + name;
  return text;
}

std::string devices_of(const Run& run) { return listed({run.devices.begin(), run.devices.end()}); }

class Comparison {
 public:
  explicit Comparison(const Request& request) : request_(request) {
    if (!request.against.empty()) record_ = Record::read(request.against);
    if (!request.command.empty()) launcher_.emplace(request.command);
  }

  int run() {
    for (const std::string& folder : request_.folders) {
      if (!holds_calls(folder)) throw IoError("'" + folder + "' is no folder that ISOKERN_RECORD filled");
      runs_.push_back(std::make_unique<Run>(folder, folder));
    }
    for (const Device& device : request_.devices) {
      if (!try_to_run(device.name())) return differed;
    }
    if (std::ranges::all_of(runs_, [](const auto& run) { return run->results == 0; })) {
      throw ValueError(runs_[0]->calls.empty()
                           ? "the program computed nothing with isokern, so there is nothing to compare"
                           : "the program read no array and ran no kernel, so there is nothing to compare");
    }
    if (!request_.save.empty()) save();
    bool differs = false;
    for (const auto& run : runs_) {
      if (run != runs_[0]) differs |= show(between(*run, *runs_[0]));
      if (record_)
        differs |=
            show({run.get(), "the record (" + record_->origin + ")", compare_with_record(*run, *record_)});
    }
    if (differs) return differed;
    if (record_ || runs_.size() > 1) print_agreement();
    return agreed;
  }

 private:
  // False if it failed after a result differed, which is then the news.
  bool try_to_run(const std::string& device) {
    Launcher::Outcome outcome = launcher_->run(device);
    if (outcome.failure.empty()) {
      runs_.push_back(std::move(outcome.run));
      return true;
    }
    std::cerr << outcome.errors;
    const std::string failure = "the program " + outcome.failure + " on " + device;
    const Finding finding = runs_.empty() ? Finding() : compare_runs(*outcome.run, *runs_[0]);
    if (!finding.result || finding.result->is_unpaired) throw Error(failure);
    std::cout << "After the difference below, " << failure << ".\n";
    Report{outcome.run.get(), runs_[0]->label, finding}.print();
    return false;
  }

  // Further runs fetch the items that were not kept, and check each of the calls just before.
  Report between(const Run& ours, const Run& theirs) {
    Report report{&ours, theirs.label, compare_runs(ours, theirs)};
    if (!launcher_ || !report.finding.result) return report;
    for (int look = 0; look < most_closer_looks && needs_closer_look(report.finding, look); ++look) {
      const Mismatch& result = *report.finding.result;
      const Run &a = run_again(ours, result.ours[0]->number), &b = run_again(theirs, result.theirs->number);
      Finding closer = compare_runs(a, b);
      if (!closer.result) break;
      report.ours = &a;
      report.finding = std::move(closer);
      report.varies_by_run = compare_runs(a, ours).result || compare_runs(b, theirs).result;
    }
    if (ours.label == theirs.label) report.varies_by_run = true, report.their_label += " (first run)";
    return report;
  }

  static bool needs_closer_look(const Finding& finding, int looks) {
    const Mismatch& result = *finding.result;
    if (finding.is_due_to_input || result.is_unpaired) return false;
    const bool lacks_items = !result.ours[0]->kept_at || !result.theirs->kept_at;
    return lacks_items || (looks == 0 && !finding.is_explained());
  }

  const Run& run_again(const Run& run, std::uint64_t focus) {
    return *further_runs_.emplace_back(launcher_->run(run.label, focus).run);
  }

  bool show(const Report& report) {
    if (!report.finding.result) {
      if (!unused_input_ && report.finding.input) unused_input_ = report;
      return false;
    }
    // Every pair would tell of the same inputs.
    if (!report.finding.is_due_to_input || !std::exchange(has_shown_inputs_, true)) report.print();
    return true;
  }

  void save() const {
    std::string origin = devices_of(*runs_[0]);
    if (!request_.devices.empty() && origin == request_.devices[0].name())
      origin += ", " + request_.devices[0].info().model;
    Record::of(*runs_[0], origin + ", isokern " + std::string(version())).write(request_.save);
    std::cout << "Saved the digests of " << counted(runs_[0]->results, "result") << " of " << runs_[0]->label
              << " in " << request_.save << ".\n";
  }

  void print_agreement() const {
    const Run& first = *runs_[0];
    std::vector<std::string> labels, idle;
    for (const auto& run : runs_) {
      const std::string label = launcher_ ? run->label : run->label + " (" + devices_of(*run) + ")";
      std::vector<std::string>& list = launcher_ && !run->devices.contains(label) ? idle : labels;
      if (std::ranges::find(list, label) == list.end()) list.push_back(label);
    }
    if (labels.empty() && record_) labels.push_back(devices_of(first));
    if (!idle.empty() && !record_) {
      throw ValueError("the program names its own devices, and computed nothing on " + listed(idle) +
                       " (it used " + devices_of(first) +
                       "), so the devices were not compared. Let it use the default device");
    }
    const bool is_one_device = labels.size() == 1 && !record_;
    if (record_) labels.push_back("the record (" + record_->origin + ")");
    std::cout << "All results agree: the same bits in " << counted(first.results, "result")
              << (is_one_device ? " in two runs" : "") << " on " << listed(labels) << ".\n";
    if (first.devices.size() > 1 || !idle.empty())
      std::cout << "Note: the program names devices of its own, and what it computes there is compared only "
                   "with itself.\n";
    if (first.unchecked)
      std::cout << "Note: " << counted(first.unchecked, "more result")
                << " of kernels in long loops were checked only by what follows from them.\n";
    if (unused_input_) unused_input_->print_unused_input();
  }

  const Request& request_;
  std::optional<Record> record_;
  std::optional<Launcher> launcher_;
  std::vector<std::unique_ptr<Run>> runs_, further_runs_;
  std::optional<Report> unused_input_;
  bool has_shown_inputs_ = false;
};

}  // namespace
}  // namespace comparing

int compare_command(int argc, char** argv) {
  const std::optional<comparing::Request> request = comparing::parse_request(argc, argv);
  return request ? comparing::Comparison(*request).run() : agreed;
}

}  // namespace isokern::cli
