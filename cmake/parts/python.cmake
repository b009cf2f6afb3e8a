# The Python package. A wheel installs it. A normal build leaves it importable, with links to the sources:
#   cmake -B build -DISOKERN_PYTHON=ON && cmake --build build --target isokern_python
#   PYTHONPATH=build/python python -c "import isokern"
if(NOT ISOKERN_PYTHON)
  return()
endif()

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

set(package ${PROJECT_BINARY_DIR}/python/isokern)
file(GLOB binding_sources CONFIGURE_DEPENDS python/bindings/*.cpp)
nanobind_add_module(isokern_python NB_STATIC NB_SUPPRESS_WARNINGS ${binding_sources})
target_link_libraries(isokern_python PRIVATE isokern::grid)
add_dependencies(isokern_python isokern_cli)
if(NOT SKBUILD)  # A wheel's command learns its interpreter when it starts.
  target_compile_definitions(isokern_cli PRIVATE ISOKERN_BUILT_FOR_PYTHON="${Python_EXECUTABLE}")
endif()
set_target_properties(isokern_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH "$ORIGIN/lib")

set(package_source ${PROJECT_SOURCE_DIR}/python/isokern)
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${package_source} ${package_source}/[a-z]* ${package_source}/_[a-z]* ${package_source}/__*.py)
file(MAKE_DIRECTORY ${package}/bin)
foreach(entry IN LISTS entries)
  file(CREATE_LINK ${package_source}/${entry} ${package}/${entry} SYMBOLIC)
endforeach()
file(CREATE_LINK ${PROJECT_BINARY_DIR}/isokern ${package}/bin/isokern SYMBOLIC)

# The stubs come from the module itself, which Python cannot import if it is for another machine or a sanitizer.
if(NOT CMAKE_CROSSCOMPILING AND NOT ISOKERN_SANITIZE)
  set(stubs ${package}/_core.pyi ${package}/_grid.pyi)
  file(GLOB stub_sources ${package_source}/_*.py tools/*.py)
  set_property(TARGET isokern_python APPEND PROPERTY LINK_DEPENDS ${stub_sources})
  add_custom_command(TARGET isokern_python POST_BUILD
    COMMAND ${Python_EXECUTABLE} -B ${PROJECT_SOURCE_DIR}/tools/write_stubs.py ${package}
    BYPRODUCTS ${stubs}
    VERBATIM)
endif()

if(SKBUILD)
  # The wheel's install prefix is the package's folder.
  install(TARGETS isokern_python DESTINATION .)
  install(FILES ${stubs} DESTINATION .)
endif()
