# Profile-guided optimisation: a copy of the program that counts its branches plays some virtual
# sales, and GCC lays out the real one by those counts.
get_target_property(core_sources flashlock_core SOURCES)
add_executable(flashlock_counting EXCLUDE_FROM_ALL src/cli/main.c ${core_sources})
foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS LINK_LIBRARIES)
  get_property(value TARGET flashlock_core PROPERTY ${property})
  set_property(TARGET flashlock_counting PROPERTY ${property} ${value})
endforeach()

set(counts ${PROJECT_BINARY_DIR}/profile)
set(prefix -fprofile-prefix-path=${PROJECT_BINARY_DIR}/CMakeFiles)
target_compile_options(flashlock_counting PRIVATE -fprofile-generate=${counts}
                       ${prefix}/flashlock_counting.dir)
target_link_options(flashlock_counting PRIVATE -fprofile-generate)
# Partial training: code that these sales never reach is still compiled for speed.
target_compile_options(flashlock_core PRIVATE -fprofile-use=${counts} ${prefix}/flashlock_core.dir
                       -fprofile-partial-training -Wno-missing-profile)

# The training is short, since a new user waits for it. Its tables cover the locks, stores, updates,
# faults and carts. GCC compiles rare code for size, so many small sales train what runs once a sale.
# The last sale is the published one, with its spin.
set(sales --engine virtual --jobs 1 --seed 1)
set(table flashlock_counting compare ${sales} --out /dev/null --ttl 500ms
          --vary lock=local,set-del,set-lua,watchdog,redlock,queue)
set(small --stock 10 --buyers 30 --runs 30)
add_custom_command(
  OUTPUT ${counts}/run.json
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${counts}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${counts}
  COMMAND ${table} --vary store=memory,redis --vary update=read-write,fenced,atomic --runs 10
          > /dev/null
  COMMAND ${table} ${small} --vary retry=10ms,1ms..50ms --fault kind=pause,for=1s,chance=5%
          --fault kind=crash,chance=5% --fault kind=partition,for=1s,chance=5%
          --fault kind=failover,chance=5% > /dev/null
  COMMAND ${table} ${small} --products 5 --cart 1..3 --arrival 100/s > /dev/null
  COMMAND ${table} --stock 6 --buyers 8 --vary work=0ms..100ms,0ms..1s --runs 1000 > /dev/null
  COMMAND flashlock_counting run iphone-overrun ${sales} --runs 3000 --out ${counts}/run.json > /dev/null
  DEPENDS flashlock_counting
  VERBATIM)
add_custom_target(profile DEPENDS ${counts}/run.json)
add_dependencies(flashlock_core profile)
