import { drawSprite, type SpriteName } from '../art/sprites.js';

export const byId = <T extends HTMLElement>(id: string) => document.getElementById(id) as T;

/** Strings become text nodes, so nothing from a save is ever parsed as HTML. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

export function button(label: string, onclick: () => unknown, className = ''): HTMLButtonElement {
  return Object.assign(element('button', className, label), { type: 'button', onclick });
}

export function icon(name: string): HTMLCanvasElement {
  return Object.assign(drawSprite(name as SpriteName), { className: 'icon' });
}
