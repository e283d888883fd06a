# Maintainers' tools; none is built by default or installed.

find_package(nlohmann_json REQUIRED)

add_executable(embed_model EXCLUDE_FROM_ALL embed_model.cpp)
blanch_program(embed_model)
target_link_libraries(embed_model PRIVATE nlohmann_json::nlohmann_json)
