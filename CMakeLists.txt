cmake_minimum_required(VERSION 3.22)
project(isokern VERSION 0.1.0 LANGUAGES CXX)

option(ISOKERN_TESTS "Build the tests" OFF)
option(ISOKERN_BENCH "Build the benchmarks" OFF)
option(ISOKERN_EXAMPLES "Build the C++ examples" OFF)
option(ISOKERN_PYTHON "Build the Python package" OFF)
set(ISOKERN_SANITIZE "" CACHE STRING "Sanitizers to build with, as given to -fsanitize=")

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
  set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers;-ffp-contract=off>")
# g++ takes the sources of a unity build for headers.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
if(ISOKERN_SANITIZE)
  add_compile_options(-fsanitize=${ISOKERN_SANITIZE} -fno-sanitize-recover=all -g1)
  add_link_options(-fsanitize=${ISOKERN_SANITIZE})
endif()

include(GNUInstallDirs)
find_package(Threads REQUIRED)

file(GLOB_RECURSE device_files CONFIGURE_DEPENDS src/device/*.h)
set(embedded ${PROJECT_BINARY_DIR}/generated/device_files.cpp)
add_custom_command(
  OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}/src/device -DOUTPUT=${embedded}
          -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${device_files} cmake/embed.cmake
  VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS
  src/core/*.cpp src/runtime/*.cpp src/backends/*.cpp src/language/*.cpp src/codegen/*.cpp src/primitives/*.cpp
  src/graph/*.cpp src/ops/*.cpp src/kernels/*.cpp src/jit/*.cpp src/io/*.cpp)
add_library(isokern SHARED ${sources} ${embedded})
add_library(isokern::isokern ALIAS isokern)
# A unity build compiles each folder as one file. A folder's private names must therefore differ.
set_target_properties(isokern PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  if(NOT folder MATCHES "/fft$")
    string(REGEX REPLACE "/primitives/[a-z_]+$" "/primitives" folder ${folder})
  endif()
  cmake_path(GET folder FILENAME group)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()
set_source_files_properties(src/ops/table.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)  # Its table's short names.
target_compile_features(isokern PUBLIC cxx_std_20)
target_include_directories(isokern
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE src)
target_compile_definitions(isokern PRIVATE ISOKERN_VERSION="${PROJECT_VERSION}")
target_compile_options(isokern PRIVATE -fno-semantic-interposition)
target_link_libraries(isokern PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(isokern PRIVATE LINKER:-Bsymbolic-functions)

# A library exports what its headers put between ISOKERN_API_BEGIN or ISOKERN_INTERNAL_BEGIN and their END.
function(isokern_set_exports library)
  set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
  set_target_properties(${library} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
                        LINK_DEPENDS ${exports})
  # Worker threads and loaded kernels live until the process ends, so the library must too.
  target_link_options(${library} PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
  if(NOT ISOKERN_SANITIZE AND NOT ISOKERN_FUZZ)
    target_link_options(${library} PRIVATE LINKER:--no-undefined)
  endif()
  # A wheel holds no links, and its libraries are its own.
  get_target_property(type ${library} TYPE)
  if(type STREQUAL "SHARED_LIBRARY" AND NOT SKBUILD)
    set_target_properties(${library} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
  endif()
endfunction()
isokern_set_exports(isokern)

# Each part adds its own targets and installs them into the export set `isokern`.
file(GLOB parts CONFIGURE_DEPENDS cmake/parts/*.cmake)
foreach(part IN LISTS parts)
  include(${part})
endforeach()

if(ISOKERN_TESTS)
  target_compile_definitions(isokern PUBLIC $<BUILD_INTERFACE:ISOKERN_TEST_HOOKS>)
  enable_testing()
  add_subdirectory(tests)
endif()
