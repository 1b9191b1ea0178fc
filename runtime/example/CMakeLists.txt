cmake_minimum_required(VERSION 3.20)
set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type")
project(list C)

find_package(heaprig 0.1 REQUIRED COMPONENTS runtime)

add_executable(list list.c)
target_link_libraries(list PRIVATE heaprig::runtime)
