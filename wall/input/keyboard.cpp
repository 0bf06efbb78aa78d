#include "wall/input/keyboard.hpp"

#include "common/market/market_text.hpp"

namespace depthwall {
namespace {

constexpr std::size_t kMatchesMax = 6;
constexpr std::array<double, 10> kSpeeds{0.1, 0.25, 0.5, 1, 2, 5, 10, 30, 60, 300};  // And then flat out.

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
  } else if (key == 'n') {
    board_.lens().reset();
    thaw();
  } else if (key == ' ' && playback_ == nullptr) {
    paused_at_ = paused_at_ ? std::nullopt : std::optional(now);
  } else if (key == 'l') {
    selection_.next_layout();
    thaw();
  } else if (key == '0') {
    open("");
  } else if (key >= '1' && key - '1' < std::ssize(board_.unzoomed())) {
    open(board_.unzoomed()[key - '1']);
  } else if (playback_ != nullptr) {
    steer_replay(key);
  }
}

void Keyboard::steer_replay(char key) {
  const Playback::Position position = playback_->position();
  const double speed = position.speed == 0 ? INFINITY : position.speed;
  if (key == ' ') playback_->set_paused(!position.is_paused);
  if (key == kLeftKey || key == kRightKey) {
    playback_->set_paused(true);
    // To a whole second, which is the time that the clock shows.
    seek((position.now + (key == kLeftKey ? -1 : kSecond)) / kSecond * kSecond);
  }
  if (key == '[' || key == ']') seek(position.now + (key == '[' ? -kMinute : kMinute));
  if (key == '+' || key == '=') {
    const auto* faster = std::ranges::upper_bound(kSpeeds, speed);
    playback_->set_speed(faster == kSpeeds.end() ? 0 : *faster);
  }
  if (key == '-' && speed > kSpeeds.front()) playback_->set_speed(*(std::ranges::lower_bound(kSpeeds, speed) - 1));
}

void Keyboard::seek(Nanos instant) {
  playback_->seek(instant);
  board_.lens().reset();
}

void Keyboard::type(Search& search, char key) {
  if (key == kEnterKey) {
    if (search.matches.empty()) return;
    open(search.matches.front());
    search_.reset();
    return;
  }
  if (key == kBackspaceKey && !search.typed.empty()) search.typed.pop_back();
  if (key >= ' ' && search.typed.size() < Name().size()) search.typed = in_capitals(search.typed + key);
  search.matches.clear();
  if (!search.typed.empty()) search.matches = board_.symbols_starting(search.typed, kMatchesMax);
}

void Keyboard::open(const std::string& symbol) {
  board_.zoom(symbol);
  thaw();
}

void Keyboard::back_out() {
  if (search_ || shows_help_) {
    search_.reset();
    shows_help_ = false;
  } else if (paused_at_) {
    thaw();
  } else if (!board_.lens().view().symbol.empty()) {
    board_.lens().reset();
  } else {
    open("");
  }
}

}  // namespace depthwall
