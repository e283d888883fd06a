# Settings for the project's own programs. None of them reaches a consumer.

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  # Plain -O2 is what users build with, so it is what we test and time.
  string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
endif()

option(BLANCH_WARNINGS_AS_ERRORS "Fail the build of the project's own programs on a warning" OFF)

# Links a target to the library and turns on the strict warnings.
function(blanch_program target)
  target_link_libraries(${target} PRIVATE blanch::blanch)
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    target_compile_options(${target} PRIVATE
      -Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow -Wold-style-cast
      -Wnon-virtual-dtor -Woverloaded-virtual $<$<BOOL:${BLANCH_WARNINGS_AS_ERRORS}>:-Werror>)
  endif()
endfunction()

# A program from <name>.cpp. As a test, it must print a match of the second argument, or else
# bring a signal of flatness 0.05 to 0.4.
function(blanch_example name)
  set(expected "Flatness( after)?: +0[.][4-9]")
  if(ARGC GREATER 1)
    set(expected "${ARGV1}")
  endif()
  add_executable(${name} ${name}.cpp)
  blanch_program(${name})
  if(blanch_wants_tests)
    add_test(NAME Examples.${name} COMMAND ${name})
    set_tests_properties(Examples.${name} PROPERTIES
      LABELS examples PASS_REGULAR_EXPRESSION "${expected}"
      FAIL_REGULAR_EXPRESSION "Sanitizer")
  endif()
endfunction()
