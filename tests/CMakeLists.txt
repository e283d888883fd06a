find_package(GTest QUIET)
find_package(nlohmann_json QUIET)
if(TARGET GTest::gmock)
  set(GMock_FOUND TRUE)
endif()
blanch_needs(BLANCH_BUILD_TESTS "the tests" GTest GMock nlohmann_json)
if(TARGET blanch_command)
  # The tests check the command's files with a library other than its own.
  find_package(PkgConfig QUIET)
  pkg_check_modules(sndfile QUIET IMPORTED_TARGET sndfile>=1.1)
  blanch_needs(BLANCH_BUILD_TESTS "the tests" sndfile)
endif()
include(GoogleTest)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support OBJECT ${support_sources})
blanch_program(test_support)
set_target_properties(test_support PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# It replaces posix_memalign, which Clang's own headers must not declare again afterwards.
set_source_files_properties(support/allocations.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(test_support PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_definitions(test_support PRIVATE BLANCH_SHARED_DIR="${BLANCH_SHARED_DIR}"
                                        INTERFACE BLANCH_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC GTest::gmock)

# Builds the *_test.cpp files of FOLDERS, by default the one of that name, into the program
# test_<name>. They form one translation unit, so that the templates are compiled once.
function(blanch_test_suite name)
  cmake_parse_arguments(PARSE_ARGV 1 suite "" "" "FOLDERS;LIBRARIES")
  if(NOT suite_FOLDERS)
    set(suite_FOLDERS ${name})
  endif()
  list(TRANSFORM suite_FOLDERS APPEND "/*_test.cpp")
  file(GLOB sources CONFIGURE_DEPENDS ${suite_FOLDERS})
  add_executable(test_${name} ${sources})
  blanch_program(test_${name})
  set_target_properties(test_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(test_${name} PRIVATE test_support ${suite_LIBRARIES})
  gtest_discover_tests(test_${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES LABELS ${name})
endfunction()

# The folders mirror include/blanch, apps and bindings; `pipelines` stands for the top-level headers.
blanch_test_suite(spectral FOLDERS simd spectral)
blanch_test_suite(lpc FOLDERS lpc stream)
blanch_test_suite(nmf FOLDERS nmf combiner)
blanch_test_suite(models FOLDERS models io train LIBRARIES nlohmann_json::nlohmann_json)
blanch_test_suite(noise FOLDERS noise enhance LIBRARIES nlohmann_json::nlohmann_json)
blanch_test_suite(pitch)
blanch_test_suite(spatial)
blanch_test_suite(metrics)
blanch_test_suite(pipelines FOLDERS pipelines runtime LIBRARIES nlohmann_json::nlohmann_json)
target_compile_definitions(test_pipelines
                           PRIVATE BLANCH_NEW_VECTORS_DIR="${PROJECT_BINARY_DIR}/new_vectors")

if(TARGET blanch_command)
  blanch_test_suite(cli FOLDERS apps/cli LIBRARIES blanch_cli PkgConfig::sndfile)
  add_dependencies(test_cli blanch_command demo)
  target_compile_definitions(test_cli PRIVATE
    BLANCH_COMMAND_DIR="$<TARGET_FILE_DIR:blanch_command>")
endif()

# Every processor behind one interface, compiled once for the suites that hold for all of them.
add_library(test_processors STATIC reliability/processors.cpp)
blanch_program(test_processors)
target_include_directories(test_processors PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
blanch_test_suite(reliability LIBRARIES test_processors)

# Debian has no RapidCheck for its cross-compilers.
if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(properties)
  add_subdirectory(packaging)
endif()

if(TARGET blanch_lv2 AND TARGET blanch_command)
  pkg_check_modules(lilv QUIET IMPORTED_TARGET lilv-0)
endif()
if(TARGET PkgConfig::lilv)
  blanch_test_suite(lv2 FOLDERS apps/lv2 LIBRARIES PkgConfig::sndfile PkgConfig::lilv)
  add_dependencies(test_lv2 blanch_command blanch_lv2)
  target_compile_definitions(test_lv2 PRIVATE
    BLANCH_COMMAND_DIR="$<TARGET_FILE_DIR:blanch_command>"
    BLANCH_LV2_BUNDLE="$<TARGET_FILE_DIR:blanch_lv2>")
elseif(TARGET blanch_lv2)
  message(STATUS "Leaving out the plug-ins' tests, which need the command and lilv")
endif()

if(TARGET blanch_c AND TARGET blanch_command)
  blanch_test_suite(c FOLDERS bindings/c LIBRARIES blanch::c PkgConfig::sndfile)
  add_dependencies(test_c blanch_command)
  target_compile_definitions(test_c PRIVATE BLANCH_COMMAND_DIR="$<TARGET_FILE_DIR:blanch_command>")
endif()

# The fuzzers are built by hand, with Clang. This puts them where clang-tidy and editors find them.
if(TARGET blanch_cli)
  add_library(fuzzer_sources OBJECT EXCLUDE_FROM_ALL
              io/fuzz_model_file.cpp apps/cli/fuzz_reference.cpp)
  blanch_program(fuzzer_sources)
  target_link_libraries(fuzzer_sources PRIVATE blanch_cli nlohmann_json::nlohmann_json)
endif()
