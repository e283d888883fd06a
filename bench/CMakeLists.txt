find_package(benchmark REQUIRED)
find_package(fmt REQUIRED)
find_package(GTest REQUIRED)  # The synthetic signals are the tests'.
find_package(PkgConfig REQUIRED)
pkg_check_modules(bench_audio REQUIRED IMPORTED_TARGET sndfile soxr)

set(BLANCH_BENCH_AREAS "" CACHE STRING "The folders of bench/ to build; empty for all")

add_library(bench_support STATIC support/audio.cpp support/suite.cpp)
blanch_program(bench_support)
target_include_directories(bench_support PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}"
                                                "${PROJECT_SOURCE_DIR}/tests")
target_compile_definitions(bench_support PRIVATE BLANCH_SHARED_DIR="${BLANCH_SHARED_DIR}"
  BLANCH_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
target_link_libraries(bench_support PUBLIC fmt::fmt GTest::gtest
                                    PRIVATE benchmark::benchmark PkgConfig::bench_audio)

add_executable(blanch_bench support/main.cpp)
blanch_program(blanch_bench)
target_link_libraries(blanch_bench PRIVATE bench_support)

# Other people's code at its best, with the given flags. It gets a shared library with hidden
# symbols, or the linker would merge its copies of Eigen's functions with ours.
function(blanch_peer_library target)
  cmake_parse_arguments(PARSE_ARGV 1 peer "" "" "SOURCES;FLAGS")
  add_library(${target} SHARED ${peer_SOURCES})
  blanch_program(${target})
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden
                                             VISIBILITY_INLINES_HIDDEN ON)
  target_compile_options(${target} PRIVATE -O3 ${peer_FLAGS})
endfunction()

# Each area is a folder whose CMakeLists.txt adds its sources to blanch_bench.
file(GLOB area_lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(area_list IN LISTS area_lists)
  cmake_path(GET area_list PARENT_PATH folder)
  cmake_path(GET folder FILENAME area)
  if(NOT BLANCH_BENCH_AREAS OR area IN_LIST BLANCH_BENCH_AREAS)
    add_subdirectory(${area})
  endif()
endforeach()
