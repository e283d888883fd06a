# Maintainers' tools; none is built by default or installed.

find_package(nlohmann_json REQUIRED)

add_executable(embed_model EXCLUDE_FROM_ALL embed_model.cpp)
blanch_program(embed_model)
target_link_libraries(embed_model PRIVATE nlohmann_json::nlohmann_json)

add_executable(train_print_gain EXCLUDE_FROM_ALL print_gain/train_print_gain.cpp)
blanch_program(train_print_gain)
# Eigen's products are its work. GCC 12 warns falsely about its own AVX-512 intrinsics.
target_compile_options(train_print_gain PRIVATE -march=native
                       $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-uninitialized>)

# It reads recordings as the command does.
if(TARGET blanch_cli)
  add_executable(pitch_trainer EXCLUDE_FROM_ALL pitch_trainer/main.cpp)
  blanch_program(pitch_trainer)
  target_link_libraries(pitch_trainer PRIVATE blanch_cli)
endif()
