import type { SaveInfo, SlotInfo, Source } from 'savestone';
import { AUTOSAVE, type GameSaves } from '../save.js';
import { button, byId, element } from './elements.js';
import { explain } from './trouble.js';

const MANUAL_SLOTS = ['Slot 1', 'Slot 2', 'Slot 3'];

function picture(save?: SaveInfo): HTMLElement {
  if (!save?.thumbnail) return element('div', 'picture', save ? 'No picture' : 'Empty');
  const image = Object.assign(element('img', 'picture'), { alt: '', src: URL.createObjectURL(save.thumbnail) });
  image.onload = image.onerror = () => URL.revokeObjectURL(image.src);
  return image;
}

function describe({ damaged, meta, savedAt, bytes }: SaveInfo): HTMLElement[] {
  if (damaged) return [element('span', 'bad', 'Damaged')];
  // An imported save may hold any metadata at all.
  const [room, coins, slain] = [meta?.room, meta?.coins, meta?.slain].map((value) =>
    Object(value) === value ? '?' : (value ?? '?'),
  );
  const when = savedAt.toLocaleString([], {
    month: 'short',
    day: 'numeric',
    hour: 'numeric',
    minute: '2-digit',
    second: '2-digit',
  });
  return [
    element('span', '', `${room} · ${coins}\u00a0coins · ${slain}\u00a0slain`),
    element('small', '', `${when} · ${(bytes / 1000).toFixed(1)}\u00a0kB`),
  ];
}

function card(title: string, save: SaveInfo | undefined, actions: HTMLElement[]): HTMLElement {
  const about = element('div', 'about', element('b', '', title), ...(save ? describe(save) : []));
  const made = element('article', 'card', picture(save), about, element('div', 'actions', ...actions));
  made.ariaLabel = title;
  return made;
}

/** Wires up the menu, and returns the function that opens it. */
export function slotMenu(game: GameSaves): () => void {
  const { saves } = game;
  const dialog = byId<HTMLDialogElement>('menu');
  const say = (text: string, bad = false) =>
    byId('menu-status').replaceChildren(element('span', bad ? 'bad' : '', text));
  const attempt = (work: () => Promise<unknown>) => {
    say('');
    return work().catch((error) => say(explain(error), true));
  };
  const action = (label: string, work: () => Promise<unknown>, className?: string) =>
    button(label, () => attempt(work), className);
  const footer = (...actions: HTMLElement[]) => element('div', 'actions', ...actions);

  function show(title: string, ...content: HTMLElement[]) {
    byId('menu-title').textContent = title;
    byId('menu-body').replaceChildren(...content);
    byId('menu-body').querySelector('button')?.focus();
  }

  function confirm(question: string, label: string, work: () => Promise<unknown>) {
    show('Are you sure?', element('p', '', question), footer(action('Back', showSlots), action(label, work, 'danger')));
  }

  /** From here on this is the game being played, whatever the autosave held. A failure shows as a notice. */
  async function playOn() {
    dialog.close();
    // The thumbnail needs the new room to have been drawn.
    await new Promise(requestAnimationFrame);
    await game.save(AUTOSAVE);
  }

  const load = (slot: string, revision?: number) => game.load(slot, revision).then(playOn);

  async function showSlots() {
    const stored = await saves.list();
    const cards = [AUTOSAVE, ...MANUAL_SLOTS].map((slot) => {
      const save = stored.find((info) => info.slot === slot);
      const write = action('Save', async () => {
        await game.save(slot);
        await showSlots();
        say(`Saved to ${slot}.`);
      });
      return card(slot, save, [
        ...(slot === AUTOSAVE ? [] : [write]),
        ...(save
          ? [
              action('Load', () => load(slot), 'primary'),
              action('History', () => showHistory(slot)),
              action('Export', () => showExport(save)),
            ]
          : []),
      ]);
    });
    const startOver = () => {
      game.newGame();
      return playOn();
    };
    show(
      'Saves',
      ...cards,
      footer(
        action('Import…', async () => showImport()),
        action('New game', async () =>
          confirm('The new game takes over the autosave. Your other slots stay.', 'Start over', startOver),
        ),
      ),
    );
  }

  async function showHistory(slot: string) {
    const cards = (await saves.history(slot)).map((save) =>
      card(`Save ${save.revision}`, save, [
        ...(save.damaged ? [] : [action('Load', () => load(slot, save.revision), 'primary')]),
        action('Export', () => showExport(save, save.revision)),
      ]),
    );
    const erase = () => saves.delete(slot).then(showSlots);
    const askToErase = action('Delete slot', async () =>
      confirm(`${slot} and its history will be gone for good.`, 'Delete', erase),
    );
    show(`History of ${slot}`, ...cards, footer(action('Back', showSlots), ...(slot === AUTOSAVE ? [] : [askToErase])));
  }

  async function showExport(save: SlotInfo, revision?: number) {
    const value = await saves.exportText(save.slot, { revision });
    const text = Object.assign(element('textarea', ''), { value, readOnly: true, ariaLabel: 'The save as text' });
    text.onfocus = () => text.select();
    const download = action('Download file', () => saves.download(save.slot, { revision }), 'primary');
    show(
      'Export',
      card(save.slot, save, [download]),
      element('p', '', 'Or copy it as text:'),
      text,
      footer(action('Back', showSlots)),
    );
  }

  function showImport() {
    const file = Object.assign(element('input', ''), { type: 'file', ariaLabel: 'A save file' });
    file.onchange = () => attempt(async () => file.files?.[0] && showPreview(file.files[0]));
    const text = Object.assign(element('textarea', ''), { placeholder: 'savestone:…', ariaLabel: 'A save as text' });
    show(
      'Import',
      file,
      element('p', '', 'Or paste it as text:'),
      text,
      footer(
        action('Back', showSlots),
        action('Preview', () => showPreview(text.value), 'primary'),
      ),
    );
    file.focus();
  }

  async function showPreview(source: Source) {
    const save = await saves.inspect(source);
    const targets = MANUAL_SLOTS.map((slot) =>
      action(slot, async () => {
        await saves.import(slot, source, { overwrite: true });
        await showSlots();
        say(`Imported into ${slot}. Load it to play.`);
      }),
    );
    const note = element('p', '', 'Choose a slot for it. Whatever the slot holds now stays in its history.');
    show('Import', card('Found a save', save, []), note, footer(action('Back', showSlots), ...targets));
  }

  return () => {
    show('Saves');
    dialog.showModal();
    attempt(showSlots);
  };
}
