cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

add_subdirectory(../../.. blanch)

add_executable(whiten ../whiten.cpp ../all_headers.cpp)
target_link_libraries(whiten PRIVATE blanch::blanch)

include(../good_guest.cmake)
