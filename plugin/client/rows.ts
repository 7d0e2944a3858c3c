// Marks remote workspaces and sessions in the sidebar and in the workspace menu. DSH has no slot in those rows,
// so they get attributes, which React leaves alone and the style sheet draws as text.

import type { Machine } from './api.js'
import { host, hostSessions, hostWorkspaces } from './host.js'
import { correctHoverCard } from './hoverCard.js'
import { findWorkspace, live } from './live.js'
import { t } from './text.js'

export function markRows(): () => void {
  let frame = 0
  const schedule = (): void => {
    frame ||= requestAnimationFrame(() => {
      frame = 0
      markAll(live.getSnapshot().machines)
    })
  }
  const observer = new MutationObserver(schedule)
  observer.observe(document.body, { childList: true, subtree: true })
  const subscriptions = [live, host.locale, hostWorkspaces()].map((source) => source?.subscribe(schedule))
  schedule()
  return () => {
    observer.disconnect()
    for (const unsubscribe of subscriptions) unsubscribe?.()
    cancelAnimationFrame(frame)
    markAll([])
  }
}

function markAll(machines: Machine[]): void {
  const workspaces = new Map(hostWorkspaces()?.getSnapshot().items.map(({ workspaceId, path }) => [workspaceId, path]))
  const sessions = hostSessions()?.getSnapshot().byId
  for (const list of document.querySelectorAll('[role=tree], [role=menu]')) {
    // A session that stands under its workspace needs no mark of its own.
    const grouped = list.querySelector('[role=treeitem][aria-expanded]') !== null
    for (const row of list.querySelectorAll<HTMLElement>('[role=treeitem], [role=menuitem]')) {
      const key = keyOf(row, list)
      mark(row, findWorkspace(machines, workspaces.get(key) ?? (grouped ? undefined : sessions?.[key]?.cwd))?.machine)
    }
  }
  for (const card of document.querySelectorAll<HTMLElement>('body > [role=button][aria-label]')) correctHoverCard(card, machines)
}

interface Fiber {
  key: string | null
  return: Fiber | null
  stateNode: unknown
}

/** The id of a row's workspace or session. Titles repeat, and in DSH 0.1.0 nothing but React's key tells two rows apart. */
function keyOf(row: HTMLElement, list: Element): string {
  if (row.dataset.rowKey) return row.dataset.rowKey.replace(/^\w+:/, '')
  let fiber = Object.entries(row).find(([name]) => name.startsWith('__reactFiber$'))?.[1] as Fiber | null | undefined
  while (fiber?.key === null && fiber.stateNode !== list) fiber = fiber.return
  return fiber?.key ?? ''
}

function mark(row: HTMLElement, machine: Machine | undefined): void {
  const troubled = machine?.status === 'offline' || machine?.status === 'removed'
  // The state comes first, or a long name would cut it off.
  const label = machine && (troubled ? `${t(`status.${machine.status}`)} · ${machine.form.name}` : machine.form.name)
  if (label === undefined) delete row.dataset.dshremote
  else if (row.dataset.dshremote !== label) row.dataset.dshremote = label
  row.toggleAttribute('data-dshremote-trouble', troubled)
  if (machine) row.style.setProperty('--dr-color', machine.form.color || 'gray')
}
