#include <ostream>

#include "core/text.hpp"
#include "isokern/views.hpp"

namespace isokern {
namespace {

constexpr std::int64_t most_items = 1000, edge = 3;

class Printer {
 public:
  explicit Printer(const Array& array) : shape_(array.shape()), shortened_(array.size() > most_items) {
    // Only the items at the edges leave the device.
    Array shown = array;
    for (std::size_t d = 0; d < array.ndim(); ++d) {
      const auto axis = std::int64_t(d);
      if (skips(d))
        shown = concatenate({slice_axis(shown, axis, {0, edge}), slice_axis(shown, axis, {-edge})}, axis);
    }
    std::vector<char> bytes(shown.nbytes());
    shown.copy_to_host(bytes.data());
    for (std::size_t at = 0; at < bytes.size(); at += array.dtype().size()) {
      width_ = std::max(width_, items_.emplace_back(to_string(Scalar(array.dtype(), &bytes[at]))).size());
    }
  }

  std::string text(std::size_t d = 0) {
    if (d == shape_.size()) {
      const std::string& item = items_[next_++];
      return std::string(width_ - item.size(), ' ') + item;
    }
    const std::size_t below = shape_.size() - d - 1;
    const std::string gap = below ? std::string(below, '\n') + std::string(d + 1, ' ') : " ";
    std::string out = "[";
    for (std::int64_t k = 0; k < (skips(d) ? 2 * edge : shape_[d]); ++k) {
      out += cat(k ? gap : "", skips(d) && k == edge ? "..." + gap : "", text(d + 1));
    }
    return out + "]";
  }

 private:
  bool skips(std::size_t d) const { return shortened_ && shape_[d] > 2 * edge; }

  Shape shape_;
  bool shortened_;
  std::vector<std::string> items_;
  std::size_t width_ = 0, next_ = 0;
};

}  // namespace

std::string to_string(const Array& array) { return array.size() == 0 ? "[]" : Printer(array).text(); }

std::ostream& operator<<(std::ostream& out, const Array& array) { return out << to_string(array); }

}  // namespace isokern
