# A user's project. scripts/check-install.sh builds it outside the checkout.
cmake_minimum_required(VERSION 3.22)
project(consumer CXX)

if(ISOKERN_SOURCE)
  add_subdirectory(${ISOKERN_SOURCE} isokern)
else()
  find_package(isokern 0.1 REQUIRED)
endif()
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE isokern::isokern isokern::grid isokern::math)
