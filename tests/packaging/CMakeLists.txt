# Tests that run the compiler as a user would.

# Never built here: this puts the consumers' sources where clang-tidy and editors find them.
add_library(consumer_sources OBJECT EXCLUDE_FROM_ALL whiten.cpp all_headers.cpp)
blanch_program(consumer_sources)
set_target_properties(consumer_sources PROPERTIES UNITY_BUILD ON)

if(BLANCH_INSTALL)
  foreach(way IN ITEMS find_package add_subdirectory fetch_content pkg_config archive)
    add_test(NAME Packaging.${way}
             COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/consume" ${way} "${PROJECT_BINARY_DIR}")
    set_tests_properties(Packaging.${way} PROPERTIES
      ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};CMAKE_GENERATOR=${CMAKE_GENERATOR};Eigen3_DIR=${Eigen3_DIR}"
      COST 10)
  endforeach()
  # Each of these writes the build folder's list of installed files.
  set_tests_properties(Packaging.find_package Packaging.pkg_config Packaging.archive
                       PROPERTIES RESOURCE_LOCK install)
endif()

add_test(NAME Docs.CodeCompiles COMMAND_EXPAND_LISTS
         COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/docs_code" "${CMAKE_CXX_COMPILER}" -std=c++20
                 "-I$<JOIN:$<TARGET_PROPERTY:consumer_sources,INCLUDE_DIRECTORIES>,;-I>"
                 "$<$<NOT:$<BOOL:${BLANCH_USE_FFTW}>>:-DBLANCH_USE_FFTW=0>")
