cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES C)

find_package(blanch-c 0.1 REQUIRED)

add_executable(denoise ../../../examples/denoise.c)
target_link_libraries(denoise PRIVATE blanch::c)
