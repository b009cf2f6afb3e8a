#include "core/quotas.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace {

// A process's folder in /proc, and the control groups that it names.
class Cgroups : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(root_); }
  void write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((root_ / name).parent_path());
    std::ofstream(root_ / name, std::ios::app) << text << "\n";
  }
  void mount(const std::string& group, const std::string& folder, const std::string& kind) const {
    write("mountinfo", "37 36 0:33 " + group + " " + (root_ / folder).string() + " rw shared:9 - " + kind);
  }
  std::pair<int, std::size_t> found() const {
    const isokern::Quotas quotas = isokern::quotas(root_);
    return {quotas.cores, quotas.memory_bytes};
  }

 private:
  std::filesystem::path root_ = testing::TempDir() + "isokern-cgroups-" + std::to_string(getpid());
};

constexpr std::pair<int, std::size_t> unlimited(std::numeric_limits<int>::max(), SIZE_MAX);

TEST_F(Cgroups, TheTightestAboveTheProcessCounts) {
  mount("/", "all\\040groups", "cgroup2 cgroup2 rw,nsdelegate");
  write("cgroup", "0::/slurm/job:7/step");
  write("all groups/slurm/job:7/step/cpu.max", "max 100000");
  write("all groups/slurm/job:7/step/memory.max", "max");
  write("all groups/slurm/other/memory.max", "1");
  EXPECT_EQ(found(), unlimited);
  write("all groups/slurm/cpu.max", "800000 100000");
  write("all groups/slurm/job:7/cpu.max", "250000 100000");
  write("all groups/slurm/memory.max", "5000000000");
  write("all groups/slurm/job:7/memory.max", "6000000000");
  EXPECT_EQ(found(), std::pair(3, std::size_t{5000000000}));
}

TEST_F(Cgroups, Version1HasATreeForEachController) {
  mount("/", "cpuset", "cgroup cgroup rw,cpuset");
  mount("/", "cpu", "cgroup cgroup rw,cpu,cpuacct");
  mount("/", "memory", "cgroup cgroup rw,memory");
  mount("/", "unified", "cgroup2 cgroup2 rw");
  write("cgroup", "4:memory:/a\n3:cpuset:/a\n2:cpu,cpuacct:/b\n0::/");
  write("cpu/cpu.cfs_quota_us", "-1");
  write("cpu/cpu.cfs_period_us", "100000");
  write("cpu/b/cpu.cfs_quota_us", "100000");
  write("cpu/b/cpu.cfs_period_us", "50000");
  write("memory/memory.limit_in_bytes", "9223372036854771712");
  write("memory/a/memory.limit_in_bytes", "4096");
  write("memory/b/memory.limit_in_bytes", "1");
  EXPECT_EQ(found(), std::pair(2, std::size_t{4096}));
}

TEST_F(Cgroups, AContainerMountsItsOwn) {
  mount("/docker/mine", "own", "cgroup2 cgroup2 rw");
  mount("/docker/other", "other", "cgroup2 cgroup2 rw");
  write("cgroup", "0::/docker/mine/inner");
  write("own/memory.max", "4096");
  write("own/inner/cpu.max", "1000 100000");
  write("other/memory.max", "1");
  EXPECT_EQ(found(), std::pair(1, std::size_t{4096}));
}

TEST_F(Cgroups, NoneMeansNoLimit) { EXPECT_EQ(found(), unlimited); }

}  // namespace
