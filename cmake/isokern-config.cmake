include(${CMAKE_CURRENT_LIST_DIR}/isokern-targets.cmake)
