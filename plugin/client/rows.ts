// Marks remote workspaces in the sidebar and in the workspace menu. DSH has no slot in those rows,
// so they get attributes, which React leaves alone and the style sheet draws as text.

import type { Machine } from './api.js'
import { host, hostWorkspaces, type HostWorkspace } from './host.js'
import { findWorkspace, live } from './live.js'
import { t } from './text.js'

const ROWS = '[role=treeitem][aria-expanded], [role=menuitem]'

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
  const workspaces = hostWorkspaces()?.getSnapshot().items ?? []
  for (const list of document.querySelectorAll('[role=tree], [role=menu]')) {
    const rows = [...list.querySelectorAll<HTMLElement>(ROWS)]
    // Titles can repeat, so a row with no key is known by its position, and only in a list of exactly these titles.
    const inOrder = workspaces.every(({ title }, at) => rows[at]?.textContent === title)
    rows.forEach((row, at) => {
      const workspace = keyed(row, workspaces) ?? (inOrder ? workspaces[at] : undefined)
      mark(row, findWorkspace(machines, workspace?.path)?.machine)
    })
  }
}

function keyed(row: HTMLElement, workspaces: readonly HostWorkspace[]): HostWorkspace | undefined {
  return workspaces.find(({ workspaceId }) => row.dataset.rowKey === `workspace:${workspaceId}`)
}

function mark(row: HTMLElement, machine: Machine | undefined): void {
  const troubled = machine?.status === 'offline' || machine?.status === 'removed'
  const label = machine && (troubled ? `${machine.form.name} · ${t(`status.${machine.status}`)}` : machine.form.name)
  if (label === undefined) delete row.dataset.dshremote
  else if (row.dataset.dshremote !== label) row.dataset.dshremote = label
  row.toggleAttribute('data-dshremote-trouble', troubled)
  if (machine) row.style.setProperty('--dr-color', machine.form.color || 'gray')
}
