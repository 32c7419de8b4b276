add_executable(fill-history fill_history.cpp)
target_link_libraries(fill-history PRIVATE slipway_store slipway_os)
