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
  PRIVATE depthwall_glad glfw PkgConfig::egl PkgConfig::glib PkgConfig::stb tomlplusplus::tomlplusplus ${CSV_LIBRARY} ${CMAKE_DL_LIBS}
          PkgConfig::crypto PkgConfig::isal PkgConfig::ssl PkgConfig::websockets)
set_source_files_properties(render/font_atlas.cpp PROPERTIES COMPILE_DEFINITIONS DEPTHWALL_FONT="${DEPTHWALL_FONT}")

# Gives a source the folder that its .incbin reads. ccache does not see those files, so their hash goes on the command line.
function(embed_folder source macro folder)
  file(GLOB files ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/*)
  foreach(file ${files})
    file(MD5 ${file} hash)
    string(MD5 folder_hash "${folder_hash}${hash}")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set_source_files_properties(${source} PROPERTIES COMPILE_DEFINITIONS
    "${macro}=\"${CMAKE_CURRENT_SOURCE_DIR}/${folder}\";${macro}_${folder_hash}")
endfunction()
embed_folder(layout/layout.cpp DEPTHWALL_LAYOUTS layouts)
embed_folder(web/page.cpp DEPTHWALL_PAGE web/page)
