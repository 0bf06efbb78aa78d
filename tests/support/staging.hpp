// A board and its stager, with the primitives that they make.
#pragma once

#include <gmock/gmock.h>

#include "common/gpu/buffer.hpp"
#include "kernels/stage/palette.hpp"
#include "kernels/stage/stager.hpp"
#include "tests/support/images.hpp"
#include "wall/board.hpp"
#include "wall/layout/display.hpp"

namespace depthwall::test {

// Glyphs that touch.
struct Word {
  std::string text;
  stage::Box box;
  stage::Colour colour;

  [[nodiscard]] int middle() const { return (box.top + box.bottom) / 2; }
};

struct Drawn {
  struct Cell {
    stage::Hue hue;
    u32 brightness;

    bool operator==(const Cell&) const = default;
  };

  std::vector<stage::Primitive> grids;
  std::vector<u8> cells;
  std::vector<stage::Primitive> shapes;
  std::vector<stage::Primitive> glyphs;
  u32 dropped;

  bool operator==(const Drawn&) const = default;

  [[nodiscard]] std::vector<Word> words() const {
    std::vector<Word> found;
    for (const stage::Primitive& glyph : glyphs) {
      if (found.empty() || found.back().box.right != glyph.x0 || found.back().box.bottom != glyph.y1) {
        found.push_back({"", {glyph.x0, glyph.y0, 0, glyph.y1}, glyph.colour});
      }
      found.back().text += static_cast<char>(glyph.shape);
      found.back().box.right = glyph.x1;
    }
    return found;
  }

  // Those of one colour, or every word but the venues' letters on bars, with spaces between.
  [[nodiscard]] std::string text(stage::Colour colour = 0) const {
    std::string all;
    for (const Word& word : words()) {
      if (colour == 0 ? word.colour != stage::kLetterInk : word.colour == colour)
        all += (all.empty() ? "" : " ") + word.text;
    }
    return all;
  }

  [[nodiscard]] Word word(const std::string& wanted) const {
    for (const Word& word : words()) {
      if (word.text == wanted) return word;
    }
    throw std::runtime_error(wanted + " is not among: " + text());
  }

  [[nodiscard]] std::vector<stage::Primitive> shapes_of(u16 shape, stage::Colour colour = 0) const {
    std::vector<stage::Primitive> found = shapes;
    std::erase_if(found, [&](const auto& primitive) {
      return primitive.shape != shape || (colour != 0 && primitive.colour != colour);
    });
    return found;
  }

  // Of the first grid.
  [[nodiscard]] int columns() const { return static_cast<int>(grids.at(0).colour >> 16); }
  [[nodiscard]] int rows() const { return static_cast<int>(grids.at(0).colour & 0xFFFF); }
  [[nodiscard]] int row_at(int y) const { return (y - grids.at(0).y0) * rows() / (grids[0].y1 - grids[0].y0); }
  [[nodiscard]] Cell cell(int column, int row) const {
    const u8 code = cells.at(column * rows() + row);
    return {static_cast<stage::Hue>(code >> 6), code & stage::kBrightest};
  }
};

struct Staging {
  explicit Staging(const Backend& backend, u32 capacity = stage::kFramePrimitives, ArchivedHeat archive = {})
      : memory(Buffer::of<stage::Primitive>(backend, Placement::kPinned, stage::kFramePrimitives)),
        frame{memory.as<stage::Primitive>(), capacity},
        stager(stage::make_stager(backend)),
        board(*stager, std::move(archive)) {}

  // One view over the whole canvas.
  void show_only(const std::string& view, const std::string& more = "") {
    board.use_layout(parse_layout("[[pane]]\nat = [0, 0, 12, 12]\nview = '" + view + "'\n" + more, "test"));
  }

  Drawn draw() {
    std::optional<stage::FrameShape> staged;
    while (!staged) {
      scene = board.compose(display.sheet_for(canvas), {.still = still, .unreached = unreached, .has_foot = has_foot},
                            frame, now);
      staged = board.stage();
    }
    const stage::FrameShape shape = *staged;
    const stage::Primitive* primitives = memory.as<stage::Primitive>();
    const stage::Primitive* glyphs = primitives + shape.first_glyph();
    Drawn drawn{{}, {}, {primitives + shape.first_shape(), glyphs}, {glyphs, glyphs + shape.glyphs}, shape.dropped};
    for (const stage::Primitive& grid : std::span(primitives, stage::kPanesMax)) {
      if (grid.shape == stage::kNothing) continue;
      const u8* cells = memory.as<u8>() + stage::FrameShape::kFirstCellByte + grid.detail * stage::kCellBlock;
      drawn.grids.push_back(grid);
      drawn.cells.insert(drawn.cells.end(), cells, cells + (grid.colour >> 16) * (grid.colour & 0xFFFF));
    }
    return drawn;
  }

  std::string text(stage::Colour colour = 0) { return draw().text(colour); }

  void join(const VenueImage& venue) {
    pass_rows(venue, 0);
    board.market().on_snapshot(venue, now);
    board.refresh(now);
  }

  void update(TestVenue& venue, const Changes& changes) { update(venue, venue.apply(changes)); }

  void update(const VenueImage& venue, const VenueChanges& changes) {
    pass_rows(venue, joined.at(&venue).version);
    board.market().on_update(venue, changes, 0, now);
  }

  // Gives the kernel the rows that have changed since a version, as a subscriber would. It asks for the depth of the
  // first symbols, so none is ever on its way.
  void pass_rows(const VenueImage& venue, u32 since, const std::function<void(Bytes&)>& alter = {}) {
    RowStore& store = *board.market().row_store();
    Joined& known = joined[&venue];
    if (since == 0 || known.symbols != venue.by_name().size()) {
      std::vector<u32> wanted;
      for (const auto& [name, symbol] : venue.by_name()) wanted.push_back(symbol->symbol);
      std::ranges::sort(wanted);
      store.want(venue, std::span(wanted).first(std::min<std::size_t>(wanted.size(), kWantedSymbolsMax)));
    }
    known = {venue.version, venue.by_name().size()};
    Bytes bytes = frame_of(venue, since);
    if (alter) alter(bytes);
    Frame rows{};
    if (const std::string fault = open_frame(bytes, {}, rows); !fault.empty()) throw std::runtime_error(fault);
    store.store(venue, rows.header, store.keep(rows.parts[kSummaryPart]), store.keep(rows.parts[kDepthPart]));
  }

  struct Joined {
    u32 version;
    std::size_t symbols;
  };

  std::map<const VenueImage*, Joined> joined;
  Nanos now = 0;
  bool still = true;
  bool has_foot = false;
  std::vector<std::string> unreached;
  Size canvas{1920, 1080};
  Display display;
  Buffer memory;
  stage::FrameMemory frame;
  std::unique_ptr<stage::Stager> stager;
  Board board;
  stage::Scene scene{};
};

}  // namespace depthwall::test
