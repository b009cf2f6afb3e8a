// Checkpoints of named entries, as .npz files. A generator is three uint64: its engine, seed and draws.
#include <unistd.h>

#include <set>

#include "core/text.hpp"
#include "graph/writes.hpp"
#include "grid/collective.hpp"
#include "grid/grid_file.hpp"
#include "grid/site.hpp"
#include "grid/zip.hpp"
#include "io/npy_header.hpp"
#include "isokern/creation.hpp"
#include "isokern/grid/checkpoint.hpp"

namespace isokern::grid {
namespace {

constexpr std::string_view member_suffix = ".npy", field_comment = "field";

struct Entry {
  explicit Entry(const Named& named) : name(named.name), array(named.array), generator(named.generator) {
    if (generator) {
      const random::State state = generator->state();
      array = asarray({std::uint64_t(state.engine), state.seed, state.draws}, "cpu");
    }
    field = Site::field_of(array);
  }

  Stretch stretch(std::uint64_t start) const {
    return field ? stretch_of(field->grid(), field->options().components, start)
                 : Stretch{start, array.shape(), Box::whole(array.shape())};
  }

  std::string name;
  Array array;
  random::Generator* generator;
  std::optional<Field> field;
};

struct Entries {
  explicit Entries(std::span<const Named> named) : list(named.begin(), named.end()) {
    const auto first = std::ranges::find_if(list, [](const Entry& entry) { return entry.field.has_value(); });
    communicator = first == list.end() ? Communicator::world() : first->field->grid().communicator();
    std::string description;
    together(communicator, [&] {
      std::set<std::string> names;
      for (const Entry& entry : list) {
        if (entry.name.empty() || entry.name.size() > 255 || entry.name.find('\0') != std::string::npos)
          throw ValueError("a checkpoint's names must have from 1 to 255 bytes, none of them 0");
        if (!names.insert(entry.name).second)
          throw ValueError(cat("the name '", entry.name, "' is given twice"));
        if (entry.field && &entry.field->grid().communicator().transport() != &communicator.transport())
          throw ValueError("the fields of one checkpoint must have one communicator");
        description += cat(entry.name, '\0',
                           entry.field ? io::npy_preamble(entry.array.dtype(), entry.stretch(0).shape) : "");
      }
    });
    if (!is_common(communicator, description))
      throw ValueError("the ranks give a checkpoint different names or fields");
  }

  std::uint32_t whole_crc(std::uint32_t own) const {
    std::uint32_t crc = 0;
    for (const std::uint32_t part : from_all(communicator, own)) crc ^= part;
    return crc;
  }

  std::vector<Entry> list;
  Communicator communicator = Communicator::self();
};

// This rank's part of a member, and of its checksum. Without an entry, it is read whole.
std::pair<HostArray, std::uint32_t> read_member(const std::string& path, const File& file,
                                                const ZipMember& member, const Entry* entry, int rank) {
  if (member.is_compressed) throw IoError("it is compressed: save it with numpy.savez");
  const std::uint64_t origin = find_content(file, member);
  lseek(file.descriptor(), off_t(origin), SEEK_SET);
  const io::NpyHeader header = io::read_npy_header(file);
  const std::uint64_t start = lseek(file.descriptor(), 0, SEEK_CUR);
  const Stretch stretch =
      entry ? entry->stretch(start) : Stretch{start, header.shape, Box::whole(header.shape)};
  if (entry && (header.shape != stretch.shape || header.dtype != entry->array.dtype())) {
    throw ValueError(cat("'", entry->name, "' in the checkpoint '", path, "' holds ", header.dtype.name(),
                         " of shape ", to_string(header.shape), ", but ", entry->array.dtype().name(),
                         " of shape ", to_string(stretch.shape), " is needed"));
  }
  if (header.fortran_order) throw IoError("it is in Fortran order: save it in C order");
  if (start - origin + checked_size(header.shape, header.dtype.size()) * header.dtype.size() != member.bytes)
    throw IoError(cat("'", member.name, "' is damaged"));
  const bool is_shared = entry && entry->field;
  CrcPart crc;
  if (rank == 0)
    read_stretch(file, {origin, {std::int64_t(start - origin)}, {{0}, {std::int64_t(start - origin)}}}, uint8,
                 &crc, origin);
  HostArray part = read_stretch(file, stretch, header.dtype, is_shared || rank == 0 ? &crc : nullptr, origin);
  io::to_native_order(header, part.bytes);
  return {std::move(part), crc.finish(member.bytes, rank == 0)};
}

random::State generator_state(const Entry& entry, const Array& stored) {
  const auto words = stored.to_vector<std::uint64_t>();
  if (words[0] > std::uint64_t(random::Engine::threefry) || words[2] >> 56)
    throw ValueError(cat("'", entry.name, "' in the checkpoint is not a generator's state"));
  return {random::Engine(words[0]), words[1], words[2]};
}

}  // namespace

void save(const std::string& path, ListOf<Named> named) {
  const Entries entries(named);
  const Communicator& communicator = entries.communicator;
  std::vector<ZipMember> members;
  std::vector<std::string> preambles;
  std::uint64_t end = 0;
  for (const Entry& entry : entries.list) {
    const DType dtype = entry.array.dtype();
    const Shape shape = entry.stretch(0).shape;
    const std::string& preamble = preambles.emplace_back(io::npy_preamble(dtype, shape));
    if (!entry.field && communicator.size() > 1) {
      const HostArray items = to_host(entry.array);
      if (!is_common(communicator, cat(preamble, std::string_view(items.bytes.data(), items.bytes.size()))))
        throw ValueError(
            cat("save: '", entry.name, "' differs between the ranks. Values at the points must be a Field"));
    }
    members.push_back({cat(entry.name, member_suffix), std::string(entry.field ? field_comment : ""), end,
                       preamble.size() + checked_size(shape, dtype.size()) * dtype.size()});
    end += zip_header(members.back()).size() + members.back().bytes;
  }
  const bool leads = communicator.rank() == 0;
  replace_together(communicator, path, [&](const std::string& partial) {
    together(communicator, [&] {
      const FileWriter file(communicator, partial, path);
      for (std::size_t k = 0; k < members.size(); ++k) {
        const Entry& entry = entries.list[k];
        const std::uint64_t origin = members[k].header + zip_header(members[k]).size();
        CrcPart crc;
        if (leads) crc.add(0, preambles[k]);
        if (leads || entry.field)
          file.write(entry.stretch(origin + preambles[k].size()), entry.array, &crc, origin);
        members[k].crc = crc.finish(members[k].bytes, leads);
      }
      file.finish();
    });
    for (ZipMember& member : members) member.crc = entries.whole_crc(member.crc);
    together(communicator, [&] {
      if (!leads) return;
      const FileWriter file(communicator, partial, path);
      for (std::size_t k = 0; k < members.size(); ++k)
        file.write(members[k].header, zip_header(members[k]) + preambles[k]);
      file.write(end, zip_directory(members, end));
      file.finish();
    });
  });
}

std::map<std::string, HostArray> load(const std::string& path, ListOf<Named> named) {
  const Entries entries(named);
  std::map<std::string, HostArray> others;
  std::vector<Array> parts(entries.list.size());
  std::vector<std::pair<ZipMember, std::uint32_t>> checked;
  read_together(entries.communicator, path, [&](const File& file) {
    std::string names;
    for (const ZipMember& member : read_zip_directory(file)) {
      if (!member.name.ends_with(member_suffix)) continue;
      const std::string name = member.name.substr(0, member.name.size() - member_suffix.size());
      names += cat(names.empty() ? "'" : ", '", name, "'");
      const auto entry = std::ranges::find(entries.list, name, &Entry::name);
      const bool is_wanted = entry != entries.list.end();
      if (!is_wanted && member.comment == field_comment) continue;
      auto [part, crc] =
          read_member(path, file, member, is_wanted ? &*entry : nullptr, entries.communicator.rank());
      checked.emplace_back(member, crc);
      if (is_wanted) parts[entry - entries.list.begin()] = asarray(part, entry->array.device());
      if (!is_wanted) others[name] = std::move(part);
    }
    for (std::size_t k = 0; k < parts.size(); ++k) {
      const Entry& entry = entries.list[k];
      if (!parts[k].handle())
        throw ValueError(cat("the checkpoint '", path, "' has no '", entry.name, "', only ", names));
      detail::check_writable(entry.array);
      if (entry.generator) generator_state(entry, parts[k]);
    }
  });
  for (const auto& [member, crc] : checked) {
    if (entries.whole_crc(crc) != member.crc)
      throw IoError(cat("cannot read '", path, "': '", member.name, "' is damaged"));
  }
  for (std::size_t k = 0; k < parts.size(); ++k) {
    const Entry& entry = entries.list[k];
    entry.generator ? entry.generator->set_state(generator_state(entry, parts[k]))
                    : entry.array.assign(parts[k]);
  }
  return others;
}

}  // namespace isokern::grid
