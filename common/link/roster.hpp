// Who may subscribe, and who has. The thread that serves a --listen address shares it with the publisher's.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <utility>
#include <vector>

#include "common/control/access.hpp"
#include "common/link/tokens.hpp"
#include "common/link/transport.hpp"

namespace depthwall {

// What a subscriber agreed at the --listen address, and who it is.
struct Admission {
  bool takes_gpu_memory = false;
  std::string host;
  std::optional<Key> key;
};

class Roster {
 public:
  static constexpr std::size_t kSubscribersMax = 256;

  struct Link {
    Admission admission;
    std::string paths;
  };

  // A subscriber's first message must be one of these.
  u64 issue_token(Nanos now, Admission admission = {}) {
    const std::scoped_lock lock(mutex_);
    return tokens_.issue(std::move(admission), now);
  }

  void dismiss_if(const std::function<bool(const Admission&)>& is_unwelcome) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(links_, [&](const auto& entry) {
      if (!is_unwelcome(entry.second.admission)) return false;
      dismissed_.push_back(entry.first);
      has_dismissed_.store(true, std::memory_order_relaxed);
      return true;
    });
  }

  [[nodiscard]] std::vector<Link> links() const {
    const std::scoped_lock lock(mutex_);
    std::vector<Link> links;
    links.reserve(links_.size());
    for (const auto& [peer, link] : links_) links.push_back(link);
    return links;
  }

  // The rest are the publisher's.
  std::optional<Admission> admit(PeerId peer, u64 token, Nanos now) {
    const std::scoped_lock lock(mutex_);
    std::optional<Admission> admission = tokens_.redeem(token, now);
    if (!admission || links_.size() >= kSubscribersMax) return {};
    links_[peer] = {*admission};
    return admission;
  }

  void set_paths(PeerId peer, std::string paths) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = links_.find(peer); found != links_.end()) found->second.paths = std::move(paths);
  }

  void forget(PeerId peer) {
    const std::scoped_lock lock(mutex_);
    links_.erase(peer);
  }

  std::vector<PeerId> take_dismissed() {
    if (!has_dismissed_.load(std::memory_order_relaxed)) return {};
    const std::scoped_lock lock(mutex_);
    has_dismissed_.store(false, std::memory_order_relaxed);
    return std::exchange(dismissed_, {});
  }

 private:
  mutable std::mutex mutex_;
  Tokens<Admission> tokens_;
  std::map<PeerId, Link> links_;
  std::vector<PeerId> dismissed_;
  std::atomic<bool> has_dismissed_{false};
};

}  // namespace depthwall
