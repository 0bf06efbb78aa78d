// A second engine, on another executor and with other batches, that is given whatever enters a venue's ring.
#pragma once

#include "common/market/venue_image.hpp"
#include "kernels/book/engine.hpp"
#include "tools/bench/engine/drain.hpp"

namespace depthwall::test {

EngineConfig fuzzed_engine(Feed feed);

// What has been published of each book must be its best levels.
void require_published(const std::vector<FullBook>& books, const VenueImage& image);

class Mirror {
 public:
  // The executor is cpu, gpu, shuffled or streamed. One that can stream is given a few packets at a time.
  Mirror(const std::string& executor, Feed feed);

  void start_over();
  void take(PacketDescriptor packet);
  void require_same(const std::vector<FullBook>& books);

 private:
  void drain();

  bench::Drain frames_;
  Engine engine_;
  bool streams_;
  bool is_blank_ = true;
};

}  // namespace depthwall::test
