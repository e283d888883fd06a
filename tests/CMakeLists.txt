find_package(GTest REQUIRED)
include(GoogleTest)

set(BLANCH_SHARED_DIR "${PROJECT_SOURCE_DIR}/../shared"
    CACHE PATH "Reference vectors and corpus; tests that need them skip when it is absent")

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support OBJECT ${support_sources})
blanch_program(test_support)
set_target_properties(test_support PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# It replaces posix_memalign, which Clang's own headers must not declare again afterwards.
set_source_files_properties(support/allocations.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(test_support PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_definitions(test_support PRIVATE BLANCH_SHARED_DIR="${BLANCH_SHARED_DIR}")
target_link_libraries(test_support PUBLIC GTest::gmock)

# Builds a folder's *_test.cpp files into the program test_<folder>. They form one translation
# unit, so that the templates are compiled once.
function(blanch_test_suite path)
  cmake_path(GET path FILENAME folder)
  file(GLOB sources CONFIGURE_DEPENDS "${path}/*_test.cpp")
  if(NOT sources)
    return()
  endif()
  add_executable(test_${folder} ${sources})
  blanch_program(test_${folder})
  set_target_properties(test_${folder} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(test_${folder} PRIVATE test_support ${ARGN})
  gtest_discover_tests(test_${folder} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES LABELS ${folder})
endfunction()

blanch_test_suite(spectral)
blanch_test_suite(lpc)

blanch_test_suite(nmf)

find_package(nlohmann_json REQUIRED)
blanch_test_suite(models nlohmann_json::nlohmann_json)
target_compile_definitions(test_models
                           PRIVATE BLANCH_FIXTURE_DIR="${CMAKE_CURRENT_SOURCE_DIR}/models/fixtures")

blanch_test_suite(trackers)

blanch_test_suite(pitch)

blanch_test_suite(combiner)
blanch_test_suite(pipelines)

blanch_test_suite(metrics)

if(TARGET blanch_command)
  blanch_test_suite(apps/cli blanch_cli)
  add_dependencies(test_cli blanch_command demo)
  target_compile_definitions(test_cli PRIVATE
    BLANCH_COMMAND_DIR="$<TARGET_FILE_DIR:blanch_command>")
endif()

# Every processor behind one interface, compiled once for the suites that hold for all of them.
add_library(test_processors STATIC reliability/processors.cpp)
blanch_program(test_processors)
target_include_directories(test_processors PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
blanch_test_suite(reliability test_processors)

# Debian has no RapidCheck for its cross-compilers.
if(NOT CMAKE_CROSSCOMPILING)
  find_package(rapidcheck REQUIRED)
  blanch_test_suite(properties test_processors rapidcheck)
  add_subdirectory(packaging)
endif()

if(TARGET blanch_lv2)
  blanch_test_suite(apps/lv2 blanch_cli PkgConfig::lv2 ${CMAKE_DL_LIBS})
  add_dependencies(test_lv2 blanch_command blanch_lv2)
  target_compile_definitions(test_lv2 PRIVATE
    BLANCH_COMMAND_DIR="$<TARGET_FILE_DIR:blanch_command>"
    BLANCH_LV2_FILE="$<TARGET_FILE:blanch_lv2>")
endif()

# The fuzzers are built by hand, with Clang. This puts them where clang-tidy and editors find them.
if(TARGET blanch_cli)
  add_library(fuzzer_sources OBJECT EXCLUDE_FROM_ALL
              models/fuzz_model_file.cpp pitch/fuzz_reference.cpp)
  blanch_program(fuzzer_sources)
  target_link_libraries(fuzzer_sources PRIVATE blanch_cli nlohmann_json::nlohmann_json)
endif()
