// Triangles of three shapes of size one, as x, y, z and the normal for each corner.

function surface(columns, rows, corner) {
  const values = [];
  for (let i = 0; i < columns; i++) {
    for (let j = 0; j < rows; j++) {
      for (const [di, dj] of [[0, 0], [1, 0], [1, 1], [0, 0], [1, 1], [0, 1]]) {
        values.push(...corner((i + di) / columns, (j + dj) / rows));
      }
    }
  }
  return values;
}

const around = (turns) => [Math.cos(2 * Math.PI * turns), Math.sin(2 * Math.PI * turns)];
const rolled = (vector, axis) => vector.map((_, i) => vector[(i + axis) % 3]);

const box = [0, 1, 2].flatMap((axis) =>
  [-1, 1].flatMap((side) =>
    surface(1, 1, (u, v) => [...rolled([side / 2, u - 0.5, v - 0.5], axis), ...rolled([side, 0, 0], axis)]),
  ),
);

const ball = surface(40, 24, (u, v) => {
  const [[x, z], [y, radius]] = [around(u), around(v / 2)];
  const normal = [x * radius, y, z * radius];
  return [...normal.map((value) => value / 2), ...normal];
});

const rod = [
  ...surface(32, 1, (u, v) => {
    const [x, z] = around(u);
    return [x / 2, v - 0.5, z / 2, x, 0, z];
  }),
  ...[-1, 1].flatMap((side) =>
    surface(32, 1, (u, v) => {
      const [x, z] = around(u);
      return [(x * v) / 2, side / 2, (z * v) / 2, 0, side, 0];
    }),
  ),
];

const sheet = surface(1, 1, (u, v) => [u - 0.5, v - 0.5, 0, 0, 0, 1]);

export const SHAPES = { box, ball, rod, sheet };
