#include "isokern/grid/scalar_fields.hpp"

#include "isokern/elementwise.hpp"
#include "isokern/grid/stencil.hpp"

namespace isokern::grid {
namespace {

Triple halo_for(const Grid& grid, int order) {
  derivative_eigenvalue(0, 1, order);  // It refuses an unknown order.
  Triple halo{};
  for (int axis = 0; axis < 3; ++axis) halo[axis] = grid.shape()[axis] > 1 ? order / 2 : 0;
  return halo;
}

}  // namespace

struct ScalarFields::State {
  State(const Grid& grid, std::size_t count, const Formula::Function& function, const Options& options)
      : potential(function, count, options.dtype, grid.device()),
        order(options.order),
        values(grid,
               {.dtype = options.dtype, .halo = halo_for(grid, order), .components = {std::int64_t(count)}}),
        velocities(grid, {.dtype = options.dtype, .components = {std::int64_t(count)}}),
        stepper(
            {values, velocities}, [this](double time) { return rates(time); }, options.scheme) {
    for (std::int64_t k = 0; k < std::int64_t(count); ++k) each_value.push_back(values[k]);
    stepper.allow_replay([this] { return background ? std::nullopt : std::optional<std::uint64_t>(0); });
  }

  std::vector<Array> rates(double time) const {
    const auto [a, hubble] = background ? background(time) : Background{};
    const std::size_t count = each_value.size();
    std::vector<Array> all(2 * count);
    for (std::size_t k = 0; k < count; ++k) {
      all[k] = velocities[std::int64_t(k)];
      all[count + k] = laplacian(values.component(std::int64_t(k)), order) - 2 * hubble * all[k] -
                       a * a * potential.derivative(k, each_value);
    }
    return all;
  }

  Formula potential;
  int order;
  Field values, velocities;
  Stepper stepper;
  std::vector<Array> each_value;
  std::function<Background(double)> background;
};

ScalarFields::ScalarFields(const Grid& grid, std::size_t count, const Formula::Function& potential,
                           const Options& options)
    : state_(std::make_shared<State>(grid, count, potential, options)) {}

const Field& ScalarFields::values() const { return state_->values; }
const Field& ScalarFields::velocities() const { return state_->velocities; }

void ScalarFields::step(double time, double dt, const std::function<Background(double)>& background) {
  state_->background = background;
  state_->stepper.step(time, dt);
}

ScalarFields::Energies ScalarFields::energies(double scale_factor) const {
  values().exchange_halos();
  Array kinetic, gradient;
  for (std::int64_t k = 0; k < values().shape()[0]; ++k) {
    const Field field = values().component(k);
    const Array motion = square(velocities()[k]), tension = field * laplacian(field, state_->order);
    kinetic = k == 0 ? motion : kinetic + motion;
    gradient = k == 0 ? tension : gradient + tension;
  }
  auto means =
      values().grid().reduce({{"kinetic", Reduce::mean, kinetic},
                              {"gradient", Reduce::mean, gradient},
                              {"potential", Reduce::mean, state_->potential.value(state_->each_value)}});
  eval({means["kinetic"], means["gradient"], means["potential"]});
  const double divisor = 2 * scale_factor * scale_factor;
  return {means["kinetic"].item<double>() / divisor, -means["gradient"].item<double>() / divisor,
          means["potential"].item<double>()};
}

}  // namespace isokern::grid
