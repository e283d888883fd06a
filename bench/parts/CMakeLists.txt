# It takes its mixtures and scores from the command.
if(TARGET blanch_cli)
  add_executable(compare_parts compare_parts.cpp)
  blanch_program(compare_parts)
  target_link_libraries(compare_parts PRIVATE blanch_cli)
endif()
