#include <glad/gl.h>

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <span>
#include <utility>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "wall/render/surface.hpp"

namespace depthwall {
namespace {

[[noreturn]] void fail() {
  const char* description = nullptr;
  glfwGetError(&description);
  const std::string cause = description == nullptr ? "no cause given" : description;
  glfwTerminate();
  throw Failure("cannot open an OpenGL 4.5 window ({}); --headless draws without one", cause);
}

std::span<GLFWmonitor*> monitors() {
  int count = 0;
  GLFWmonitor** first = glfwGetMonitors(&count);
  return {first, static_cast<std::size_t>(count)};
}

GLFWmonitor* choose_monitor(const std::string& wanted) {
  std::vector<std::string> known;
  for (GLFWmonitor* monitor : monitors()) {
    const std::string name = glfwGetMonitorName(monitor);
    const std::string number = std::to_string(known.size() + 1);
    if (wanted.empty() || wanted == name || wanted == number) return monitor;
    known.push_back(fmt::format("{} ({})", number, printable(name)));
  }
  glfwTerminate();
  if (known.empty()) throw Failure("--kiosk needs a monitor, and none is connected");
  throw UsageError("--monitor '{}' is not connected; use one of {}", printable(wanted), fmt::join(known, ", "));
}

class Window final : public Surface {
 public:
  Window(Size size, const WindowConfig& config) : kiosk_(config.kiosk) {
    if (glfwInit() == GLFW_FALSE) fail();
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 5);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_AUTO_ICONIFY, GLFW_FALSE);  // Or a kiosk would vanish on losing focus.
    GLFWmonitor* monitor = kiosk_ ? choose_monitor(config.monitor) : nullptr;
    if (monitor != nullptr) {
      monitor_name_ = glfwGetMonitorName(monitor);
      const GLFWvidmode* mode = glfwGetVideoMode(monitor);
      if (mode == nullptr) fail();
      size = {mode->width, mode->height};
      glfwWindowHint(GLFW_REFRESH_RATE, mode->refreshRate);
    }
    // GLFW turns the screen saver off while a window is full screen.
    window_ = glfwCreateWindow(size.width, size.height, "Depthwall", monitor, nullptr);
    if (window_ == nullptr) fail();
    glfwMakeContextCurrent(window_);
    if (gladLoadGL(glfwGetProcAddress) == 0) fail();
    glfwSwapInterval(config.vsync ? 1 : 0);
    if (kiosk_) glfwSetInputMode(window_, GLFW_CURSOR, GLFW_CURSOR_HIDDEN);
    listen_for_keys();
    listen_for_mouse();
  }

  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window() override { glfwTerminate(); }

  void present(unsigned framebuffer, Size picture) override {
    const Size window = size();
    const double scale = std::min(1.0 * window.width / picture.width, 1.0 * window.height / picture.height);
    const Size shown{static_cast<int>(picture.width * scale), static_cast<int>(picture.height * scale)};
    const int left = (window.width - shown.width) / 2;
    const int bottom = (window.height - shown.height) / 2;
    placement_ = {left, window.height - bottom - shown.height, scale};
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    if (shown != window) glClear(GL_COLOR_BUFFER_BIT);
    glBlitNamedFramebuffer(framebuffer, 0, 0, 0, picture.width, picture.height, left, bottom, left + shown.width,
                           bottom + shown.height, GL_COLOR_BUFFER_BIT, shown == picture ? GL_NEAREST : GL_LINEAR);
    glfwSwapBuffers(window_);
  }

  std::vector<InputEvent> take_input() override {
    glfwPollEvents();
    if (!kiosk_) return std::exchange(events_, {});
    events_.clear();
    return_to_monitor();
    return {};
  }

  [[nodiscard]] bool was_closed() const override { return glfwWindowShouldClose(window_) != 0; }

  [[nodiscard]] Size size() const override {
    Size size{};
    glfwGetFramebufferSize(window_, &size.width, &size.height);
    return {std::max(size.width, 64), std::max(size.height, 64)};  // A minimised window has none.
  }

 private:
  using Kind = InputEvent::Kind;

  // Of the picture in the window.
  struct Placement {
    int left = 0;
    int top = 0;
    double scale = 1;
  };

  static Window& owner_of(GLFWwindow* window) { return *static_cast<Window*>(glfwGetWindowUserPointer(window)); }

  // GLFW's key codes are places on a US keyboard. They decide only where the layout has no Latin letter there.
  static bool is_q(int key, int scancode) {
    const char* name = glfwGetKeyName(key, scancode);
    return name != nullptr && std::strlen(name) == 1 ? *name == 'q' : key == GLFW_KEY_Q;
  }

  void add_key(char key) { events_.push_back({Kind::kKey, key}); }

  // Of moves in a row, only the last counts.
  InputEvent& add_mouse(Kind kind) {
    if (kind == Kind::kMove && !events_.empty() && events_.back().kind == Kind::kMove) events_.pop_back();
    return events_.emplace_back(InputEvent{kind, 0, static_cast<int>((cursor_x_ - placement_.left) / placement_.scale),
                                           static_cast<int>((cursor_y_ - placement_.top) / placement_.scale)});
  }

  void listen_for_mouse() {
    glfwSetCursorPosCallback(window_, [](GLFWwindow* window, double x, double y) {
      Window& self = owner_of(window);
      self.cursor_x_ = x;
      self.cursor_y_ = y;
      self.add_mouse(Kind::kMove);
    });
    glfwSetCursorEnterCallback(window_, [](GLFWwindow* window, int has_entered) {
      if (has_entered == GLFW_FALSE) owner_of(window).add_mouse(Kind::kLeave);
    });
    glfwSetMouseButtonCallback(window_, [](GLFWwindow* window, int button, int action, int /*modifiers*/) {
      if (button == GLFW_MOUSE_BUTTON_LEFT)
        owner_of(window).add_mouse(action == GLFW_PRESS ? Kind::kPress : Kind::kRelease);
    });
    glfwSetScrollCallback(window_, [](GLFWwindow* window, double /*across*/, double notches) {
      if (notches == 0) return;
      InputEvent& event = owner_of(window).add_mouse(Kind::kWheel);
      event.notches = notches;
      for (const int key : {GLFW_KEY_LEFT_SHIFT, GLFW_KEY_RIGHT_SHIFT, GLFW_KEY_LEFT_CONTROL, GLFW_KEY_RIGHT_CONTROL})
        event.is_modified |= glfwGetKey(window, key) == GLFW_PRESS;
    });
  }

  void listen_for_keys() {
    glfwSetWindowUserPointer(window_, this);
    glfwSetCharCallback(window_, [](GLFWwindow* window, unsigned letter) {
      Window& self = owner_of(window);
      if (!self.repeating_ && letter >= ' ' && letter <= '~') self.add_key(static_cast<char>(letter));
    });
    glfwSetKeyCallback(window_, [](GLFWwindow* window, int key, int scancode, int action, int modifiers) {
      Window& self = owner_of(window);
      self.repeating_ = action == GLFW_REPEAT;  // A held key should not toggle a pause, or back out of everything.
      if (action == GLFW_RELEASE) return;
      if (key == GLFW_KEY_BACKSPACE) self.add_key(kBackspaceKey);
      if (key == GLFW_KEY_LEFT || key == GLFW_KEY_RIGHT) self.add_key(key == GLFW_KEY_LEFT ? kLeftKey : kRightKey);
      if (action != GLFW_PRESS) return;
      if (key == GLFW_KEY_ESCAPE) self.add_key(kEscapeKey);
      if (key == GLFW_KEY_ENTER || key == GLFW_KEY_KP_ENTER) self.add_key(kEnterKey);
      if ((modifiers & GLFW_MOD_CONTROL) != 0 && is_q(key, scancode)) glfwSetWindowShouldClose(window, GLFW_TRUE);
    });
  }

  // When its monitor is unplugged, GLFW turns a full-screen window into an ordinary one.
  void return_to_monitor() {
    if (glfwGetWindowMonitor(window_) != nullptr) return;
    for (GLFWmonitor* monitor : monitors()) {
      const GLFWvidmode* mode = monitor_name_ == glfwGetMonitorName(monitor) ? glfwGetVideoMode(monitor) : nullptr;
      if (mode != nullptr) glfwSetWindowMonitor(window_, monitor, 0, 0, mode->width, mode->height, mode->refreshRate);
    }
  }

  bool kiosk_;
  std::string monitor_name_;
  std::vector<InputEvent> events_;
  Placement placement_;
  double cursor_x_ = 0;
  double cursor_y_ = 0;
  bool repeating_ = false;
  GLFWwindow* window_ = nullptr;
};

}  // namespace

bool has_display() {
  const char* display = std::getenv("DISPLAY");
  return display != nullptr && *display != 0;
}

std::unique_ptr<Surface> open_window(Size size, const WindowConfig& config) {
  return std::make_unique<Window>(size, config);
}

}  // namespace depthwall
