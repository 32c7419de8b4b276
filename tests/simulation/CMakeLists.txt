file(GLOB parts CONFIGURE_DEPENDS */*.cpp)
add_library(simulation STATIC EXCLUDE_FROM_ALL ${CMAKE_CURRENT_SOURCE_DIR}/simulation.cpp ${parts})
compile_by_folder(simulation)
target_include_directories(simulation PUBLIC ${PROJECT_SOURCE_DIR})
target_precompile_headers(simulation REUSE_FROM common_headers)
target_link_libraries(simulation PUBLIC slipway_controller slipway_node ${FAST_ALLOCATOR})
# The product reads the simulated clock, with no code of its own for that: see world/clock.cpp.
target_link_options(simulation INTERFACE -Wl,--wrap=clock_gettime)

add_executable(simulate EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(simulate PRIVATE simulation)
