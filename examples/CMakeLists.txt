# Short programs that each teach one thing.

foreach(example IN ITEMS demo streaming_callback composed_pipeline own_estimator)
  add_executable(${example} ${example}.cpp)
  blanch_program(${example})
  if(BLANCH_BUILD_TESTS)
    # Each whitens a signal of flatness 0.05, and must reach 0.4.
    add_test(NAME Examples.${example} COMMAND ${example})
    set_tests_properties(Examples.${example} PROPERTIES
      LABELS examples PASS_REGULAR_EXPRESSION "Flatness( after)?: +0[.][4-9]"
      FAIL_REGULAR_EXPRESSION "Sanitizer")
  endif()
endforeach()
target_link_libraries(demo PRIVATE blanch_cli)
