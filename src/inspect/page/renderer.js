// Draws triangles, lines and points with WebGL 2.

import { FOCAL_LENGTH } from "./camera.js";

/**
 * @import { Camera } from "./camera.js"
 * @typedef {{ color?: number[], lift?: number, radius?: number, least?: number, lit?: boolean, through?: boolean }} Style
 * `lift` draws it as if it were that much nearer. A point has a `radius`, and is at `least` so many pixels wide.
 */

const VERTEX = `#version 300 es
layout(location = 0) in vec3 position;
layout(location = 1) in vec4 tint;
uniform mat3 basis;
uniform vec3 eye;
uniform vec4 lens;
uniform vec3 size;
out vec3 offset;
out vec4 own;
void main() {
  offset = position - eye;
  own = tint.wzyx;
  vec3 seen = offset * basis;
  float near = lens.z, lifted = max(seen.z * (size.z > 0.0 ? 0.998 : 1.0) - size.z, min(seen.z, near * 1.01));
  gl_Position = vec4(seen.xy * lens.xy, seen.z * (0.999999 - 2.0 * near / lifted), seen.z);
  gl_PointSize = clamp(size.x * lens.w / seen.z, size.y, 64.0);
}`;

const FRAGMENT = `#version 300 es
precision highp float;
uniform vec4 color;
uniform int shading;
in vec3 offset;
in vec4 own;
out vec4 pixel;
void main() {
  pixel = color * own;
  if (shading == 1) {
    vec3 normal = normalize(cross(dFdx(offset), dFdy(offset)));
    normal = faceforward(normal, offset, normal);
    pixel.rgb *= 0.72 + 0.38 * dot(normal, normalize(vec3(-0.45, 0.75, -0.3)));
  } else if (shading == 2) {
    vec2 from = gl_PointCoord * 2.0 - 1.0;
    float reach = length(from);
    if (reach > 1.0) discard;
    pixel.rgb *= (1.12 - 0.22 * length(from + 0.35)) * (1.0 - 0.45 * smoothstep(0.7, 1.0, reach));
  }
}`;

/** The words of a line of the JSON interface: two points and a colour. */
const LINE_WORDS = 7;

/** Vertices on the graphics card. */
export class Batch {
  count = 0;

  /** @param {WebGL2RenderingContext} gl @param {"TRIANGLES" | "LINES" | "POINTS"} mode */
  constructor(gl, mode) {
    this.gl = gl;
    this.mode = mode;
    this.buffer = gl.createBuffer();
  }

  /** @param {ArrayBuffer} data Three floats for each point or corner, or lines as the JSON interface has them. */
  fill(data) {
    let words = new Uint32Array(data);
    if (this.mode === "LINES") {
      const lines = words;
      words = new Uint32Array((lines.length / LINE_WORDS) * 8);
      for (let from = 0, to = 0; from < lines.length; from += LINE_WORDS, to += 8) {
        for (let axis = 0; axis < 3; axis++) {
          words[to + axis] = lines[from + axis];
          words[to + 4 + axis] = lines[from + 3 + axis];
        }
        words[to + 3] = words[to + 7] = lines[from + 6];
      }
    }
    this.count = words.length / (this.mode === "LINES" ? 4 : 3);
    this.gl.bindBuffer(this.gl.ARRAY_BUFFER, this.buffer);
    this.gl.bufferData(this.gl.ARRAY_BUFFER, words, this.gl.DYNAMIC_DRAW);
  }
}

/** Lines in the form that `Batch.fill` takes. @param {number[][]} lines Two points each. @param {(line: number[]) => number} colorOf */
export function packLines(lines, colorOf) {
  const floats = new Float32Array(lines.flatMap((line) => [...line, 0]));
  const words = new Uint32Array(floats.buffer);
  lines.forEach((line, index) => {
    words[index * LINE_WORDS + 6] = colorOf(line);
  });
  return floats.buffer;
}

export class Renderer {
  /** @type {Map<string, Batch>} */
  batches = new Map();

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    const program = gl.createProgram();
    for (const [kind, source] of /** @type {const} */ ([
      [gl.VERTEX_SHADER, VERTEX],
      [gl.FRAGMENT_SHADER, FRAGMENT],
    ])) {
      const shader = /** @type {WebGLShader} */ (gl.createShader(kind));
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    gl.useProgram(program);
    gl.enable(gl.BLEND);
    gl.enable(gl.DEPTH_TEST);
    gl.blendFuncSeparate(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA, gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    gl.enableVertexAttribArray(0);
    this.gl = gl;
    const names = ["basis", "eye", "lens", "size", "color", "shading"];
    this.uniforms = Object.fromEntries(names.map((name) => [name, gl.getUniformLocation(program, name)]));
  }

  /** @param {string} name @param {Batch["mode"]} mode @param {ArrayBuffer} data */
  fill(name, mode, data) {
    const batch = this.batches.get(name) ?? new Batch(this.gl, mode);
    this.batches.set(name, batch);
    batch.fill(data);
  }

  /** @param {Camera} camera */
  begin(camera) {
    const { gl, uniforms } = this;
    const [{ right, up, forward, eye }, { width, height }] = [camera.basis(), gl.canvas];
    gl.viewport(0, 0, width, height);
    gl.depthMask(true);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.uniformMatrix3fv(uniforms.basis, false, [...right, ...up, ...forward]);
    gl.uniform3fv(uniforms.eye, eye);
    gl.uniform4f(
      uniforms.lens,
      (FOCAL_LENGTH * height) / width,
      FOCAL_LENGTH,
      camera.distance / 100,
      FOCAL_LENGTH * height,
    );
  }

  /** @param {string} name @param {Style} style */
  draw(name, { color = [1, 1, 1, 1], lift = 0, radius = 0, least = 1, lit = false, through = false }) {
    const [{ gl, uniforms }, batch] = [this, this.batches.get(name)];
    if (!batch?.count) return;
    const hasColors = batch.mode === "LINES";
    gl.bindBuffer(gl.ARRAY_BUFFER, batch.buffer);
    gl.vertexAttribPointer(0, 3, gl.FLOAT, false, hasColors ? 16 : 12, 0);
    if (hasColors) {
      gl.enableVertexAttribArray(1);
      gl.vertexAttribPointer(1, 4, gl.UNSIGNED_BYTE, true, 16, 12);
    } else {
      gl.disableVertexAttribArray(1);
      gl.vertexAttrib4f(1, 1, 1, 1, 1);
    }
    gl.uniform4fv(uniforms.color, color);
    gl.uniform3f(uniforms.size, radius, least * devicePixelRatio, lift);
    gl.uniform1i(uniforms.shading, batch.mode === "POINTS" ? 2 : Number(lit));
    gl.depthFunc(through ? gl.ALWAYS : gl.LEQUAL);
    gl.depthMask(!hasColors && color[3] === 1);
    gl.drawArrays(gl[batch.mode], 0, batch.count);
  }
}
