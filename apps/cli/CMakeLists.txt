find_package(CLI11 QUIET)
find_package(fmt QUIET)
find_package(nlohmann_json QUIET)
find_package(PkgConfig QUIET)
# libavformat 59.27 is FFmpeg 5.1.
set(media_modules libavformat>=59.27 libavcodec libavutil libswresample soxr cairo)
if(PkgConfig_FOUND)
  pkg_check_modules(media QUIET IMPORTED_TARGET GLOBAL ${media_modules})
endif()
list(JOIN media_modules " " media_names)
blanch_needs(BLANCH_BUILD_COMMAND "the command"
             CLI11 fmt nlohmann_json PkgConfig "media libraries (${media_names})")

# Everything but the argument parser, as a library that the tests and benchmarks also link. Each
# folder is one translation unit, so that it compiles the library's templates once.
add_library(blanch_cli STATIC)
blanch_program(blanch_cli)
set_target_properties(blanch_cli PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(folder support jobs plot methods commands evaluate pitch train)
  file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  target_sources(blanch_cli PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${folder})
endforeach()
target_include_directories(blanch_cli PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(blanch_cli PUBLIC fmt::fmt PkgConfig::media
                                 PRIVATE nlohmann_json::nlohmann_json Threads::Threads)

file(GLOB parser_sources CONFIGURE_DEPENDS arguments/*.cpp)
add_executable(blanch_command main.cpp ${parser_sources})
blanch_program(blanch_command)
set_target_properties(blanch_command PROPERTIES OUTPUT_NAME blanch
                                                UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_definitions(blanch_command PRIVATE BLANCH_VERSION_TEXT="${PROJECT_VERSION}")
target_link_libraries(blanch_command PRIVATE blanch_cli CLI11::CLI11)
# The parser runs once, and optimising it would triple its compile time.
target_compile_options(blanch_command PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
