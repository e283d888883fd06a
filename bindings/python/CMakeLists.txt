find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind 2 CONFIG REQUIRED)

nanobind_add_module(blanch_python NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN blanch module.cpp)
if(TARGET nanobind-static)
  set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)  # Not ours to lint
endif()
blanch_program(blanch_python)
target_link_libraries(blanch_python PRIVATE blanch_compiled Python::NumPy)
target_compile_definitions(blanch_python PRIVATE BLANCH_VERSION_TEXT="${PROJECT_VERSION}")
set_target_properties(blanch_python PROPERTIES OUTPUT_NAME _native)
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  target_link_options(blanch_python PRIVATE
                      "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
endif()

if(SKBUILD)
  install(TARGETS blanch_python LIBRARY DESTINATION blanch)
  return()
endif()

# Without pip, the package is found with PYTHONPATH=<build>/python.
set(package "${PROJECT_BINARY_DIR}/python/blanch")
set_target_properties(blanch_python PROPERTIES LIBRARY_OUTPUT_DIRECTORY "$<1:${package}>")
file(MAKE_DIRECTORY "${package}")
file(GLOB sources CONFIGURE_DEPENDS blanch/*.py blanch/*.pyi)
foreach(source IN LISTS sources)
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK "${source}" "${package}/${name}" SYMBOLIC)
endforeach()
