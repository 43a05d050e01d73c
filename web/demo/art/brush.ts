import Phaser from 'phaser';

/** Draws whole pixels only: the canvas's own curves would blur at this size. */
export interface Brush {
  box(color: string, x: number, y: number, width?: number, height?: number): void;
  oval(color: string, x: number, y: number, radiusX: number, radiusY?: number): void;
  /** Seeded, so that a picture is the same at every launch. */
  random: Phaser.Math.RandomDataGenerator;
}

export function paint(width: number, height: number, draw: (brush: Brush) => void): HTMLCanvasElement {
  const canvas = Object.assign(document.createElement('canvas'), { width, height });
  const context = canvas.getContext('2d') as CanvasRenderingContext2D;
  const box: Brush['box'] = (color, x, y, w = 1, h = 1) => {
    context.fillStyle = color;
    context.fillRect(Math.round(x), Math.round(y), w, h);
  };
  const oval: Brush['oval'] = (color, x, y, radiusX, radiusY = radiusX) => {
    for (let row = -radiusY; row < radiusY; row++) {
      const half = Math.round(radiusX * Math.sqrt(1 - ((row + 0.5) / radiusY) ** 2));
      box(color, x - half, y + row, half * 2, 1);
    }
  };
  draw({ box, oval, random: new Phaser.Math.RandomDataGenerator([`${width}x${height}`]) });
  return canvas;
}
