// A node's archive, entry by entry: the lines' packets, repairs and notes, less any frame that fails its checksum.
#pragma once

#include <deque>

#include "common/base/memory_image.hpp"
#include "node/archive/frames.hpp"
#include "node/archive/part_watch.hpp"
#include "node/capture/pcap_reader.hpp"
#include "node/sequence/lines/line_report.hpp"

namespace depthwall::archive {

struct Entry {
  enum class Kind : u8 {
    kPacket,
    kNote,
    kNewSession,  // The node went on with empty books. It has the first packet with messages, and is left out for none.
    kLack,        // The recording lacks what the node heard here.
  };

  Kind kind = Kind::kPacket;
  Line line = kLineA;
  u8 address = 0;
  Nanos time = 0;
  ByteView bytes;  // A packet's.
};

class ArchiveReader {
 public:
  // Waits for the first header. Throws if it is damaged.
  explicit ArchiveReader(InputStream& stream);

  // Does a frame's worth of work towards the next entry. False when it must wait for input, and at the end.
  bool advance();

  // These two are valid until pop().
  [[nodiscard]] const std::optional<Entry>& front() const { return front_; }
  [[nodiscard]] const Note& note() const { return note_; }
  void pop();

  // For a kNewSession: a new process began it, so the exchange's session may be the same.
  [[nodiscard]] bool may_go_on() const { return may_go_on_; }
  void go_on();  // In place of pop().

  // As a source's, within the first session.
  [[nodiscard]] std::optional<SourcePlace> place() const;
  bool resume_at(const SourcePlace& place);
  void save(ImageWriter& writer) const;
  void restore(ImageReader& reader);

  // Nothing more comes until the next kNewSession.
  void skip_session();

  [[nodiscard]] bool finished() const { return is_finished_ && !front_; }
  [[nodiscard]] const Header& header() const { return header_; }  // The session's.
  [[nodiscard]] Feed feed() const { return feed_; }

  // What the session has lost at its end. Whatever it lost earlier shows in its sequences, and is only a notice.
  [[nodiscard]] const std::string& damage() const { return damage_; }
  [[nodiscard]] std::string notice() const;

 private:
  struct Early {
    Entry entry;
    Bytes bytes;
  };

  void take_header(const Header& header);
  void take_note(Nanos time);
  void take_packet(const UdpDatagram& datagram, Nanos time);
  void note_lack(std::string lack);
  void finish();

  InputStream& stream_;
  PcapReader frames_{stream_};
  PartWatch parts_;
  Header header_;
  Feed feed_ = kDefaultFeed;
  std::vector<u64> flows_;  // As the header's lines.
  std::optional<Entry> front_;
  Note note_;
  bool is_front_early_ = false;
  std::optional<Header> next_header_;  // Of a session that has had no message yet.
  std::deque<Early> early_;            // Its heartbeats.
  bool has_header_ = false;
  bool is_first_session_ = true;
  bool may_go_on_ = false;
  bool has_new_lack_ = false;
  bool is_skipping_ = false;
  bool is_finished_ = false;
  Nanos time_ = 0;  // Of the last frame.
  u64 damaged_frames_ = 0;
  std::string damage_;
  std::string first_lack_;
  u64 left_out_before_ = 0;  // Packets, before the checkpoint that it began from.
  u64 lacks_ = 0;
};

}  // namespace depthwall::archive
