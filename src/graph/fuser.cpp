#include "graph/fuser.hpp"

#include <bit>

#include "graph/operation.hpp"
#include "graph/positions.hpp"
#include "graph/unrolling.hpp"

namespace isokern::detail {
namespace {

// A kernel of this size compiles in a second or two, and its arguments fit every device.
constexpr std::size_t most_terms = 1024, most_arguments = 128;
constexpr int most_uses_compared = 64;  // Past this the node is stored, and equal uses only cost a load.
constexpr int no_place = -2;

int add_term(FusedKernel& kernel, const Term& term) {
  kernel.terms.push_back(term);
  return int(kernel.terms.size()) - 1;
}

int add_bytes(FusedKernel& kernel, const void* from, std::size_t count) {
  const std::size_t at = (kernel.bytes.size() + 7) / 8 * 8;
  kernel.bytes.resize(at + count);
  std::memcpy(&kernel.bytes[at], from, count);
  return int(at);
}

int add_number(FusedKernel& kernel, DType dtype, const void* value, const void* origin = nullptr) {
  ++kernel.arguments;
  return add_term(kernel, {.kind = Term::Kind::number,
                           .dtype = dtype,
                           .bytes = add_bytes(kernel, value, dtype.size()),
                           .origin = origin});
}

bool same_place(const Place& a, const Place& b) {
  return a.low == b.low && same_items(a.positions, b.positions);
}

int add_place(FusedKernel& kernel, Place place) {
  if (place.positions.shape == kernel.shape) place.low = {};
  if (same_place(place, kernel.places[0])) return 0;
  kernel.places.push_back(std::move(place));
  return int(kernel.places.size()) - 1;
}

// Where the items at `place` come from, in an array whose items come from `layout`.
int place_through(FusedKernel& kernel, int place, const Layout& layout) {
  if (place == 0 && layout.shape == kernel.shape) return add_place(kernel, {layout});
  const Place& outer = kernel.places[place];
  std::optional<Layout> positions = composed(outer.positions, layout);
  return positions ? add_place(kernel, {*positions, outer.low}) : no_place;
}

int place_of(FusedKernel& kernel, int place, const Shape& shape, const Input& input) {
  if (!input.storage && !input.view) return -1;
  if (!input.view && input.storage->shape() == shape) return place;
  return place_through(kernel, place, input.layout().broadcast_to(shape));
}

std::uint8_t first_difference(const Shape& a, const Shape& b) {
  return std::uint8_t(std::ranges::mismatch(a, b).in1 - a.begin());
}

// The `i` in [0, count) for which `first + i * step` is in [low, high).
std::pair<std::int64_t, std::int64_t> indices_within(std::int64_t first, std::int64_t step,
                                                     std::int64_t count, std::int64_t low,
                                                     std::int64_t high) {
  if (step < 0) return indices_within(-first, -step, count, 1 - high, 1 - low);
  const auto reaching = [&](std::int64_t bound) {
    return bound <= first ? 0 : step == 0 ? count : std::min(count, (bound - first + step - 1) / step);
  };
  return {reaching(low), reaching(high)};
}

}  // namespace

SmallVector<Use, 8> Fuser::uses_of(const Storage& storage) const {
  SmallVector<Use, 8> all;
  for (int at = first_use_[storage.notes.slot]; at >= 0; at = uses_[at].next) all.push_back(uses_[at]);
  return all;
}

int Fuser::load(FusedKernel& kernel, Storage& storage, DType dtype, int place, bool needs_memory) {
  int& first = first_use_[storage.notes.slot];
  int compared = 0;
  for (int at = first; at >= 0 && !needs_memory && compared++ < most_uses_compared; at = uses_[at].next) {
    const Use& use = uses_[at];
    if (use.kernel == &kernel && use.term >= 0 && kernel.terms[use.term].dtype == dtype &&
        (use.place == place || same_place(use.where(), kernel.places[place])))
      return use.term;
  }
  const int term =
      needs_memory
          ? -1
          : add_term(kernel,
                     {.kind = Term::Kind::items, .dtype = dtype, .place = place, .storage = &storage});
  kernel.arguments += kernel.places[place].is_part() ? 2 : 1;
  uses_.push_back({&kernel, place, term, needs_memory || dtype != storage.dtype, first});
  first = int(uses_.size()) - 1;
  return term;
}

// `real` and `imag` are views of another dtype, but need no memory under them.
int Fuser::want_items(FusedKernel& kernel, Storage& storage, DType dtype, int place) {
  if (!storage.dtype.is_complex() || dtype != storage.dtype.element() || storage.is_ready())
    return load(kernel, storage, dtype, place, false);
  static const Operation* const parts[] = {&operation("real"), &operation("imag")};
  Place pairs = kernel.places[place];
  Layout& positions = pairs.positions;
  for (std::size_t d = 0; d < positions.rank(); ++d) {
    if (positions.shape[d] > 1 && positions.strides[d] % 2) return load(kernel, storage, dtype, place, false);
    positions.strides[d] /= 2;
  }
  const Operation* const part = parts[positions.offset & 1];
  positions.offset >>= 1;
  const int pair = load(kernel, storage, storage.dtype, add_place(kernel, std::move(pairs)), false);
  return add_term(
      kernel, {.kind = Term::Kind::operation, .dtype = dtype, .inputs = {pair, -1, -1}, .operation = part});
}

int Fuser::want(FusedKernel& kernel, const Input& input, int place) {
  if (!input.storage) return add_number(kernel, input.dtype, input.number.data(), &input);
  const int term = want_items(kernel, *input.storage, input.dtype, place);
  if (input.dtype == input.converted_to) return term;
  return add_term(kernel, {.kind = Term::Kind::cast, .dtype = input.converted_to, .inputs = {term, -1, -1}});
}

int Fuser::want(FusedKernel& kernel, const Input& input) {
  return want(kernel, input, place_of(kernel, 0, kernel.shape, input));
}

bool Fuser::join_places(const Storage& storage, FusedKernel& kernel, int place, SmallVector<int, 4>& places) {
  const Recipe& recipe = storage.recipe();
  const Place outer = kernel.places[place];
  Layout along_axis{storage.shape(), Shape(storage.shape().size(), 0)};
  along_axis.strides[recipe.axis] = 1;
  const std::optional<Layout> index = composed(outer.positions, along_axis);
  if (!index || index->size() == 0) return false;
  const auto moves = [](std::int64_t stride) { return stride != 0; };
  if (std::count_if(index->strides.begin(), index->strides.end(), moves) > 1) return false;
  const std::size_t d =
      std::find_if(index->strides.begin(), index->strides.end(), moves) - index->strides.begin();

  std::int64_t start = 0;
  for (const Input& input : recipe.inputs) {
    Layout stretched = input.layout();  // as if it were the whole
    const std::int64_t end = start + stretched.shape[recipe.axis];
    stretched.shape = storage.shape();
    stretched.offset -= start * stretched.strides[recipe.axis];
    const bool is_fixed = d == index->rank();
    const auto [low, high] = indices_within(index->offset, is_fixed ? 0 : index->strides[d],
                                            is_fixed ? 1 : index->shape[d], start, end);
    start = end;
    places.push_back(-1);
    if (low >= high) continue;
    Place part = outer;
    if (!is_fixed) {
      Box box = Box::whole(outer.positions.shape);
      box.low[d] = low, box.high[d] = high;
      part.positions = outer.positions.narrowed(box);
      part.low.resize(kernel.shape.size(), 0);
      part.low[d] += low;
    }
    const std::optional<Layout> positions = composed(part.positions, stretched);
    if (!positions) return false;
    places.back() = add_place(kernel, {*positions, part.low});
  }
  return true;
}

bool Fuser::fold_places(const Storage& storage, FusedKernel& kernel, int place, SmallVector<int, 4>& places) {
  const Layout& all = storage.recipe().inputs[0].layout();
  Layout kept{{}, {}, all.offset}, folded;
  for (std::size_t d = 0; d < all.rank(); ++d) {
    Layout& side = storage.recipe().along >> d & 1 ? folded : kept;
    side.shape.push_back(all.shape[d]);
    side.strides.push_back(all.strides[d]);
  }
  const std::optional<Layout> first = composed(kernel.places[place].positions, kept);
  for (std::int64_t k = 0; first && k < folded.size(); ++k) {
    Place item{*first, kernel.places[place].low};
    item.positions.offset += composed({{}, {}, k}, folded)->offset;
    places.push_back(add_place(kernel, std::move(item)));
  }
  return first.has_value();
}

bool Fuser::input_places(const Storage& storage, FusedKernel& kernel, int place,
                         SmallVector<int, 4>& places) {
  const Recipe& recipe = storage.recipe();
  if (recipe.kind == Recipe::Kind::join) return join_places(storage, kernel, place, places);
  if (recipe.kind == Recipe::Kind::fold) return fold_places(storage, kernel, place, places);
  for (const Input& input : recipe.inputs) {
    const bool is_table = recipe.kind == Recipe::Kind::gather && places.empty();
    places.push_back(is_table ? place : place_of(kernel, place, storage.shape(), input));
    if (places.back() == no_place) return false;
  }
  return true;
}

bool Fuser::can_write(const Storage& storage, const Use& use) {
  FusedKernel& kernel = *use.kernel;
  const Recipe& recipe = storage.recipe();
  const std::size_t inputs = recipe.kind == Recipe::Kind::fold ? fold_length(recipe) : recipe.inputs.size();
  if (use.needs_memory || kernel.terms.size() + 2 * inputs > most_terms ||
      kernel.arguments + inputs > most_arguments)
    return false;
  if (use.place == 0 && kernel.shape == storage.shape() && recipe.kind != Recipe::Kind::join) return true;
  const std::size_t known = kernel.places.size();
  SmallVector<int, 4> places;
  const bool fits = input_places(storage, kernel, use.place, places);
  kernel.places.resize(known);
  return fits;
}

// In the order of the tree.
Term Fuser::unrolled(const Storage& storage, FusedKernel& kernel, std::span<const int> places) {
  const Recipe& recipe = storage.recipe();
  if (places.size() == 1)
    return {.kind = Term::Kind::cast,
            .dtype = storage.dtype,
            .inputs = {want(kernel, recipe.inputs[0], places[0]), -1, -1}};
  const std::size_t half = std::bit_floor(places.size() - 1);
  const int left = add_term(kernel, unrolled(storage, kernel, places.first(half)));
  const int right = add_term(kernel, unrolled(storage, kernel, places.subspan(half)));
  return {.kind = Term::Kind::operation,
          .dtype = storage.dtype,
          .inputs = {left, right, -1},
          .operation = combining_operation(recipe.fold.kind)};
}

Term Fuser::recipe_term(const Storage& storage, FusedKernel& kernel, int place) {
  const Recipe& recipe = storage.recipe();
  SmallVector<int, 4> places;
  input_places(storage, kernel, place, places);
  Term term{.kind = Term::Kind::cast, .dtype = storage.dtype, .place = place};
  switch (recipe.kind) {
    case Recipe::Kind::operation:
      term.kind = Term::Kind::operation, term.operation = recipe.operation;
      [[fallthrough]];
    case Recipe::Kind::copy:
      for (std::size_t k = 0; k < places.size(); ++k)
        term.inputs[k] = want(kernel, recipe.inputs[k], places[k]);
      return term;
    case Recipe::Kind::index:
    case Recipe::Kind::draw:
      kernel.arguments += recipe.draw ? 3 : 1;
      term.kind = recipe.draw ? Term::Kind::draw : Term::Kind::index;
      term.place = places[0];
      term.draw = recipe.draw;
      if (recipe.draw)
        term.bytes = add_bytes(kernel, recipe.inputs[0].number.data(), recipe.inputs[0].number.size());
      return term;
    case Recipe::Kind::gather:
      term.kind = Term::Kind::gather;
      term.storage = recipe.inputs[0].storage.get();
      load(kernel, *term.storage, storage.dtype, place, /*needs_memory=*/true);
      term.inputs[0] = want(kernel, recipe.inputs[1], places[1]);
      return term;
    case Recipe::Kind::fold: {
      term = unrolled(storage, kernel, {places.data(), places.size()});
      if (recipe.fold.kind != Fold::Kind::mean) return term;
      static const Operation& divide = operation("divide");
      const int sum = add_term(kernel, term),
                count = add_number(kernel, storage.dtype, Scalar(places.size()).to(storage.dtype).data());
      return {.kind = Term::Kind::operation,
              .dtype = storage.dtype,
              .inputs = {sum, count, -1},
              .operation = &divide};
    }
    case Recipe::Kind::join:
      for (std::size_t k = places.size(); k-- > 0;) {
        if (places[k] < 0) continue;
        const int part = want(kernel, recipe.inputs[k], places[k]);
        const int rest = term.inputs[0] < 0 ? -1 : add_term(kernel, term);
        term = {.kind = rest < 0 ? Term::Kind::cast : Term::Kind::choice,
                .axis = first_difference(kernel.places[place].positions.shape,
                                         kernel.places[places[k]].positions.shape),
                .dtype = storage.dtype,
                .place = places[k],
                .inputs = {part, rest, -1}};
        kernel.has_choices |= rest >= 0;
      }
  }
  return term;
}

Term Fuser::fold_term(const Storage& storage, FusedKernel& kernel) {
  const Recipe& recipe = storage.recipe();
  const Input& input = recipe.inputs[0];
  Term term{.kind = Term::Kind::fold, .fold = recipe.fold.kind, .dtype = storage.dtype};
  term.inputs[0] = want(kernel, input);
  const std::int64_t length = fold_length(recipe);
  if (recipe.fold.needs_index()) {
    const Layout numbers = numbers_among(kernel.shape, recipe.along);
    const int index =
        add_term(kernel, {.kind = Term::Kind::index, .dtype = int64, .place = add_place(kernel, {numbers})});
    term.inputs[1] = add_term(
        kernel,
        {.kind = Term::Kind::cast, .dtype = length <= INT32_MAX ? int32 : int64, .inputs = {index, -1, -1}});
  } else if (recipe.fold.needs_divisor()) {
    const Scalar divisor = Scalar(std::max(double(length) - recipe.fold.ddof, 0.0)).to(input.converted_to);
    term.inputs[2] = add_number(kernel, divisor.dtype(), divisor.data());
  }
  return term;
}

int Fuser::write_whole(FusedKernel& kernel, const Storage& storage) {
  return add_term(kernel,
                  needs_reduction(storage) ? fold_term(storage, kernel) : recipe_term(storage, kernel, 0));
}

int Fuser::write_part(FusedKernel& kernel, const Storage& storage, const Layout& positions) {
  return add_term(kernel, recipe_term(storage, kernel, add_place(kernel, {positions})));
}

void Fuser::write(const Storage& storage, const Use& use) {
  use.kernel->arguments -= use.where().is_part() ? 2 : 1;
  const Term term = recipe_term(storage, *use.kernel, use.place);
  use.kernel->terms[use.term] = term;
}

void Fuser::write_row_fold(const Storage& storage, const Use& use) {
  use.kernel->stores_folds |= use.kernel->kind == FusedKernel::Kind::reduce;
  use.kernel->kind = FusedKernel::Kind::rows;
  use.kernel->along = storage.recipe().along;
  const Term term = fold_term(storage, *use.kernel);
  use.kernel->terms[use.term] = term;
}

}  // namespace isokern::detail
