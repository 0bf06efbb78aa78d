#include "common/base/retired_listener.hpp"

#include <mutex>
#include <set>

namespace depthwall {
namespace {

struct Retired {
  std::mutex mutex;
  std::set<int> descriptors;
};

Retired& retired() {
  static auto* const all = new Retired;  // Never freed: libraries accept while the process exits.
  return *all;
}

}  // namespace

RetiredListener::RetiredListener(int descriptor) : descriptor_(descriptor) {
  const std::scoped_lock lock(retired().mutex);
  retired().descriptors.insert(descriptor_);
}

RetiredListener::~RetiredListener() {
  const std::scoped_lock lock(retired().mutex);
  retired().descriptors.erase(descriptor_);
}

bool RetiredListener::includes(int descriptor) {
  const std::scoped_lock lock(retired().mutex);
  return retired().descriptors.contains(descriptor);
}

}  // namespace depthwall
