# The interpreter's loops. A small program writes them from the table of operations and the device text.
set(writer_sources tools/write_loops.cpp src/core/dtype.cpp src/language/library.cpp src/graph/operation.cpp
    src/graph/folds.cpp src/ops/table.cpp)
list(TRANSFORM writer_sources PREPEND ${PROJECT_SOURCE_DIR}/)
list(APPEND writer_sources ${embedded})
set_source_files_properties(${embedded} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  find_program(ISOKERN_HOST_CXX NAMES c++ g++ clang++ REQUIRED NO_CMAKE_FIND_ROOT_PATH
               DOC "A compiler for programs that run during the build")
  set(writer ${PROJECT_BINARY_DIR}/write_loops)
  file(GLOB writer_headers src/graph/*.hpp src/graph/interpreter/*.hpp)
  add_custom_command(
    OUTPUT ${writer}
    COMMAND ${ISOKERN_HOST_CXX} -std=c++20 -w -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/src
            ${writer_sources} -o ${writer}
    DEPENDS ${writer_sources} ${writer_headers}
    VERBATIM)
else()
  set(writer write_loops)
  add_executable(write_loops ${writer_sources})
  set_target_properties(write_loops PROPERTIES UNITY_BUILD ON)
  target_include_directories(write_loops PRIVATE include src)
  target_compile_options(write_loops PRIVATE -O0 -fno-sanitize=all)
  target_link_options(write_loops PRIVATE -fno-sanitize=all)
endif()

set(plain_loops ${PROJECT_BINARY_DIR}/generated/plain_loops.cpp)
set(vector_loops ${PROJECT_BINARY_DIR}/generated/vector_loops.cpp)
add_custom_command(
  OUTPUT ${plain_loops} ${vector_loops}
  COMMAND ${writer} ${PROJECT_BINARY_DIR}/generated
  DEPENDS ${writer}
  VERBATIM)

# A loop does one operation from memory to memory, which leaves an optimiser none of the wrong rewrites in
# backends/cpu/traps.hpp but those of straight-line vectors and of threaded jumps.
add_library(isokern_loops OBJECT ${plain_loops} ${vector_loops})
set_target_properties(isokern_loops PROPERTIES UNITY_BUILD OFF POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
target_include_directories(isokern_loops PRIVATE src)
target_compile_options(isokern_loops PRIVATE
  -w -g0 -fno-lto -fno-fast-math -fno-math-errno -fno-trapping-math -fsigned-char -fwrapv -fno-strict-aliasing
  -fno-exceptions -fno-stack-protector $<$<CXX_COMPILER_ID:GNU>:-fno-thread-jumps>)
set(vector_options -O2 -ftree-vectorize -fno-tree-slp-vectorize -fopenmp-simd -ffp-contract=off
    "$<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic;--param=vect-epilogues-nomask=0>")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND vector_options -mavx2 -mfma)
endif()
set_source_files_properties(${vector_loops} PROPERTIES COMPILE_OPTIONS "${vector_options}")
set_source_files_properties(${plain_loops} PROPERTIES
  COMPILE_OPTIONS "-O1;-fno-tree-vectorize;-fno-tree-slp-vectorize;-ffp-contract=off")
target_sources(isokern PRIVATE $<TARGET_OBJECTS:isokern_loops>)
