find_package(GTest REQUIRED)

# CTest shows only a failed test's output, so it ends with a list of what was skipped.
file(WRITE ${PROJECT_BINARY_DIR}/CTestCustom.cmake
  "set(CTEST_CUSTOM_POST_TEST \"bash ${PROJECT_SOURCE_DIR}/scripts/list-skips.sh ${PROJECT_BINARY_DIR}\")\n")

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(test_support PUBLIC ISOKERN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(test_support PUBLIC -O0)
target_link_libraries(test_support PUBLIC isokern GTest::gtest ${CMAKE_DL_LIBS})

# PoCL takes nearly half a second for each kernel. Where tests have very many, their OpenCL cases are an entry of
# their own, with the label that `make test-opencl` runs.
set(many_kernel_folders array language math random scan)
set(many_kernel_files cases compat_programs cuda_library everyday fft float16 functions fusion jit joins known_indices
    numpy_arguments products python_kernels quantiles released sampling scan_sort scatter segments shortcuts thin_shapes
    vectorize warps)

# Two entries for a GoogleTest command.
function(add_split_test name)
  add_test(NAME ${name} COMMAND ${ARGN} --gtest_brief=1 --gtest_filter=-*Huge*:*/opencl*)
  add_test(NAME opencl/${name} COMMAND ${ARGN} --gtest_brief=1 --gtest_filter=*/opencl*-*Huge*)
  set_tests_properties(opencl/${name} PROPERTIES LABELS opencl COST 20)
endfunction()

# Each folder with *_test.cpp files is one program, test_<folder>. Its extra.cmake, if any, adds
# what the folder needs to ${target}, or sets `launcher` to register the tests itself.
file(GLOB folders CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(folder IN LISTS folders)
  file(GLOB tests CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  if(NOT tests)
    continue()
  endif()
  set(target test_${folder})
  set(launcher "")
  add_executable(${target} ${tests})
  target_link_libraries(${target} PRIVATE test_support)
  include(${folder}/extra.cmake OPTIONAL)
  if(folder IN_LIST many_kernel_folders)
    add_split_test(${folder} ${target})
  elseif(NOT launcher)
    add_test(NAME ${folder} COMMAND ${target} --gtest_brief=1 --gtest_filter=-*Huge*)
  endif()
endforeach()

# The program that was written against 0.1.0.
add_executable(released_program released/program.cpp)
target_compile_options(released_program PRIVATE -O0)
target_link_libraries(released_program PRIVATE isokern::grid isokern::fft isokern::math)
foreach(name_and_devices "released;cpu" "opencl/released_program;all")
  list(POP_FRONT name_and_devices name devices)
  add_test(NAME ${name} COMMAND sh -c [[exec "$0" "$1" "${ISOKERN_TEST_DEVICES:-$2}"]] $<TARGET_FILE:released_program>
           ${CMAKE_CURRENT_SOURCE_DIR}/released/data ${devices})
endforeach()
set_tests_properties(opencl/released_program PROPERTIES LABELS opencl COST 20)

# The tests above compile their kernels, but for the released program. These run again through the CPU's
# built-in loops.
set(interpreted ISOKERN_COMPILE=never ISOKERN_TEST_DEVICES=cpu)
foreach(folder array random)
  add_test(NAME interpreted_${folder} COMMAND test_${folder} --gtest_brief=1 --gtest_filter=-*Huge*)
  set_tests_properties(interpreted_${folder} PROPERTIES ENVIRONMENT "${interpreted}")
endforeach()
add_test(NAME released_compiled COMMAND released_program ${CMAKE_CURRENT_SOURCE_DIR}/released/data cpu)
set_tests_properties(released_compiled PROPERTIES ENVIRONMENT ISOKERN_COMPILE=always)

set(huge_folders runtime kernels array scan sort fft)
foreach(folder IN LISTS huge_folders)
  add_test(NAME huge_${folder} COMMAND test_${folder} --gtest_filter=*Huge*)
  set_tests_properties(huge_${folder} PROPERTIES LABELS huge ENVIRONMENT ISOKERN_TEST_HUGE=1)
endforeach()

if(NOT ISOKERN_PYTHON)
  return()
endif()
function(add_pytest name)
  add_test(NAME ${name} COMMAND ${Python_EXECUTABLE} -m pytest -q -p no:cacheprovider ${ARGN}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "ISOKERN_BUILD=${PROJECT_BINARY_DIR};ISOKERN_TEST_MPIEXEC=${MPIEXEC_EXECUTABLE};PYTHONDONTWRITEBYTECODE=1"
    ENVIRONMENT_MODIFICATION PYTHONPATH=path_list_prepend:${PROJECT_BINARY_DIR}/python)
  if(name MATCHES "^opencl/")
    set_property(TEST ${name} PROPERTY LABELS opencl)
  endif()
  if(ARGN MATCHES "opencl:")  # ISOKERN_TEST_DEVICES may leave it no case.
    set_property(TEST ${name} PROPERTY SKIP_RETURN_CODE 5)
  endif()
endfunction()
function(add_pytest_in_parts name)
  if(NOT name MATCHES "/(compat_programs|examples|fusion|loops|numpy_arguments|released|simulations)$")
    add_pytest(${name} ${ARGN})
    return()
  endif()
  foreach(part 1 2 3)  # These are slow, so they start first.
    add_pytest(${name}_${part} ${ARGN})
    set_property(TEST ${name}_${part} APPEND PROPERTY ENVIRONMENT ISOKERN_TEST_PART=${part}/3)
    set_property(TEST ${name}_${part} PROPERTY COST 10)
  endforeach()
endfunction()
set(verifying test_every_device_gives_the_recorded_bits)
add_pytest(cli tests/cli -k "not ${verifying}")
add_pytest(opencl/verify tests/cli -k ${verifying})
# One test for each file, so that they run side by side.
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} python/test_*.py)
foreach(file IN LISTS files)
  string(REGEX REPLACE "test_|\\.py$" "" name ${file})
  cmake_path(GET name FILENAME topic)
  if(topic IN_LIST many_kernel_files)
    add_pytest_in_parts(${name} tests/${file} -k "not opencl: and not pyopencl")
    add_pytest_in_parts(opencl/${topic} tests/${file} -k "opencl: or pyopencl")
  else()
    add_pytest_in_parts(${name} tests/${file})
  endif()
endforeach()
set_property(TEST python/array_api APPEND PROPERTY ENVIRONMENT ${interpreted})  # It tests meanings.
set_property(TEST python/array_api PROPERTY SKIP_RETURN_CODE 5)  # pytest's, when a whole file is skipped
foreach(name arrays cases functions fusion laziness programs released shortcuts)
  add_pytest(interpreted_python/${name} tests/python/test_${name}.py)
  set_property(TEST interpreted_python/${name} APPEND PROPERTY ENVIRONMENT ${interpreted})
endforeach()
