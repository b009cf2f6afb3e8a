#include "runtime/lookahead.hpp"

#include <map>
#include <thread>

#include "runtime/kernel_cache.hpp"

namespace isokern::runtime {
namespace {

constexpr std::size_t most_compiles_ahead = 64;  // The modules must still be in memory when their turn comes.

thread_local Lookahead *innermost_lookahead = nullptr, *rehearsing = nullptr;

}  // namespace

struct Lookahead::Work {
  struct Job {
    Context* context;
    Source source;
    std::string name;
  };

  // Whoever needs a module that is being built waits for it in the cache.
  void serve() {
    for (std::size_t k = 0; (k = next++) < jobs.size();)
      try_out([&] { load_module(*jobs[k].context, jobs[k].source, jobs[k].name); });
  }

  ~Work() {
    next = jobs.size();
    for (std::thread& worker : workers) worker.join();
  }

  std::map<const void*, Buffer> stand_ins;
  std::vector<Job> jobs;
  std::atomic<std::size_t> next{0};
  std::vector<std::thread> workers;
};

std::atomic<int> Lookahead::rehearsals_{0};

Lookahead::Lookahead(std::function<void()> rehearse, int)
    : rehearse_(std::move(rehearse)), outer_(std::exchange(innermost_lookahead, this)) {}

Lookahead::~Lookahead() { innermost_lookahead = outer_; }

Lookahead* Lookahead::own_rehearsal() { return rehearsing; }

void Lookahead::try_out(const std::function<void()>& launch) noexcept try { launch(); } catch (...) {
  return;
}

void Lookahead::before_compile() {
  Lookahead* const own = innermost_lookahead;
  if (!own || own->work_ || cpu_threads() == 1) return;
  Work& work = *(own->work_ = std::make_unique<Work>());
  rehearsing = own;
  ++rehearsals_;
  try_out(own->rehearse_);
  --rehearsals_;
  rehearsing = nullptr;
  work.stand_ins.clear();
  // Where no thread can be started, each kernel is compiled in its turn.
  try_out([&] {
    while (work.workers.size() < std::min<std::size_t>(work.jobs.size(), cpu_threads()))
      work.workers.emplace_back(&Work::serve, &work);
  });
}

void Lookahead::compile(Context& context, Source source, std::string name) {
  const auto is_same = [&](const Work::Job& job) {
    return job.context == &context && job.source.text == source.text;
  };
  if (work_->jobs.size() < most_compiles_ahead && std::ranges::none_of(work_->jobs, is_same))
    work_->jobs.push_back({&context, std::move(source), std::move(name)});
}

Buffer* Lookahead::stand_in(Context& context, const void* owner) {
  return &work_->stand_ins.try_emplace(owner, context, nullptr, 0, nullptr).first->second;
}

}  // namespace isokern::runtime
