set(glad_dir ${CMAKE_CURRENT_BINARY_DIR}/glad)
add_custom_command(
  OUTPUT ${glad_dir}/src/gl.c ${glad_dir}/include/glad/gl.h
  COMMAND ${GLAD_PROGRAM} --quiet --reproducible --api gl:core=4.5
          --extensions GL_EXT_memory_object,GL_EXT_memory_object_fd --out-path ${glad_dir} c)
add_library(depthwall_glad STATIC ${glad_dir}/src/gl.c)
target_include_directories(depthwall_glad SYSTEM PUBLIC ${glad_dir}/include)

depthwall_library(depthwall_wall
  SOURCES arrangement.cpp board.cpp delimited_text.cpp desk.cpp display.cpp font_atlas.cpp frame_meters.cpp
          frame_pacer.cpp headless_surface.cpp layout.cpp market_threads.cpp overlay.cpp prior_closes.cpp renderer.cpp
          scene_text.cpp screenshot.cpp selection.cpp symbol_heading.cpp symbol_map.cpp
          vertex_buffer.cpp wall.cpp watchlist.cpp window_surface.cpp
          market/heat_recorder.cpp market/market_table.cpp market/market_view.cpp market/pane_choice.cpp
          market/past_heat.cpp market/state_ages.cpp market/survey.cpp market/symbol_track.cpp
          panels/follower.cpp panels/handover.cpp panels/lead.cpp panels/panel_group.cpp panels/panel_message.cpp
  GPU panels/nccl_link.cpp
  NO_GPU panels/nccl_absent.cpp
  PUBLIC depthwall_aggregator
  PRIVATE depthwall_glad glfw PkgConfig::egl PkgConfig::stb tomlplusplus::tomlplusplus ${CMAKE_DL_LIBS})
set_source_files_properties(font_atlas.cpp PROPERTIES COMPILE_DEFINITIONS DEPTHWALL_FONT="${DEPTHWALL_FONT}")

# ccache does not see what .incbin reads, so the presets' hash goes on the command line.
file(GLOB presets ${CMAKE_CURRENT_SOURCE_DIR}/layouts/*.toml)
foreach(preset ${presets})
  file(MD5 ${preset} hash)
  string(MD5 presets_hash "${presets_hash}${hash}")
endforeach()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${presets})
set_source_files_properties(layout.cpp PROPERTIES COMPILE_DEFINITIONS
  "DEPTHWALL_LAYOUTS=\"${CMAKE_CURRENT_SOURCE_DIR}/layouts\";DEPTHWALL_LAYOUTS_${presets_hash}")
