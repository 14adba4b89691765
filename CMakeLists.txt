cmake_minimum_required(VERSION 3.18)
project(flashlock VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Flash-sale simulator that shows whether a distributed lock protects the stock")

option(FLASHLOCK_TESTS "Build the tests" OFF)
option(FLASHLOCK_FUZZ "Build the fuzzers, with clang; see scripts/fuzz" OFF)
option(FLASHLOCK_PGO "Build twice, for faster virtual sales; needs GCC" ON)
option(FLASHLOCK_WERROR "Treat warnings as errors" OFF)
set(FLASHLOCK_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes
                    -Wformat=2 -Wvla -Wundef -Wwrite-strings -Wno-overlength-strings)
add_compile_definitions(_GNU_SOURCE FLASHLOCK_VERSION="${PROJECT_VERSION}")
# Lazy symbol binding saves every vector register on the stack, and coroutines have little.
add_link_options(LINKER:-z,now)
# On x86, GCC clears a struct with `rep stos`, which is slow to start. A hold clears several.
include(CheckCCompilerFlag)
check_c_compiler_flag(-mstringop-strategy=libcall HAS_STRINGOP_STRATEGY)
if(HAS_STRINGOP_STRATEGY AND CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT FLASHLOCK_TESTS)
  add_compile_options(-mstringop-strategy=libcall)
endif()
if(FLASHLOCK_WERROR)
  add_compile_options(-Werror)
endif()
if(FLASHLOCK_SANITIZE)
  add_compile_options(-fsanitize=${FLASHLOCK_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${FLASHLOCK_SANITIZE})
endif()
if(FLASHLOCK_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
list(FILTER sources EXCLUDE REGEX "/src/(cli/main|world/real/redis/preload/clock)\\.c$")
add_library(flashlock_core STATIC ${sources})
target_include_directories(flashlock_core PUBLIC src)

include(cmake/Libraries.cmake)
include(cmake/Embed.cmake)
include(cmake/Preload.cmake)
include(cmake/Program.cmake)
include(cmake/Install.cmake)

if(FLASHLOCK_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(FLASHLOCK_TESTS OR FLASHLOCK_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
