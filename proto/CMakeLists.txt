foreach(name archive control)
  set(generated ${CMAKE_CURRENT_BINARY_DIR}/${name}.pb)
  add_custom_command(
    OUTPUT ${generated}.cc ${generated}.h
    COMMAND protobuf::protoc --cpp_out=${PROJECT_BINARY_DIR} -I ${PROJECT_SOURCE_DIR} proto/${name}.proto
    DEPENDS ${name}.proto)
  list(APPEND sources ${generated}.cc)
endforeach()
add_library(depthwall_proto STATIC ${sources})
target_include_directories(depthwall_proto SYSTEM PUBLIC ${PROJECT_BINARY_DIR})
target_link_libraries(depthwall_proto PUBLIC protobuf::libprotobuf-lite)
