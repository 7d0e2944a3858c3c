// DSH's hover card shows and copies a workspace's local path, which for a remote one is its anchor. It has no slot.

import type { Machine } from './api.js'

/** Makes the card of a remote workspace say `machine:/path`. DSH labels it "Copy: PATH", in its language. */
export function correctHoverCard(card: HTMLElement, machines: Machine[]): void {
  const places = machines.flatMap(({ form, workspaces }) => workspaces.map(({ anchor, path }) => ({ anchor, place: `${form.name}:${path}` })))
  const label = card.ariaLabel ?? ''
  const found = places.find(({ anchor, place }) => label.endsWith(`: ${anchor}`) || label.endsWith(`: ${place}`))
  if (!found) return
  const { anchor, place } = found
  if (label.endsWith(anchor)) {
    card.ariaLabel = label.slice(0, -anchor.length) + place
    // DSH copies the anchor when the same event reaches it, so ours has to come afterwards.
    const copy = (): void => void setTimeout(() => getSelection()?.isCollapsed && navigator.clipboard?.writeText(place).catch(() => {}))
    card.addEventListener('click', copy)
    card.addEventListener('keydown', ({ key }) => (key === 'Enter' || key === ' ') && copy())
  }
  // React keeps its text node, so only that node's value may change.
  const path = card.querySelector(':scope > div > div:nth-child(2)')?.firstChild
  if (path instanceof Text) path.data = place
}
