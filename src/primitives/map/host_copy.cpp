#include "primitives/map/host_copy.hpp"

#include "primitives/arithmetic.hpp"
#include "primitives/walk.hpp"
#include "runtime/compile_policy.hpp"
#include "runtime/host_launch.hpp"

namespace isokern::primitives {

void copy_until_it_pays(const runtime::View& to, const runtime::View& from,
                        const std::function<void()>& compiled) {
  const Operand operands[] = {Operand::item(to), Operand::item(from)};
  const auto bytes = std::int64_t(to.dtype.size());
  runtime::Account& account =
      runtime::Account::of(form_of(operands[0]) << 48 | form_of(operands[1]) << 32 | bytes);
  if (account.is_compiled()) return compiled();
  const std::size_t cost = saturating_product(to.layout.size(), 4 + bytes / 4);
  const auto copy_here = [&] {
    const Walk walk = Walk::in_order_of(0, operands, to.layout.shape);
    if (walk.size() == 0) return;
    char* const target = static_cast<char*>(to.buffer->memory()) + to.byte_offset();
    const char* const origin = static_cast<const char*>(from.buffer->memory()) + from.byte_offset();
    constexpr std::int64_t piece = 4096;
    const runtime::HostLaunch host(to.context(), "copy");
    host.run(divide_up(walk.size(), piece), cost, [&](std::int64_t begin, std::int64_t end) {
      const std::int64_t first = begin * piece, count = std::min(end * piece, walk.size()) - first;
      walk.for_each_run(0, first, count, [&](std::int64_t done, std::int64_t position, std::int64_t items) {
        move_items(target + position * bytes, walk.step(0), origin + walk.position(1, first + done) * bytes,
                   walk.step(1), items, bytes);
      });
    });
  };
  account.run(to.context(), {cost, 2}, std::cref(copy_here), compiled);
}

}  // namespace isokern::primitives
