#include <map>
#include "core/text.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/linalg.hpp"
#include "isokern/views.hpp"
#include "ops/composing.hpp"
#include "ops/products.hpp"

namespace isokern {
namespace {

// An array with a label for each axis. Those of an ellipsis are the characters from 1 on, counted from its
// end.
struct LabelledArray {
  Array array;
  std::string labels;

  // A view with these axes, which include its own.
  Array aligned(const std::string& wanted) const {
    Shape shape(wanted.size(), 1), strides(wanted.size(), 0);
    for (std::size_t d = 0; d < labels.size(); ++d) {
      shape[wanted.find(labels[d])] = array.shape()[d];
      strides[wanted.find(labels[d])] += array.strides()[d];
    }
    return as_strided(array, shape, strides);
  }
};

std::string without_repeats(const std::string& labels) {
  std::string distinct;
  for (const char label : labels) {
    if (distinct.find(label) == std::string::npos) distinct += label;
  }
  return distinct;
}

class Contraction {
 public:
  Contraction(std::string_view subscripts, ListOf<Array> operands, ProductOrder order)
      : subscripts_(subscripts), operands_(operands), order_(order) {
    std::string text(subscripts);
    std::erase(text, ' ');
    const std::size_t arrow = text.find("->");
    const std::string inputs = text.substr(0, arrow);
    const std::size_t count = std::ranges::count(inputs, ',') + 1;
    if (count != operands.size())
      refuse(cat("they are for ", count, " operands, and there are ", operands.size()));
    dtype_ = operands[0].dtype();
    for (const Array& operand : operands) dtype_ = promote_types(dtype_, operand.dtype());
    std::size_t start = 0;
    for (const Array& operand : operands) {
      const std::size_t end = inputs.find(',', start);
      add_operand(inputs.substr(start, end - start), operand);
      start = end + 1;
    }
    read_output(arrow == std::string::npos ? implied_output(inputs) : text.substr(arrow + 2));
  }

  Array result() {
    if (terms_.size() > 1) {
      for (std::size_t k = 0; k < terms_.size(); ++k) terms_[k] = contracted(k, k, kept_labels(k, k));
    }
    while (terms_.size() > 2) {
      const auto [first, second] = best_pair();
      terms_[first] = contracted(first, second, kept_labels(first, second));
      terms_.erase(terms_.begin() + std::ptrdiff_t(second));
    }
    return contracted(0, terms_.size() - 1, output_).array;
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const {
    std::string shapes;
    for (const Array& operand : operands_)
      shapes += cat(shapes.empty() ? " shapes " : " and ", to_string(operand.shape()));
    throw ValueError(cat("einsum: the subscripts '", subscripts_, "' do not fit", shapes, ": ", cause));
  }

  std::string expanded(std::string labels, std::size_t unnamed) const {
    const std::size_t dots = labels.find("...");
    if (dots != std::string::npos) labels.erase(dots, 3);
    for (const char c : labels) {
      if ((c < 'a' || c > 'z') && (c < 'A' || c > 'Z')) refuse("each part may have letters and one '...'");
    }
    for (std::size_t k = 1; dots != std::string::npos && k <= unnamed; ++k) labels.insert(dots, 1, char(k));
    return labels;
  }

  void add_operand(const std::string& text, const Array& operand) {
    const std::size_t unnamed = operand.ndim() - std::min(operand.ndim(), expanded(text, 0).size());
    const LabelledArray term{detail::in_dtype_of(operand, dtype_), expanded(text, unnamed)};
    if (term.labels.size() != operand.ndim())
      refuse(cat("'", text, "' is for an operand of shape ", to_string(operand.shape())));
    most_unnamed_ = std::max(most_unnamed_, unnamed);
    for (std::size_t d = 0; d < operand.ndim(); ++d) {
      const char label = term.labels[d];
      const std::int64_t own = operand.shape()[d], first = operand.shape()[term.labels.find(label)];
      std::int64_t& known = extents_.try_emplace(label, own).first->second;
      if (known == 1) known = own;
      if (own != first || (own != 1 && own != known)) {
        refuse(cat("'", label < 'A' ? "..." : std::string(1, label), "' stands for ",
                   own != first ? first : known, " items and for ", own));
      }
    }
    const std::string distinct = without_repeats(term.labels);
    terms_.push_back({term.aligned(distinct), distinct});
  }

  std::string implied_output(const std::string& inputs) const {
    std::string labels = "...";
    for (const auto& [label, extent] : extents_) {
      if (label >= 'A' && std::ranges::count(inputs, label) == 1) labels += label;
    }
    return labels;
  }

  void read_output(const std::string& text) {
    if (most_unnamed_ > 0 && text.find("...") == std::string::npos) refuse("the output needs '...' too");
    output_ = expanded(text, most_unnamed_);
    if (without_repeats(output_) != output_) refuse("the output repeats a letter");
    for (const char label : output_) {
      if (!extents_.contains(label)) refuse(cat("no operand has the output's '", std::string(1, label), "'"));
    }
  }

  // Those of two terms that are still needed once they are contracted.
  std::string kept_labels(std::size_t first, std::size_t second) const {
    std::string needed = output_, labels = without_repeats(terms_[first].labels + terms_[second].labels);
    for (std::size_t k = 0; k < terms_.size(); ++k) {
      if (k != first && k != second) needed += terms_[k].labels;
    }
    std::erase_if(labels, [&](char label) { return needed.find(label) == std::string::npos; });
    return labels;
  }

  double items(const std::string& labels) const {
    double count = 1;
    for (const char label : labels) count *= double(extents_.at(label));
    return count;
  }

  // Terms that share an axis come first, then those that shrink the most, then the least work.
  std::pair<std::size_t, std::size_t> best_pair() const {
    std::optional<std::tuple<bool, double, double, std::size_t, std::size_t>> best;
    for (std::size_t first = 0; first < terms_.size(); ++first) {
      for (std::size_t second = first + 1; second < terms_.size(); ++second) {
        const std::string &a = terms_[first].labels, &b = terms_[second].labels,
                          both = without_repeats(a + b);
        const std::tuple rank(both.size() == a.size() + b.size(),
                              items(kept_labels(first, second)) - items(a) - items(b), items(both), first,
                              second);
        if (!best || rank < *best) best = rank;
      }
    }
    return {std::get<3>(*best), std::get<4>(*best)};
  }

  // Of one term, or of the product of two. The summed axes count in the order in which they were written.
  LabelledArray contracted(std::size_t first, std::size_t second, const std::string& kept) const {
    const std::string labels = without_repeats(kept + terms_[first].labels + terms_[second].labels);
    const Array left = terms_[first].aligned(labels);
    if (second != first && order_ == ProductOrder::fma)
      return {detail::summed_products(left, terms_[second].aligned(labels), labels.size() - kept.size(), 0,
                                      order_),
              kept};
    const Array products = second == first ? left : left * terms_[second].aligned(labels);
    Shape summed;
    for (std::size_t d = kept.size(); d < labels.size(); ++d) summed.push_back(std::int64_t(d));
    return {summed.empty() ? products : sum(products, summed, false, dtype_), kept};
  }

  std::string_view subscripts_;
  ListOf<Array> operands_;
  ProductOrder order_;
  DType dtype_;
  std::vector<LabelledArray> terms_;
  std::map<char, std::int64_t> extents_;
  std::size_t most_unnamed_ = 0;
  std::string output_;
};

}  // namespace

Array einsum(std::string_view subscripts, ListOf<Array> operands, ProductOrder order) {
  const std::vector<Argument> all(operands.begin(), operands.end());
  if (all.size() < 3 || result_type(all) != float16) return Contraction(subscripts, operands, order).result();
  std::vector<Array> wide;  // No partial product is rounded.
  for (const Array& operand : operands) wide.push_back(operand.astype(float32));
  return Contraction(subscripts, wide, order).result().astype(float16);
}

}  // namespace isokern
