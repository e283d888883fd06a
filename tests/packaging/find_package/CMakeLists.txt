cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

find_package(blanch 0.1 REQUIRED)

add_executable(whiten ../whiten.cpp)
target_link_libraries(whiten PRIVATE blanch::blanch)

include(../good_guest.cmake)
