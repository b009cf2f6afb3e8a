// Runge-Kutta stages. One kernel reads a field's neighbours and writes its next values, so a field with a
// halo is written to a spare, and the two then trade their memory.
#include "isokern/grid/stepper.hpp"

#include "core/text.hpp"
#include "graph/storage.hpp"
#include "graph/writes.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"

namespace isokern::grid {
namespace {

// A low-storage stage is `k = a k + dt rate; y += b k`. The other schemes weigh the rate by `b` and `a`.
struct Stage {
  double time, a, b;
};

constexpr Stage rk54[] = {
    {0, 0, 1432997174477. / 9575080441755},
    {1432997174477. / 9575080441755, -567301805773. / 1357537059087, 5161836677717. / 13612068292357},
    {2526269341429. / 6820363962896, -2404267990393. / 2016746695238, 1720146321549. / 2090206949498},
    {2006345519317. / 3224310063776, -3550918686646. / 2091501179385, 3134564353537. / 4481467310338},
    {2802321613138. / 2924317926251, -1275806237668. / 842570457699, 2277821191437. / 14882151754819}};
constexpr Stage rk3[] = {{0, 0, 1. / 3}, {1. / 3, -5. / 9, 15. / 16}, {3. / 4, -153. / 128, 8. / 15}};
constexpr Stage rk4[] = {{0, 1. / 6, 1. / 2}, {1. / 2, 1. / 3, 1. / 2}, {1. / 2, 1. / 3, 1}, {1, 1. / 6, 0}};
constexpr Stage ssp_rk3[] = {{0, 0, 1}, {1, 3. / 4, 1. / 4}, {1. / 2, 1. / 3, 2. / 3}};

std::span<const Stage> stages_of(Scheme scheme) {
  switch (scheme) {
    case Scheme::rk54: return rk54;
    case Scheme::rk3: return rk3;
    case Scheme::rk4: return rk4;
    default: return ssp_rk3;
  }
}

// What one rate updates. `next` is where the new `y` goes.
struct Registers {
  Array y, next, first, second;

  Registers component(std::int64_t k) const { return {y[k], next[k], first[k], second[k]}; }
};

void add_updates(Scheme scheme, const Stage& stage, double dt, const Registers& registers, const Array& rate,
                 std::vector<Assignment>& updates) {
  const auto& [y, next, first, second] = registers;
  const bool is_first = &stage == &stages_of(scheme).front(), is_last = &stage == &stages_of(scheme).back();
  if (scheme == Scheme::rk54 || scheme == Scheme::rk3) {
    const Array k = is_first ? dt * rate : stage.a * first + dt * rate;
    if (!is_last) updates.push_back({first, k});
    updates.push_back({next, y + stage.b * k});
    return;
  }
  if (is_first) updates.push_back({first, y});
  if (scheme == Scheme::ssp_rk3) {
    updates.push_back({next, is_first ? y + dt * rate : stage.a * first + stage.b * (y + dt * rate)});
    return;
  }
  const Array total = (is_first ? y : second) + stage.a * dt * rate;
  if (!is_last) updates.push_back({second, total});
  updates.push_back({next, is_last ? total : (is_first ? y : first) + stage.b * dt * rate});
}

void take_over(const Field& field, const Field& spare) {
  detail::Storage &ours = *detail::handle_of(field).storage, &theirs = *detail::handle_of(spare).storage;
  // A component shares its memory with others, and exported memory must stay where it is. So must what a
  // replay uses.
  if (ours.exported || runtime::current_tape() || ours.bytes() != theirs.bytes()) return field.assign(spare);
  detail::writable(field);
  detail::writable(spare);
  ours.swap_buffer(theirs);
}

}  // namespace

struct Stepper::State {
  // Nothing lazy may outlive the updates, or it would be computed before they overwrite what it reads.
  std::vector<Assignment> updates_at(const Stage& stage, double time, double dt) const {
    const std::vector<Array> given = rates(time + stage.time * dt);
    if (given.size() != whole.size() && given.size() != by_component.size()) {
      throw ValueError(cat("Stepper: there are ", whole.size(), " fields with ", by_component.size(),
                           " components in all, but ", given.size(), " rates"));
    }
    const std::vector<Registers>& all = given.size() == whole.size() ? whole : by_component;
    std::vector<Assignment> updates;
    for (std::size_t k = 0; k < all.size(); ++k) {
      const DType dtype = all[k].y.dtype();
      if (given[k].dtype().is_complex() && !dtype.is_complex())
        throw TypeError(cat("Stepper: rate ", k, " is complex, but its field is ", dtype.name()));
      add_updates(scheme, stage, dt, all[k], given[k].dtype() == dtype ? given[k] : given[k].astype(dtype),
                  updates);
    }
    return updates;
  }

  Rates rates;
  Scheme scheme;
  std::vector<Registers> whole, by_component;
  std::vector<std::pair<Field, Field>> with_spares;
};

Stepper::Stepper(std::vector<Field> fields, Rates rates, Scheme scheme)
    : state_(std::make_shared<State>(State{std::move(rates), scheme})) {
  for (const Field& field : fields) {
    if (!field.dtype().element().is_real())
      throw TypeError(cat("Stepper: the fields must be real or complex, not ", field.dtype().name()));
    for (const Registers& earlier : state_->whole) {
      if (may_share_memory(earlier.y, field))
        throw ValueError("Stepper: a field is given twice, or with one of its components");
    }
    Registers registers{field, field, empty_like(field)};
    registers.second = scheme == Scheme::rk4 ? empty_like(field) : registers.first;
    if (field.halo() != Triple{})
      registers.next = state_->with_spares.emplace_back(field, Field(field.grid(), field.options())).second;
    state_->whole.push_back(registers);
    if (field.ndim() == 3) state_->by_component.push_back(registers);
    for (std::int64_t k = 0; field.ndim() > 3 && k < field.shape()[0]; ++k)
      state_->by_component.push_back(registers.component(k));
  }
}

void Stepper::step(double time, double dt) {
  for (const Stage& stage : stages_of(state_->scheme)) {
    for (const auto& [field, spare] : state_->with_spares) field.exchange_halos();
    assign(state_->updates_at(stage, time, dt));
    for (const auto& [field, spare] : state_->with_spares) take_over(field, spare);
  }
}

}  // namespace isokern::grid
