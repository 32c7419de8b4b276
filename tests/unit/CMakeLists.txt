find_package(GTest REQUIRED)

# One test program for each folder here, named after the part of src that it tests.
file(GLOB_RECURSE all_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(TRANSFORM all_sources REPLACE "/[^/]+$" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)

add_custom_target(unit_tests)
foreach(folder ${folders})
  string(REPLACE "/" "_" part ${folder})
  file(GLOB sources ${folder}/*.cpp)
  add_executable(${part}_test EXCLUDE_FROM_ALL ${sources})
  compile_by_folder(${part}_test)
  add_dependencies(unit_tests ${part}_test)
  target_link_libraries(${part}_test PRIVATE slipway_${part} GTest::gmock GTest::gtest_main)
  # Optimising test code takes longer than running it.
  target_compile_options(${part}_test PRIVATE -O0)
  add_test(NAME ${part} COMMAND ${part}_test --gtest_brief=1)
endforeach()
target_compile_definitions(wire_test PRIVATE SLIPWAY_FORMATS="${PROJECT_SOURCE_DIR}/tests/formats")
