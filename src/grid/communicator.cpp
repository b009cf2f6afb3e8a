#include "isokern/grid/communicator.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <thread>

#include "core/shared_library.hpp"
#include "grid/collective.hpp"
#include "grid/mpi_match.hpp"

namespace isokern::grid {
namespace {

using detail::Message;
using detail::Transfer;
using detail::Transport;

class Alone final : public Transport {
 public:
  // No rank sends to itself.
  std::unique_ptr<Transfer> start(detail::Purpose, std::span<const Message>,
                                  std::span<const Message>) override {
    return nullptr;
  }
  void all_gather(const void* mine, void* all, std::size_t bytes) override { std::memcpy(all, mine, bytes); }
  void abort(int) override {}
};

// What the launcher says of the whole job on this machine, of which a communicator may hold only a part.
int on_this_node(const char* open_mpi_name, const char* mpich_name, int otherwise) {
  const std::string text = setting(open_mpi_name).empty() ? setting(mpich_name) : setting(open_mpi_name);
  return text.empty() ? otherwise : std::max(0, std::atoi(text.c_str()));
}

Transport& mpi_transport(const int* handle) {
  const SharedLibrary library(
      {own_library("libisokern_mpi.so")},
      "to run on several ranks, install libopenmpi-dev or libmpich-dev, and then build isokern again");
  decltype(&detail::isokern_mpi_transport) connect = nullptr;
  library.bind(connect, "isokern_mpi_transport");
  decltype(&detail::isokern_mpi_library) describe = nullptr;
  library.bind(describe, "isokern_mpi_library");
  check_mpi_libraries(*describe());
  Transport& transport = *connect(handle);
  check_mpi_world(*describe(), transport.world_size);
  static std::once_flag shared;
  std::call_once(shared, [&] {
    const int ranks = std::max(1, on_this_node("OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", 1));
    const int share = std::max(1, int(std::thread::hardware_concurrency()) / ranks);
    if (setting("ISOKERN_THREADS").empty())
      set_cpu_threads(std::min({cpu_threads(), transport.cores, share}));
  });
  return transport;
}

}  // namespace

Communicator Communicator::world() { return is_one_of_several() ? mpi_world() : self(); }

Communicator Communicator::mpi_world() { return Communicator(mpi_transport(nullptr)); }

Communicator Communicator::self() {
  static auto* const alone = new Alone;
  return Communicator(*alone);
}

Communicator Communicator::from_mpi(int fortran_handle) {
  return Communicator(mpi_transport(&fortran_handle));
}

int Communicator::rank() const { return transport_->rank; }
int Communicator::size() const { return transport_->size; }
int Communicator::node_rank() const { return transport_->node_rank; }
int Communicator::node_size() const { return transport_->node_size; }

Device Communicator::pick_device(std::string_view name) const {
  const Device first = name.empty() ? Device() : Device(name);
  const std::string asked = name.empty() ? setting("ISOKERN_DEVICE") : std::string(name);
  if (!first.info().is_gpu || first != Device(to_string(first.kind())) ||
      asked.find(':') != std::string::npos)
    return first;
  std::vector<Device> alike = devices();
  std::erase_if(alike, [&](const Device& other) { return other.info().platform != first.info().platform; });
  return alike[on_this_node("OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", node_rank()) % alike.size()];
}

void Communicator::barrier() const { from_all(*this, char()); }

std::string Communicator::broadcast(std::string bytes) const {
  bytes.resize(from_all(*this, bytes.size())[0]);
  std::vector<Message> sends, receives;
  for (int peer = 1; peer < size() && rank() == 0; ++peer)
    sends.push_back({peer, 0, bytes.data(), bytes.size()});
  if (rank() > 0) receives.push_back({0, 0, bytes.data(), bytes.size()});
  transport_->start(detail::Purpose::agreeing, sends, receives);
  return bytes;
}

void Communicator::abort(int status) const {
  std::fflush(nullptr);
  transport_->abort(status);
  std::_Exit(status);
}

}  // namespace isokern::grid
