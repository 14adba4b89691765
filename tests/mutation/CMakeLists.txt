# For scripts/mutate, which writes mutant.c: a copy of one source file, with one slip. Since it
# defines that file's functions, the linker leaves the original in the library.
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/mutant.c PROPERTIES GENERATED ON)
add_library(mutant OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/mutant.c)
target_link_libraries(mutant PRIVATE flashlock_core)
target_compile_options(mutant PRIVATE -O0 -w)

add_custom_target(mutants)
foreach(name checker account stuck)
  add_executable(mutant_${name} EXCLUDE_FROM_ALL ../unit/test_${name}.c)
  target_link_libraries(mutant_${name} PRIVATE mutant unit_support)
  add_dependencies(mutants mutant_${name})
endforeach()
