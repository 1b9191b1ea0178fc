add_library(hr_peers STATIC hotspot.c jdk.c)
target_link_libraries(hr_peers PUBLIC hr_bench hr_descriptors)
hr_product(hr_peers)

# Java is optional. Without a compiler, or without Netty, the strategies say what is missing.
find_package(Java 17 QUIET COMPONENTS Development)
find_file(HEAPRIG_NETTY_BUFFER netty-buffer.jar PATHS /usr/share/java)
if(Java_Development_FOUND)
  file(GLOB_RECURSE twins CONFIGURE_DEPENDS java/*.java)
  set(class_path .)
  if(HEAPRIG_NETTY_BUFFER)
    string(REPLACE netty-buffer netty-common netty_common ${HEAPRIG_NETTY_BUFFER})
    set(class_path ${HEAPRIG_NETTY_BUFFER}:${netty_common})
    target_compile_definitions(hr_peers PRIVATE HR_NETTY_CLASS_PATH="${class_path}")
  else()
    list(FILTER twins EXCLUDE REGEX "/netty/[^/]*$")
  endif()
  set(jar ${HR_SUITE_DIR}/peers/twins.jar)
  add_custom_command(OUTPUT ${jar} DEPENDS ${twins} COMMENT "Building the Java twins" VERBATIM
    COMMAND ${CMAKE_COMMAND} -E rm -rf classes
    COMMAND ${CMAKE_COMMAND} -E make_directory ${HR_SUITE_DIR}/peers
    COMMAND ${Java_JAVAC_EXECUTABLE} -source 17 -target 17 -Xlint:-options -XDignore.symbol.file
            -XDstringConcat=inline -cp ${class_path} -d classes ${twins}
    COMMAND ${Java_JAR_EXECUTABLE} --create --no-compress --file ${jar} -C classes .)
  add_custom_target(java_twins DEPENDS ${jar})
  add_dependencies(hr_peers java_twins)
endif()
