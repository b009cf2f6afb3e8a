#include "graph/totals.hpp"

#include <cmath>

#include "core/dtype_traits.hpp"
#include "core/text.hpp"

namespace isokern::detail {
namespace {

// A bool from memory may be any byte.
double greatest_magnitude(const Step& step) {
  const bool is_test =
      step.code == Step::Code::cast || (step.operation && step.operation->typing == Operation::Typing::test);
  return step.dtype == bool_ && is_test ? 1 : std::ldexp(1, 8 * int(step.dtype.size()));
}

}  // namespace

DType accumulated_type(const Steps& steps, const Step& fold, std::int64_t length) {
  const Step& item = steps[fold.inputs[0]];
  if (item.dtype == bool_ && !Fold{fold.fold}.needs_index() && fold.fold >= Fold::Kind::min)
    return std::ranges::count(steps.list(), Step::Code::fold, &Step::code) > 1 ? int32 : bool_;
  if ((fold.fold != Fold::Kind::sum && fold.fold != Fold::Kind::mean) || item.code != Step::Code::cast ||
      !(item.dtype.is_real() || (item.dtype.is_integer() && item.dtype.size() == 8)))
    return item.dtype;
  const Step& source = steps[item.inputs[0]];
  if (!source.dtype.is_integer() && source.dtype != bool_) return item.dtype;
  const double total = greatest_magnitude(source) * double(length);
  if (total >= (item.dtype == float32 ? 0x1p24 : 0x1p53)) return item.dtype;
  return total < 0x1p31 ? int32 : item.dtype.is_real() ? int64 : item.dtype;
}

FoldText fold_text_in(DType accumulated, const Steps& steps, const Step& fold, const std::string& member) {
  const Step& item = steps[fold.inputs[0]];
  FoldText text = steps.fold_text(fold, member);
  if (accumulated == item.dtype) return text;
  const Value source = item.dtype == bool_ ? fold.inputs[0] : item.inputs[0];
  const std::string total = "a" + member, result = cast_text(accumulated, item.dtype, total);
  FoldText narrow = fold_text(fold.fold == Fold::Kind::mean ? Fold::Kind::sum : fold.fold, accumulated, int64,
                              {.item = cast_text(steps[source].dtype, accumulated, Steps::name_of(source)),
                               .left = total,
                               .right = "b" + member});
  narrow.name = text.name;
  narrow.finish = fold_text(fold.fold, item.dtype, int64, {.left = result}).finish;
  return narrow;
}

}  // namespace isokern::detail
