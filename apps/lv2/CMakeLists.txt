find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(lv2 QUIET IMPORTED_TARGET GLOBAL lv2)
endif()
blanch_needs(BLANCH_BUILD_LV2 "the LV2 plug-in" PkgConfig lv2)
if(BLANCH_USE_FFTW)
  find_library(FFTW3_fftw3f_threads_LIBRARY fftw3f_threads)
  mark_as_advanced(FFTW3_fftw3f_threads_LIBRARY)
  set(fftw3f_threads_FOUND "${FFTW3_fftw3f_threads_LIBRARY}")
  blanch_needs(BLANCH_BUILD_LV2 "the LV2 plug-in" fftw3f_threads)
endif()

# Hosts find the bundle with LV2_PATH=<build>/lv2, or once it is copied to ~/.lv2.
set(bundle "${PROJECT_BINARY_DIR}/lv2/blanch.lv2")

add_library(blanch_lv2 MODULE plugin.cpp)
blanch_program(blanch_lv2)
target_link_libraries(blanch_lv2 PRIVATE PkgConfig::lv2)
# Hidden symbols keep this copy of blanch and Eigen apart from those of other plug-ins.
set_target_properties(blanch_lv2 PROPERTIES
  PREFIX "" OUTPUT_NAME blanch LIBRARY_OUTPUT_DIRECTORY "$<1:${bundle}>"
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

if(BLANCH_USE_FFTW)
  target_link_libraries(blanch_lv2 PRIVATE "${FFTW3_fftw3f_threads_LIBRARY}")
  # FFTW keeps pointers into its threads library, which must therefore never be unloaded.
  target_link_options(blanch_lv2 PRIVATE "$<$<PLATFORM_ID:Linux>:LINKER:-z,nodelete>")
endif()

configure_file(manifest.ttl.in "${bundle}/manifest.ttl" @ONLY)
configure_file(blanch.ttl "${bundle}/blanch.ttl" COPYONLY)
