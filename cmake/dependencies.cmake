find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc)
find_path(ASIO_INCLUDE_DIR asio.hpp REQUIRED)
find_path(ABSEIL_INCLUDE_DIR absl/container/btree_map.h REQUIRED)  # Only its B-trees, which need no library.
find_path(BEAST_INCLUDE_DIR boost/beast/http/parser.hpp REQUIRED)  # Headers only, so an agent loads no library for it.
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)

# These three are loaded only where they are configured, so only their headers are needed.
find_path(LIBPQ_INCLUDE_DIR libpq-fe.h PATH_SUFFIXES postgresql REQUIRED)
find_path(MARIADB_INCLUDE_DIR mariadb/mysql.h REQUIRED)
find_path(MUNGE_INCLUDE_DIR munge.h REQUIRED)
add_library(server_headers INTERFACE)
target_include_directories(server_headers SYSTEM INTERFACE ${LIBPQ_INCLUDE_DIR})

# With glibc's allocator a busy controller spends a quarter of its time there. A sanitizer brings its own.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  find_library(FAST_ALLOCATOR mimalloc REQUIRED)
else()
  # With a sanitizer the compiler keeps the B-trees' internal checks, which log through this.
  find_library(ABSEIL_LOGGING libabsl_raw_logging_internal.a REQUIRED)
  link_libraries(${ABSEIL_LOGGING})
endif()

# Static, since every command would pay for loading them.
find_library(ZLIB_ARCHIVE libz.a REQUIRED)
find_library(LZMA_ARCHIVE liblzma.a REQUIRED)

# Debian ships fmt as a shared library only, which would bring the shared libstdc++ into every command.
file(CONFIGURE OUTPUT fmt.cpp CONTENT [[
#include <fmt/format-inl.h>
namespace fmt::detail {
template dragonbox::decimal_fp<float> dragonbox::to_decimal(float) noexcept;
template dragonbox::decimal_fp<double> dragonbox::to_decimal(double) noexcept;
template locale_ref::locale_ref(const std::locale&);
template std::locale locale_ref::get<std::locale>() const;
template thousands_sep_result<char> thousands_sep_impl(locale_ref);
template char decimal_point_impl(locale_ref);
template void buffer<char>::append(const char*, const char*);
template void vformat_to(buffer<char>&, string_view, basic_format_args<FMT_BUFFER_CONTEXT(char)>, locale_ref);
}
]])
add_library(static_fmt STATIC ${PROJECT_BINARY_DIR}/fmt.cpp)
get_target_property(fmt_includes fmt::fmt INTERFACE_INCLUDE_DIRECTORIES)
target_include_directories(static_fmt SYSTEM PUBLIC ${fmt_includes})

# Nearly every file reads these, and reading them once takes a third off the build. Files still name what they use:
# clang-tidy compiles without this.
file(CONFIGURE OUTPUT common_headers.cpp CONTENT "")
add_library(common_headers OBJECT ${PROJECT_BINARY_DIR}/common_headers.cpp)
target_link_libraries(common_headers PRIVATE static_fmt)
target_precompile_headers(common_headers PRIVATE
  <fmt/format.h> <algorithm> <array> <chrono> <expected> <functional> <map> <memory> <optional> <ranges> <set> <span>
  <string> <unordered_map> <variant> <vector>)
