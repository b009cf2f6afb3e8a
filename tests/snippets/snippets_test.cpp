// Random snippets give, on every device, what C's rules give on the host. ISOKERN_TEST_SEED is the first
// seed, and ISOKERN_TEST_ROUNDS the number of kernels for each language.
#include "core/files.hpp"
#include "isokern/isokern.hpp"
#include "snippets/generator.hpp"
#include "support/devices.hpp"

namespace {

using namespace snippets;

constexpr std::size_t snippets_in_kernel = 60, items = 64, cells = 4;

std::uint64_t number_set(const char* name, std::uint64_t otherwise) {
  const std::string text = ik::setting(name);
  return text.empty() ? otherwise : std::stoull(text);
}

std::string stored_text(const std::string& name, ik::DType type) {
  if (!type.is_real()) return "(ulong)" + name;
  return "(" + name + " != " + name + " ? 0x7ff8000000000000 : as_ulong((double)" + name + "))";
}

// A snippet leaves its value, and a digest of the variables that it may have changed.
std::uint64_t digest(const State& state) {
  std::uint64_t sum = stored(state.counter);
  for (const auto* list : {&state.variables, &state.cells}) {
    for (const Number& x : *list) sum = sum * 1000003 + stored(x);
  }
  return sum;
}

void check_round(std::uint64_t seed, bool cuda) {
  Generator generator(2 * seed + cuda, cuda);
  const std::size_t variables = generator.types.size(), inputs = variables + cells;
  std::string declarations = "int s = 1, cell[4];", digests = "ulong sum = (ulong)s;";
  for (std::size_t k = 0; k < inputs; ++k) {
    const ik::DType type = k < variables ? generator.types[k] : ik::int32;
    const std::string name =
        k < variables ? "v" + std::to_string(k) : "cell[" + std::to_string(k - variables) + "]";
    const std::string word = "in[i * " + std::to_string(inputs) + " + " + std::to_string(k) + "]";
    declarations += (k < variables ? type.c_name() + " " : "") + name + " = " +
                    (type.is_real() ? "as_double(" + word + ")" : word) + ";";
    digests += "sum = sum * 1000003 + " + stored_text(name, type) + ";";
  }
  std::vector<Expression> expressions;
  std::string operation;
  for (std::size_t k = 0; k < snippets_in_kernel; ++k) {
    const Expression& e = expressions.emplace_back(generator.any(2 + int(k % 3)));
    const std::string slot =
        "out[(i * " + std::to_string(snippets_in_kernel) + " + " + std::to_string(k) + ") * 2";
    operation += "{" + declarations + "\nconst " + e.type.c_name() + " r = (" + e.text + ");\n" + slot +
                 "] = " + stored_text("r", e.type) + ";" + digests + slot + " + 1] = sum; }\n";
  }

  std::vector<State> states(items);
  std::vector<std::uint64_t> words;
  for (State& state : states) {
    state.counter.whole = 1;
    for (const ik::DType type : generator.types)
      words.push_back(stored(state.variables.emplace_back(generator.input(type))));
    for (std::size_t k = 0; k < cells; ++k)
      words.push_back(stored(state.cells.emplace_back(generator.input(ik::int32))));
  }
  const ik::Array out = ik::zeros({items * snippets_in_kernel * 2}, ik::uint64);
  ik::ElementwiseKernel("const ulong *in, ulong *out", operation, generator.preamble())
      .run({ik::asarray(words), out}, {.range = ik::Range{0, items}});
  const std::vector<std::uint64_t> results = out.to_vector<std::uint64_t>();

  for (std::size_t k = 0; k < snippets_in_kernel; ++k) {
    for (std::size_t item = 0; item < items; ++item) {
      State state = states[item];
      const std::uint64_t value = stored(expressions[k].value(state)),
                          *given = &results[(item * snippets_in_kernel + k) * 2];
      if (given[0] == value && given[1] == digest(state)) continue;
      testing::Message failure;
      failure << "seed " << seed << ": " << expressions[k].text << std::hex << "\n  gives " << given[0]
              << " for " << value << (given[1] == digest(state) ? "" : ", and leaves other values")
              << ", from";
      for (std::size_t v = 0; v < inputs; ++v) failure << " " << words[item * inputs + v];
      ADD_FAILURE() << failure;
      break;
    }
  }
}

void check_rounds(ik::Device device, bool cuda) {
  if (!device.info().has_double)
    GTEST_SKIP() << "the snippets use double, which " << device.name() << " lacks";
  const std::uint64_t first = number_set("ISOKERN_TEST_SEED", 1);
  const std::uint64_t rounds =
      number_set("ISOKERN_TEST_ROUNDS", ik::setting("ISOKERN_TEST_THOROUGH") == "1" ? 40 : 1);
  for (std::uint64_t seed = first; seed < first + rounds; ++seed) check_round(seed, cuda);
}

DEVICE_SUITE(RandomSnippets);

TEST_P(RandomSnippets, EachItemHasItsOwnArrays) {
  const std::string preamble = "typedef struct { int v[4]; } four;\n",
                    fill = "for (int k = 0; k < 4; ++k) t[(x[i] + k) & 3] = (((x[i] + k) & 3) + 1) * x[i];";
  const ik::Array x = ik::arange(1000, ik::int32), out = ik::zeros({1000}, ik::int32);
  const auto check = [&](const std::string& text) {
    const std::vector<int> results = out.to_vector<int>();
    for (int k = 0; k < 1000; ++k) ASSERT_EQ(results[k], (k / 4 % 4 + 1) * k) << text;
    out.assign(0);
  };
  for (const std::string& start : {std::string("int t[4] = {x[i], 2 * x[i], 3 * x[i], 4 * x[i]};"),
                                   "int t[4];" + fill, "four s; int* t = s.v;" + fill}) {
    const std::string text = start + "out[i] = t[x[i] >> 2 & 3];";
    ik::ElementwiseKernel("const int *x, int *out", text, preamble)(x, out);
    check(text);
    ik::Program(preamble + "kernel void f(global const int* x, global int* out) { int i = get_global_id(0);" +
                text + "}")
        .kernel("f")({.global = {1000}}, x, out);
    check("a program with " + text);
  }
}

TEST_P(RandomSnippets, InOpenClC) { check_rounds(device(), false); }
TEST_P(RandomSnippets, InCudaC) { check_rounds(device(), true); }

}  // namespace
