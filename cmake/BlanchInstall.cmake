# The install rules and the archive. No installed file holds the prefix, so the tree can be moved.

include(CMakePackageConfigHelpers)

# Headers fit any architecture, so the package files go under share/.
set(package_dir "${CMAKE_INSTALL_DATADIR}/cmake/blanch")
set(pkg_config_dir "${CMAKE_INSTALL_DATADIR}/pkgconfig")

install(DIRECTORY include/blanch TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(FILES README.md TYPE DOC OPTIONAL)
install(DIRECTORY docs TYPE DOC)
if(TARGET blanch_command)
  install(TARGETS blanch_command)
endif()

install(TARGETS blanch EXPORT blanch)
install(EXPORT blanch NAMESPACE blanch:: FILE blanchTargets.cmake DESTINATION "${package_dir}")
configure_file(cmake/blanchConfig.cmake.in blanchConfig.cmake @ONLY)
write_basic_package_version_file(blanchConfigVersion.cmake
                                 COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES "${PROJECT_BINARY_DIR}/blanchConfig.cmake"
              "${PROJECT_BINARY_DIR}/blanchConfigVersion.cmake" cmake/FindFFTW3.cmake
        DESTINATION "${package_dir}")

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR
           BASE_DIRECTORY "${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig"
           OUTPUT_VARIABLE pkg_config_includedir)
if(BLANCH_USE_FFTW)
  set(pkg_config_requires ", fftw3, fftw3f")
else()
  set(pkg_config_cflags " -DBLANCH_USE_FFTW=0")
endif()
configure_file(cmake/blanch.pc.in blanch.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/blanch.pc" DESTINATION "${pkg_config_dir}")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME
      "blanch-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
  set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/[.]git/" "^${PROJECT_SOURCE_DIR}/build[^/]*/")
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
