// The only file that knows MPI. It is a library of its own, loaded when there is more than one rank.
//
// A rank that leaves early must not hang the others. So each counts its operations, and as MPI ends tells
// the next rank in a ring how far it came. A rank that has come further ends the job. A rank that has waited
// long tells it too, with what its last operations were for, which exposes a call that only some ranks made.
#include <mpi.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <vector>

#include "grid/transport.hpp"
#include "isokern/error.hpp"

namespace isokern::detail {
namespace {

constexpr int progress_tag = 1000;
constexpr double patience_seconds = 2, spin_seconds = 1e-3;
constexpr std::size_t longest_message = 1 << 30;  // MPI counts in ints.

struct Progress {
  static constexpr long long remembered = 64;
  long long operations = 0;
  Purpose purposes[remembered] = {};  // of the last operations, in a ring
  bool is_final = false;
};

const char* text_of(Purpose purpose) {
  constexpr const char* texts[] = {"at a barrier, a new grid, a gather, a scatter or a checkpoint",
                                   "exchanging halos",
                                   "reducing",
                                   "transforming",
                                   "moving a whole grid",
                                   "depositing particles"};
  return texts[int(purpose)];
}

bool has_ended() {
  int ended = 0;
  MPI_Finalized(&ended);
  return ended != 0;
}

void check_running() {
  if (has_ended()) throw DeviceError("MPI has been finalized, so grids cannot be used any more");
}

bool has_unread_bytes(int descriptor) {
  struct stat status {};
  int bytes = 0;
  return fstat(descriptor, &status) == 0 && S_ISFIFO(status.st_mode) &&
         ioctl(descriptor, FIONREAD, &bytes) == 0 && bytes > 0;
}

// MPICH's launcher drops what it has not read by then, which is often the reason. So it gets up to a second.
void end_job(MPI_Comm communicator, int status) {
  std::fflush(nullptr);
  for (int turn = 0; turn < 1000 && (has_unread_bytes(STDOUT_FILENO) || has_unread_bytes(STDERR_FILENO));
       ++turn)
    usleep(1000);
  MPI_Abort(communicator, status);
}

pid_t starting_process = 0;

void end_mpi(int status, void*) {
  if (getpid() != starting_process || has_ended()) return;
  std::fflush(nullptr);
  if (status != 0) end_job(MPI_COMM_WORLD, status);
  MPI_Finalize();
}

// Each core counts in equal parts for the ranks that may run on it.
int fair_cores(MPI_Comm node) {
  cpu_set_t mine;
  CPU_ZERO(&mine);
  sched_getaffinity(0, sizeof mine, &mine);
  std::vector<int> users(CPU_SETSIZE);
  for (int core = 0; core < CPU_SETSIZE; ++core) users[core] = CPU_ISSET(core, &mine);
  MPI_Allreduce(MPI_IN_PLACE, users.data(), CPU_SETSIZE, MPI_INT, MPI_SUM, node);
  double share = 1e-6;
  for (int core = 0; core < CPU_SETSIZE; ++core) share += CPU_ISSET(core, &mine) ? 1.0 / users[core] : 0;
  return std::max(1, int(share));
}

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it does not follow requests into containers.
class MpiTransport final : public Transport {
 public:
  explicit MpiTransport(MPI_Comm given) {
    MPI_Comm_dup(given, &communicator_);
    MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(communicator_, &rank);
    MPI_Comm_size(communicator_, &size);
    MPI_Comm_size(MPI_COMM_WORLD, &world_size);
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(communicator_, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &node_rank);
    MPI_Comm_size(node, &node_size);
    cores = fair_cores(node);
    MPI_Comm_free(&node);
    listen();
  }

  std::unique_ptr<Transfer> start(Purpose purpose, std::span<const Message> sends,
                                  std::span<const Message> receives) override {
    auto transfer = std::make_unique<Requests>(*this, purpose);
    for (const Message& message : receives) {
      transfer->post(message, MPI_Irecv);
      transfer->receive_ends.push_back(transfer->list.size());
    }
    transfer->unsent.assign(sends.begin(), sends.end());
    held_back().push_back(transfer.get());
    if (sends.empty() || !sends[0].wait_for_data) {
      transfer->send();
    } else {
      // MPI must end before the device's driver does, whose memory it may still be using.
      [[maybe_unused]] static const int registered = on_exit(end_mpi, nullptr);
    }
    return transfer;
  }

  void all_gather(const void* mine, void* all, std::size_t bytes) override {
    Requests requests(*this, Purpose::agreeing);
    MPI_Iallgather(mine, int(bytes), MPI_BYTE, all, int(bytes), MPI_BYTE, communicator_,
                   &requests.list.emplace_back());
  }

  void abort(int status) override {
    if (!has_ended()) end_job(communicator_, status);
  }

  void say_farewell() {
    send_all();
    own_.is_final = true;
    tell(own_, farewell_);
  }
  void hear_farewell() {
    while (!previous_.is_final) {
      MPI_Wait(&hearing_, MPI_STATUS_IGNORE);
      hear();
    }
    MPI_Wait(&complaint_, MPI_STATUS_IGNORE);
    MPI_Wait(&farewell_, MPI_STATUS_IGNORE);
  }

 private:
  struct Requests final : Transfer {
    Requests(MpiTransport& transport, Purpose purpose) : transport(transport) {
      check_running();
      transport.own_.purposes[transport.own_.operations++ % Progress::remembered] = purpose;
    }
    ~Requests() override {
      if (has_ended()) {
        std::erase(held_back(), this);
        return;
      }
      send_all();
      for (MPI_Request& request : list) transport.wait(request);
    }

    template <class Operation>
    void post(const Message& message, const Operation& operation) {
      for (std::size_t done = 0; done < message.bytes; done += longest_message) {
        operation(static_cast<char*>(message.data) + done,
                  int(std::min(longest_message, message.bytes - done)), MPI_BYTE, message.peer, message.tag,
                  transport.communicator_, &list.emplace_back());
      }
    }

    bool is_held_back() const { return std::ranges::count(held_back(), this) > 0; }
    void send() override {
      while (is_held_back()) send_next();
    }

    void receive(std::size_t number) override {
      check_running();
      for (std::size_t k = number ? receive_ends[number - 1] : 0; k < receive_ends[number]; ++k) {
        while (!held_back().empty() && !is_done(list[k])) send_next();
        transport.wait(list[k]);
      }
    }

    MpiTransport& transport;
    std::vector<MPI_Request> list;
    std::vector<std::size_t> receive_ends;
    std::deque<Message> unsent;
  };

  // Messages leave in the order in which they were started, and all before a rank waits for another.
  static std::deque<Requests*>& held_back() {
    static auto* const all = new std::deque<Requests*>;
    return *all;
  }
  static void send_next() {
    Requests& oldest = *held_back().front();
    if (!oldest.unsent.empty()) {
      try {
        if (oldest.unsent.front().wait_for_data) oldest.unsent.front().wait_for_data();
      } catch (const Error& error) {
        std::fprintf(stderr, "isokern: rank %d cannot send, so the job ends: %s\n", oldest.transport.rank,
                     error.what());
        oldest.transport.abort(1);
      }
      oldest.post(oldest.unsent.front(), MPI_Isend);
      oldest.unsent.pop_front();
    }
    if (oldest.unsent.empty()) held_back().pop_front();
  }
  static void send_all() {
    while (!held_back().empty()) send_next();
  }

  int previous() const { return (rank + size - 1) % size; }

  void tell(const Progress& progress, MPI_Request& request) {
    MPI_Isend(&progress, sizeof progress, MPI_BYTE, (rank + 1) % size, progress_tag, communicator_, &request);
  }
  void listen() {
    MPI_Irecv(&incoming_, sizeof incoming_, MPI_BYTE, previous(), progress_tag, communicator_, &hearing_);
  }
  void hear() {
    previous_ = incoming_;
    if (!previous_.is_final) listen();
    check_previous();
  }

  void check_previous() {
    const auto [fewer, more] = std::minmax(own_.operations, previous_.operations);
    for (long long k = std::max(0LL, more - Progress::remembered); k < fewer; ++k) {
      const Purpose ours = own_.purposes[k % Progress::remembered],
                    theirs = previous_.purposes[k % Progress::remembered];
      if (ours == theirs) continue;
      std::fprintf(stderr,
                   "isokern: rank %d was %s where rank %d was %s, so the job ends. Every rank must make the "
                   "same collective calls\n",
                   previous(), text_of(theirs), rank, text_of(ours));
      abort(1);
    }
    if (!previous_.is_final || previous_.operations >= own_.operations) return;
    std::fprintf(stderr, "isokern: rank %d ended while rank %d still needed it, so the job ends\n",
                 previous(), rank);
    abort(1);
  }

  static bool is_done(MPI_Request& request) {
    int done = 0;
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    return done != 0;
  }

  void wait(MPI_Request& request) {
    check_previous();
    for (const double start = MPI_Wtime(); !is_done(request);) {
      if (!previous_.is_final && is_done(hearing_)) hear();
      const double waited = MPI_Wtime() - start;
      if (waited > spin_seconds) sched_yield();  // The rank that is waited for may need this core.
      if (told_.operations != own_.operations && waited > patience_seconds && is_done(complaint_))
        tell(told_ = own_, complaint_);
    }
  }

  MPI_Comm communicator_ = MPI_COMM_NULL;
  Progress own_, previous_, told_, incoming_;  // MPI reads and writes the last two.
  MPI_Request hearing_ = MPI_REQUEST_NULL, complaint_ = MPI_REQUEST_NULL, farewell_ = MPI_REQUEST_NULL;
};
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

std::vector<MpiTransport*>& transports() {
  static auto* const all = new std::vector<MpiTransport*>;
  return *all;
}

// MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF, whoever calls it.
int before_finalize(MPI_Comm, int, void*, void*) {
  for (MpiTransport* transport : transports()) transport->say_farewell();
  for (MpiTransport* transport : transports()) transport->hear_farewell();
  return MPI_SUCCESS;
}

// Returns the key under which a communicator keeps its transport.
int start_mpi() {
  int started = 0, threading = 0, self_key = 0, transport_key = 0;
  MPI_Initialized(&started);
  if (!started) {
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &threading);
    starting_process = getpid();
    on_exit(end_mpi, nullptr);
  }
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, before_finalize, &self_key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, self_key, nullptr);
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &transport_key, nullptr);
  return transport_key;
}

}  // namespace

const MpiLibrary* isokern_mpi_library() {
#if defined(OPEN_MPI)
  constexpr const char* name = "Open MPI";
#elif defined(MPICH_VERSION)
  constexpr const char* name = "MPICH " MPICH_VERSION;
#else
  constexpr const char* name = "an MPI that is neither Open MPI nor MPICH";
#endif
  static const MpiLibrary library{name, PMPI_Get_library_version, PMPI_Initialized};
  return &library;
}

Transport* isokern_mpi_transport(const int* handle) {
  check_running();
  static const int key = start_mpi();
  MPI_Comm given = handle ? MPI_Comm_f2c(*handle) : MPI_COMM_WORLD;
  if (!given || given == MPI_COMM_NULL) throw ValueError("the MPI communicator is null or has been freed");
  MpiTransport* transport = nullptr;
  int found = 0;
  MPI_Comm_get_attr(given, key, &transport, &found);
  if (found) return transport;
  transport = transports().emplace_back(new MpiTransport(given));
  transport->is_only_user = starting_process != 0;
  MPI_Comm_set_attr(given, key, transport);
  return transport;
}

}  // namespace isokern::detail
