# The routines that CPU kernels call must be fast in every kind of build.
set(routine_options -O2 -fno-math-errno -fno-trapping-math -fno-stack-protector)
set_property(SOURCE src/backends/cpu/vector_math.cpp src/backends/cpu/vector_math_avx2.cpp
             APPEND PROPERTY COMPILE_OPTIONS ${routine_options})
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_property(SOURCE src/backends/cpu/vector_math_avx2.cpp APPEND PROPERTY COMPILE_OPTIONS -mavx2 -mfma)
endif()
