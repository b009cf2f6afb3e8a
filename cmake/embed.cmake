# Writes the files under ROOT into OUTPUT as string literals, for language/library.hpp.
file(GLOB_RECURSE paths RELATIVE ${ROOT} ${ROOT}/*.h)
list(SORT paths)
set(rows "")
foreach(path IN LISTS paths)
  file(READ ${ROOT}/${path} text)
  string(APPEND rows "{\"${path}\"sv, R\"ik_file(${text})ik_file\"sv},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"language/library.hpp\"
using namespace std::string_view_literals;
namespace isokern::language {
static constexpr DeviceFile files[] = {\n${rows}};
std::span<const DeviceFile> device_files() { return files; }
}
")
