set(glad_dir ${CMAKE_CURRENT_BINARY_DIR}/glad)
add_custom_command(
  OUTPUT ${glad_dir}/src/gl.c ${glad_dir}/include/glad/gl.h
  COMMAND ${GLAD_PROGRAM} --quiet --reproducible --api gl:core=4.5
          --extensions GL_EXT_memory_object,GL_EXT_memory_object_fd --out-path ${glad_dir} c)
add_library(depthwall_glad STATIC ${glad_dir}/src/gl.c)
target_include_directories(depthwall_glad SYSTEM PUBLIC ${glad_dir}/include)

file(GLOB sources CONFIGURE_DEPENDS *.cpp */*.cpp)
list(FILTER sources EXCLUDE REGEX "/nccl_[^/]*$")
depthwall_library(depthwall_wall
  SOURCES ${sources}
  GPU panels/nccl_link.cpp
  NO_GPU panels/nccl_absent.cpp
  PUBLIC depthwall_aggregator
  PRIVATE depthwall_glad glfw PkgConfig::egl PkgConfig::stb tomlplusplus::tomlplusplus ${CSV_LIBRARY} ${CMAKE_DL_LIBS})
set_source_files_properties(render/font_atlas.cpp PROPERTIES COMPILE_DEFINITIONS DEPTHWALL_FONT="${DEPTHWALL_FONT}")

# ccache does not see what .incbin reads, so the presets' hash goes on the command line.
file(GLOB presets ${CMAKE_CURRENT_SOURCE_DIR}/layouts/*.toml)
foreach(preset ${presets})
  file(MD5 ${preset} hash)
  string(MD5 presets_hash "${presets_hash}${hash}")
endforeach()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${presets})
set_source_files_properties(layout/layout.cpp PROPERTIES COMPILE_DEFINITIONS
  "DEPTHWALL_LAYOUTS=\"${CMAKE_CURRENT_SOURCE_DIR}/layouts\";DEPTHWALL_LAYOUTS_${presets_hash}")
