find_path(CUDA_HEADERS nvrtc.h HINTS $ENV{CUDA_HOME}/include /usr/local/cuda/include)
if(CUDA_HEADERS)
  target_include_directories(${target} SYSTEM PRIVATE ${CUDA_HEADERS})
endif()
