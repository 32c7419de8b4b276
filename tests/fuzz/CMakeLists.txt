file(GLOB sources CONFIGURE_DEPENDS targets/*.cpp)
add_library(fuzz_targets STATIC EXCLUDE_FROM_ALL ${sources})
compile_by_folder(fuzz_targets)
target_link_libraries(fuzz_targets PUBLIC
  slipway_cli_gridengine slipway_cli_slurm slipway_config slipway_pmi slipway_sim scan_service)
target_compile_definitions(fuzz_targets PRIVATE ARROW_INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/inputs/arrow")
# Optimising test code takes longer than running it.
target_compile_options(fuzz_targets PRIVATE -O0)

if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(fuzzer EXCLUDE_FROM_ALL fuzzer.cpp)
  target_link_libraries(fuzzer PRIVATE fuzz_targets -fsanitize=fuzzer)
endif()

add_executable(fuzz_replay EXCLUDE_FROM_ALL replay.cpp)
target_link_libraries(fuzz_replay PRIVATE fuzz_targets)
add_dependencies(unit_tests fuzz_replay)
add_test(NAME fuzz COMMAND fuzz_replay ${CMAKE_CURRENT_SOURCE_DIR}/inputs)
