# Shepherds and jobs get no environment of ours, and nobody reads their standard error. So a sanitizer's options are
# compiled into every program, and its reports go to a folder that scripts/test looks into.
set(SLIPWAY_SANITIZER_REPORTS "" CACHE PATH "Where the sanitizers' reports go, in place of standard error")
if(NOT SLIPWAY_SANITIZER_REPORTS)
  return()
endif()

# Undefined behaviour is an illegal instruction, which AddressSanitizer reports with its place. The messages of
# UndefinedBehaviorSanitizer would heed no log_path, and add 160 MB that each command registers and scans for leaks.
# Some tests preload a library of their own ahead of it. Its guess at the thread-local storage of a library that was
# loaded later is sometimes wrong, and then crashes the search for leaks.
file(CONFIGURE OUTPUT sanitizer_options.cpp @ONLY CONTENT [[
extern "C" const char* __asan_default_options() {
  return "log_path=@SLIPWAY_SANITIZER_REPORTS@/address:handle_abort=1:handle_sigill=1:verify_asan_link_order=0"
         ":intercept_tls_get_addr=0";
}
extern "C" const char* __lsan_default_options() { return "print_suppressions=0"; }
extern "C" const char* __lsan_default_suppressions() { return "leak:libpmix.so"; }
extern "C" const char* __tsan_default_options() { return "log_path=@SLIPWAY_SANITIZER_REPORTS@/thread"; }
extern "C" const char* __tsan_default_suppressions() { return "race:pmix_ptl_base_stop_listening"; }
]])
add_library(sanitizer_options OBJECT ${PROJECT_BINARY_DIR}/sanitizer_options.cpp)
target_compile_options(sanitizer_options PRIVATE -fno-sanitize=all -fPIC)
link_libraries(sanitizer_options)
