cmake_minimum_required(VERSION 3.20)
set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type")
project(my_suite C)

find_package(heaprig 0.1 REQUIRED)

add_executable(my_suite queue.c)
target_link_libraries(my_suite PRIVATE heaprig::bench)
