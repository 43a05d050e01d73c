// Frame times, as the gaps between animation frames, with the frames in which a save was at work marked.

import type { Saves } from 'savestone';
import { element } from './elements.js';

const FRAMES = 400;
const HEIGHT = 96;
/** The top of the chart. Longer frames are cut off there, but count in the figures. */
const TOP_MS = 50;
const REDRAW_MS = 250;

interface Frame {
  ms: number;
  saving: boolean;
}

function draw(context: CanvasRenderingContext2D, frames: Frame[]): void {
  context.clearRect(0, 0, FRAMES * 2, HEIGHT);
  const column = (color: string, index: number, ms: number) => {
    context.fillStyle = color;
    context.fillRect((FRAMES - frames.length + index) * 2, HEIGHT, 2, (-HEIGHT * ms) / TOP_MS);
  };
  for (const [index, { ms, saving }] of frames.entries()) {
    if (saving) column('#ffcf5c55', index, TOP_MS);
    column(saving ? '#ffcf5c' : '#4d5f94', index, ms);
  }
  context.fillStyle = '#ffffff40';
  context.fillRect(0, Math.round(HEIGHT * (1 - 1000 / 60 / TOP_MS)), FRAMES * 2, 1);
}

function summarise(frames: Frame[]): [all: string, saving: string] {
  const sorted = (some: Frame[]) => some.map(({ ms }) => ms).sort((a, b) => a - b);
  const all = sorted(frames);
  const worstSaving = sorted(frames.filter(({ saving }) => saving)).at(-1);
  return [
    `Frames: median ${all[all.length >> 1]?.toFixed(1)} ms, worst ${all.at(-1)?.toFixed(1)} ms`,
    worstSaving === undefined ? 'No save in view' : `While saving: worst ${worstSaving.toFixed(1)} ms`,
  ];
}

export function frameChart(saves: Saves, signal: AbortSignal): HTMLElement {
  const canvas = Object.assign(element('canvas', ''), {
    width: FRAMES * 2,
    height: HEIGHT,
    role: 'img',
    ariaLabel: 'Recent frame times',
  });
  const context = canvas.getContext('2d') as CanvasRenderingContext2D;
  const [all, whileSaving] = [element('span', '', 'Frames'), element('span', 'saving')];
  const frames: Frame[] = [];
  let previous: number | undefined;
  let drawnAt = 0;
  let underWay = false;
  let heard = false;

  const stops = [
    saves.on('progress', ({ operation }) => {
      if (operation === 'save') underWay = true;
    }),
    saves.on('save', () => {
      underWay = false;
      heard = true;
    }),
    () => cancelAnimationFrame(request),
  ];
  for (const stop of stops) signal.addEventListener('abort', stop);
  // A hidden tab gets no frames, and that gap is not a slow one.
  document.addEventListener(
    'visibilitychange',
    () => {
      previous = undefined;
    },
    { signal },
  );

  let request = requestAnimationFrame(function onFrame() {
    request = requestAnimationFrame(onFrame);
    // The callback's own timestamp is when the frame was due, which would blame a long task on the frame after it.
    const now = performance.now();
    if (previous !== undefined) frames.push({ ms: now - previous, saving: underWay || heard });
    if (frames.length > FRAMES) frames.shift();
    previous = now;
    heard = false;
    if (now - drawnAt < REDRAW_MS || !frames.length) return;
    drawnAt = now;
    draw(context, frames);
    [all.textContent, whileSaving.textContent] = summarise(frames);
  });

  return element('figure', '', canvas, element('figcaption', '', all, whileSaving));
}
