find_package(nlohmann_json QUIET)
if(BLANCH_BUILD_PYTHON)
  blanch_needs(BLANCH_BUILD_PYTHON "the Python module" nlohmann_json)
endif()
blanch_needs(BLANCH_BUILD_C "the C library" nlohmann_json)

# Hidden symbols keep this copy of blanch and Eigen apart from any other in the process.
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

add_library(blanch_compiled STATIC compiled/compiled.cpp)
blanch_program(blanch_compiled)
set_target_properties(blanch_compiled PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(blanch_compiled PUBLIC compiled)
target_link_libraries(blanch_compiled PRIVATE nlohmann_json::nlohmann_json)

if(blanch_wants_c)
  add_subdirectory(c)
endif()
if(BLANCH_BUILD_PYTHON)
  add_subdirectory(python)
endif()
