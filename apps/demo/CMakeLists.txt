# What ./run demo runs. It reads files as the command does, and is not installed.
blanch_example(demo)
target_include_directories(demo PRIVATE "${PROJECT_SOURCE_DIR}/examples")
target_link_libraries(demo PRIVATE blanch_cli)
