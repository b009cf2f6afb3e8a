# The CPU's FFT skeleton is built once for each instruction set, and must be fast in every kind of build. Its
# vectors are written out. Vectorising its scalars too, or ignoring the rounding mode, lets g++ change bits.
set(gnu_options "$<$<CXX_COMPILER_ID:GNU>:-frounding-math;--param=sra-max-scalarization-size-Ospeed=256>")
set(engine src/primitives/fft/cpu)
set_source_files_properties(${engine}_plain.cpp ${engine}_avx2.cpp ${engine}_avx512.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_OPTIONS "-O2;-fno-tree-vectorize;-fno-tree-slp-vectorize;-fno-strict-aliasing;-fno-stack-protector;${gnu_options}")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_property(SOURCE ${engine}_avx2.cpp APPEND PROPERTY COMPILE_OPTIONS -mavx2 -mfma)
  set_property(SOURCE ${engine}_avx512.cpp APPEND PROPERTY COMPILE_OPTIONS -mavx512f -mavx512dq -mfma)
endif()
