// Gets the wall's frames, one for each ask, and keeps connecting. ../protocol.hpp describes the messages.
"use strict";

const HEADER_BYTES = 40;
const RETRY_MS = 1000;
const PATIENCE_MS = 5000;
const FIRST_REFUSAL_CODE = 4000;

/**
 * @typedef {object} Frame
 * @property {Moment} stagedAt The earliest that it can have been staged.
 * @property {number} width
 * @property {number} height
 * @property {number} grids
 * @property {number} firstShape
 * @property {number} shapes
 * @property {number} glyphs
 * @property {number} overlayShapes
 * @property {number} overlayGlyphs
 * @property {Uint32Array} words Four for each primitive.
 */

/** On two clocks, since the steady one may stop while a laptop sleeps and the calendar may be set back. */
class Moment {
  constructor(steadyMs = performance.now(), calendarMs = Date.now()) {
    this.steadyMs = steadyMs;
    this.calendarMs = calendarMs;
  }

  /** @param {number} ms */
  plus(ms) {
    return new Moment(this.steadyMs + ms, this.calendarMs + ms);
  }

  ageMs() {
    return Math.max(performance.now() - this.steadyMs, Date.now() - this.calendarMs);
  }
}

/** @param {BodyInit} packed A zlib stream. */
function inflate(packed) {
  const stream = /** @type {ReadableStream<Uint8Array>} */ (new Response(packed).body);
  return new Response(stream.pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
}

/**
 * @param {ArrayBuffer} message
 * @param {Moment} askedAt
 * @returns {Promise<Frame>}
 */
async function decodeFrame(message, askedAt) {
  const [stagedAfterAskMs, width, height, grids, firstShape, shapes, glyphs, overlayShapes, overlayGlyphs] =
    new Int32Array(message, 0, HEADER_BYTES / 4).subarray(1);
  const words = new Uint32Array(await inflate(new Uint8Array(message, HEADER_BYTES)));
  const stagedAt = askedAt.plus(stagedAfterAskMs);
  return { stagedAt, width, height, grids, firstShape, shapes, glyphs, overlayShapes, overlayGlyphs, words };
}

class FrameStream {
  /**
   * @param {number} edition
   * @param {(frame: Frame) => void} show Called as the browser is about to paint.
   * @param {(reason: string) => void} lose
   */
  constructor(edition, show, lose) {
    this.edition = edition;
    this.show = show;
    this.lose = lose;
    /** @type {WebSocket | null} */
    this.socket = null;
    this.askedAt = new Moment();
    this.timer = 0;
  }

  open() {
    this.close();
    const socket = new WebSocket(new URL("frames", location.href.replace(/^http/, "ws")));
    this.socket = socket;
    socket.binaryType = "arraybuffer";
    // A browser keeps an address's fragment out of requests, and so out of proxies' logs.
    socket.onopen = () => this.ask(socket, `watch ${new URLSearchParams(location.hash.slice(1)).get("token") || ""}`);
    socket.onmessage = (event) => this.receive(socket, event.data).catch((error) => {
      if (socket === this.socket) this.retry(`A frame could not be drawn: ${error}`);
    });
    socket.onclose = (event) => this.retry(event.code >= FIRST_REFUSAL_CODE ? event.reason : "Cannot reach the wall");
    this.awaitAnswer();
  }

  close() {
    clearTimeout(this.timer);
    if (this.socket === null) return;
    this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
    this.socket = null;
  }

  /** @param {string} reason */
  retry(reason) {
    this.close();
    this.lose(reason);
    this.timer = setTimeout(() => this.open(), RETRY_MS);
  }

  // A connection whose path has gone can stay open for minutes.
  awaitAnswer() {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.retry("The wall does not answer"), PATIENCE_MS);
  }

  /**
   * @param {WebSocket} socket
   * @param {string} words
   */
  ask(socket, words) {
    this.askedAt = new Moment();
    socket.send(words);
    this.awaitAnswer();
  }

  /**
   * @param {WebSocket} socket
   * @param {ArrayBuffer} message
   */
  async receive(socket, message) {
    if (new Uint32Array(message, 0, 1)[0] !== this.edition) {
      this.retry("The wall has been upgraded");
      location.reload();
      return;
    }
    const frame = await decodeFrame(message, this.askedAt);
    await new Promise(requestAnimationFrame);
    if (socket !== this.socket) return;
    this.ask(socket, "next");
    this.show(frame);
  }
}
