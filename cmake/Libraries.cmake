find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(REQUIRED_LIBRARIES REQUIRED IMPORTED_TARGET glib-2.0>=2.68 libcjson zlib
                  libevent_core libevent_extra libcurl>=7.80)
target_link_libraries(flashlock_core PUBLIC PkgConfig::REQUIRED_LIBRARIES Threads::Threads m)

# On its own: in a list, a hiredis from PKG_CONFIG_PATH gets its headers and the system's library.
pkg_check_modules(HIREDIS REQUIRED IMPORTED_TARGET hiredis)
target_link_libraries(flashlock_core PUBLIC PkgConfig::HIREDIS)

# libcsv has no pkg-config file.
find_library(CSV_LIBRARY csv REQUIRED)
target_link_libraries(flashlock_core PUBLIC ${CSV_LIBRARY})

# Optional: without it, a rediss:// URL gets a message that names the package.
find_package(OpenSSL 3 QUIET)
if(OpenSSL_FOUND)
  target_link_libraries(flashlock_core PUBLIC OpenSSL::SSL)
  set_property(SOURCE src/world/real/redis/tls.c APPEND PROPERTY COMPILE_DEFINITIONS HAVE_OPENSSL)
endif()

# Optional too. Nothing found is kept in the cache, so that each build sees what is installed now.
function(use_if_installed name header library source)
  find_path(found_header ${header} PATH_SUFFIXES postgresql)
  find_library(found_library ${library})
  option(FLASHLOCK_${name} "Use lib${library} if it is installed" ON)
  if(FLASHLOCK_${name} AND found_header AND found_library)
    target_link_libraries(flashlock_core PUBLIC ${found_library})
    set_property(SOURCE ${source} APPEND PROPERTY INCLUDE_DIRECTORIES ${found_header})
    set_property(SOURCE ${source} APPEND PROPERTY COMPILE_DEFINITIONS HAVE_${name})
  endif()
  unset(found_header CACHE)
  unset(found_library CACHE)
endfunction()
use_if_installed(LIBPQ libpq-fe.h pq src/world/real/postgres/client.c)
use_if_installed(ZOOKEEPER zookeeper/zookeeper.h zookeeper_st src/world/real/zookeeper/client.c)

# Coroutines. Boost's shared library hides the two functions, and its switches blind the sanitizers.
find_library(BOOST_CONTEXT libboost_context.a)
if(BOOST_CONTEXT AND NOT FLASHLOCK_SANITIZE)
  include(CheckLibraryExists)
  check_library_exists(${BOOST_CONTEXT} jump_fcontext "" HAS_FCONTEXT)
  if(HAS_FCONTEXT)
    target_compile_definitions(flashlock_core PUBLIC FLASHLOCK_FCONTEXT)
    target_link_libraries(flashlock_core PUBLIC ${BOOST_CONTEXT})
  endif()
endif()

# The virtual engine runs scripts on the Lua and the Lua libraries that Redis has.
pkg_check_modules(LUA REQUIRED IMPORTED_TARGET lua5.1-cjson lua5.1-bitop lua5.1)
# Static where they can be: a script makes many small calls, each dearer across a shared library.
foreach(name IN LISTS LUA_LIBRARIES)
  find_library(LUA_LIBRARY_${name} NAMES lib${name}.a ${name} HINTS ${LUA_LIBRARY_DIRS} REQUIRED)
  target_link_libraries(flashlock_core PUBLIC ${LUA_LIBRARY_${name}})
endforeach()
target_include_directories(flashlock_core SYSTEM PUBLIC ${LUA_INCLUDE_DIRS})
target_link_libraries(flashlock_core PUBLIC m ${CMAKE_DL_LIBS})
