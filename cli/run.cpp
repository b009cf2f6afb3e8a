// `isokern run`: builds the kernel that a request describes, and runs it on each device.
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <cstdio>

#include "commands.hpp"
#include "isokern/isokern.hpp"
#include "run_inputs.hpp"
#include "run_report.hpp"

namespace isokern::cli {
namespace {

constexpr std::int64_t default_size = 50000;

void report_crash(int) {
  constexpr std::string_view message =
      "isokern: error: the kernel crashed, as after an index outside an array or an integer division by "
      "zero. "
      "To find the line, run it with ISOKERN_CHECK=1 and --device cpu\n";
  [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
  _exit(bad_input);
}

// While it lives, a fault in the user's text ends the process with a message.
class CrashReport {
 public:
  CrashReport() {
    struct sigaction action {};
    action.sa_handler = report_crash;
    for (auto& [number, before] : signals_) sigaction(number, &action, &before);
  }
  CrashReport(const CrashReport&) = delete;
  ~CrashReport() {
    for (const auto& [number, before] : signals_) sigaction(number, &before, nullptr);
  }

 private:
  std::pair<int, struct sigaction> signals_[4] = {{SIGSEGV, {}}, {SIGBUS, {}}, {SIGFPE, {}}, {SIGILL, {}}};
};

class Job {
 public:
  explicit Job(const RunRequest& request) : request_(request), inputs_(read_inputs(request)) {
    std::string arguments;
    for (const Variable& variable : inputs_.variables) {
      arguments += (arguments.empty() ? "" : ", ") + variable.dtype.c_name() +
                   (variable.scalar ? " " : " *") + variable.name;
    }
    if (request.reduce) {
      definition_ = {inputs_.dtype,    request.neutral, *request.reduce, request.text, arguments,
                     request.preamble, "run",           request.options, request.math};
      reduction_.emplace(definition_);
    } else {
      map_.emplace(ElementwiseKernel::Definition{arguments, request.text, request.preamble, "run",
                                                 request.options, request.math});
    }
    parameters_ = map_ ? map_->parameters(request.devices[0]) : reduction_->parameters(request.devices[0]);
    choose_shape();
    draw_inputs(inputs_, request, shape_);
  }

  std::int64_t items() const { return items_; }

  std::size_t moved_bytes() const {
    std::size_t bytes = 0;
    for (std::size_t k = 0; k < parameters_.size(); ++k) {
      const int passes = inputs_.variables[k].items.has_value() + parameters_[k].is_written;
      if (parameters_[k].is_array && parameters_[k].is_used)
        bytes += passes * items_ * parameters_[k].dtype.size();
    }
    return bytes;
  }

  std::string source(Device device) const {
    const std::vector<Argument> arguments = upload(device);
    return map_ ? map_->source(arguments, options(device)) : reduction_->source(arguments, options(device));
  }

  // A first run pays for building and allocating. A second one, from the same inputs, is timed for the rest.
  std::vector<HostArray> measure(DeviceRun& run) const {
    std::vector<HostArray> results;

    for (int pass = 0; pass < (prints() ? 1 : 2); ++pass) {
      results.clear();
      const Profiler profiler;
      results = run_once(run.device);
      const auto earlier = run.seconds;
      run.seconds = {};
      for (const ProfileRecord& record : profiler.records()) {
        if (record.phase != Phase::kernel || record.name == "run")
          run.seconds[int(record.phase)] += record.seconds;
      }
      if (pass == 0) continue;
      const int build = int(Phase::build), allocate = int(Phase::allocate), kernel = int(Phase::kernel);
      // OpenCL drivers put off part of the build until the first launch.
      const double deferred =
          run.device.kind() == DeviceKind::opencl ? std::max(0.0, earlier[kernel] - run.seconds[kernel]) : 0;
      run.seconds[build] = earlier[build] + deferred;
      run.seconds[allocate] = earlier[allocate];
    }
    run.device.release_cached_memory();
    return results;
  }

  std::vector<std::string> output_paths() const {
    if (reduction_) return {request_.outputs[0].value};
    std::vector<std::string> paths;
    for (const Variable& variable : inputs_.variables) {
      if (variable.saved_as) paths.push_back(*variable.saved_as);
    }
    return paths;
  }

  // A reduction has its inputs' dtype unless --dtype gives another. A wider one shows whether that was too
  // narrow.
  void warn_if_cut(const Scalar& result) const {
    const DType dtype = inputs_.dtype;
    if (request_.dtype || !(dtype.is_integer() || dtype == bool_) || prints()) return;
    ReductionKernel::Definition wider = definition_;
    const bool needs_integers = wider.reduce_expr.find_first_of("&|^%~") != std::string::npos;
    if (needs_integers && dtype.size() == 8) return;
    wider.dtype = needs_integers ? int64 : float64;
    const Device device = request_.devices[0];
    double full = 0;
    try {
      full = ReductionKernel(wider).run(upload(device), options(device)).scalar().as<double>();
    } catch (const CompileError&) {  // The operator suits its own dtype alone.
      return;
    }
    if (std::abs(full - result.as<double>()) <= 1e-12 * std::abs(result.as<double>())) return;
    std::fprintf(stderr,
                 "isokern: warning: the reduction gives %s in %s, the dtype of its inputs, and %.17g in %s: "
                 "choose one with --dtype\n",
                 to_string(result).c_str(), dtype.name().c_str(), full, wider.dtype.name().c_str());
  }

 private:
  bool prints() const { return (request_.text + request_.preamble).find("printf") != std::string::npos; }

  static std::int64_t count_of(const Variable& variable) {
    return std::int64_t(variable.items->bytes.size() / variable.dtype.size());
  }

  // A flat array fits any shape of its size. A transposed one would pair the wrong items.
  static void check_shapes(const Variable& a, const Variable& b) {
    const auto long_axes = [](const Variable& variable) {
      std::vector<std::int64_t> extents(variable.items->shape.begin(), variable.items->shape.end());
      std::erase(extents, 1);
      return extents;
    };
    if (long_axes(a).size() < 2 || long_axes(b).size() < 2 || long_axes(a) == long_axes(b)) return;
    throw ValueError("input '" + a.name + "' has shape " + to_string(a.items->shape) + ", but '" + b.name +
                     "' has " + to_string(b.items->shape));
  }

  // Arrays that are read item for item must agree. Others, such as tables, may have any length.
  void choose_shape() {
    const Variable* leader = nullptr;
    for (std::size_t k = 0; k < parameters_.size(); ++k) {
      const Variable& variable = inputs_.variables[k];
      if (variable.saved_as && !parameters_[k].is_written)
        throw ValueError("the kernel never writes the output '" + variable.name + "'");
      if (!variable.items || !parameters_[k].is_indexed_by_i || !parameters_[k].is_used) continue;
      if (!leader) leader = &variable;
      if (count_of(*leader) == count_of(variable)) {
        check_shapes(*leader, variable);
        continue;
      }
      const auto [shorter, longer] = count_of(variable) < count_of(*leader) ? std::pair(&variable, leader)
                                                                            : std::pair(leader, &variable);
      throw ValueError("input '" + shorter->name + "' is too short: it has " +
                       std::to_string(count_of(*shorter)) + " items, and '" + longer->name + "' has " +
                       std::to_string(count_of(*longer)));
    }
    for (const Variable& variable : inputs_.variables) {
      if (!leader && !request_.size && variable.items) leader = &variable;
    }
    items_ = leader ? count_of(*leader) : request_.size.value_or(default_size);
    shape_ = leader ? leader->items->shape : Shape{items_};
    if (request_.size && *request_.size != items_) {
      throw ValueError("--size is " + std::to_string(*request_.size) + ", but input '" + leader->name +
                       "' has " + std::to_string(items_) + " items");
    }
  }

  CallOptions options(Device device) const { return {.range = Range{0, items_}, .device = device}; }

  std::vector<Argument> upload(Device device) const {
    std::vector<Argument> arguments;
    for (const Variable& variable : inputs_.variables) {
      if (variable.scalar) {
        arguments.emplace_back(*variable.scalar);
      } else if (variable.items) {
        arguments.emplace_back(asarray(*variable.items, device));
      } else {  // Zeros come from the host: filling them there would be a second kernel to build.
        const Array array = empty(shape_, variable.dtype, device);
        array.copy_from_host(std::vector<char>(array.nbytes()).data());
        arguments.emplace_back(array);
      }
    }
    return arguments;
  }

  std::vector<HostArray> run_once(Device device) const {
    const std::vector<Argument> arguments = upload(device);
    const CrashReport report;
    if (reduction_) return {to_host(reduction_->run(arguments, options(device)))};
    map_->run(arguments, options(device));
    std::vector<HostArray> results;
    for (std::size_t k = 0; k < arguments.size(); ++k) {
      if (inputs_.variables[k].saved_as) results.push_back(to_host(*arguments[k].array()));
    }
    return results;
  }

  const RunRequest& request_;
  Inputs inputs_;
  std::optional<ElementwiseKernel> map_;
  ReductionKernel::Definition definition_;
  std::optional<ReductionKernel> reduction_;
  std::vector<KernelParameter> parameters_;
  Shape shape_;
  std::int64_t items_ = 0;
};

}  // namespace

int run_command(int argc, char** argv) {
  const std::optional<RunRequest> request = parse_run_request(argc, argv);
  if (!request) return agreed;
  const Job job(*request);
  RunReport report{job.items(), job.moved_bytes()};
  std::vector<HostArray> first;
  for (const Device& device : request->devices) {
    if (request->show_source)
      std::fprintf(request->json ? stderr : stdout, "// Source for %s\n%s\n", device.name().c_str(),
                   job.source(device).c_str());
    DeviceRun& run = report.runs.emplace_back(DeviceRun{device});
    std::vector<HostArray> results = job.measure(run);
    for (std::size_t k = 0; k < first.size(); ++k) compare(first[k], results[k], run.difference);
    if (first.empty()) first = std::move(results);
  }
  if (request->reduce) {
    const Scalar result(first[0].dtype, first[0].bytes.data());
    report.result = result;
    job.warn_if_cut(result);
  }

  std::vector<NpyFile> files;
  const std::vector<std::string> paths = job.output_paths();
  for (std::size_t k = 0; k < paths.size(); ++k) {
    if (!paths[k].empty()) files.push_back({paths[k], first[k]});
  }
  write_npy(files);
  request->json ? report.print_json() : report.print_table();
  return report.agree() ? agreed : differed;
}

}  // namespace isokern::cli
