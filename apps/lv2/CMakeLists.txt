find_package(nlohmann_json QUIET)
find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(lv2 QUIET IMPORTED_TARGET GLOBAL lv2)
endif()
blanch_needs(BLANCH_BUILD_LV2 "the LV2 plug-in" PkgConfig lv2 nlohmann_json)
if(BLANCH_USE_FFTW)
  find_library(FFTW3_fftw3f_threads_LIBRARY fftw3f_threads)
  mark_as_advanced(FFTW3_fftw3f_threads_LIBRARY)
  set(fftw3f_threads_FOUND "${FFTW3_fftw3f_threads_LIBRARY}")
  blanch_needs(BLANCH_BUILD_LV2 "the LV2 plug-in" fftw3f_threads)
endif()

# Hosts find the bundle with LV2_PATH=<build>/lv2, or once it is copied to ~/.lv2.
set(bundle "${PROJECT_BINARY_DIR}/lv2/blanch.lv2")

add_library(blanch_lv2 MODULE effect.cpp engine.cpp learner.cpp player.cpp plugin.cpp
                              saved_prints.cpp)
blanch_program(blanch_lv2)
target_link_libraries(blanch_lv2 PRIVATE PkgConfig::lv2 nlohmann_json::nlohmann_json)
# Hidden symbols keep this copy of blanch and Eigen apart from those of other plug-ins.
set_target_properties(blanch_lv2 PROPERTIES
  PREFIX "" OUTPUT_NAME blanch LIBRARY_OUTPUT_DIRECTORY "$<1:${bundle}>"
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON UNITY_BUILD ON)

if(BLANCH_USE_FFTW)
  target_link_libraries(blanch_lv2 PRIVATE "${FFTW3_fftw3f_threads_LIBRARY}")
  # FFTW keeps pointers into its threads library, which must therefore never be unloaded.
  target_link_options(blanch_lv2 PRIVATE "$<$<PLATFORM_ID:Linux>:LINKER:-z,nodelete>")
endif()

# Of two installed bundles a host takes the higher version. To LV2, an odd number is a pre-release.
math(EXPR lv2_minor_version "2 * (100 * ${PROJECT_VERSION_MAJOR} + ${PROJECT_VERSION_MINOR})")
math(EXPR lv2_micro_version "2 * ${PROJECT_VERSION_PATCH}")
configure_file(manifest.ttl.in "${bundle}/manifest.ttl" @ONLY)
configure_file(blanch.ttl "${bundle}/blanch.ttl" COPYONLY)

if(BLANCH_INSTALL)
  set(BLANCH_LV2_DIR "${CMAKE_INSTALL_LIBDIR}/lv2"
      CACHE STRING "Where the LV2 bundle is installed: absolute, or within the prefix")
  # The headers and the command can be installed without building this.
  install(CODE [[
    if(NOT EXISTS "$<TARGET_FILE:blanch_lv2>")
      message(STATUS "Leaving out the LV2 plug-ins, since the target blanch_lv2 is not built")
      return()
    endif()]] COMPONENT lv2)
  install(TARGETS blanch_lv2 DESTINATION "${BLANCH_LV2_DIR}/blanch.lv2" COMPONENT lv2)
  install(FILES "${bundle}/manifest.ttl" "${bundle}/blanch.ttl"
          DESTINATION "${BLANCH_LV2_DIR}/blanch.lv2" COMPONENT lv2)
endif()
