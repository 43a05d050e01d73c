// What is only for show, and so is never saved: scenery, light, shadows and sparks.

import Phaser from 'phaser';
import { drawScenery } from '../art/scenery.js';
import { drawSprite, spriteNames } from '../art/sprites.js';
import { type Actor, Enemy, type Hero } from './actors.js';
import { HEIGHT, type RoomId, rooms, WIDTH } from './rooms.js';

const ABOVE_ACTORS = 1000;

export class Stage {
  readonly solids: Phaser.Physics.Arcade.StaticGroup;
  private room = rooms.yard;
  private readonly scenery: Phaser.GameObjects.Group;
  private flames: Phaser.GameObjects.Image[] = [];
  private readonly light: CanvasRenderingContext2D;
  private readonly shadows: Phaser.GameObjects.Graphics;
  private readonly overlay: Phaser.GameObjects.Graphics;

  constructor(private readonly scene: Phaser.Scene) {
    const { add, textures } = scene;
    for (const name of spriteNames) textures.addCanvas(name, drawSprite(name));
    for (const [name, canvas] of Object.entries(drawScenery())) textures.addCanvas(name, canvas);
    this.light = (textures.createCanvas('light', WIDTH, HEIGHT) as Phaser.Textures.CanvasTexture).context;
    // Phaser's test for this blend mode is asynchronous, and a game that starts at once is told that there is none.
    (scene.renderer as Phaser.Renderer.Canvas.CanvasRenderer).blendModes[Phaser.BlendModes.MULTIPLY] = 'multiply';
    add.image(0, 0, 'light').setOrigin(0).setDepth(ABOVE_ACTORS).setBlendMode(Phaser.BlendModes.MULTIPLY);
    this.shadows = add.graphics().setDepth(1);
    this.overlay = add.graphics().setDepth(ABOVE_ACTORS + 1);
    this.scenery = add.group();
    this.solids = scene.physics.add.staticGroup();
  }

  show(id: RoomId): void {
    const { add } = this.scene;
    const stand = (texture: string, x: number, y: number) => {
      const image = add.image(x, y, texture).setDepth(y);
      return image.setDisplayOrigin(image.width >> 1, image.height);
    };
    this.room = rooms[id];
    this.flames = this.room.flames.map(([x, y]) => stand('flame0', x, y).setDepth(y + 3));
    this.scenery.clear(true, true);
    this.scenery.addMultiple([
      add.image(0, 0, id).setOrigin(0),
      ...this.room.props.map((prop) => stand(...prop)),
      ...this.flames,
    ]);
    this.solids.clear(true, true).addMultiple(this.room.solids.map((solid) => add.zone(...solid)));
  }

  draw(time: number, hero: Hero, actors: Actor[]): void {
    for (const [i, flame] of this.flames.entries()) flame.setTexture(`flame${Math.floor(time / 140 + i) % 3}`);
    this.drawLight(time, hero, actors);

    const shadows = this.shadows.clear().fillStyle(0x100c20, 0.3);
    for (const { x, y, width } of actors) shadows.fillEllipse(x, y - 1, width, 5, 10);
    for (const [texture, x, y] of this.room.props) if (texture === 'tree') shadows.fillEllipse(x, y - 1, 34, 12, 14);

    const overlay = this.overlay.clear();
    const dot = (color: number, alpha: number, x: number, y: number, width = 1, height = 1) =>
      overlay.fillStyle(color, alpha).fillRect(Math.round(x), Math.round(y), width, height);
    for (let i = 0; i < 16; i++) {
      const drift = time / 2600 + i * 5;
      dot(
        this.room.motes,
        Math.sin(drift * 2) ** 2,
        ((i * 97) % WIDTH) + Math.sin(drift) * 14,
        50 + ((i * 53) % 130) + Math.cos(drift * 1.3) * 8,
      );
    }
    const rise = (color: number, x: number, y: number, seed: number, size: number) => {
      const age = (time / 1100 + seed * 0.37) % 1;
      dot(color, 1 - age, x + Math.sin(seed * 4 + age * 5) * 4, y - age * 14, size, size);
    };
    for (const [i, [x, y]] of this.room.flames.entries()) rise(0xffc466, x, y - 6, i, 1);
    if (hero.statuses.length) for (const seed of [0, 1, 2]) rise(0xb4f266, hero.x, hero.y - 12, seed, 2);
    for (const enemy of actors) {
      if (!(enemy instanceof Enemy) || enemy.health.current === enemy.health.max) continue;
      dot(0x1b1528, 1, enemy.x - 7, enemy.y - 16, 14, 3);
      dot(0xff6b72, 1, enemy.x - 6, enemy.y - 15, Math.ceil((12 * enemy.health.current) / enemy.health.max));
    }
  }

  sparks({ x, y }: { x: number; y: number }, color: number): void {
    for (let i = 0; i < 9; i++) {
      const [dx, dy] = [Phaser.Math.Between(-14, 14), Phaser.Math.Between(-16, 6)];
      this.fade(this.scene.add.rectangle(x, y - 5, 2, 2, color), 420, { x: x + dx, y: y + dy });
    }
  }

  slash(hero: Hero, angle: number): void {
    const arc = this.scene.add.image(hero.x, hero.y - 6, 'slash').setRotation(angle - 0.5);
    this.fade(arc, 260, { rotation: arc.rotation + 0.9 });
  }

  private fade(target: Phaser.GameObjects.Image | Phaser.GameObjects.Rectangle, duration: number, to: object): void {
    target.setDepth(ABOVE_ACTORS + 1);
    this.scene.tweens.add({
      targets: target,
      duration,
      alpha: 0,
      ease: 'Sine.Out',
      onComplete: () => target.destroy(),
      ...to,
    });
  }

  private drawLight(time: number, hero: Hero, actors: Actor[]): void {
    const { light } = this;
    light.globalCompositeOperation = 'source-over';
    light.fillStyle = this.room.ambient;
    light.fillRect(0, 0, WIDTH, HEIGHT);
    light.globalCompositeOperation = 'lighter';
    const glows = actors.map((actor) => [actor.x, actor.y - 5, actor === hero ? 54 : 15, '#8a7a48'] as const);
    for (const [x, y, reach, color] of [...this.room.lamps, ...glows]) {
      const radius = reach + Math.sin(time / 170 + reach) * 1.5;
      const glow = light.createRadialGradient(x, y, 0, x, y, radius);
      glow.addColorStop(0, color);
      glow.addColorStop(1, '#000');
      light.fillStyle = glow;
      light.fillRect(x - radius, y - radius, radius * 2, radius * 2);
    }
  }
}
