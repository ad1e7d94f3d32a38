// An orbit camera. Like the library, it has y up, x to the right and z ahead.

/** @import { Point } from "./api.js" */

/** The distance of a screen that is two units high. */
export const FOCAL_LENGTH = 2.6;

/** @param {number} value @param {number} least @param {number} most */
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** @param {Point} point @param {Point} direction @param {number} length @returns {Point} */
const moved = ([x, y, z], [dx, dy, dz], length) => [x + dx * length, y + dy * length, z + dz * length];

export class Camera {
  /** @type {Point} */
  target = [0, 0, 0];
  yaw = 0.5;
  pitch = 0.85;
  distance = 40;

  /** @returns {{ right: Point, up: Point, forward: Point, eye: Point }} */
  basis() {
    const [sin, cos, rise, run] = [Math.sin(this.yaw), Math.cos(this.yaw), Math.sin(this.pitch), Math.cos(this.pitch)];
    /** @type {Point} */
    const forward = [sin * run, -rise, cos * run];
    const eye = moved(this.target, forward, -this.distance);
    return { right: [cos, 0, -sin], up: [sin * rise, run, cos * rise], forward, eye };
  }

  /** Gives what finds a point's pixel and depth. A depth that is not above zero is behind the camera.
   * @param {number} width @param {number} height */
  projector(width, height) {
    const { right, up, forward, eye } = this.basis();
    /** @param {ArrayLike<number>} points @param {number} first @returns {Point} */
    return (points, first = 0) => {
      const [x, y, z] = [points[first] - eye[0], points[first + 1] - eye[1], points[first + 2] - eye[2]];
      const along = (/** @type {Point} */ axis) => x * axis[0] + y * axis[1] + z * axis[2];
      const scale = (FOCAL_LENGTH * height) / 2 / along(forward);
      return [width / 2 + along(right) * scale, height / 2 - along(up) * scale, along(forward)];
    };
  }

  /** Each in heights of the view. @param {number} x @param {number} y */
  orbit(x, y) {
    this.yaw += 3 * x;
    this.pitch = clamp(this.pitch + 3 * y, -1.57, 1.57);
  }

  /** Slides along the ground, or in a view from the side up and down. @param {number} x @param {number} y */
  pan(x, y) {
    const [{ right, up }, scale] = [this.basis(), (2 * this.distance) / FOCAL_LENGTH];
    const rise = Math.sin(this.pitch);
    /** @type {Point} */
    const ahead = rise > 0.3 ? [Math.sin(this.yaw) / rise, 0, Math.cos(this.yaw) / rise] : up;
    this.target = moved(moved(this.target, right, -x * scale), ahead, y * scale);
  }

  /** @param {number} factor */
  zoom(factor) {
    this.distance = clamp(this.distance * factor, 0.5, 1e6);
  }

  /** Looks at all the points that are finite. Returns whether there were any.
   * @param {Float32Array[]} lists Three numbers for each point. @param {number} aspect */
  frame(lists, aspect) {
    const [low, high] = [Infinity, -Infinity].map((bound) => [bound, bound, bound]);
    for (const list of lists) {
      list.forEach((value, index) => {
        if (!Number.isFinite(value)) return;
        low[index % 3] = Math.min(low[index % 3], value);
        high[index % 3] = Math.max(high[index % 3], value);
      });
    }
    const size = Math.hypot(...high.map((value, axis) => value - low[axis]));
    if (!Number.isFinite(size)) return false;
    this.target = [(low[0] + high[0]) / 2, (low[1] + high[1]) / 2, (low[2] + high[2]) / 2];
    this.distance = clamp((0.47 * size * FOCAL_LENGTH) / Math.min(aspect, 1), 12, 1e6);
    // What is near looks larger, and needs more of the view.
    this.pan(0, -0.06);
    return true;
  }

  toString() {
    return [...this.target, this.yaw, this.pitch, this.distance].map((value) => Number(value.toFixed(2))).join(",");
  }

  /** Takes what `toString` gave. Returns whether it was that. @param {string | null} text */
  read(text) {
    const values = text?.split(",").map(Number) ?? [];
    if (values.length !== 6 || !values.every(Number.isFinite)) return false;
    [this.target[0], this.target[1], this.target[2], this.yaw, this.pitch, this.distance] = values;
    this.zoom(1);
    return true;
  }
}
