// Vectors as arrays, and 4x4 matrices in WebGL's column order.

export const add = (a, b) => a.map((value, i) => value + b[i]);
export const scale = (a, factor) => a.map((value) => value * factor);
export const subtract = (a, b) => add(a, scale(b, -1));
export const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
export const unit = (a) => scale(a, 1 / (Math.hypot(...a) || 1));
export const mix = (a, b, share) => a.map((value, i) => value + (b[i] - value) * share);

export const at = (position) => new DOMMatrix().translate(...position);
export const matrixOf = (values) => DOMMatrix.fromFloat32Array(Float32Array.from(values));

export function perspective(focal, aspect, near = 0.05, far = 40) {
  const depth = near - far;
  return matrixOf([focal / aspect, 0, 0, 0, 0, focal, 0, 0, 0, 0, (far + near) / depth, -1, 0, 0, (2 * far * near) / depth, 0]);
}

/** The ray from a pose, through a direction in the pose's own frame. */
export function rayOf(pose, [x, y, z] = [0, 0, -1]) {
  const along = pose.transformPoint({ x, y, z, w: 0 });
  return { origin: [pose.m41, pose.m42, pose.m43], direction: unit([along.x, along.y, along.z]) };
}
