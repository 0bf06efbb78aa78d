// Ends a process that has run out of files, threads or memory with exit 1 and the cause.
#pragma once

#include <exception>
#include <string>

namespace depthwall {

// What to tell a user. The standard library's own words for these shortages name no cause.
std::string cause_of(const std::exception& error);

// Covers exceptions that leave a thread or a destructor, and libraries that abort or crash for want of something.
// With nothing lacking, a crash stays a crash.
void exit_on_exhaustion();

}  // namespace depthwall
