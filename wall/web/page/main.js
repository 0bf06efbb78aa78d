// Joins the stream, the painter and the veil.
"use strict";

/** @param {string} name */
function element(name) {
  return /** @type {HTMLElement} */ (document.getElementById(name));
}

/** @param {string} name */
function given(name) {
  return element(name).textContent || "";
}

/** @param {Veil} veil */
async function watch(veil) {
  const canvas = /** @type {HTMLCanvasElement} */ (element("wall"));
  const font = await inflate(Uint8Array.from(atob(given("font")), (letter) => letter.charCodeAt(0)));
  let painter = new Painter(canvas, given, new Uint8Array(font));
  canvas.addEventListener("webglcontextlost", (event) => {
    event.preventDefault(); // Asks for it back.
    veil.drop("The browser has taken WebGL2 away");
  });
  canvas.addEventListener("webglcontextrestored", () => {
    painter = new Painter(canvas, given, new Uint8Array(font));
  });

  const show = (/** @type {Frame} */ frame) => {
    painter.draw(frame);
    veil.lift(frame.stagedAt);
  };
  const stream = new FrameStream(Number(given("edition")), show, (reason) => veil.drop(reason));

  // A hidden tab gives up its place, and is already stale when it is next seen.
  const followVisibility = () => {
    veil.drop("Connecting to the wall");
    if (document.hidden) stream.close();
    else stream.open();
  };
  document.addEventListener("visibilitychange", followVisibility);
  followVisibility();
}

{
  const veil = new Veil(element("veil"), element("reason"));
  watch(veil).catch((error) => veil.drop(error.message));
}
