# What `find_package(isokern)` reads.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/isokern)
install(TARGETS isokern EXPORT isokern)
install(DIRECTORY include/isokern TYPE INCLUDE)
install(EXPORT isokern NAMESPACE isokern:: FILE isokern-targets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(isokern-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/isokern-config.cmake ${PROJECT_BINARY_DIR}/isokern-config-version.cmake DESTINATION ${package_dir})
