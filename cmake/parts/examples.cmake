# Each examples/NAME.cpp becomes the program examples/NAME in the build folder.
if(NOT ISOKERN_EXAMPLES)
  return()
endif()

file(GLOB examples CONFIGURE_DEPENDS examples/*.cpp)
foreach(source IN LISTS examples)
  get_filename_component(name ${source} NAME_WE)
  add_executable(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE isokern::grid isokern::math)
  target_compile_definitions(example_${name} PRIVATE EXAMPLES_DIR="${PROJECT_SOURCE_DIR}/examples")
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
endforeach()
