# Stand-ins for drivers, under stand_ins/. NVIDIA's libraries lie as their Python packages lay them out.
set(stand_ins ${CMAKE_CURRENT_BINARY_DIR}/stand_ins)
function(stand_in name source file)
  cmake_path(GET file PARENT_PATH place)
  cmake_path(GET file FILENAME soname)
  add_library(stand_in_${name} SHARED drivers/stand_in_${source}.cpp)
  target_compile_definitions(stand_in_${name} PRIVATE ${ARGN})
  target_compile_options(stand_in_${name} PRIVATE -O0 -fno-sanitize=all)
  target_link_libraries(stand_in_${name} PRIVATE ${CMAKE_DL_LIBS})
  set_target_properties(stand_in_${name} PROPERTIES
    OUTPUT_NAME ${soname} PREFIX "" SUFFIX "" LIBRARY_OUTPUT_DIRECTORY ${stand_ins}/${place})
  add_dependencies(${target} stand_in_${name})
endfunction()

stand_in(nfs nfs libnfs.so)
stand_in(cuda cuda driver/libcuda.so.1)
target_sources(stand_in_cuda PRIVATE drivers/stand_in_graphs.cpp)
target_include_directories(stand_in_cuda PRIVATE ${PROJECT_SOURCE_DIR}/src)
stand_in(nvrtc13 nvrtc cuda13/nvidia/cu13/lib/libnvrtc.so.13 MAJOR=13 MINOR=77)
stand_in(builtins13 nvrtc cuda13/nvidia/cu13/lib/libnvrtc-builtins.so.13.77)
stand_in(cufft cufft cuda13/nvidia/cu13/lib/libcufft.so.12)
stand_in(nvrtc12 nvrtc cuda12/nvidia/cuda_nvrtc/lib/libnvrtc.so.12 MAJOR=12 MINOR=77)
stand_in(builtins12 nvrtc cuda12/nvidia/cuda_nvrtc/lib/libnvrtc-builtins.so.12.77)
target_link_libraries(stand_in_cufft PRIVATE stand_in_cuda)

find_library(OPENCL_LOADER libOpenCL.so.1)
if(OPENCL_LOADER)
  # It takes the loader's name, so it reaches the loader through a link, by a name that an empty library lends.
  stand_in(loader nvrtc empty/libRealOpenCL.so)
  stand_in(opencl opencl opencl/libOpenCL.so.1)
  file(MAKE_DIRECTORY ${stand_ins}/opencl)
  file(CREATE_LINK ${OPENCL_LOADER} ${stand_ins}/opencl/libRealOpenCL.so SYMBOLIC)
  target_include_directories(stand_in_opencl PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_options(stand_in_opencl PRIVATE LINKER:--no-as-needed)
  target_link_libraries(stand_in_opencl PRIVATE stand_in_loader)
  set_target_properties(stand_in_opencl PROPERTIES SKIP_BUILD_RPATH ON)
endif()

# Libraries that a program links to are found first. Old-style tags put their folders before LD_LIBRARY_PATH,
# which may hold the real driver.
target_link_options(${target} PRIVATE LINKER:--no-as-needed LINKER:--disable-new-dtags)
target_link_libraries(${target} PRIVATE isokern::grid stand_in_cuda stand_in_nvrtc13 stand_in_cufft)
