pkg_check_modules(speexdsp IMPORTED_TARGET GLOBAL speexdsp)
pkg_check_modules(webrtc IMPORTED_TARGET GLOBAL webrtc-audio-processing)

add_library(bench_suppressors STATIC suppressors.cpp)
blanch_program(bench_suppressors)
foreach(peer speexdsp webrtc)
  if(${peer}_FOUND)
    string(TOUPPER ${peer} name)
    target_compile_definitions(bench_suppressors PRIVATE BLANCH_${name}="${${peer}_VERSION}")
    target_link_libraries(bench_suppressors PRIVATE PkgConfig::${peer})
  endif()
endforeach()

target_sources(blanch_bench PRIVATE suppressors_bench.cpp)
target_link_libraries(blanch_bench PRIVATE bench_suppressors)

# It takes its mixtures and tables from the command.
if(TARGET blanch_cli)
  find_package(CLI11 REQUIRED)
  add_executable(compare_enhancers compare_enhancers.cpp)
  blanch_program(compare_enhancers)
  target_link_libraries(compare_enhancers PRIVATE bench_suppressors blanch_cli CLI11::CLI11)
  # Nothing in this file is timed, and the argument parser compiles far faster so.
  target_compile_options(compare_enhancers PRIVATE -O0)
endif()
