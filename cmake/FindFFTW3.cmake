# Finds FFTW in both precisions, as FFTW3::fftw3 and FFTW3::fftw3f. Debian ships no CMake config.

find_path(FFTW3_INCLUDE_DIR fftw3.h)
find_library(FFTW3_fftw3_LIBRARY fftw3)
find_library(FFTW3_fftw3f_LIBRARY fftw3f)
mark_as_advanced(FFTW3_INCLUDE_DIR FFTW3_fftw3_LIBRARY FFTW3_fftw3f_LIBRARY)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(FFTW3
  REQUIRED_VARS FFTW3_fftw3_LIBRARY FFTW3_fftw3f_LIBRARY FFTW3_INCLUDE_DIR)

foreach(library IN ITEMS fftw3 fftw3f)
  if(FFTW3_FOUND AND NOT TARGET FFTW3::${library})
    add_library(FFTW3::${library} UNKNOWN IMPORTED)
    set_target_properties(FFTW3::${library} PROPERTIES
      IMPORTED_LOCATION "${FFTW3_${library}_LIBRARY}"
      INTERFACE_INCLUDE_DIRECTORIES "${FFTW3_INCLUDE_DIR}")
  endif()
endforeach()
