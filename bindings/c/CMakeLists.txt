add_library(blanch_c SHARED blanch.cpp)
add_library(blanch::c ALIAS blanch_c)
blanch_program(blanch_c)
target_link_libraries(blanch_c PRIVATE blanch_compiled)
target_include_directories(blanch_c PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
                                           "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_compile_definitions(blanch_c PRIVATE BLANCH_VERSION_TEXT="${PROJECT_VERSION}")
# Before 1.0, each minor release may change the binary interface.
set_target_properties(blanch_c PROPERTIES
  OUTPUT_NAME blanch EXPORT_NAME c VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
# Hidden visibility alone would still export the standard library's templates.
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
  target_link_options(blanch_c PRIVATE "LINKER:--version-script=${exports}")
  set_target_properties(blanch_c PROPERTIES LINK_DEPENDS "${exports}")
endif()

if(NOT BLANCH_INSTALL)
  return()
endif()

# The headers and the command can be installed without building this.
install(CODE [[
  if(NOT EXISTS "$<TARGET_FILE:blanch_c>")
    message(STATUS "Leaving out the C library, since the target blanch_c is not built")
    return()
  endif()]])

# A package of its own, since its users need neither Eigen nor a C++ compiler.
include(CMakePackageConfigHelpers)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/blanch-c")
install(TARGETS blanch_c EXPORT blanch-c)
install(DIRECTORY include/blanch TYPE INCLUDE)
install(EXPORT blanch-c NAMESPACE blanch:: FILE blanch-cConfig.cmake DESTINATION "${package_dir}")
write_basic_package_version_file(blanch-cConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/blanch-cConfigVersion.cmake"
        DESTINATION "${package_dir}")

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY "${CMAKE_INSTALL_FULL_LIBDIR}"
           OUTPUT_VARIABLE includedir_from_libdir)
configure_file(blanch-c.pc.in blanch-c.pc @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/blanch-c.pc"
        DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
