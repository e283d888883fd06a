# The classes and the C library behind one entry point each, for cost.py to time beside Python.
if(TARGET blanch_c)
  add_library(bench_bindings MODULE rivals.cpp)
  blanch_program(bench_bindings)
  target_link_libraries(bench_bindings PRIVATE blanch::c)
  set_target_properties(bench_bindings PROPERTIES
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
endif()
