# The routines that CPU kernels call must be fast in every kind of build.
set(routine_options -O2 -fno-math-errno -fno-trapping-math -fno-stack-protector
    $<$<CXX_COMPILER_ID:GNU>:-fno-thread-jumps>)
set_property(SOURCE src/backends/cpu/vector_math.cpp src/backends/cpu/vector_math_avx2.cpp
             src/backends/cpu/vector_math_avx512.cpp src/backends/cpu/vector_halves.cpp
             APPEND PROPERTY COMPILE_OPTIONS ${routine_options})
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # Tuned for this processor, g++ reads integer constants from memory instead of building each in three steps.
  set_property(SOURCE src/backends/cpu/vector_math_avx2.cpp APPEND PROPERTY COMPILE_OPTIONS
               -mavx2 -mfma $<$<CXX_COMPILER_ID:GNU>:-mtune=bdver4>)
  set_property(SOURCE src/backends/cpu/vector_math_avx512.cpp APPEND PROPERTY COMPILE_OPTIONS
               -mavx512f -mavx512dq -mfma -Wno-uninitialized)
endif()

# isokern/math.hpp includes the kernels' own text, which is installed beside it. The build tree gets a link.
set(math_include ${PROJECT_BINARY_DIR}/generated/include)
file(MAKE_DIRECTORY ${math_include}/isokern/detail)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src/device/math ${math_include}/isokern/detail/math SYMBOLIC)

add_library(isokern_math INTERFACE)
add_library(isokern::math ALIAS isokern_math)
set_target_properties(isokern_math PROPERTIES EXPORT_NAME math)
target_compile_features(isokern_math INTERFACE cxx_std_17)
target_include_directories(isokern_math INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${math_include}>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_options(isokern_math INTERFACE
  $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>
  $<$<COMPILE_LANG_AND_ID:CUDA,Clang>:-ffp-contract=off>
  "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--fmad=false;-Xcompiler=-ffp-contract=off>")
install(TARGETS isokern_math EXPORT isokern)
install(DIRECTORY src/device/math DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/isokern/detail)
