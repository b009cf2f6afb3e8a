#include "graph/passes.hpp"

#include "core/dtype_traits.hpp"
#include "core/text.hpp"

namespace isokern::detail {
namespace {

// The values of one struct. Those with equal dtypes share a name.
struct Members {
  std::vector<Value> values;

  std::string field(Value value) {
    const std::size_t at = std::ranges::find(values, value) - values.begin();
    if (at == values.size()) values.push_back(value);
    return cat("f", at);
  }
  DType dtype(const Steps& steps) const {
    std::string name = "isokern_values";
    std::vector<Field> fields;
    for (const Value value : values) {
      fields.push_back({cat("f", fields.size()), storage_type(steps[value].dtype)});
      name += cat("_", fields.back().dtype.name());
    }
    return DType::structure(name, values.empty() ? std::vector<Field>{{"none", int32}} : fields);
  }
};

class Passes {
 public:
  explicit Passes(const Steps& steps) : steps_(steps), facts_(steps.list().size()) {
    for (std::size_t value = 0; value < facts_.size(); ++value) classify(Value(value));
    for (const Value fold : folds_) {
      const Step& step = steps[fold];
      add_item_pass({step.inputs[0], step.inputs[1]});
    }
    add_item_pass(stores_);
  }

  std::shared_ptr<primitives::RowKernel> kernel() {
    codegen::KernelText text = steps_.kernel_text();
    primitives::RowsSpec spec;
    std::string name;
    for (std::size_t k = 0; k < folds_.size(); ++k) {
      const FoldText fold = steps_.fold_text(steps_[folds_[k]]);
      name += cat(k ? "+" : "rows ", fold.name);
      text.preamble += fold.preamble;
      text.dtypes.push_back(fold.accumulator);
      spec.folds.push_back({fold.accumulator, fold.any_order, {fold.vector_operators, fold.constant_fields}});
      text.snippets.insert(text.snippets.end(), {{"start", cat(item_text(k), "return ", fold.start, ";")},
                                                 {"combine", fold.combine, false},
                                                 {"finish", row_text(k, fold.finish)}});
    }
    text.snippets.push_back({"output", item_text(folds_.size())});
    text.dtypes.insert(text.dtypes.end(),
                       {spec.kept = kept_.dtype(steps_), spec.common = common_.dtype(steps_)});
    return std::shared_ptr<primitives::RowKernel>(new primitives::RowKernel{{name, std::move(text)}, spec});
  }

 private:
  struct Facts {
    bool varies = false;  // along a row
    int last_fold = -1;   // that it depends on
    int pass = -1;        // that computes it, if it varies
    bool is_kept = false;
  };

  void classify(Value value) {
    const Step& step = steps_[value];
    Facts& facts = facts_[value];
    facts.varies = step.operand != no_value && step.code != Step::Code::scalar;
    for (const Value input : step.inputs) {
      if (input == no_value) continue;
      facts.varies |= facts_[input].varies;
      facts.last_fold = std::max(facts.last_fold, facts_[input].last_fold);
    }
    if (step.code == Step::Code::store) stores_.push_back(value);
    if (step.code != Step::Code::fold) return;
    facts = {.last_fold = int(folds_.size())};
    folds_.push_back(value);
  }

  // What `roots` need. It does not look behind the values that are `given`.
  template <class Given>
  std::vector<bool> needs(const std::vector<Value>& roots, const Given& given) const {
    std::vector<bool> needed(facts_.size());
    for (const Value root : roots) {
      if (root != no_value) needed[root] = true;
    }
    for (std::size_t value = needed.size(); value-- > 0;) {
      if (!needed[value] || given(Value(value))) continue;
      for (const Value input : steps_[Value(value)].inputs) {
        if (input != no_value) needed[input] = true;
      }
    }
    return needed;
  }

  bool is_common(Value value) const { return !facts_[value].varies && facts_[value].last_fold >= 0; }

  void add_item_pass(const std::vector<Value>& roots) {
    const int pass = int(needed_.size());
    needed_.push_back(needs(roots, [&](Value value) { return is_common(value) || facts_[value].pass >= 0; }));
    for (std::size_t value = 0; value < facts_.size(); ++value) {
      Facts& facts = facts_[value];
      if (!needed_[pass][value] || !facts.varies) continue;
      facts.is_kept = facts.pass >= 0;
      if (!facts.is_kept) facts.pass = pass;
    }
  }

  std::string item_text(std::size_t pass) {
    std::string text, stores;
    for (std::size_t k = 0; k < facts_.size(); ++k) {
      const auto value = Value(k);
      if (!needed_[pass][value]) continue;
      if (is_common(value)) {
        text += steps_.definition_text(value, "ik_common->" + common_.field(value));
      } else if (facts_[value].is_kept && facts_[value].pass < int(pass)) {
        text += steps_.definition_text(value, "ik_kept->" + kept_.field(value));
      } else {
        (steps_[value].code == Step::Code::store ? stores : text) += steps_.statement_text(value);
        if (facts_[value].is_kept)
          text += cat("ik_kept->", kept_.field(value), " = ", Steps::name_of(value), ";\n");
      }
    }
    return text + stores;
  }

  // What is the same along a row is computed once, as soon as its last fold is known.
  std::string row_text(std::size_t fold, std::string_view result) {
    std::vector<Value> own;
    for (std::size_t value = 0; value < facts_.size(); ++value) {
      if (is_common(Value(value)) && facts_[value].last_fold == int(fold)) own.push_back(Value(value));
    }
    const auto is_earlier = [&](Value value) {
      return is_common(value) && facts_[value].last_fold < int(fold);
    };
    const std::vector<bool> needed =
        needs(own, [&](Value value) { return value == folds_[fold] || is_earlier(value); });
    std::string text;
    for (std::size_t k = 0; k < facts_.size(); ++k) {
      const auto value = Value(k);
      if (!needed[value]) continue;
      text += value == folds_[fold] ? steps_.definition_text(value, result)
              : is_earlier(value)   ? steps_.definition_text(value, "ik_common->" + common_.field(value))
                                    : steps_.statement_text(value);
    }
    for (const Value value : own)
      text += cat("ik_common->", common_.field(value), " = ", Steps::name_of(value), ";\n");
    return text;
  }

  const Steps& steps_;
  std::vector<Facts> facts_;
  std::vector<Value> folds_, stores_;
  std::vector<std::vector<bool>> needed_;  // by each pass over the items
  Members kept_, common_;
};

}  // namespace

std::shared_ptr<primitives::RowKernel> make_row_kernel(const Steps& steps) { return Passes(steps).kernel(); }

}  // namespace isokern::detail
