target_sources(blanch_bench PRIVATE pitch_bench.cpp)

# It takes its mixtures, references and tables from the command.
pkg_check_modules(aubio IMPORTED_TARGET aubio)
if(aubio_FOUND AND TARGET blanch_cli)
  add_executable(compare_pitch compare_pitch.cpp)
  blanch_program(compare_pitch)
  target_link_libraries(compare_pitch PRIVATE blanch_cli PkgConfig::aubio)
endif()
