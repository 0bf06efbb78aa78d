// Keeps a library from accepting on one of its descriptors, while it goes on with the connections that it has.
#pragma once

namespace depthwall {

// It works through the program's own `accept`, and must go before the descriptor is closed.
class RetiredListener {
 public:
  explicit RetiredListener(int descriptor);
  RetiredListener(const RetiredListener&) = delete;
  RetiredListener& operator=(const RetiredListener&) = delete;
  ~RetiredListener();

  // Any thread.
  static bool includes(int descriptor);

 private:
  int descriptor_;
};

}  // namespace depthwall
