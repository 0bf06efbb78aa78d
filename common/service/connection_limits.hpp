// Keeps strangers from using up a service's files. Neither UCX nor ZeroMQ bounds what it accepts. UCX closes a data
// port for good when it runs out of files, and closes the wrong ones past 1,024 connections.
#pragma once

#include <sys/socket.h>

namespace depthwall {

// Throws when the limit on open files leaves a service no room for connections.
void require_room_for_connections();

// As accept4(). Connections that have said nothing make way for new ones, oldest first. One for which there is still no
// room is closed, and the call fails with EAGAIN. Any thread.
int accept_within_limits(int listener, sockaddr* peer, socklen_t* peer_size, int flags) noexcept;

}  // namespace depthwall
