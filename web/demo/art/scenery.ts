// Backdrops and large props, painted from boxes and ovals.

import { DOOR_X, FLOOR, HEIGHT, WIDTH } from '../game/rooms.js';
import { type Brush, paint } from './brush.js';

const INK = '#1b1528';
const STONE = ['#7b82a3', '#6f7698', '#868dac', '#697091'];
const CRYPT_STONE = ['#625c88', '#59537f', '#6b6592', '#534d78'];

function bricks({ box, random }: Brush, colors: string[], left: number, top: number, width: number, height: number) {
  box('#35324f', left, top, width, height);
  for (let y = 0; y < height; y += 6) {
    for (let x = y % 12 ? -6 : 0; x < width; x += 12) {
      const from = Math.max(x, 0);
      const length = Math.min(x + 11, width) - from;
      box(random.pick(colors), left + from, top + y, length, Math.min(5, height - y));
      box('#ffffff22', left + from, top + y, length, 1);
    }
  }
}

/** The north wall, with an arch whose steps run through `steps` from the floor inwards. */
function wall(brush: Brush, colors: string[], top: number, steps: string[]) {
  const { box, oval } = brush;
  const foot = FLOOR.y - 4;
  bricks(brush, colors, 0, top, WIDTH, foot - top);
  box('#a3a9c4', 0, top - 3, WIDTH, 3);
  box('#00000055', 0, top, WIDTH, 2);
  box('#00000044', 0, foot, WIDTH, 3);
  box('#00000022', 0, foot, WIDTH, 6);
  for (const [color, radius] of [
    [INK, 17],
    ['#a9afc9', 16],
    ['#757b9d', 13],
    [steps.at(-1) ?? INK, 11],
  ] as const) {
    oval(color, DOOR_X, foot - 19, radius, radius);
    box(color, DOOR_X - radius, foot - 19, radius * 2, 19);
  }
  for (const y of [5, 11, 17]) for (const side of [-16, 13]) box('#5a5f82', DOOR_X + side, foot - y, 3, 1);
  box('#d3d8ea', DOOR_X - 2, foot - 37, 4, 7);
  for (const [i, color] of steps.entries()) {
    box(color, DOOR_X - 11, foot - i * 4, 22, 4);
    box('#ffffff18', DOOR_X - 11, foot - i * 4, 22, 1);
  }
}

function foliage({ box, oval, random }: Brush, x: number, y: number, radius: number) {
  oval('#14302e', x, y, radius + 1, radius - 1);
  oval('#235c45', x, y, radius, radius - 2);
  oval('#33804e', x - 1, y - 2, radius - 2, radius - 4);
  oval('#55a558', x - 3, y - 4, radius >> 1, radius >> 2);
  for (let i = 0; i < radius; i++) {
    const spread = radius >> 1;
    box(
      random.pick(['#74c066', '#235c45']),
      x + random.between(-spread - 2, spread),
      y + random.between(-spread, spread),
      2,
    );
  }
}

function yard(brush: Brush) {
  const { box, oval, random } = brush;
  const anywhere = () => [random.between(0, WIDTH), random.between(FLOOR.y, HEIGHT)] as const;
  box('#4f9655', 0, 0, WIDTH, HEIGHT);
  for (let i = 0; i < 70; i++)
    oval(random.pick(['#488d52', '#579e58']), ...anywhere(), random.between(8, 22), random.between(3, 7));
  for (let i = 0; i < 240; i++) {
    const [x, y] = anywhere();
    const color = random.pick(['#3b7a4b', '#6db561']);
    box(color, x, y, 1, 2);
    box(color, x + 2, y - 1, 1, 3);
  }
  for (let i = 0; i < 46; i++) {
    const [x, y] = anywhere();
    const color = random.pick(['#fff3d6', '#ffb3c9', '#bcd4ff']);
    box(color, x - 1, y, 3, 1);
    box(color, x, y - 1, 1, 3);
    box('#ffd45e', x, y);
  }

  const path: [number, number][] = [];
  for (let y = 50; y < 116; y += 3) path.push([DOOR_X + Math.sin(y / 13) * 3, y]);
  for (let x = 62; x < 250; x += 4) path.push([x, 116 - ((x - DOOR_X) / 22) ** 2]);
  for (const [color, grow] of [
    ['#7d7a4c', 2],
    ['#b3946a', 0],
  ] as const) {
    for (const [x, y] of path) oval(color, x, y, 10 + grow + random.between(0, 2), 7 + grow);
    oval(color, 68, 88, 36 + grow, 15 + grow);
    oval(color, 248, 90, 24 + grow, 13 + grow);
  }
  for (const [x, y] of path) {
    const [left, top] = [x + random.between(-8, 5), y + random.between(-5, 4)];
    box('#94785a', left, top + 1, 4, 2);
    box(random.pick(['#cdb48a', '#a58862']), left, top, 4, 2);
  }
  for (let angle = 0; angle < 6.2; angle += Math.PI / 7) {
    oval('#565c80', 248 + Math.cos(angle) * 20, 90 + Math.sin(angle) * 10, 3, 2);
    oval('#a3a9c4', 248 + Math.cos(angle) * 20, 89 + Math.sin(angle) * 10, 3, 2);
  }

  oval('#3b7a4b', 62, 158, 31, 15);
  oval('#6b5a48', 62, 157, 28, 13);
  oval('#2f63a8', 62, 158, 27, 12);
  oval('#4a90cf', 62, 160, 24, 9);
  for (let i = 0; i < 9; i++) box('#a5dcf5', random.between(44, 74), random.between(153, 165), random.between(2, 6));
  for (const [x, y] of [
    [49, 158],
    [73, 162],
  ] as const)
    oval('#62c24a', x, y, 4, 2);
  box('#ffb3c9', 72, 160, 2, 2);

  box('#14302e', 0, 0, WIDTH, 22);
  for (let x = 0; x < WIDTH + 10; x += 17) foliage(brush, x, random.between(4, 12), random.between(11, 14));
  wall(brush, STONE, 24, ['#8a90b0', '#5d6287', '#3c3d5f', '#272540', '#120f20']);
  for (const start of [22, 104, 118, 204, 281]) {
    for (let x = start; x < start + 12; x += 2)
      box(random.pick(['#33804e', '#55a558', '#235c45']), x, 21, 2, random.between(4, 19));
  }
  for (let y = 46; y < HEIGHT; y += 13) for (const x of [0, WIDTH]) foliage(brush, x + random.between(-3, 3), y, 12);
  for (let x = 0; x < WIDTH + 10; x += 15) foliage(brush, x, HEIGHT + random.between(0, 4), 12);
}

function crypt(brush: Brush) {
  const { box, oval, random } = brush;
  box('#37344f', 0, 0, WIDTH, HEIGHT);
  for (let y = 48; y < HEIGHT; y += 12) {
    for (let x = y % 24 ? -8 : 0; x < WIDTH; x += 16) {
      box(random.pick(['#5b5a7d', '#565578', '#616083', '#515073']), x, y, 15, 11);
      box('#ffffff14', x, y, 15, 1);
      if (random.frac() < 0.2)
        for (let i = 0; i < 5; i++) box('#37344f', x + 4 + i + random.between(0, 1), y + i, 1, 2);
      if (random.frac() < 0.12) oval('#4c7a62', x + 14, y + 11, random.between(3, 5), 2);
    }
  }
  box('#d9a441', DOOR_X - 13, 50, 26, 62);
  box('#8f2c48', DOOR_X - 12, 50, 24, 61);
  box('#ad3a52', DOOR_X - 9, 50, 18, 58);
  for (let y = 60; y < 106; y += 12) oval('#d9a441', DOOR_X, y, 2, 2);
  for (const [color, radius] of [
    ['#2a2442', 30],
    ['#9a6be0', 28],
    ['#2a2442', 26],
    ['#5d3fa0', 18],
    ['#31205c', 16],
    ['#120b26', 10],
  ] as const) {
    oval(color, DOOR_X, 148, radius, radius >> 1);
  }
  for (let angle = 0; angle < 6.2; angle += Math.PI / 6)
    box('#dcb8ff', DOOR_X - 1 + Math.cos(angle) * 22, 147 + Math.sin(angle) * 11, 2, 2);
  for (const [x, y] of [
    [52, 128],
    [212, 168],
    [118, 72],
    [272, 122],
    [96, 172],
  ] as const) {
    box('#d8d3c4', x, y, 5, 4);
    box('#d8d3c4', x + 1, y + 4, 3, 1);
    for (const eye of [1, 3]) box(INK, x + eye, y + 2);
    box('#b3ad9f', x + 7, y + 4, 6, 1);
  }

  box('#171327', 0, 0, WIDTH, 12);
  wall(brush, CRYPT_STONE, 12, ['#7b82a3', '#8f9bb5', '#a9bfc4', '#c5e0d0', '#e6f7dc']);
  for (const x of [84, 224]) {
    box('#d9a441', x - 2, 17, 16, 2);
    box('#8f2c48', x, 19, 12, 18);
    for (let i = 0; i < 5; i++) box('#8f2c48', x + i + 1, 37 + i, 10 - i * 2, 1);
    oval('#d9a441', x + 6, 28, 3, 4);
  }
  for (const x of [0, WIDTH - 10]) {
    box('#171327', x, 0, 10, HEIGHT);
    box('#7d7aa3', x ? x : 8, 9, 2, HEIGHT);
  }
  box('#171327', 0, HEIGHT - 7, WIDTH, 7);
  box('#7d7aa3', 8, HEIGHT - 8, WIDTH - 16, 2);
}

function forge(brush: Brush) {
  const { box, oval } = brush;
  box(INK, 10, 0, 18, 22);
  bricks(brush, STONE, 11, 3, 16, 19);
  box('#b4bad2', 11, 1, 16, 2);
  box(INK, 0, 19, 38, 29);
  bricks(brush, ['#b0674f', '#9c5847', '#bd7557'], 1, 23, 36, 24);
  box('#b4bad2', 1, 20, 36, 3);
  for (const [color, radius] of [
    [INK, 10],
    ['#8a2a20', 8],
    ['#e8552c', 6],
  ] as const) {
    oval(color, 19, 37, radius, radius);
    box(color, 19 - radius, 37, radius * 2, 10);
  }
  box('#ffdd66', 12, 44, 14, 2);
  box('#8794b3', 8, 46, 22, 1);
  // The anvil, on its stump.
  box(INK, 42, 38, 12, 10);
  box('#74432b', 43, 42, 10, 5);
  box(INK, 39, 32, 18, 6);
  box('#8794b3', 42, 33, 14, 4);
  box('#e3e9f5', 40, 33, 16, 2);
  box('#525b82', 45, 37, 6, 3);
  box('#8794b3', 43, 40, 10, 2);
}

function stone({ box }: Brush) {
  const halfWidth = (y: number) => Math.min(3 + y, 6 + (y >> 3));
  for (let y = 0; y < 32; y++) box(INK, 11 - halfWidth(y) - 1, y, halfWidth(y) * 2 + 2, 2);
  for (let y = 1; y < 32; y++) {
    const half = halfWidth(y);
    box('#66739c', 11 - half, y, half * 2);
    box('#9fadd0', 11 - half, y, 2);
    box('#454c75', 8 + half, y, 3);
  }
  for (const [x, y, w, h] of [
    [10, 7, 1, 18],
    [11, 8, 1, 2],
    [12, 10, 1, 2],
    [13, 12, 1, 1],
    [12, 13, 1, 1],
    [11, 14, 1, 2],
    [9, 17, 1, 1],
    [8, 18, 1, 1],
    [7, 19, 1, 1],
    [8, 20, 1, 2],
    [9, 22, 1, 2],
  ] as const) {
    box('#8ff7ea55', x - 1, y, w + 2, h);
    box('#c9fff8', x, y, w, h);
  }
  box('#55a558', 2, 29, 6, 3);
  box('#33804e', 14, 30, 6, 2);
}

function tree(brush: Brush) {
  brush.box(INK, 18, 28, 8, 18);
  brush.box('#74432b', 19, 28, 6, 17);
  brush.box('#9a6238', 19, 28, 2, 17);
  for (const [x, y, radius] of [
    [12, 24, 11],
    [32, 24, 11],
    [22, 13, 14],
    [22, 26, 10],
  ] as const)
    foliage(brush, x, y, radius);
}

function pillar({ box }: Brush) {
  box(INK, 1, 0, 12, 32);
  box('#7d7aa3', 2, 4, 10, 26);
  box('#a3a1c4', 3, 4, 2, 26);
  box('#57537d', 9, 4, 3, 26);
  for (const y of [0, 27]) {
    box(INK, 0, y, 14, 6);
    box('#8f8cb3', 1, y + 1, 12, 4);
    box('#bdbbd9', 1, y + 1, 12, 1);
  }
}

function torch({ box }: Brush) {
  box(INK, 0, 0, 7, 4);
  box(INK, 2, 3, 3, 7);
  box('#dd9a2b', 1, 1, 5, 2);
  box('#b9763f', 3, 3, 1, 6);
}

function slash({ box }: Brush) {
  for (let angle = -1.25; angle < 1.25; angle += 0.02) {
    for (let depth = 0; depth < Math.cos(angle * 1.2) * 4; depth++) {
      box(
        depth < 1 ? '#ffffff' : '#bfe6ff66',
        22 + Math.cos(angle) * (20 - depth),
        22 + Math.sin(angle) * (20 - depth),
      );
    }
  }
}

export const drawScenery = () => ({
  yard: paint(WIDTH, HEIGHT, yard),
  crypt: paint(WIDTH, HEIGHT, crypt),
  forge: paint(58, 48, forge),
  stone: paint(22, 33, stone),
  tree: paint(44, 46, tree),
  pillar: paint(14, 33, pillar),
  torch: paint(7, 10, torch),
  slash: paint(44, 44, slash),
});
