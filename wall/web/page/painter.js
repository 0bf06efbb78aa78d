// Draws a frame with WebGL2, by the same shaders and calls as ../../render/renderer.cpp.
"use strict";

const ROW_PRIMITIVES = 1024; // As primitive_at() expects.
const PICTURE_MAX = 4096; // Pixels each way. A larger canvas is drawn smaller.
const SHRINK_MAX = 2; // A browser that shrinks a picture by more skips pixels, which can change how a digit reads.
const FONT_LEVELS = 5;
const FONT_UNIT = 0;
const PRIMITIVES_UNIT = 1;

/** One of the three programs. */
class Pass {
  /**
   * @param {WebGL2RenderingContext} gl
   * @param {string} vertex
   * @param {string} fragment
   */
  constructor(gl, vertex, fragment) {
    const program = /** @type {WebGLProgram} */ (gl.createProgram());
    let log = "";
    for (const [kind, text] of new Map([[gl.VERTEX_SHADER, vertex], [gl.FRAGMENT_SHADER, fragment]])) {
      const shader = /** @type {WebGLShader} */ (gl.createShader(kind));
      gl.shaderSource(shader, text);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
      log += gl.getShaderInfoLog(shader);
    }
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
      throw new Error(`WebGL2 cannot build the wall's shaders: ${log || gl.getProgramInfoLog(program)}`);
    }
    gl.useProgram(program);
    gl.uniform1i(gl.getUniformLocation(program, "font"), FONT_UNIT);
    gl.uniform1i(gl.getUniformLocation(program, "primitives"), PRIMITIVES_UNIT);
    this.gl = gl;
    this.program = program;
    this.viewport = gl.getUniformLocation(program, "viewport");
    this.pixelSize = gl.getUniformLocation(program, "pixel_size");
    this.first = gl.getUniformLocation(program, "first");
  }

  /**
   * @param {Frame} frame
   * @param {number} first
   * @param {number} count
   */
  draw(frame, first, count) {
    const gl = this.gl;
    gl.useProgram(this.program);
    gl.uniform4f(this.viewport, 0, 0, frame.width, frame.height);
    gl.uniform2f(this.pixelSize, frame.width / gl.drawingBufferWidth, frame.height / gl.drawingBufferHeight);
    gl.uniform1i(this.first, first);
    gl.drawArrays(gl.TRIANGLES, 0, 6 * count);
  }
}

class Painter {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {(name: string) => string} given What the wall put in the page.
   * @param {Uint8Array} font
   */
  constructor(canvas, given, font) {
    const gl = canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false });
    if (gl === null) throw new Error("This browser has no WebGL2");
    this.canvas = canvas;
    this.gl = gl;
    this.grids = new Pass(gl, given("vertex"), given("grids"));
    this.shapes = new Pass(gl, given("vertex"), given("shapes"));
    this.glyphs = new Pass(gl, given("vertex"), given("glyphs"));
    this.rows = new Uint32Array(0);

    const width = Number(given("font-width"));
    this.addTexture(FONT_UNIT, gl.LINEAR_MIPMAP_NEAREST, gl.LINEAR); // As a wall drawn in software has it.
    gl.texStorage2D(gl.TEXTURE_2D, FONT_LEVELS, gl.R8, width, font.length / width);
    gl.pixelStorei(gl.UNPACK_ALIGNMENT, 1);
    gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, width, font.length / width, gl.RED, gl.UNSIGNED_BYTE, font);
    gl.generateMipmap(gl.TEXTURE_2D);
    this.addTexture(PRIMITIVES_UNIT, gl.NEAREST, gl.NEAREST);

    const [red, green, blue] = [24, 16, 8].map((shift) => (Number(given("ground")) >>> shift & 255) / 255);
    gl.clearColor(red, green, blue, 1);
    gl.blendFuncSeparate(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA, gl.ZERO, gl.ONE);
    gl.disable(gl.DITHER);
  }

  /**
   * @param {number} unit
   * @param {number} shrinking
   * @param {number} enlarging
   */
  addTexture(unit, shrinking, enlarging) {
    const gl = this.gl;
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, shrinking);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, enlarging);
  }

  /** @param {Uint32Array} words */
  upload(words) {
    const gl = this.gl;
    const rows = Math.ceil(words.length / (4 * ROW_PRIMITIVES));
    if (words.length > this.rows.length) {
      this.rows = new Uint32Array(4 * ROW_PRIMITIVES * rows);
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32UI, ROW_PRIMITIVES, rows, 0, gl.RGBA_INTEGER, gl.UNSIGNED_INT, null);
    }
    this.rows.set(words);
    gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, ROW_PRIMITIVES, rows, gl.RGBA_INTEGER, gl.UNSIGNED_INT, this.rows);
  }

  /** @param {Frame} frame */
  resize(frame) {
    const shown = devicePixelRatio * Math.min(innerWidth / frame.width, innerHeight / frame.height);
    const scale = Math.min(1, SHRINK_MAX * shown, PICTURE_MAX / Math.max(frame.width, frame.height));
    const [width, height] = [frame.width, frame.height].map((side) => Math.max(1, Math.round(scale * side)));
    if (this.canvas.width !== width) this.canvas.width = width;
    if (this.canvas.height !== height) this.canvas.height = height;
    this.gl.viewport(0, 0, this.gl.drawingBufferWidth, this.gl.drawingBufferHeight);
  }

  /** @param {Frame} frame */
  draw(frame) {
    const gl = this.gl;
    if (gl.isContextLost()) throw new Error("the browser has taken WebGL2 away");
    this.resize(frame);
    this.upload(frame.words);
    gl.clear(gl.COLOR_BUFFER_BIT);
    gl.disable(gl.BLEND);
    this.grids.draw(frame, 0, frame.grids);
    gl.enable(gl.BLEND);
    let first = frame.firstShape;
    for (const [shapes, glyphs] of [[frame.shapes, frame.glyphs], [frame.overlayShapes, frame.overlayGlyphs]]) {
      this.shapes.draw(frame, first, shapes);
      this.glyphs.draw(frame, first + shapes, glyphs);
      first += shapes + glyphs;
    }
  }
}
