#include "wall/input/keyboard.hpp"

#include "common/market/market_text.hpp"

namespace depthwall {
namespace {

constexpr std::size_t kMatchesMax = 6;

}  // namespace

void Keyboard::press(char key, Nanos now) {
  if (key == kEscapeKey) {
    back_out();
  } else if (search_) {
    type(*search_, key);
  } else if (key == '/') {
    shows_help_ = false;
    search_.emplace();
  } else if (key == '?' || key == 'h') {
    shows_help_ = !shows_help_;
  } else if (key == ' ') {
    paused_at_ = paused_at_ ? std::nullopt : std::optional(now);
  } else if (key == 'l') {
    selection_.next_layout();
    resume();
  } else if (key == '0') {
    zoom("");
  } else if (key >= '1' && key - '1' < std::ssize(board_.unzoomed())) {
    zoom(board_.unzoomed()[key - '1']);
  }
}

void Keyboard::type(Search& search, char key) {
  if (key == kEnterKey) {
    if (search.matches.empty()) return;
    zoom(search.matches.front());
    search_.reset();
    return;
  }
  if (key == kBackspaceKey && !search.typed.empty()) search.typed.pop_back();
  if (key >= ' ' && search.typed.size() < Name().size()) search.typed = in_capitals(search.typed + key);
  search.matches.clear();
  if (!search.typed.empty()) search.matches = board_.symbols_starting(search.typed, kMatchesMax);
}

void Keyboard::zoom(const std::string& symbol) {
  board_.zoom(symbol);
  resume();  // A paused picture could not show the change.
}

void Keyboard::back_out() {
  if (search_ || shows_help_) {
    search_.reset();
    shows_help_ = false;
  } else if (paused_at_) {
    resume();
  } else if (board_.is_zoomed()) {
    zoom("");
  } else {
    wants_to_quit_ = true;
  }
}

}  // namespace depthwall
