import type { Saves, SlotInfo } from 'savestone';
import { readSave } from 'savestone/rescue';
import { button, type Child, element, failure, fill, note, size, table } from './elements.js';
import { badge } from './report.js';
import type { View } from './tabs.js';
import { valueTree } from './value-tree.js';

/** Returns a function that fills `target` with the result of some work, unless later work has been asked for. */
function latestInto(target: HTMLElement) {
  let latest: unknown;
  return async (work: Promise<Child[]>) => {
    latest = work;
    const children = await work.catch((error) => [failure(error)]);
    if (latest !== work) return;
    // An autosave redraws the tables, which must not cost a keyboard user their place.
    const focused = target.querySelector<HTMLButtonElement>('button:focus')?.value;
    fill(target, ...children);
    [...target.querySelectorAll('button')].find(({ value }) => value === focused)?.focus({ preventScroll: true });
  };
}

const facts = ({ savedAt, bytes, damaged }: SlotInfo) => [
  damaged ? badge('damaged') : savedAt.toLocaleString([], { dateStyle: 'short', timeStyle: 'medium' }),
  size(bytes),
];

/** Only reads: nothing here loads, writes or claims a slot. */
export function slotsView(saves: Saves): View {
  const tables = element('div', '');
  const decoded = element('div', 'decoded');
  const showTables = latestInto(tables);
  const showDecoded = latestInto(decoded);
  let chosen: string | undefined;

  async function decode({ slot, revision, map, meta }: SlotInfo): Promise<Child[]> {
    const damage: Child[] = [];
    const bytes = await saves.exportBytes(slot, { revision });
    const sections = await readSave(bytes, { onDamaged: (_key, error) => damage.push(failure(error)) });
    const trees = Object.entries(sections).map(([key, { version, data }]) => valueTree(`${key} v${version}`, data));
    const header = Object.entries({ map, meta }).filter(([, value]) => value !== undefined);
    return [
      element('h3', '', `Sections of ${slot}, revision ${revision}`),
      ...damage,
      element('div', 'tree', ...trees),
      header.length > 0 && element('div', 'tree', ...header.map((entry) => valueTree(...entry))),
    ];
  }

  function slotRow(info: SlotInfo, current: boolean): Child[] {
    const choose = button(info.slot, () => {
      chosen = info.slot;
      showDecoded(Promise.resolve([]));
      refresh();
    });
    return [
      Object.assign(choose, { value: `slot ${info.slot}`, ariaPressed: String(current) }),
      `${info.revision}`,
      ...facts(info),
    ];
  }

  function generationRow(info: SlotInfo): Child[] {
    const open = button(`Decode ${info.revision}`, () =>
      showDecoded(decode(info)).then(() => decoded.scrollIntoView({ block: 'nearest' })),
    );
    return [Object.assign(open, { value: `revision ${info.revision}` }), info.pinned?.join(', '), ...facts(info)];
  }

  async function read(): Promise<Child[]> {
    const slots = await saves.list();
    const current = slots.find(({ slot }) => slot === chosen) ?? slots[0];
    if (!current) return [note('No slot holds a save.')];
    const [history, displaced] = await Promise.all([saves.history(current.slot), saves.displaced(current.slot)]);
    const displacedRows = displaced.map(({ key, version, revision, payload, damaged }) => [
      key,
      `${version}`,
      `${revision}`,
      damaged ? badge('damaged') : size(payload.length),
    ]);
    return [
      table(
        'Slots',
        ['Slot', 'Revision', 'Saved', 'Size'],
        slots.map((info) => slotRow(info, info === current)),
      ),
      element('h3', '', `History of ${current.slot}`),
      table('History', ['Revision', 'Pinned', 'Saved', 'Size'], history.map(generationRow)),
      displaced.length > 0 &&
        table('Displaced sections', ['Displaced', 'Version', 'By revision', 'Size'], displacedRows),
    ];
  }

  const refresh = () => showTables(read());
  return { element: element('div', '', tables, decoded), refresh };
}
