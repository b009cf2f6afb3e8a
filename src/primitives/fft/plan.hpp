// How one device does one transform.
#pragma once

#include <complex>
#include <memory>

#include "primitives/fft/fft.hpp"
#include "primitives/fft/scheme.hpp"
#include "primitives/kernel_family.hpp"

namespace isokern::primitives::fft {

/// The products of the extents before and after the axis.
struct Batch {
  std::int64_t outer, inner;
};

struct Request {
  runtime::Context& context;
  const Source& source;
  const runtime::View& result;
  const runtime::BufferPtr& table;
  std::size_t axis;
  Batch batch;
  double scale;
};

class Plan : public std::enable_shared_from_this<Plan> {
 public:
  Plan(std::int64_t points, Kind kind, DType real) : scheme(points, kind), real(real) {}
  virtual ~Plan() = default;
  /// Queues that pass, or all of them if the plan `chains` them.
  virtual void launch(std::size_t pass, const Request& request) const = 0;

  const Scheme scheme;
  const DType real;
  std::vector<Pass> passes;
  bool chains = false;  ///< One launch takes each row through all the passes.
};

std::shared_ptr<Plan> plan_for_cpu(std::int64_t points, Kind kind, DType real, Batch batch);
std::shared_ptr<Plan> plan_for_gpu(std::int64_t points, Kind kind, DType real, Batch batch,
                                   const runtime::Limits& limits);

/// The forward transform, at once and on no device.
void transform_on_host(std::vector<std::complex<double>>& row);

/// The kernels that read such items. `settings` tells those of different skeletons apart.
std::shared_ptr<KernelFamily> family_for(const Computed& items, std::string_view settings);
/// Defines `ik_item` and `ik_body`, which gives one.
std::string item_text(const codegen::Translation& translation, const codegen::Form& form, DType item);

}  // namespace isokern::primitives::fft
