// A small game that uses all six built-ins. It runs in Node and in a page, given the library.

/** The state of an owner that has just been built. */
export const newborn = () => ({
  x: 0,
  speed: 0,
  health: { max: 10, current: 10, dead: false },
  wallet: { gold: 1 },
  inventory: [{ item: 'bread', count: 1 }],
  statuses: [],
});

/** Like an engine's sprite: accessors, a component, and references back to the scene. */
class Villager {
  #x = 0;

  constructor(village, id, type) {
    Object.assign(this, { village, id, type, body: { owner: this, velocity: { x: 0 } } });
    this.become(newborn());
  }

  get x() {
    this.village.step('get x');
    return this.#x;
  }

  set x(x) {
    this.village.step('set x');
    this.#x = x;
  }

  become(state) {
    const { x, speed, ...rest } = structuredClone(state);
    Object.assign(this, rest);
    this.#x = x;
    this.body.velocity.x = speed;
  }

  state() {
    const { health, wallet, inventory, statuses } = this;
    return structuredClone({ x: this.#x, speed: this.body.velocity.x, health, wallet, inventory, statuses });
  }
}

export class Village {
  /** The owners that are in the game, whatever the world says. */
  scene = new Map();
  jobs = [];
  now = 1000;
  recipes = { axe: { id: 'axe', outputs: [{ item: 'axe', count: 1 }] } };
  /** Called with a name at the start of each callback. */
  step = () => {};

  constructor(library, saves) {
    this.saves = saves;
    this.world = saves.world;
    const stepping = (callbacks) =>
      Object.fromEntries(
        Object.entries(callbacks).map(([name, callback]) => [
          name,
          (...args) => {
            this.step(name);
            return callback(...args);
          },
        ]),
      );
    const access = (property) =>
      stepping({ get: (owner) => owner[property], set: (owner, value) => Reflect.set(owner, property, value) });
    const props = () => ['x', 'body.velocity.x'];
    const spawn = (type, id) => this.build(id, type);
    const despawn = (_, id) => void this.scene.delete(id);
    const apply = (owner, status) => owner.statuses.push({ ...status, remaining: status.remaining / 2 }) > 0;
    const setJobs = (jobs) => Object.assign(this, { jobs });
    this.builtIns = [
      library.actors(stepping({ props, spawn, despawn })),
      library.health(access('health')),
      library.currency(),
      library.inventory({ ...access('inventory'), ...stepping({ resolve: (item) => item }) }),
      library.statusEffects(stepping({ apply })),
      library.crafting(
        stepping({ jobs: () => this.jobs, setJobs, recipe: (id) => this.recipes[id], now: () => this.now }),
      ),
    ];
  }

  build(id, type) {
    if (this.scene.has(id)) throw new Error(`the scene already has ${id}`);
    return this.scene.set(id, new Villager(this, id, type)).get(id);
  }

  add(id, type) {
    const owner = this.build(id, type);
    this.world.add(id, owner, { type });
    return owner;
  }

  destroy(id) {
    this.world.destroy(id);
    this.scene.delete(id);
    this.jobs = this.jobs.filter((job) => job.owner !== id);
  }

  unload(id) {
    this.world.unload(id);
    this.scene.delete(id);
  }

  /** Tears down the scene, and leaves what waits. */
  clear() {
    this.world.remove(...this.world.ids());
    this.scene.clear();
  }

  newGame() {
    this.clear();
    this.saves.newGame();
    this.jobs = [];
  }

  /** All that can be seen without changing anything, in an order that does not depend on history. */
  view() {
    const byId = (a, b) => (a.id < b.id ? -1 : 1);
    for (const id of new Set([...this.scene.keys(), ...this.world.ids()])) {
      if (this.world.get(id) !== this.scene.get(id)) throw new Error(`the world and the scene disagree about ${id}`);
    }
    return {
      live: [...this.scene.values()].map((one) => ({ id: one.id, type: one.type, state: one.state() })).sort(byId),
      waiting: this.world.waiting().sort(byId),
      jobs: structuredClone(this.jobs).sort(byId),
    };
  }
}

/** Makes one move of world-model.js. Arguments and results are JSON, so that they can cross into a page. */
export async function play(village, name, first, second) {
  const complaints = (report) => report.messages.filter((message) => message.severity !== 'info').map((m) => m.text);
  if (name === 'save') return complaints(await village.saves.save(first, { overwrite: true }));
  if (name === 'load') return complaints(await village.saves.load(first, second));
  if (name === 'view') return JSON.stringify(village.view());
  if (name === 'change') village.scene.get(first).become(second);
  else if (name === 'craft') village.jobs.push(structuredClone(first));
  else village[name](first, second ?? undefined);
}
