# pixbench::pixbench is the shared library, and pixbench::static the static one.
if(TARGET pixbench::pixbench)
  return()
endif()
get_filename_component(pixbench_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

add_library(pixbench::pixbench SHARED IMPORTED)
set_target_properties(pixbench::pixbench PROPERTIES
  IMPORTED_LOCATION "${pixbench_PREFIX}/lib/libpixbench.so.@VERSION@"
  INTERFACE_INCLUDE_DIRECTORIES "${pixbench_PREFIX}/include")

# Only the static library needs the toolkit.
find_package(CUDAToolkit QUIET)
add_library(pixbench::static STATIC IMPORTED)
set_target_properties(pixbench::static PROPERTIES
  IMPORTED_LOCATION "${pixbench_PREFIX}/lib/libpixbench.a"
  INTERFACE_INCLUDE_DIRECTORIES "${pixbench_PREFIX}/include"
  INTERFACE_LINK_LIBRARIES "CUDA::cudart_static;stdc++;m")
