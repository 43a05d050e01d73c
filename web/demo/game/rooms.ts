import type { Stack } from 'savestone';

export const WIDTH = 320;
export const HEIGHT = 192;
/** Where feet may go. */
export const FLOOR = { x: 12, y: 52, width: 296, height: 130 };
/** Each room has one door, in its north wall. */
export const DOOR_X = 160;

export type RoomId = 'yard' | 'crypt';
export type EnemyKind = 'slime' | 'bat';
type Point = [x: number, y: number];

export interface Room {
  title: string;
  leadsTo: RoomId;
  /** The light where no lamp reaches. */
  ambient: string;
  /** Fireflies or dust. */
  motes: number;
  lamps: [...Point, radius: number, color: string][];
  flames: Point[];
  props: [texture: string, ...Point][];
  /** The middle and size of whatever blocks the way. */
  solids: [...Point, width: number, height: number][];
  stations: [name: 'forge' | 'stone', ...Point][];
  chests: [...Point, contents: Stack[]][];
  pots: Point[];
  coins: Point[];
  nest: { at: Point; kinds: EnemyKind[]; most: number; everySeconds: number; sight: number };
}

export const rooms: Record<RoomId, Room> = {
  yard: {
    title: 'Forge Yard',
    leadsTo: 'crypt',
    ambient: '#a5a0cc',
    motes: 0xeaff9a,
    lamps: [
      [60, 78, 78, '#ff8f2e'],
      [248, 74, 62, '#2fd6c8'],
      [132, 36, 42, '#e08a30'],
      [188, 36, 42, '#e08a30'],
    ],
    flames: [
      [57, 82],
      [63, 82],
      [132, 35],
      [188, 35],
    ],
    props: [
      ['forge', 70, 84],
      ['stone', 248, 91],
      ['tree', 292, 80],
      ['tree', 26, 138],
      ['tree', 296, 172],
      ['torch', 132, 43],
      ['torch', 188, 43],
    ],
    solids: [
      [70, 68, 56, 30],
      [248, 87, 16, 8],
      [292, 77, 8, 6],
      [26, 135, 8, 6],
      [296, 169, 8, 6],
      [62, 158, 50, 20],
    ],
    stations: [
      ['forge', 66, 93],
      ['stone', 248, 97],
    ],
    chests: [
      [
        206,
        72,
        [
          { item: 'ore', count: 2 },
          { item: 'antidote', count: 1 },
        ],
      ],
    ],
    pots: [
      [110, 62],
      [121, 66],
      [24, 66],
    ],
    coins: [
      [134, 116],
      [120, 114],
      [106, 111],
      [160, 86],
      [160, 72],
    ],
    nest: { at: [244, 154], kinds: ['slime'], most: 2, everySeconds: 5, sight: 52 },
  },
  crypt: {
    title: 'The Crypt',
    leadsTo: 'yard',
    ambient: '#736ba6',
    motes: 0xd5b0ff,
    lamps: [
      [160, 146, 74, '#9a4dff'],
      [160, 38, 48, '#8fb8a0'],
      [48, 34, 66, '#ff9433'],
      [272, 34, 66, '#ff9433'],
      [88, 96, 62, '#f08a30'],
      [232, 96, 62, '#f08a30'],
    ],
    flames: [
      [48, 33],
      [272, 33],
      [88, 90],
      [232, 90],
    ],
    props: [
      ['pillar', 88, 121],
      ['pillar', 232, 121],
      ['torch', 48, 41],
      ['torch', 272, 41],
    ],
    solids: [
      [88, 117, 12, 8],
      [232, 117, 12, 8],
    ],
    stations: [],
    chests: [
      [48, 70, [{ item: 'ore', count: 3 }]],
      [
        272,
        70,
        [
          { item: 'potion', count: 2 },
          { item: 'ward', count: 1 },
        ],
      ],
    ],
    pots: [
      [24, 172],
      [36, 177],
      [296, 172],
      [284, 177],
    ],
    coins: [
      [60, 152],
      [72, 158],
      [248, 158],
      [260, 152],
    ],
    nest: { at: [160, 150], kinds: ['slime', 'bat'], most: 4, everySeconds: 2, sight: 120 },
  },
};
