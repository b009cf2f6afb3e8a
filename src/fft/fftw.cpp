// The CPU's native transforms. FFTW is under the GPL, so it is loaded at run time and never linked.
#include <pthread.h>

#include <atomic>
#include <mutex>
#include <system_error>
#include <thread>

#include "core/shared_library.hpp"
#include "fft/plan.hpp"

namespace isokern::fft {
namespace {

struct Dimension {
  std::ptrdiff_t size, in_stride, out_stride;
};

// Measuring would choose another algorithm, and so other bits, from one run to the next.
constexpr unsigned estimate = 1U << 6;
constexpr std::int64_t items_per_thread = 1 << 14;

using Work = void* (*)(char*);
using Spawner = void (*)(Work work, char* jobs, std::size_t job_bytes, int count, void*);

void run_on_new_threads(Work work, char* jobs, std::size_t job_bytes, int count, void*) {
  std::vector<std::jthread> threads;
  int next = 1;
  try {
    for (; next < count; ++next) threads.emplace_back(work, jobs + next * job_bytes);
  } catch (const std::system_error&) {
    for (; next < count; ++next) work(jobs + next * job_bytes);
  }
  work(jobs);
}

std::mutex planning;  // Only running a plan is safe from several threads.
std::atomic<bool> is_forked{false};

struct Fftw {
  explicit Fftw(const std::string& suffix) {
    const char* advice = "native FFTs on the CPU need FFTW: install libfftw3-dev";
    const SharedLibrary library({cat("libfftw3", suffix, ".so.3")}, advice);
    const auto bind = [&](const SharedLibrary& from, auto& function, const char* name) {
      from.bind(function, cat("fftw", suffix, "_", name).c_str());
    };
    bind(library, plan_complex, "plan_guru64_dft");
    bind(library, plan_from_real, "plan_guru64_dft_r2c");
    bind(library, plan_to_real, "plan_guru64_dft_c2r");
    bind(library, run_complex, "execute_dft");
    bind(library, run_from_real, "execute_dft_r2c");
    bind(library, run_to_real, "execute_dft_c2r");
    bind(library, destroy, "destroy_plan");
    try {
      const SharedLibrary threads({cat("libfftw3", suffix, "_threads.so.3")}, advice);
      int (*start_threads)() = nullptr;
      bind(threads, start_threads, "init_threads");
      if (start_threads()) bind(threads, set_threads, "plan_with_nthreads");
      threads.bind_optional(set_spawner, cat("fftw", suffix, "_threads_set_callback").c_str());
    } catch (const DeviceError&) {
      set_threads = nullptr;  // FFTW was built without them.
    }
  }

  void* (*plan_complex)(int, const Dimension*, int, const Dimension*, void*, void*, int, unsigned) = nullptr;
  void* (*plan_from_real)(int, const Dimension*, int, const Dimension*, void*, void*, unsigned) = nullptr;
  decltype(plan_from_real) plan_to_real = nullptr;
  void (*run_complex)(void*, void*, void*) = nullptr;
  decltype(run_complex) run_from_real = nullptr, run_to_real = nullptr;
  void (*destroy)(void*) = nullptr;
  void (*set_threads)(int) = nullptr;
  void (*set_spawner)(Spawner, void*) = nullptr;  // Since FFTW 3.3.9.
};

const Fftw& fftw(bool is_double) {
  [[maybe_unused]] static const int watches_forks =
      pthread_atfork([] { planning.lock(); }, [] { planning.unlock(); },
                     [] {
                       is_forked = true;
                       planning.unlock();
                     });
  if (is_double) {
    static const Fftw for_doubles("");
    return for_doubles;
  }
  static const Fftw for_floats("f");
  return for_floats;
}

class FftwPlan final : public Plan {
 public:
  FftwPlan(const Problem& problem, void* in, void* out) : api_(fftw(problem.is_double)) {
    const Shape spectrum = problem.spectrum();
    const Shape& in_shape = problem.kind == Kind::to_real ? spectrum : problem.sizes;
    const Shape& out_shape = problem.kind == Kind::to_real ? problem.sizes : spectrum;
    const int rank = int(problem.sizes.size());
    Dimension dimensions[3], batch{problem.batch, 1, 1};
    for (int d = rank - 1; d >= 0; --d) {
      dimensions[d] = {problem.sizes[d], batch.in_stride, batch.out_stride};
      batch.in_stride *= in_shape[d];
      batch.out_stride *= out_shape[d];
    }
    const std::lock_guard lock(planning);
    // In a forked child, FFTW would wait for workers that only the parent has.
    if (is_forked && api_.set_spawner) api_.set_spawner(run_on_new_threads, nullptr);
    const int threads = is_forked && !api_.set_spawner ? 1 : cpu_threads();
    if (api_.set_threads)
      api_.set_threads(
          int(std::min<std::int64_t>(threads, 1 + batch.size * batch.in_stride / items_per_thread)));
    if (problem.is_real()) {
      const bool forward = problem.kind == Kind::from_real;
      plan_ =
          (forward ? api_.plan_from_real : api_.plan_to_real)(rank, dimensions, 1, &batch, in, out, estimate);
      run_ = forward ? api_.run_from_real : api_.run_to_real;
    } else {
      plan_ = api_.plan_complex(rank, dimensions, 1, &batch, in, out, problem.kind == Kind::forward ? -1 : 1,
                                estimate);
      run_ = api_.run_complex;
    }
    if (!plan_) throw DeviceError(cat("FFTW has no plan for sizes ", to_string(problem.sizes)));
  }
  ~FftwPlan() override {
    const std::lock_guard lock(planning);
    api_.destroy(plan_);
  }
  void run(void* in, void* out) override { run_(plan_, in, out); }

 private:
  const Fftw& api_;
  void* plan_;
  void (*run_)(void*, void*, void*);
};

}  // namespace

std::unique_ptr<Plan> plan_with_fftw(const Problem& problem, void* in, void* out) {
  return std::make_unique<FftwPlan>(problem, in, out);
}

}  // namespace isokern::fft
