#include "language/cooperative_groups.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/text.hpp"
#include "language/macros.hpp"
#include "language/outline.hpp"

namespace isokern::language {
namespace {

constexpr std::string_view group_types = "thread_block thread_block_tile thread_group grid_group";
constexpr std::string_view group_methods =
    "sync thread_rank size num_threads meta_group_rank meta_group_size shfl shfl_up shfl_down shfl_xor "
    "ballot any all match_any";
constexpr std::string_view group_functions =
    "this_thread_block this_grid tiled_partition sync reduce inclusive_scan exclusive_scan";
constexpr std::string_view grid_methods = "thread_rank size num_threads block_rank num_blocks";
constexpr std::string_view absent_groups =
    "coalesced_threads coalesced_group labeled_partition binary_partition memcpy_async "
    "this_cluster";

class GroupLowering {
 public:
  GroupLowering(const Tokens& t, const SourceMap& map) : t_(t), map_(map) {
    for (std::size_t k = 0; k < t.size(); ++k) {
      if (t[k - 1].is_word() && t[k - 1] != "return" && t[k + 1] == "(") users_functions_.insert(t[k].text);
    }
  }

  std::vector<Token> run() {
    for (std::size_t k = 0; k < t_.size(); ++k) {
      if (const auto found = replacements_.find(k); found != replacements_.end()) {
        put(found->second.second, k);
        k = found->second.first;
      } else if (t_[k] == "namespace" && t_[k + 2] == "=" && spaces_.contains(t_[k + 3].text)) {
        spaces_.insert(t_[k + 1].text);
        k += 4;
      } else if (t_[k] == "using" && spaces_.contains(t_[k + 1 + (t_[k + 1] == "namespace")].text)) {
        is_open_ = true;
        while (k < t_.size() && t_[k] != ";") ++k;
      } else if (spaces_.contains(t_[k].text) && t_[k + 1] == "::") {
        k = name(k + 2);
      } else if (is_open_ && is_ours(k)) {
        k = name(k);
      } else if (const auto grid = grids_.find(t_[k].text);
                 grid != grids_.end() && k < grid->second && !t_[k - 1].in(". ->")) {
        k = ask_grid(k, k + 1);
      } else if (t_[k] == "." && t_[k + 2] == "(" && !out_.empty() && is_group(out_.back(), t_[k + 1])) {
        k = method(k + 1);
      } else {
        out_.push_back(t_[k]);
      }
    }
    return std::move(out_);
  }

 private:
  void put(std::string_view text, std::size_t k) {
    for (Token& token : builtin_tokens(text, t_[k].at)) {
      token.builtin = !token.text.starts_with("ik_");
      out_.push_back(std::move(token));
    }
  }

  bool is_ours(std::size_t k) const {
    const bool is_called = t_[k + 1].in("( <") && !users_functions_.contains(t_[k].text);
    return !t_[k - 1].in(". ->") &&
           (t_[k].in(group_types) || t_[k].in(absent_groups) || (is_called && t_[k].in(group_functions)));
  }

  bool is_group(const Token& object, const Token& method) const {
    if (!method.in(group_methods) && !method.in("group_index thread_index group_dim dim_threads"))
      return false;
    return groups_.contains(object.text) || !users_functions_.contains(method.text);
  }

  // These return the last token that they used.
  std::size_t name(std::size_t k) {
    const Token& word = t_[k];
    std::size_t last = t_[k + 1] == "<" ? angle_end(t_, k + 1) : k;
    if (last == none) map_.fail(word.at, "a '>' is missing");
    if (word.in(group_types)) {
      put("int", k);
      last += t_[last + 1] == "&";
      groups_.insert(t_[last + 1].text);
      return last;
    }
    if (!word.in(group_functions) || t_[last + 1] != "(") {
      map_.fail(word.at,
                "of cooperative groups, only blocks, tiles of up to 32 and the grid's ranks are supported");
    }
    const std::size_t open = last + 1, close = t_[open].partner;
    if (word == "this_grid") return grid(k, close);
    if (out_.size() > 1 && out_.back() == "=")
      groups_.insert(word.in("this_thread_block tiled_partition") ? out_.end()[-2].text : "");
    if (word == "this_thread_block") {
      put("(0)", k);
      return close;
    }
    if (word.in("reduce inclusive_scan exclusive_scan")) return collective(k, open);
    put(last == k ? "ik_cg_" + word.text : "ik_cg_tile", k);
    if (last == k) return k;
    const auto width = std::span(t_.list()).subspan(k + 2, last - k - 2);
    if (evaluate(width) > 32) map_.fail(word.at, "a tile of more than 32 threads is not supported");
    put("(", k);
    out_.insert(out_.end(), width.begin(), width.end());
    put(",", k);
    return open;
  }

  // The grid is no value, so that it cannot reach a function that would wait for it.
  std::size_t grid(std::size_t k, std::size_t close) {
    if (out_.size() < 2 || out_.back() != "=" || t_[close + 1] != ";") return ask_grid(k, close + 1);
    std::size_t end = close + 1;
    while (end < t_.size() && !t_[end].closes()) end = t_.after(end);
    grids_[out_.end()[-2].text] = end;
    put("0", k);
    return close;
  }

  std::size_t ask_grid(std::size_t k, std::size_t dot) {
    if (t_[dot] != "." || !t_[dot + 1].in(grid_methods) || t_[dot + 2] != "(")
      map_.fail(t_[k].at,
                "of the grid, only thread_rank, size, num_threads, block_rank and num_blocks are supported");
    put("ik_cg_grid_" + t_[dot + 1].text, k);
    return dot + 1;
  }

  // `reduce(tile, x, plus<float>())`
  std::size_t collective(std::size_t k, std::size_t open) {
    const std::vector<Range> arguments = t_.arguments(open);
    std::string operation = "plus";
    if (arguments.size() > 2) {
      std::size_t at = arguments[2].begin;
      while (t_[at + 1] == "::") at += 2;
      const bool is_known = t_[at].in("plus less greater bit_and bit_or bit_xor") && t_[at + 1] == "<";
      if (!is_known && t_[k] == "reduce") return put("ik_cg_reduce_by", k), open - 1;
      if (!is_known)
        map_.fail(t_[at].at, "only plus, less, greater, bit_and, bit_or and bit_xor are supported here");
      operation = t_[at].text;
      replacements_[arguments[1].end] = {t_[open].partner, ")"};
    }
    put(cat("ik_cg_", t_[k].text, "_", operation), k);
    return open - 1;
  }

  std::size_t method(std::size_t k) {
    std::size_t start = out_.size() - 1;
    for (int depth = 0; start > 0 && (depth += out_[start].closes() - out_[start].opens()) > 0;) --start;
    if (start > 0 && out_.back() == ")" && out_[start - 1].text.starts_with("ik_cg_")) --start;
    const std::vector<Token> object(out_.begin() + std::ptrdiff_t(start), out_.end());
    out_.resize(start);
    if (!t_[k].in(group_methods)) {
      put(t_[k] == "group_index" ? "blockIdx" : t_[k] == "thread_index" ? "threadIdx" : "blockDim", k);
      return k + 2;
    }
    put(cat("ik_cg_", t_[k].text, "("), k);
    out_.insert(out_.end(), object.begin(), object.end());
    if (t_[k + 2] != ")") put(",", k);
    return k + 1;
  }

  const Tokens& t_;
  const SourceMap& map_;
  std::vector<Token> out_;
  std::set<std::string> spaces_ = {"cooperative_groups"}, groups_, users_functions_;
  std::map<std::size_t, std::pair<std::size_t, std::string>> replacements_;  ///< With the last token of each.
  std::map<std::string, std::size_t> grids_;  ///< With the end of each one's scope.
  bool is_open_ = false;
};

}  // namespace

Tokens lower_cooperative_groups(const Tokens& t, const SourceMap& map) {
  const auto names_them = [](const Token& token) { return token == "cooperative_groups"; };
  return std::ranges::any_of(t.list(), names_them) ? Tokens(GroupLowering(t, map).run(), map) : t;
}

}  // namespace isokern::language
