pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_program(PYTEST NAMES pytest-3 pytest REQUIRED)

# GLib's slice allocator hides memory from the sanitizers, and TSan would sleep 1 s at each exit.
# pytest's workers must list the tests in one order, so Python's hashes are fixed.
set(environment G_SLICE=always-malloc PYTHONHASHSEED=0
                TSAN_OPTIONS=atexit_sleep_ms=0:suppressions=${CMAKE_CURRENT_SOURCE_DIR}/tsan.supp
                FLASHLOCK=${PROJECT_BINARY_DIR}/flashlock FLASHLOCK_SANITIZE=${FLASHLOCK_SANITIZE})

# Each unit/test_*.c is a cmocka program; the other C files there are shared by all of them.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
file(GLOB unit_support CONFIGURE_DEPENDS unit/*.c)
list(FILTER unit_support EXCLUDE REGEX "/test_[^/]*$")
add_library(unit_support STATIC ${unit_support})
target_link_libraries(unit_support PUBLIC flashlock_core PkgConfig::CMOCKA)
foreach(source IN LISTS unit_tests)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE unit_support)
  add_test(NAME unit/${name} COMMAND ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(unit/${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600)
  # These compare with a real server's clock, so they run alone.
  if(name MATCHES "^test_(real|model)_")
    set_tests_properties(unit/${name} PROPERTIES RUN_SERIAL ON)
  endif()
endforeach()

# The files e2e/test_*.py drive the program as a user would. docs/testing.md explains the kinds.
foreach(kind cpu asleep tight spinning alone)
  add_test(NAME e2e/${kind} COMMAND ${PYTEST} -q -p no:cacheprovider --kind=${kind} -n auto
                                    --dist=loadgroup ${CMAKE_CURRENT_SOURCE_DIR}/e2e)
  set_tests_properties(e2e/${kind} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 2400)
endforeach()
set_tests_properties(e2e/cpu e2e/asleep PROPERTIES COST 1000) # the longest start first
set_tests_properties(e2e/tight e2e/spinning e2e/alone PROPERTIES RUN_SERIAL ON)

# The program with the lock of docs/adding-a-lock.md added, just as that page says.
set(guide_path ${PROJECT_SOURCE_DIR}/docs/adding-a-lock.md)
set(table_path ${PROJECT_SOURCE_DIR}/src/lock/lock.c)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${guide_path} ${table_path})
file(READ ${guide_path} guide)
file(READ ${table_path} table)
string(REGEX MATCH "```c\n([^`]*)```[^`]*`[^`]*`[^`]*```c\n([^`]*)```" pieces "${guide}")
set(new_lock "${CMAKE_MATCH_1}")
string(REPLACE "    LOCK(lock_own)" "${CMAKE_MATCH_2}    LOCK(lock_own)" table "${table}")
file(CONFIGURE OUTPUT guide/new_lock.c CONTENT "@new_lock@" @ONLY)
file(CONFIGURE OUTPUT guide/lock.c CONTENT "@table@" @ONLY)
add_executable(flashlock_with_new_lock ${PROJECT_SOURCE_DIR}/src/cli/main.c
               ${CMAKE_CURRENT_BINARY_DIR}/guide/new_lock.c ${CMAKE_CURRENT_BINARY_DIR}/guide/lock.c)
target_link_libraries(flashlock_with_new_lock PRIVATE flashlock_core)
add_test(NAME guide/adding_a_lock
         COMMAND flashlock_with_new_lock compare --lock set-getdel --runs 5 --out /dev/null)
set_tests_properties(guide/adding_a_lock PROPERTIES ENVIRONMENT "${environment}"
                     PASS_REGULAR_EXPRESSION "\nset-getdel +\\. +C +C +\\. ")

add_subdirectory(mutation)
