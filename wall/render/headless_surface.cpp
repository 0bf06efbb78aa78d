#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <glad/gl.h>

#include <array>

#include "common/base/error.hpp"
#include "wall/render/surface.hpp"

namespace depthwall {
namespace {

template <class Function>
Function egl_function(const char* name) {
  return reinterpret_cast<Function>(eglGetProcAddress(name));
}

// Best first: the backend's own GPU, then Mesa's default, then any device.
std::vector<EGLDisplay> candidate_displays(const Backend& backend) {
  std::vector<EGLDisplay> displays{eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr)};
  const auto list = egl_function<PFNEGLQUERYDEVICESEXTPROC>("eglQueryDevicesEXT");
  const auto attribute = egl_function<PFNEGLQUERYDEVICEATTRIBEXTPROC>("eglQueryDeviceAttribEXT");
  std::array<EGLDeviceEXT, 32> devices{};
  EGLint count = 0;
  if (list == nullptr || attribute == nullptr || list(devices.size(), devices.data(), &count) == EGL_FALSE) count = 0;
  for (EGLint i = 0; i < count; ++i) {
    EGLAttrib gpu = -1;
    const bool is_own =
        backend.is_gpu() && attribute(devices[i], EGL_CUDA_DEVICE_NV, &gpu) == EGL_TRUE && gpu == backend.gpu;
    displays.insert(is_own ? displays.begin() : displays.end(),
                    eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, devices[i], nullptr));
  }
  return displays;
}

class Headless final : public Surface {
 public:
  Headless(Size size, const Backend& backend) : size_(size) {
    for (EGLDisplay display : candidate_displays(backend)) {
      if (display != EGL_NO_DISPLAY && open(display)) return;
    }
    throw Failure(
        "EGL offers no OpenGL 4.5 context; install the GPU's driver, or libegl-mesa0 and libgl1-mesa-dri, and leave it "
        "memory to load");
  }

  Headless(const Headless&) = delete;
  Headless& operator=(const Headless&) = delete;
  ~Headless() override { close(); }

  [[nodiscard]] Size size() const override { return size_; }

 private:
  bool open(EGLDisplay display) {
    if (eglInitialize(display, nullptr, nullptr) == EGL_FALSE) return false;
    display_ = display;
    constexpr std::array<EGLint, 7> kVersion{
        EGL_CONTEXT_MAJOR_VERSION,           4,       EGL_CONTEXT_MINOR_VERSION, 5, EGL_CONTEXT_OPENGL_PROFILE_MASK,
        EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT, EGL_NONE};
    eglBindAPI(EGL_OPENGL_API);
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, kVersion.data());
    if (context != EGL_NO_CONTEXT && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context) == EGL_TRUE &&
        gladLoadGL(eglGetProcAddress) != 0) {
      return true;
    }
    close();
    return false;
  }

  void close() {
    eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglTerminate(display_);
  }

  Size size_;
  EGLDisplay display_ = EGL_NO_DISPLAY;
};

}  // namespace

std::unique_ptr<Surface> open_headless(Size size, const Backend& backend) {
  return std::make_unique<Headless>(size, backend);
}

}  // namespace depthwall
