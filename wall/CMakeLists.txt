set(glad_dir ${CMAKE_CURRENT_BINARY_DIR}/glad)
add_custom_command(
  OUTPUT ${glad_dir}/src/gl.c ${glad_dir}/include/glad/gl.h
  COMMAND ${GLAD_PROGRAM} --quiet --reproducible --api gl:core=4.5
          --extensions GL_EXT_memory_object,GL_EXT_memory_object_fd --out-path ${glad_dir} c)
add_library(depthwall_glad STATIC ${glad_dir}/src/gl.c)
target_include_directories(depthwall_glad SYSTEM PUBLIC ${glad_dir}/include)

depthwall_library(depthwall_wall
  SOURCES board.cpp delimited_text.cpp desk.cpp font_atlas.cpp frame_meters.cpp frame_pacer.cpp headless_surface.cpp
          overlay.cpp pane_choice.cpp renderer.cpp scene_text.cpp screenshot.cpp selection.cpp state_ages.cpp
          vertex_buffer.cpp wall.cpp watchlist.cpp window_surface.cpp
  PUBLIC depthwall_aggregator
  PRIVATE depthwall_glad glfw PkgConfig::egl PkgConfig::stb)
set_source_files_properties(font_atlas.cpp PROPERTIES COMPILE_DEFINITIONS DEPTHWALL_FONT="${DEPTHWALL_FONT}")
