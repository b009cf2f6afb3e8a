#include "graph/fused.hpp"

#include "graph/operation.hpp"

namespace isokern::detail {
namespace {

constexpr std::size_t most_spares = 32;

struct Spares {
  std::vector<std::unique_ptr<FusedKernel>> kernels;
  ~Spares() { is_gone = true; }
  static thread_local bool is_gone;  // Arrays may be used by other destructors as the thread ends.
};
thread_local bool Spares::is_gone = false;
thread_local Spares spares;

}  // namespace

bool Term::divides_integers() const {
  static const Operation &quotient = detail::operation("floor_divide"),
                         &rest = detail::operation("remainder");
  return (operation == &quotient || operation == &rest) && dtype.is_integer();
}

void FusedKernel::clear() {
  for (const StoragePtr& source : sources) source->holds -= holds_sources;
  along = stage = arguments = 0;
  has_choices = stores_join = is_alone = holds_sources = stores_folds = false;
  places.clear();
  terms.clear();
  bytes.clear();
  outputs.clear();
  sources.clear();
}

int FusedKernel::uncopied(int term) const {
  while (terms[term].kind == Term::Kind::cast && terms[terms[term].inputs[0]].dtype == terms[term].dtype)
    term = terms[term].inputs[0];
  return term;
}

bool FusedKernel::reads_elsewhere(int term, const Storage& storage, DType dtype, const Layout& layout) const {
  const auto is_related = [&](const StoragePtr& source) {
    return source.get() == &storage || (source->exported && storage.exported);
  };
  if (std::none_of(sources.begin(), sources.end(), is_related)) return false;
  SmallVector<bool, 64> seen(terms.size(), false);
  for (SmallVector<int, 32> open = {term}; !open.empty();) {
    const Term& at = terms[open.back()];
    open.pop_back();
    for (const int input : at.inputs) {
      if (input >= 0 && !std::exchange(seen[input], true)) open.push_back(input);
    }
    if (!at.storage) continue;
    const bool is_items = at.kind == Term::Kind::items;
    const Layout read = is_items ? places[at.place].positions
                                 : Layout::contiguous({std::int64_t(at.storage->bytes() / at.dtype.size())});
    const bool item_for_item =
        is_items && at.storage == &storage && at.dtype.size() == dtype.size() && same_items(read, layout);
    if (!item_for_item && may_overlap(*at.storage, at.dtype, read, storage, dtype, layout)) return true;
  }
  return false;
}

void Recycle::operator()(FusedKernel* kernel) const {
  std::unique_ptr<FusedKernel> owned(kernel);
  kernel->clear();
  if (!Spares::is_gone && spares.kernels.size() < most_spares) spares.kernels.push_back(std::move(owned));
}

FusedKernelPtr new_kernel(runtime::Context& context, const Shape& shape, FusedKernel::Kind kind) {
  FusedKernelPtr kernel;
  if (Spares::is_gone || spares.kernels.empty()) {
    kernel.reset(new FusedKernel);
  } else {
    kernel.reset(spares.kernels.back().release());
    spares.kernels.pop_back();
  }
  kernel->context = &context;
  kernel->shape = shape;
  kernel->kind = kind;
  kernel->places.push_back({Layout::contiguous(shape)});
  return kernel;
}

}  // namespace isokern::detail
