# Fails if blanch has given the project that includes this anything but a library.

get_target_property(options blanch::blanch INTERFACE_COMPILE_OPTIONS)
get_target_property(link_options blanch::blanch INTERFACE_LINK_OPTIONS)
get_target_property(definitions blanch::blanch INTERFACE_COMPILE_DEFINITIONS)
list(REMOVE_ITEM definitions BLANCH_USE_FFTW=0)
get_target_property(libraries blanch::blanch INTERFACE_LINK_LIBRARIES)
list(FILTER libraries EXCLUDE REGEX "^(Eigen3|FFTW3|Threads)::|^::@")

foreach(leak IN ITEMS options link_options definitions libraries CMAKE_BUILD_TYPE CMAKE_MODULE_PATH
                      CPACK_GENERATOR GTest_DIR CLI11_DIR fmt_DIR nlohmann_json_DIR benchmark_DIR)
  if(${leak})
    message(FATAL_ERROR "blanch leaks ${leak}: ${${leak}}")
  endif()
endforeach()

if(TARGET blanch_command OR TARGET test_support)
  message(FATAL_ERROR "blanch adds its own programs")
endif()
