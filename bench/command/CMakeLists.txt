if(TARGET blanch_cli)
  target_sources(blanch_bench PRIVATE command_bench.cpp folder_bench.cpp)
  target_link_libraries(blanch_bench PRIVATE blanch_cli)
endif()
