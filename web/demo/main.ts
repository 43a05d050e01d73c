import Phaser from 'phaser';
import type { Saves } from 'savestone';
import { bindControls } from './game/controls.js';
import { Play } from './game/play.js';
import { HEIGHT, WIDTH } from './game/rooms.js';
import { GameScene } from './game/scene.js';
import { AUTOSAVE, connectSaves } from './save.js';
import { byId } from './ui/elements.js';
import { openForgeMenu } from './ui/forge-menu.js';
import { announce, showHud } from './ui/hud.js';
import { slotMenu } from './ui/slot-menu.js';
import { explain, reportTrouble, showNotice } from './ui/trouble.js';

function startPhaser(): Promise<GameScene> {
  return new Promise((resolve) => {
    const scene = new GameScene(() => resolve(scene));
    new Phaser.Game({
      // At this size the canvas renderer is cheap even with no GPU, and its pixels can be read at any time.
      type: Phaser.CANVAS,
      parent: 'screen',
      width: WIDTH,
      height: HEIGHT,
      // Not `pixelArt`: its rounding stretches each sprite by half a pixel on this renderer.
      render: { antialias: false, roundPixels: false },
      banner: false,
      audio: { noAudio: true },
      input: { keyboard: false, mouse: false, touch: false },
      physics: { default: 'arcade' },
      scene,
    });
  });
}

/** The panel is fetched only when asked for. */
function offerPanel(saves: Saves): void {
  const toggle = byId<HTMLButtonElement>('toggle-panel');
  let panel: { unmount(): void } | undefined;
  toggle.disabled = false;
  toggle.onclick = async () => {
    const { mountPanel } = await import('savestone/panel');
    panel?.unmount();
    panel = panel ? undefined : mountPanel(saves, byId('panel'));
    toggle.ariaExpanded = String(!!panel);
    byId('panel').scrollIntoView({ block: 'nearest' });
  };
}

const scene = await startPhaser();
const play = new Play(scene);
play.paused = true;
showHud(scene, play);

let showSlots = () => {};
function openMenu() {
  play.paused = true;
  showSlots();
}
scene.events.on('news', announce).on('stone', openMenu);
scene.events.on('forge', () => {
  play.paused = true;
  openForgeMenu(scene);
});
byId('forge').onclose = () => {
  play.paused = false;
};
// Otherwise the focus returns to the button that opened the menu, and Space would open it again.
byId('menu').onclose = () => byId('screen').focus();

try {
  const game = await connectSaves(scene);
  showSlots = slotMenu(game);
  reportTrouble(game, openMenu);
  // reportTrouble explains a failure.
  const report = await game.load(AUTOSAVE).catch(() => undefined);
  game.autosave();
  play.paused = report?.status !== 'empty';
  if (report?.status === 'empty') announce('Open the chest, light the forge, then brave the crypt.');
  if (report?.status === 'ok') announce('Welcome back. Everything is as you left it.');
  if (report?.messages.some(({ code }) => code === 'craft-delivered'))
    announce('While you were away, the forge finished its work.');
  Object.assign(byId('open-menu'), { onclick: openMenu, disabled: false });
  offerPanel(game.saves);
  // For the browser's console, and for tests.
  Object.assign(globalThis, { demo: { scene, play, ...game } });
} catch (error) {
  showNotice(`You can play, but nothing will be saved. ${explain(error)}`);
}
bindControls(scene, play, openMenu);
