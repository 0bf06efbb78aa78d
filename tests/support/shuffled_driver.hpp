// Runs the engine's stages on the CPU as a GPU might: each phase's items in a random order, and teams of several lanes.
#pragma once

#include "kernels/book/driver.hpp"

namespace depthwall::test {

std::unique_ptr<book::Driver> make_shuffled_driver(u64 seed, bool streams);

}  // namespace depthwall::test
