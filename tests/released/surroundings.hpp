// Devices, the profiler, shared memory, and the files that 0.1.0 wrote into data/.
#pragma once

#include <algorithm>
#include <sstream>

#include "arrays.hpp"
#include "kernels.hpp"

namespace released {

// Calling it would empty the cache under other programs.
static_assert(requires { ik::clear_cache(); });

inline void devices() {
  const ik::Device device = ik::default_device();
  CHECK(device == ik::Device() && device == ik::device(device.name()) &&
        ik::devices().at(0) == ik::Device("cpu"));
  const ik::DeviceInfo& info = device.info();
  CHECK(info.kind == device.kind() && info.name.starts_with(ik::to_string(info.kind)) && info.index >= 0);
  CHECK(!(info.model + info.vendor + info.platform + info.driver).empty() && info.compute_units > 0);
  CHECK(info.has_double && info.same_bits == info.same_bits_gap.empty() && info.memory_bytes > 0);
  CHECK(info.local_memory_bytes > 0 && info.max_group_threads > 0 && !ik::version().empty());
  const ik::NativeHandles handles = device.native_handles();
  CHECK(info.kind != ik::DeviceKind::opencl || (handles.platform && handles.device && handles.queue));
  CHECK(info.kind != ik::DeviceKind::cuda || (info.is_gpu && handles.context));
  for (const ik::AbsentBackend& absent : ik::absent_backends())
    CHECK(absent.kind != device.kind() && !absent.reason.empty());
  const int threads = ik::cpu_threads();
  ik::set_cpu_threads(1);
  CHECK(ik::cpu_threads() == 1);
  ik::set_cpu_threads(threads);
  const ik::CacheInfo cache = ik::cache_info();
  CHECK(cache.folder.empty() ? !cache.problem.empty()
                             : cache.limit_bytes > 0 && cache.bytes >= cache.entries);

  device.reset_peak_memory();
  const ik::Array held = ik::asarray(Values(1000));
  device.synchronize();
  device.release_cached_memory();
  const ik::MemoryUsage usage = device.memory_usage();
  CHECK(usage.limit >= usage.in_use + usage.cached && usage.peak >= usage.in_use &&
        usage.in_use >= held.nbytes());
  device.set_memory_limit(usage.in_use + (1 << 20));
  THROWS(ik::MemoryError, ik::asarray(Values(1 << 21)));
  device.set_memory_limit(usage.limit);
}

inline void profiling() {
  const ik::Counters before = ik::counters();
  const ik::Event start(ik::default_device());
  ik::Profiler profiler;
  const ik::Array x = ik::asarray({1.0f, 2.0f});
  ik::ElementwiseKernel({.arguments = "float *x", .operation = "x[i] += 1", .name = "profiled"})(x);
  CHECK(x.to_vector<float>() == std::vector{2.0f, 3.0f});
  profiler.stop();
  const ik::Event end;
  end.wait();
  CHECK(end.done() && end.seconds_since(start) >= 0);
  const ik::Counters after = ik::counters();
  CHECK(after.launches > before.launches && after.allocations > before.allocations);
  CHECK(after.allocated_bytes > before.allocated_bytes && after.uploaded_bytes > before.uploaded_bytes);
  CHECK(after.downloaded_bytes > before.downloaded_bytes && after.compiles + after.disk_cache_hits > 0);
  CHECK(std::ranges::any_of(profiler.records(), [](const ik::ProfileRecord& record) {
    return record.phase == ik::Phase::kernel && record.name == "profiled" &&
           record.device == ik::Device().name() && record.start >= 0 && record.seconds >= 0;
  }));
  CHECK(std::ranges::any_of(profiler.records(), [](const ik::ProfileRecord& record) {
    return record.phase == ik::Phase::upload && record.bytes == 8;
  }));
  for (const ik::Phase phase : {ik::Phase::build, ik::Phase::allocate, ik::Phase::download})
    CHECK(profiler.seconds(phase) >= 0);
  CHECK(ik::to_string(ik::Phase::kernel) == "kernel" && mentions(profiler.table(), "profiled"));
  const TemporaryFolder folder;
  profiler.write_chrome_trace(folder.file("trace.json"));
  CHECK(mentions(contents(folder.file("trace.json")), "profiled"));
}

inline void sharing() {
  const auto items = [](const ik::Location& place) {
    return reinterpret_cast<double*>(static_cast<char*>(place.memory) + place.byte_offset);
  };
  const ik::Array own = ik::asarray({1.0, 2.0}, "cpu"), earlier = own + 1;
  items(ik::borrow(own, true))[0] = 5;
  CHECK(items(ik::export_memory(own[1], ik::default_stream))[0] == 2);
  EXPECT(own, {5, 2});
  EXPECT(earlier, {2, 3});
  const auto host = std::make_shared<Values>(Values{1, 2, 3, 4});
  const ik::Location second{.memory = host->data(), .byte_offset = 8};
  ik::import_memory(second, {2}, {2}, ik::float64, "cpu", host) += 1;
  CHECK(*host == Values{1, 3, 3, 5});
  CHECK(ik::is_read_only(
      ik::import_memory(second, {2}, {1}, ik::float64, "cpu", host, true, ik::default_stream)));
}

template <class T>
void stored_numbers() {
  const ik::Array loaded = ik::load(data_file(ik::dtype_of<T>().name() + ".npy"), ik::Device());
  const auto want = tabulated(6, [](std::int64_t i) {
    if constexpr (std::is_integral_v<T>) {
      return T(std::is_same_v<T, bool> ? word(20, i) & 1 : word(20, i));
    } else if constexpr (std::is_floating_point_v<T>) {
      return reals<T>(20, 6)[i];
    } else {
      const auto parts = reals<typename T::value_type>(20, 12);
      return T(parts[2 * i], parts[2 * i + 1]);
    }
  });
  CHECK(loaded.shape() == ik::Shape{2, 3} && loaded.to_vector<T>() == want);
}

template <class... Types>
void stored_numbers_of() {
  (stored_numbers<Types>(), ...);
}

inline void stored_arrays() {
  stored_numbers_of<bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t, std::uint16_t,
                    std::uint32_t, std::uint64_t, float, double, std::complex<float>, std::complex<double>>();
  const ik::Array scalar = ik::load(data_file("scalar.npy")), vectors = ik::load(data_file("float4.npy"));
  CHECK(scalar.ndim() == 0 && scalar.item<double>() == 2.5 &&
        ik::load(data_file("empty.npy")).shape() == ik::Shape{0, 3});
  CHECK(vectors.dtype() == ik::DType::vector(ik::float32, 4));
  CHECK(vectors.view(ik::float32).to_vector<float>() == reals<float>(21, 12));

  const TemporaryFolder folder;
  const ik::HostArray host = ik::read_npy(data_file("struct.npy"));
  CHECK(host.shape == ik::Shape{5} && std::ranges::equal(host.dtype.fields(), record_dtype().fields()));
  ik::write_npy({ik::NpyFile{.path = folder.file("written.npy"), .items = host}});
  ik::save(folder.file("saved.npy"), ik::asarray(host, ik::Device()));
  for (const std::string& path :
       {data_file("struct.npy"), folder.file("written.npy"), folder.file("saved.npy")}) {
    const std::vector<Record> records = ik::load(path).to_vector<Record>();
    for (int k = 0; k < 5; ++k) {
      const Record& record = records.at(k);
      CHECK(record.tag == k + 1 && record.weight == k / 4.0 && record.pair[0] == k && record.pair[1] == -k);
    }
  }
}

inline void stored_states() {
  using ik::random::Engine;
  const ik::random::State states[] = {{.engine = Engine::philox, .seed = UINT64_MAX - 58, .draws = 3},
                                      {Engine::threefry, 7, (std::uint64_t(1) << 40) + 1}};
  std::string text = contents(data_file("states.json"));
  std::ranges::replace_if(
      text, [](char c) { return !std::isalnum(static_cast<unsigned char>(c)); }, ' ');
  std::istringstream words(text);
  for (const ik::random::State& want : states) {
    std::string key, engine;
    ik::random::State saved;
    words >> key >> engine >> key >> saved.seed >> key >> saved.draws;
    saved.engine = engine == "philox" ? Engine::philox : Engine::threefry;
    ik::random::Generator made(saved, ik::Device()), set = ik::random::Philox(0);
    set.set_state(saved);
    CHECK(made.state() == want && set.state() == want);
    pinned("the draw after a saved " + engine + " state", {made.uniform({1001}), set.uniform({1001})});
  }
}

inline void csv_tables() {
  const TemporaryFolder folder;
  const std::string path = folder.file("table.csv");
  std::ofstream(path) << "id;Value\n1;1,25\n2;2,5\n";
  EXPECT(ik::load_csv(path, "value", {.dtype = ik::float32, .decimal_mark = ','}, ik::Device()), {1.25, 2.5});
  EXPECT(ik::asarray(ik::read_csv(path, "id", ik::CsvOptions{ik::int32})), {1, 2});
}

inline void checkpoint() {
  const ik::grid::Grid grid({6, 5, 4});
  const ik::grid::Field f(grid, {.halo = {1, 1, 1}}), v(grid), vector(grid, {ik::float32, {}, {3}});
  ik::grid::load(data_file("checkpoint.npy"), {f, v});
  ik::grid::load(data_file("checkpoint_of_components.npy"), vector);
  CHECK(f.to_vector<double>() == reals(22, 120) && v.to_vector<double>() == reals(23, 120));
  CHECK(vector.to_vector<float>() == reals<float>(24, 360));
  const TemporaryFolder folder;
  ik::grid::save(folder.file("both.npy"), {f, v});
  ik::grid::save(folder.file("one.npy"), vector);
  CHECK(ik::read_npy(folder.file("both.npy")).bytes == ik::read_npy(data_file("checkpoint.npy")).bytes);
  CHECK(ik::load(folder.file("one.npy")).to_vector<float>() == reals<float>(24, 360));
}

}  // namespace released
