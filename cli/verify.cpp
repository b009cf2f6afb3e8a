#include <getopt.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "commands.hpp"
#include "isokern/io.hpp"
#include "verify_checks.hpp"

namespace isokern::cli {
namespace {

constexpr char verify_usage[] = R"(usage: isokern verify [--device NAME]... [--json]

Runs a fixed set of seeded computations and prints a digest of each one's bits. With one release of
isokern, they are the same on every device of every machine. Exit status 1 means that two differ.
The last line, "all", sums up the lines from "math float32" to "stencils".
)";

// FNV-1a
struct Digest {
  void add(std::span<const char> bytes) {
    for (const char byte : bytes) value = (value ^ std::uint8_t(byte)) * 0x100000001b3;
  }
  std::string text() const {
    char digits[17];
    std::snprintf(digits, sizeof digits, "%016llx", value);
    return digits;
  }
  unsigned long long value = 0xcbf29ce484222325;
};

// A NaN's sign and payload are outside the promise.
template <class Real>
void unify_nans(std::vector<char>& bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(Real)) {
    Real value;
    std::memcpy(&value, &bytes[at], sizeof value);
    if (std::isnan(value)) std::memset(&bytes[at], 0xff, sizeof value);
  }
}

std::string digest_of(const std::vector<Array>& results) {
  Digest digest;
  for (const Array& result : results) {
    HostArray items = to_host(result);
    if (items.dtype.element() == float32) unify_nans<float>(items.bytes);
    if (items.dtype.element() == float64) unify_nans<double>(items.bytes);
    digest.add(items.bytes);
  }
  return digest.text();
}

// A line for each check, and a column for each device. A device that cannot run a check has "" there.
class Table {
 public:
  Table(const std::vector<Device>& devices, bool json) : devices_(devices), json_(json) {
    if (json) return;
    for (const Device& device : devices)
      std::printf("%-9s %s\n", device.name().c_str(), device.info().model.c_str());
    std::printf("\n%-19s", "");
    for (const Device& device : devices) std::printf(" %-16s", device.name().c_str());
    std::puts("");
  }

  void add(const char* name, const std::vector<std::string>& digests) {
    std::string first, line;
    bool same = true;
    for (std::size_t k = 0; k < digests.size(); ++k) {
      if (first.empty()) first = digests[k];
      same = same && (digests[k].empty() || digests[k] == first);
      line += json_ ? (k ? ", " : "") + json_string(devices_[k].name()) + ": " +
                          (digests[k].empty() ? "null" : json_string(digests[k]))
                    : " " + (digests[k].empty() ? "needs float64   " : digests[k]);
    }
    if (json_) {
      std::printf("%s  \"%s\": {%s}", lines_++ ? ",\n" : "{\n", name, line.c_str());
    } else {
      std::printf("%-19s%s%s\n", name, line.c_str(), same ? "" : "  DIFFER");
    }
    std::fflush(stdout);
    all_same = all_same && same;
  }

  bool all_same = true;

 private:
  const std::vector<Device>& devices_;
  bool json_;
  int lines_ = 0;
};

}  // namespace

int verify_command(int argc, char** argv) {
  const option options[] = {{"device", required_argument, nullptr, 'd'},
                            {"json", no_argument, nullptr, 'j'},
                            {"help", no_argument, nullptr, 'h'},
                            {}};
  std::vector<Device> chosen;
  bool json = false;
  setenv("ISOKERN_COMPILE", "always", /*overwrite=*/0);  // The compiler is what it puts to the test.
  for (int code; (code = getopt_long(argc, argv, ":h", options, nullptr)) != -1;) {
    switch (code) {
      case 'd': chosen.emplace_back(optarg); break;
      case 'j': json = true; break;
      case 'h': std::fputs(verify_usage, stdout); return agreed;
      default: refuse_option(code, argv);
    }
  }
  if (optind < argc)
    throw ValueError(std::string("isokern verify takes no argument such as '") + argv[optind] + "'");
  if (chosen.empty()) chosen = devices();

  Table table(chosen, json);
  std::vector<Digest> totals(chosen.size());
  std::vector<std::string> digests(chosen.size());
  for (const Check& check : verify_checks()) {
    for (std::size_t k = 0; k < chosen.size(); ++k) {
      digests[k] = check.needs_double && !chosen[k].info().has_double ? "" : digest_of(check.run(chosen[k]));
      if (check.is_in_all) totals[k].add(digests[k]);
    }
    table.add(check.name, digests);
  }
  for (std::size_t k = 0; k < chosen.size(); ++k)
    digests[k] = chosen[k].info().has_double ? totals[k].text() : "";
  table.add("all", digests);
  if (json) std::puts("\n}");
  return table.all_same ? agreed : differed;
}

}  // namespace isokern::cli
