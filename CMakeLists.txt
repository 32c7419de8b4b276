cmake_minimum_required(VERSION 3.25)
project(Slipway VERSION 0.1.0 LANGUAGES CXX)

option(SLIPWAY_TESTS "Build the unit tests" OFF)

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/parts.cmake)
include(cmake/sanitizers.cmake)

add_subdirectory(src)
add_subdirectory(apps)
add_subdirectory(scan)
add_subdirectory(bench)
include(cmake/install.cmake)

if(SLIPWAY_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
  add_subdirectory(tests/scan)
  add_subdirectory(tests/simulation)
  add_subdirectory(tests/fuzz)
endif()
