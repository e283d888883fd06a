pkg_check_modules(openblas IMPORTED_TARGET openblas)
pkg_check_modules(xsmm IMPORTED_TARGET libxsmm)

add_library(bench_nmf STATIC workload.cpp)
blanch_program(bench_nmf)
target_link_libraries(bench_nmf PUBLIC bench_support)

# The peers for one instruction set, as the function <name>_nmf_peers().
function(blanch_nmf_peers name)
  set(target bench_nmf_peers_${name})
  blanch_peer_library(${target} SOURCES peers.cpp FLAGS ${ARGN})
  target_compile_definitions(${target} PRIVATE BLANCH_PEERS=${name}_nmf_peers)
  if(openblas_FOUND)
    target_compile_definitions(${target} PRIVATE BLANCH_HAS_OPENBLAS)
    target_link_libraries(${target} PRIVATE PkgConfig::openblas)
  endif()
  if(openblas_FOUND AND xsmm_FOUND AND name STREQUAL "native")
    target_compile_definitions(${target} PRIVATE BLANCH_HAS_LIBXSMM)
    target_link_libraries(${target} PRIVATE PkgConfig::xsmm PkgConfig::openblas)
  endif()
  target_link_libraries(bench_nmf PUBLIC ${target})
endfunction()

blanch_nmf_peers(native -march=native)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  blanch_nmf_peers(avx2 -mavx2 -mfma -mtune=native)
endif()

target_sources(blanch_bench PRIVATE kernel_bench.cpp solver_bench.cpp)
target_link_libraries(blanch_bench PRIVATE bench_nmf)

find_package(CLI11 REQUIRED)
add_executable(blanch_nmf_bench command.cpp)
blanch_program(blanch_nmf_bench)
target_link_libraries(blanch_nmf_bench PRIVATE bench_nmf CLI11::CLI11)
# Nothing in the argument parser is timed, and it compiles far faster so.
target_compile_options(blanch_nmf_bench PRIVATE -O0)
