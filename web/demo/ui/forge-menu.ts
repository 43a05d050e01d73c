import { items, recipes } from '../game/items.js';
import type { GameScene } from '../game/scene.js';
import { byId, element, icon } from './elements.js';

export function openForgeMenu({ forge, hero }: GameScene): void {
  const dialog = byId<HTMLDialogElement>('forge');
  const choices = recipes.map((recipe) => {
    const { id, coins, ore, seconds } = recipe;
    const choice = element(
      'button',
      'recipe',
      icon(id),
      element('span', 'about', element('b', '', items[id]?.name ?? id), element('small', '', items[id]?.effect ?? '')),
      element(
        'span',
        'cost',
        icon('coin0'),
        `${coins}`,
        ...(ore ? [icon('ore'), `${ore}`] : []),
        element('small', '', `${seconds}s`),
      ),
    );
    choice.disabled = !forge.canStart(hero, recipe);
    choice.onclick = () => {
      forge.start(hero, recipe);
      dialog.close();
    };
    return choice;
  });
  byId('recipes').replaceChildren(...choices);
  dialog.showModal();
  choices.find((choice) => !choice.disabled)?.focus();
}
