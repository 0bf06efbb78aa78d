// Cboe's gap request proxy and spin servers. They do not ration requests by the second, minute or day.
#include <algorithm>
#include <ranges>

#include "feeds/pitch/decoder.hpp"
#include "feeds/pitch/repair_messages.hpp"
#include "tools/sim/encode/block_writer.hpp"
#include "tools/sim/repair/channel_server.hpp"

namespace depthwall::sim {
namespace {

class CboeService : public PacketService {
 public:
  explicit CboeService(ChannelServer& repair_server) : PacketService(Framing::kPitch), repair_server_(repair_server) {}

  void tick(Nanos now) final {
    if (!is_logged_in_ || now < beat_at_) return;
    beat_at_ = now + cboe::kHeartbeatEvery;
    beat();
  }

 protected:
  virtual void beat() = 0;
  virtual void serve(ByteView message) = 0;

  ChannelServer& repair_server_;

 private:
  void take(ByteView message, u64 /*sequence*/) final {
    if (is_logged_in_) {
      serve(message);
      return;
    }
    const Credentials& credentials = repair_server_.config().credentials;
    const Bytes expected = cboe::login(credentials);
    const ByteView login = ByteView(expected).subspan(kPitchHeaderBytes);
    is_logged_in_ = message[1] == cboe::kLogin && (credentials.user.empty() || std::ranges::equal(message, login));
    is_done_ = !is_logged_in_;
    if (message[1] == cboe::kLogin)
      say(cboe::packet(cboe::kLoginResponse, std::array<u8, 1>{is_logged_in_ ? u8{'A'} : u8{'N'}}));
  }

  bool is_logged_in_ = false;
  Nanos beat_at_ = 0;
};

class GapProxy final : public CboeService {
 public:
  using CboeService::CboeService;

 private:
  void beat() override { say(cboe::heartbeat()); }

  u8 resend(u8 unit, u64 first, u64 count) {
    if (unit == 0 || unit > repair_server_.feed().channels()) return 'I';
    if (count > cboe::kRequestMessagesMax) return 'C';
    if (first + count > repair_server_.feed().sent_on(unit - 1) + 1) return 'O';
    return repair_server_.resend(unit - 1, first, first + count) == 0 ? 'O' : 'A';
  }

  void serve(ByteView message) override {
    if (message[1] != cboe::kGapRequest || message.size() < 9) return;
    Bytes fields(&message[2], &message[2] + 7);
    fields.push_back(resend(message[2], load_little<4>(&message[3]), load_little<2>(&message[7])));
    say(cboe::packet(cboe::kGapResponse, fields));
  }
};

class SpinServer final : public CboeService {
 public:
  SpinServer(ChannelServer& repair_server, u8 channel) : CboeService(repair_server), channel_(channel) {}

 private:
  static constexpr std::size_t kImagesKept = 3;

  struct Image {
    u64 sequence;
    u64 orders = 0;
    Bytes packets;
    std::size_t open_at = 0;  // The packet that is being filled.

    void add(ByteView message) {
      if (packets.empty() || packets.size() - open_at + message.size() > SimFeed::kPacketBytesMax) {
        open_at = packets.size();
        packets.resize(open_at + kPitchHeaderBytes);
      }
      packets.insert(packets.end(), message.begin(), message.end());
      store_little<2>(&packets[open_at], packets.size() - open_at);
      ++packets[open_at + 2];
    }
  };

  [[nodiscard]] Image make_image() const {
    using Block = BlockWriter<false, 1, true>;
    Image image{repair_server_.feed().sent_on(channel_)};
    const std::map<u8, Bytes>& clocks = repair_server_.clocks(channel_);
    for (const auto& [type, clock] : std::views::reverse(clocks)) image.add(clock);  // The Time is last.
    Bytes message;
    for (const auto& [name, symbol] : repair_server_.symbols(channel_)) {
      if (symbol.status.empty()) continue;
      image.add(symbol.status);
      const std::string_view stock(reinterpret_cast<const char*>(&symbol.status[6]), 8);
      for (const auto& [id, order] : symbol.orders) {
        message.clear();
        Block(message)
            .number<1>(pitch::kAddExpanded)
            .zeros(4)
            .number<8>(id)
            .text(side_code(order.side))
            .number<4>(order.shares)
            .text(stock)
            .number<8>(order.price / (kMillionthsInDollar / 10'000))
            .number<1>(1)
            .text("    N");
        image.add(message);
        ++image.orders;
      }
    }
    return image;
  }

  void beat() override {
    if (images_.size() == kImagesKept) images_.pop_front();
    images_.push_back(make_image());
    say(cboe::packet_naming(cboe::kImageAvailable, images_.back().sequence));
  }

  void serve(ByteView message) override {
    if (message[1] != cboe::kSpinRequest || message.size() < 6) return;
    const u64 wanted = load_little<4>(&message[2]);
    const auto image = std::ranges::lower_bound(images_, wanted, {}, &Image::sequence);
    const bool has_it = image != images_.end();
    std::array<u8, 9> fields{};
    store_little<4>(fields.data(), has_it ? image->sequence : wanted);
    store_little<4>(&fields[4], has_it ? image->orders : 0);
    fields[8] = has_it ? 'A' : 'O';
    say(cboe::packet(cboe::kSpinResponse, fields));
    if (!has_it) return;
    say(image->packets);
    say(cboe::packet_naming(cboe::kSpinFinished, wanted));
  }

  u8 channel_;
  std::deque<Image> images_;
};

class CboeServer final : public ChannelServer {
 public:
  using ChannelServer::ChannelServer;

  std::unique_ptr<StreamService> accept(std::optional<u8> spin_channel) override {
    if (spin_channel) return std::make_unique<SpinServer>(*this, *spin_channel);
    return std::make_unique<GapProxy>(*this);
  }
};

}  // namespace

std::unique_ptr<RepairServer> make_cboe_server(const SimFeed& feed, RepairServerConfig config) {
  return std::make_unique<CboeServer>(feed, std::move(config));
}

}  // namespace depthwall::sim
