cmake_minimum_required(VERSION 3.20)
project(arena C)

find_package(heaprig 0.1 REQUIRED)
heaprig_add_strategy(arena arena.h)
