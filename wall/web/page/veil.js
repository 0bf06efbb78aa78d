// Covers the picture with STALE unless its frame is fresh.
"use strict";

const FRESH_MS = 800; // The rest of a second is for the browser to paint.
const REVIEW_MS = 100;

class Veil {
  /**
   * @param {HTMLElement} cover
   * @param {HTMLElement} caption
   */
  constructor(cover, caption) {
    this.caption = caption;
    this.reason = "Connecting to the wall";
    /** @type {Moment | null} */
    this.stagedAt = null;
    // Unlike a timer, an animation runs on while scripts are held up, as by a busy page around this one.
    const timing = { duration: FRESH_MS, easing: "step-end", fill: /** @type {FillMode} */ ("both") };
    this.lifting = new Animation(new KeyframeEffect(cover, { opacity: [0, 1] }, timing));
    setInterval(() => this.review(), REVIEW_MS);
    this.review();
  }

  /** @param {Moment} stagedAt Of the frame just drawn. */
  lift(stagedAt) {
    this.stagedAt = stagedAt;
    this.reason = "The wall's frames are late";
    this.lifting.startTime = performance.now() - Math.max(stagedAt.ageMs(), 0);
    this.review();
  }

  /** @param {string} reason */
  drop(reason) {
    this.reason = reason;
    this.lifting.cancel();
    this.review();
  }

  review() {
    const ageMs = this.stagedAt === null ? Infinity : this.stagedAt.ageMs();
    if (ageMs >= FRESH_MS) this.lifting.cancel(); // The animation's clock may have slept.
    const title = this.lifting.playState === "running" ? "Depthwall" : "STALE - Depthwall";
    if (document.title !== title) document.title = title;
    const age = ageMs === Infinity || ageMs < 1000 ? "" : `. This picture is ${Math.floor(ageMs / 1000)} s old`;
    if (this.caption.textContent !== this.reason + age) this.caption.textContent = this.reason + age;
  }
}
