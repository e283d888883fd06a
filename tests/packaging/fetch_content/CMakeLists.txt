cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

include(FetchContent)
set(BLANCH_USE_FFTW OFF)
FetchContent_Declare(blanch GIT_REPOSITORY "${BLANCH_URL}" GIT_TAG release)
FetchContent_MakeAvailable(blanch)

add_executable(whiten ../whiten.cpp ../all_headers.cpp)
target_link_libraries(whiten PRIVATE blanch::blanch)

include(../good_guest.cmake)
