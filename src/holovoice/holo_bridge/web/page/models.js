// The five holograms. Each part is a shape, a matrix, and how bright it is.

import { at } from "./space.js";

const part = (shape, position, size, shade = 1, tilt = [0, 0, 0]) => ({
  shape,
  matrix: at(position).rotate(...tilt).scale(...size),
  shade,
});
const range = (count) => [...Array(count).keys()];

const engine = [
  part("box", [0, -0.05, 0], [0.36, 0.15, 0.17], 0.7),
  part("rod", [0, -0.06, 0], [0.04, 0.52, 0.04], 1.3, [0, 0, 90]),
  part("rod", [0.22, -0.06, 0], [0.22, 0.03, 0.22], 1, [0, 0, 90]),
  ...range(6).flatMap((i) => {
    const [x, side] = [0.115 * ((i % 3) - 1), i < 3 ? 1 : -1];
    const along = (reach) => [x, 0.87 * reach - 0.02, 0.5 * reach * side + 0.02 * side];
    const fins = range(3).map((j) => part("rod", along(0.085 + 0.03 * j), [0.1, 0.012, 0.1], 1.2, [30 * side, 0, 0]));
    return [part("rod", along(0.08), [0.07, 0.16, 0.07], 0.85, [30 * side, 0, 0]), ...fins];
  }),
];

const menu = [
  part("box", [0, 0, 0], [0.36, 0.42, 0.012], 0.4),
  part("box", [0, 0.17, 0.01], [0.36, 0.08, 0.012], 1),
  ...[0.19, 0.14, 0.17].flatMap((width, i) => [
    part("ball", [-0.12, 0.06 - 0.1 * i, 0.02], [0.05, 0.05, 0.03], 1.3),
    part("box", [width / 2 - 0.065, 0.06 - 0.1 * i, 0.015], [width, 0.026, 0.012], 1.1),
  ]),
];

const map = [
  part("box", [0, -0.1, 0], [0.46, 0.016, 0.46], 0.55),
  ...range(25).map((i) => {
    const [x, z] = [(i % 5) - 2, Math.floor(i / 5) - 2];
    const height = 0.02 + 0.26 * Math.exp(-(x * x + z * z) / 4) * (0.65 + 0.35 * Math.sin(7 * i));
    return part("box", [0.086 * x, height / 2 - 0.09, 0.086 * z], [0.06, height, 0.06], 0.75 + 2 * height);
  }),
];

export const MODELS = [
  { id: "menu", parts: menu, position: [-0.62, 1.62, -2.5], turn: 12, color: [0.55, 0.55, 1] },
  { id: "3D map", parts: map, position: [0.62, 1.56, -2.5], turn: 35, color: [0.3, 0.9, 0.72] },
  { id: "cube", parts: [part("box", [0, 0, 0], [0.27, 0.27, 0.27])], position: [-0.8, 0.98, -1.9], turn: 55, color: [0.3, 0.8, 1] },
  { id: "engine", parts: engine, position: [0, 1, -1.8], turn: -28, color: [1, 0.68, 0.36] },
  { id: "sphere", parts: [part("ball", [0, 0, 0], [0.34, 0.34, 0.34])], position: [0.8, 0.98, -1.9], turn: 0, color: [0.85, 0.5, 1] },
];
