#include <cstdio>

#include "commands.hpp"
#include "isokern/device.hpp"
#include "isokern/error.hpp"

namespace isokern::cli {
namespace {

void print_table() {
  std::printf("%-10s %-7s %10s  %-7s %-10s %s\n", "name", "kind", "memory", "double", "same bits", "model");
  for (const Device& device : devices()) {
    const DeviceInfo& info = device.info();
    const std::string platform = info.kind == DeviceKind::opencl ? ", " + info.platform
                                 : info.kind == DeviceKind::cpu && info.driver.empty()
                                     ? "; no compiler, so only expressions run: install g++"
                                     : "";
    const std::string gap = info.same_bits ? "" : "; lacks " + info.same_bits_gap;
    std::printf("%-10s %-7s %6.1f GiB  %-7s %-10s %s%s%s\n", info.name.c_str(), to_string(info.kind).data(),
                double(info.memory_bytes) / (1 << 30), info.has_double ? "yes" : "no",
                info.same_bits ? "yes" : "no", info.model.c_str(), platform.c_str(), gap.c_str());
  }
  for (const AbsentBackend& absent : absent_backends())
    std::printf("%s is absent: %s\n", to_string(absent.kind).data(), absent.reason.c_str());
}

void print_json() {
  std::printf("{\"devices\": [");
  const char* separator = "";
  for (const Device& device : devices()) {
    const DeviceInfo& info = device.info();
    std::printf(
        R"(%s{"name": "%s", "kind": "%s", "model": %s, "platform": %s, "memory_bytes": %zu, "double": %s, "same_bits": %s})",
        separator, info.name.c_str(), to_string(info.kind).data(), json_string(info.model).c_str(),
        json_string(info.platform).c_str(), info.memory_bytes, info.has_double ? "true" : "false",
        info.same_bits ? "true" : "false");
    separator = ", ";
  }
  std::printf("], \"absent\": {");
  separator = "";
  for (const AbsentBackend& absent : absent_backends()) {
    std::printf("%s\"%s\": %s", separator, to_string(absent.kind).data(), json_string(absent.reason).c_str());
    separator = ", ";
  }
  std::printf("}}\n");
}

}  // namespace

int devices_command(int argc, char** argv) {
  const std::string option = argc > 1 ? argv[argc - 1] : "";
  if (option == "--help" || option == "-h") {
    std::puts("usage: isokern devices [--json]");
  } else if (argc > 2 || (argc == 2 && option != "--json")) {
    throw ValueError("isokern devices takes only --json, not '" + option + "'");
  } else {
    argc == 2 ? print_json() : print_table();
  }
  return agreed;
}

}  // namespace isokern::cli
