// The page's half of the plugin: what goes into which of DSH's slots.

import type { ComponentType } from 'react'
import { DirectoryFlow } from './DirectoryFlow.js'
import { host, setHost, useObservable, type Context } from './host.js'
import { startWatching } from './live.js'
import { Questions } from './Questions.js'
import { markRows } from './rows.js'
import { SessionBadge, SessionStrip } from './Session.js'
import { Settings } from './Settings.js'
import styles from './styles.css'
import { registerText, t } from './text.js'

/** The last is only in later versions of DSH. A slot that never appears is never filled. */
const DIRECTORY_FLOWS = ['conversation.hero.workspace.directoryFlow', 'sidebar.workspaces.directoryFlow', 'workspace.picker.directoryFlow']

/** It declares no `inject`, as DSH's page does not start while a plugin waits for a service. */
export function apply(root: Context): void {
  root.inject(['slots', 'locale', 'connection'], (ctx) =>
    void contained(() => {
      setHost(ctx)
      ctx.effect(registerText, 'dshremote text')
      ctx.effect(addStyles, 'dshremote styles')
      ctx.effect(startWatching, 'dshremote view')
      ctx.inject(['workspaces'], (inner) => void contained(() => inner.effect(markRows, 'dshremote rows')))

      fill('settings.section', Settings, { id: 'dshremote', order: 60, label: () => t('machines.title') })
      fill('shell.overlay', Questions, { id: 'dshremote' })
      fill('conversation.session.header.actions', SessionBadge, { id: 'dshremote', order: -1 })
      fill('conversation.input.dock', SessionStrip, { id: 'dshremote', order: 100 })
      // This displaces DSH's own flow, which DSH brings back if ours fails to draw.
      for (const slot of DIRECTORY_FLOWS) fill(slot, DirectoryFlow, { priority: -1 })
    }),
  )
}

function fill<Props extends object>(name: string, Component: ComponentType<Props>, options: object): void {
  const Localized = (props: Props) => {
    useObservable(host.locale)
    return <Component {...props} />
  }
  host.slots.inject(name, () => contained(() => host.slots.register({ name, ...options }, Localized)) ?? (() => {}))
}

/** A failure of ours costs our part of the page and no more. */
function contained<Result>(work: () => Result): Result | undefined {
  try {
    return work()
  } catch (error) {
    console.error('dshremote could not start', error)
    return undefined
  }
}

function addStyles(): () => void {
  const element = document.createElement('style')
  element.textContent = styles
  document.head.append(element)
  return () => element.remove()
}
