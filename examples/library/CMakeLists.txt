cmake_minimum_required(VERSION 3.17)
project(blur C)
find_package(CUDAToolkit REQUIRED)
find_package(pixbench 1 REQUIRED)

add_executable(blur blur.c)
target_link_libraries(blur pixbench::pixbench CUDA::cudart_static)

add_executable(blur_static blur.c)
target_link_libraries(blur_static pixbench::static)
