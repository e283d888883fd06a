# Tests that run the compiler as a user would.

# Never built here: this puts the consumers' sources where clang-tidy and editors find them.
add_library(consumer_sources OBJECT EXCLUDE_FROM_ALL whiten.cpp all_headers.cpp)
blanch_program(consumer_sources)
set_target_properties(consumer_sources PROPERTIES UNITY_BUILD ON)

set(consumer_environment
    "CXX=${CMAKE_CXX_COMPILER};CMAKE_GENERATOR=${CMAKE_GENERATOR};Eigen3_DIR=${Eigen3_DIR}")

if(BLANCH_INSTALL)
  foreach(way IN ITEMS find_package add_subdirectory fetch_content pkg_config archive)
    add_test(NAME Packaging.${way}
             COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/consume" ${way} "${PROJECT_BINARY_DIR}")
    set_tests_properties(Packaging.${way} PROPERTIES ENVIRONMENT "${consumer_environment}" COST 10)
  endforeach()
  # Each of these writes the build folder's list of installed files.
  set_tests_properties(Packaging.find_package Packaging.pkg_config Packaging.archive
                       PROPERTIES RESOURCE_LOCK install)
endif()

if(BLANCH_INSTALL AND TARGET blanch_c AND TARGET blanch_command)
  add_test(NAME Packaging.c_library
           COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/c_library" "${PROJECT_BINARY_DIR}")
  set_tests_properties(Packaging.c_library PROPERTIES RESOURCE_LOCK install
                       ENVIRONMENT "${consumer_environment}")
endif()

add_test(NAME Packaging.minimal
         COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/minimal" "-DBLANCH_USE_FFTW=${BLANCH_USE_FFTW}")
set_tests_properties(Packaging.minimal PROPERTIES ENVIRONMENT "${consumer_environment}")

set(compile "${CMAKE_CXX_COMPILER}" -std=c++20
    "-I$<JOIN:$<TARGET_PROPERTY:consumer_sources,INCLUDE_DIRECTORIES>,$<SEMICOLON>-I>"
    "-DBLANCH_USE_FFTW=$<BOOL:${BLANCH_USE_FFTW}>")

add_test(NAME Docs.CodeCompiles COMMAND_EXPAND_LISTS
         COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/docs_code" ${compile})

if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_test(NAME Packaging.mixed_march COMMAND_EXPAND_LISTS
           COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/mixed_march" ${compile})
  set_tests_properties(Packaging.mixed_march PROPERTIES SKIP_RETURN_CODE 77 COST 10
    ENVIRONMENT "LIBRARIES=${FFTW3_fftw3_LIBRARY} ${FFTW3_fftw3f_LIBRARY}")
endif()
