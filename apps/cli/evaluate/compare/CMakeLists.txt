# Comparisons of accuracy, on the mixtures and scores of `blanch evaluate`. None is installed.

function(blanch_comparison name)
  add_executable(${name} ${name}.cpp)
  blanch_program(${name})
  target_link_libraries(${name} PRIVATE blanch_cli ${ARGN})
endfunction()

blanch_comparison(compare_parts)

find_package(PkgConfig REQUIRED)
pkg_check_modules(aubio IMPORTED_TARGET aubio)
if(aubio_FOUND)
  blanch_comparison(compare_pitch PkgConfig::aubio)
endif()

# The peers are those that the benchmarks time.
if(TARGET bench_suppressors)
  find_package(CLI11 REQUIRED)
  blanch_comparison(compare_enhancers bench_suppressors CLI11::CLI11)
  # The argument parser compiles far faster so.
  target_compile_options(compare_enhancers PRIVATE -O0)
endif()
