# The program itself, optimised as a whole in a Release build that has no tests to link.
add_executable(flashlock src/cli/main.c)
target_link_libraries(flashlock PRIVATE flashlock_core)

add_executable(proxy_alone EXCLUDE_FROM_ALL bench/proxy_alone.c)
target_link_libraries(proxy_alone PRIVATE flashlock_core)

if(CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT FLASHLOCK_TESTS AND NOT FLASHLOCK_SANITIZE)
  include(CheckIPOSupported)
  check_ipo_supported(RESULT has_lto LANGUAGES C)
  set_target_properties(flashlock flashlock_core proxy_alone
                        PROPERTIES INTERPROCEDURAL_OPTIMIZATION ${has_lto})
  if(FLASHLOCK_PGO AND CMAKE_C_COMPILER_ID STREQUAL "GNU"
     AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 11 AND NOT CMAKE_CROSSCOMPILING)
    include(cmake/Profile.cmake)
  endif()
endif()
