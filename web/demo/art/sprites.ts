// Small sprites as rows of letters, one letter a pixel. Each gains a dark outline when it is drawn.

import { paint } from './brush.js';

const palette: Record<string, string> = {
  k: '#1b1528',
  w: '#ffffff',
  s: '#f8cfa4',
  S: '#d9976c',
  r: '#ee4f58',
  R: '#a32d48',
  m: '#d5deec',
  M: '#8794b3',
  n: '#525b82',
  b: '#58a0f0',
  B: '#3862b0',
  y: '#ffdd66',
  Y: '#dd9a2b',
  o: '#ff8a3c',
  t: '#b9763f',
  T: '#74432b',
  g: '#b4f266',
  G: '#62c24a',
  h: '#2f8548',
  p: '#c58cf7',
  P: '#7d50bd',
  c: '#8ff7ea',
};

const knight = `
  ...rrr........
  ..rRrrmmmm....
  ..R..mwwmmm...
  ....Mmwmmmmm..
  ....MMMMMMMM.w
  ....MSsksskM.w
  ....MSsksskM.m
  .....Ssssss..m
  ...rrrrrrrrr.m
  ..rRBbbbbbb.yy
  ..RsBbbybbbbss
  ....TTTyTTT..T
  ....Bbbbbbb...`;

const chestBase = `
  YYYYYYYYYYYYYY
  YtttttyytttttY
  YtttttYYtttttY
  YTTTTTTTTTTTTY
  YttttttttttttY
  YYTTTTTTTTTTYY`;

const flask = (light: string, dark: string) =>
  `...tt... ...mm... ...mm... ..m11m.. .1w1111. .1w1112. .111122. ..2222..`
    .replaceAll('1', light)
    .replaceAll('2', dark);

const sprites = {
  hero0: `${knight} .....nn.nn.... .....TT.TT....`,
  hero1: `${knight} ....nn...nn... ....TT........`,
  hero2: `${knight} .....nnnn..... .......TT.....`,
  slime0: `
    ....gggg....
    ..ggggggGG..
    .ggwwgGGGGG.
    .ggwgGGGGGG.
    GggGGkGGGkGG
    GGGGGkGGGkGG
    hGGGGGGkGGGh
    hhGGGGGGGGhh
    .hhhhhhhhhh.`,
  slime1: `
    ....gggggg....
    ..ggwwggGGGG..
    .gggwgGGGGGGG.
    GggGGGkGGGkGGG
    GGGGGGkGGGkGGG
    hhGGGGGGkGGGhh
    .hhhhhhhhhhhh.`,
  bat0: `
    pp...........pp
    Ppp..p...p..ppP
    PPpp.ppppp.ppPP
    PPPPppypyppPPPP
    .P.PPpppppPP.P.
    .....PwPwP.....
    ......PPP......`,
  bat1: `
    ...............
    .....p...p.....
    .....ppppp.....
    ..ppppypypppp..
    .pPPPpppppPPPp.
    pPPP.PwPwP.PPPp
    pP....PPP....Pp`,
  chest0: `.YttttttttttY. yttttttttttttY yTTTTTTTTTTTTY YttttttttttttY YYYYYYyyYYYYYY ${chestBase}`,
  chest1: `
    ..YYYYyyYYYY..
    .YRRRRRRRRRRY.
    .YRrrrrrrrrRY.
    .YRrrrrrrrrRY.
    .YRRRRRRRRRRY.
    ..YYYYYYYYYY..
    .YkkkkkkkkkkY.
    YkkkkkkkkkkkkY
    YkkkkkkkkkkkkY
    YkkkkkkkkkkkkY ${chestBase}`,
  pot: '..SSSSS.. ..TkkkT.. ...ttT... .SSttttT. SsStttttT SyYyYyYYT SttttttTT .ttttTTT. ..TTTTT..',
  coin0: '.yyyy. ywyyyY ywyYyY yyyYyY yyyyyY .YYYY.',
  coin1: '..yy.. .ywyY. .ywyY. .yyyY. .yyyY. ..YY..',
  coin2: '..yY.. ..wY.. ..wY.. ..yY.. ..yY.. ..YY..',
  ore: '........ ...mM... ..mooM.. .mMoyMn. .MMMMon. MoyMMnnn MooMnonn .nnnnnn.',
  potion: flask('r', 'R'),
  antidote: flask('g', 'G'),
  ward: 'mmmmmmmm mbbccbBM mbbccbBM mccccccM mbbccBBM .mbccBM. ..mBBM.. ...MM...',
  blade: '......yy .....yoo ....yoo. .Y.yoo.. ..Yoo... ..tY.... .t..Y... Y.......',
  heart: '.rr..rr. rwrrrrrR rrrrrrrR rrrrrrRR .rrrrRR. ..rrRR.. ...RR...',
  flame0: '...o... ..oo... ..ooo.. .ooyoo. .oyyyo. ooywyoo .oywyo.',
  flame1: '....o.. ....o.. ..ooo.. .oyooo. ooyyyo. ooywyoo .oywyo.',
  flame2: '.o..... ...o... ..ooo.. ..oyoo. .ooyyoo ooywyoo .oywyo.',
};

export type SpriteName = keyof typeof sprites;

export const spriteNames = Object.keys(sprites) as SpriteName[];

export function drawSprite(name: SpriteName): HTMLCanvasElement {
  const rows = sprites[name].trim().split(/\s+/);
  const eachPixel = (draw: (x: number, y: number, color: string) => void) => {
    for (const [y, row] of rows.entries()) {
      for (const [x, letter] of [...row].entries()) if (palette[letter]) draw(x + 1, y + 1, palette[letter]);
    }
  };
  return paint((rows[0]?.length ?? 0) + 2, rows.length + 2, ({ box }) => {
    if (!name.startsWith('flame')) {
      eachPixel((x, y) => {
        box('#1b1528', x - 1, y, 3, 1);
        box('#1b1528', x, y - 1, 1, 3);
      });
    }
    eachPixel((x, y, color) => box(color, x, y));
  });
}
