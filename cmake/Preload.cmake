# The library that moves a private Redis server's clock, compiled into the program as bytes.
# It runs inside redis-server, so it takes none of our sanitizers.
add_library(clock_preload MODULE src/world/real/redis/preload/clock.c)
set_target_properties(clock_preload PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS -s
                      INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/src)
set(write_library ${PROJECT_SOURCE_DIR}/cmake/WritePreload.cmake)
add_custom_command(
  OUTPUT clock_library.c
  COMMAND ${CMAKE_COMMAND} -DLIBRARY=$<TARGET_FILE:clock_preload> -P ${write_library}
  DEPENDS clock_preload ${write_library}
  VERBATIM)
target_sources(flashlock_core PRIVATE ${PROJECT_BINARY_DIR}/clock_library.c)
