#include <glad/gl.h>

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include <algorithm>
#include <cstdlib>

#include "common/core/error.hpp"
#include "wall/surface.hpp"

namespace depthwall {
namespace {

[[noreturn]] void fail() {
  const char* description = nullptr;
  glfwGetError(&description);
  const std::string cause = description == nullptr ? "no cause given" : description;
  glfwTerminate();
  throw Failure("cannot open an OpenGL 4.5 window ({}); --headless draws without one", cause);
}

class Window final : public Surface {
 public:
  Window(Size size, bool vsync) {
    if (glfwInit() == GLFW_FALSE) fail();
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 5);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    window_ = glfwCreateWindow(size.width, size.height, "Depthwall", nullptr, nullptr);
    if (window_ == nullptr) fail();
    glfwMakeContextCurrent(window_);
    if (gladLoadGL(glfwGetProcAddress) == 0) fail();
    glfwSwapInterval(vsync ? 1 : 0);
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
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    if (shown != window) glClear(GL_COLOR_BUFFER_BIT);
    glBlitNamedFramebuffer(framebuffer, 0, 0, 0, picture.width, picture.height, left, bottom, left + shown.width,
                           bottom + shown.height, GL_COLOR_BUFFER_BIT, shown == picture ? GL_NEAREST : GL_LINEAR);
    glfwSwapBuffers(window_);
    glfwPollEvents();
  }

  [[nodiscard]] bool was_closed() const override {
    return glfwWindowShouldClose(window_) != 0 || glfwGetKey(window_, GLFW_KEY_ESCAPE) == GLFW_PRESS;
  }

  [[nodiscard]] Size size() const override {
    Size size{};
    glfwGetFramebufferSize(window_, &size.width, &size.height);
    return {std::max(size.width, 64), std::max(size.height, 64)};  // A minimised window has none.
  }

 private:
  GLFWwindow* window_ = nullptr;
};

}  // namespace

bool has_display() {
  const char* display = std::getenv("DISPLAY");
  return display != nullptr && *display != 0;
}

std::unique_ptr<Surface> open_window(Size size, bool vsync) { return std::make_unique<Window>(size, vsync); }

}  // namespace depthwall
