#include "primitives/map/listed_copy.hpp"

#include "core/lru_cache.hpp"
#include "core/text.hpp"
#include "primitives/arithmetic.hpp"
#include "primitives/map/map.hpp"
#include "primitives/walk.hpp"
#include "runtime/compile_policy.hpp"
#include "runtime/host_launch.hpp"

namespace isokern::primitives {
namespace {

void copy_listed_here(std::span<const ListedCopy> copies, const runtime::View* to_list,
                      const runtime::View* from_list, std::int64_t count) {
  const auto entries = [](const runtime::View* list) {
    return list ? static_cast<const std::int64_t*>(list->buffer->memory()) + list->layout.offset : nullptr;
  };
  const std::int64_t *const to_at = entries(to_list), *const from_at = entries(from_list);
  constexpr std::int64_t piece = 4096;
  const runtime::HostLaunch host(copies[0].to.context(), "copy");
  host.run(divide_up(count, piece), count * copies.size() * 8, [&](std::int64_t begin, std::int64_t end) {
    for (const ListedCopy& each : copies) {
      with_item_size(std::int64_t(each.to.dtype.size()), [&](auto bytes) {
        const std::int64_t length = each.to.layout.shape[0], last = std::min(end * piece, count);
        for (std::int64_t c = 0; c < length; ++c) {
          const auto item = [&](const runtime::View& view) {
            return static_cast<char*>(view.buffer->memory()) +
                   (view.layout.offset + c * view.layout.strides[0]) * bytes;
          };
          char *const to = item(each.to), *const from = item(each.from);
          for (std::int64_t i = begin * piece; i < last; ++i)
            std::memcpy(to + (to_at ? to_at[i] : i * length) * bytes,
                        from + (from_at ? from_at[i] : i * length) * bytes, bytes);
        }
      });
    }
  });
}

std::shared_ptr<KernelFamily> listed_copier(std::size_t copies, DType word, std::int64_t words, bool to_list,
                                            bool from_list) {
  static auto* const families = new LruCache<KernelFamily>(64);
  return families->get(cat(copies, word.id(), ",", words, int(to_list), int(from_list)), [&] {
    std::string arguments = "const long *to_at, const long *from_at", text;
    for (std::size_t k = 0; k < copies; ++k) {
      const auto item = [&](const char* side, bool is_listed) {
        return cat(side, k, "[(", is_listed ? cat(side, "_at[i]") : cat("i * length", k), " + c * ", side,
                   "_step", k, ") * ", words, " + w]");
      };
      arguments += cat(", ", word.c_name(), " *to", k, ", const ", word.c_name(), " *from", k,
                       ", long length", k, ", long to_step", k, ", long from_step", k);
      text += cat("for (long c = 0; c < length", k, "; ++c) for (int w = 0; w < ", words, "; ++w) ",
                  item("to", to_list), " = ", item("from", from_list), ";\n");
    }
    return std::make_shared<KernelFamily>(
        "copy", language::KernelText{.arguments = arguments, .snippets = {{"copy", text}}});
  });
}

}  // namespace

void copy_listed(std::span<const ListedCopy> copies, const runtime::View* to_list,
                 const runtime::View* from_list) {
  runtime::Context& context = copies[0].to.context();
  const std::int64_t count = (to_list ? to_list : from_list)->layout.size();
  for (const ListedCopy& each : copies) each.to.buffer->drop_mirror();
  if (!runtime::always_compiles(context)) return copy_listed_here(copies, to_list, from_list, count);

  const auto item = std::int64_t(copies[0].to.dtype.size()), bytes = std::min<std::int64_t>(8, item & -item);
  const DType word = DType::from_id(uint8.id() + log2_of(bytes));
  OperandList operands;
  for (const runtime::View* list : {to_list, from_list})
    operands.push_back(list ? Operand::item(*list) : Operand{});
  std::vector<Layout> memories;
  memories.reserve(2 * copies.size());
  for (const ListedCopy& each : copies) {
    for (const runtime::View* view : {&each.to, &each.from}) {
      const std::int64_t first = std::int64_t(view->byte_offset()) / bytes;
      memories.push_back(Layout::contiguous({std::int64_t(view->buffer->bytes()) / bytes - first}, first));
      operands.push_back({Operand::Source::pointer, view->buffer.get(), &memories.back()});
    }
    for (const Shape* numbers : {&each.to.layout.shape, &each.to.layout.strides, &each.from.layout.strides})
      operands.push_back(Operand::scalar(numbers->data()));
  }
  const Layout index = Layout::contiguous({count});
  operands.push_back(Operand::index(index));
  map(*listed_copier(copies.size(), word, item / bytes, to_list, from_list), context,
      {operands.data(), operands.size()}, index.shape);
}

}  // namespace isokern::primitives
