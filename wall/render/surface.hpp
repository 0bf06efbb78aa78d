// An OpenGL 4.5 context, current on the thread that opened it, with or without a window.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/base/portable.hpp"
#include "common/gpu/backend.hpp"

namespace depthwall {

struct Size {
  int width;
  int height;

  bool operator==(const Size&) const = default;
};

inline constexpr int kPictureMax = 16384;  // Pixels each way that one process draws.

inline constexpr char kEnterKey = '\n';
inline constexpr char kBackspaceKey = '\b';
inline constexpr char kEscapeKey = '\x1B';
inline constexpr char kLeftKey = '\x11';
inline constexpr char kRightKey = '\x12';

struct InputEvent {
  enum class Kind : u8 { kKey, kMove, kPress, kRelease, kWheel, kLeave };

  Kind kind;
  char key = 0;  // Printable ASCII, or one of those above.
  int x = 0;     // In the picture that was last presented.
  int y = 0;
  double notches = 0;        // Away from the user.
  bool is_modified = false;  // By Shift or Ctrl.
};

struct WindowConfig {
  bool vsync = false;
  bool kiosk = false;   // Full screen, with no cursor and no keys but Ctrl+Q.
  std::string monitor;  // A kiosk's, by name or by number from 1; empty for the primary one.
};

class Surface {
 public:
  virtual ~Surface() = default;

  // Shows a framebuffer's picture.
  virtual void present(unsigned /*framebuffer*/, Size /*size*/) {}

  // Handles the window's events. Returns what the keyboard and the mouse have done since the last call.
  virtual std::vector<InputEvent> take_input() { return {}; }
  [[nodiscard]] virtual bool was_closed() const { return false; }
  [[nodiscard]] virtual Size size() const = 0;
};

bool has_display();
std::unique_ptr<Surface> open_window(Size size, const WindowConfig& config);

// On the backend's GPU when EGL offers it.
std::unique_ptr<Surface> open_headless(Size size, const Backend& backend);

}  // namespace depthwall
