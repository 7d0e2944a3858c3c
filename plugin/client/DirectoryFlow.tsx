import { useId, useState, type KeyboardEvent } from 'react'
import { Dialog } from './Dialog.js'
import { LocalTab } from './LocalTab.js'
import { keep, recall } from './preferences.js'
import { RemoteTab } from './RemoteTab.js'
import { t } from './text.js'

/** What DSH gives the occupant of a directory flow slot. It expects one outcome for each opening. */
export interface Flow {
  open: boolean
  busy: boolean
  onPicked(hostPath: string): void
  onCancel(): void
  onError(message: string): void
}

type Tab = 'local' | 'remote'

export function DirectoryFlow(flow: Flow) {
  return flow.open ? <FlowDialog flow={flow} /> : null
}

function FlowDialog({ flow }: { flow: Flow }) {
  const [tab, setTab] = useState<Tab>(recall('tab') === 'remote' ? 'remote' : 'local')
  // Someone who is new here, or passes by with the arrow keys, has not asked for the system's chooser.
  const [wantsLocal, setWantsLocal] = useState(recall('tab') === 'local')
  const id = useId()
  const choose = (next: Tab): void => {
    keep('tab', next)
    setTab(next)
  }
  const arrows = (event: KeyboardEvent): void => {
    if (event.key !== 'ArrowLeft' && event.key !== 'ArrowRight') return
    const other = tab === 'local' ? 'remote' : 'local'
    choose(other)
    setWantsLocal(false)
    document.getElementById(id + other)?.focus()
  }
  const tabs = (
    <div className="dr-segments" role="tablist" onKeyDown={arrows}>
      {(['local', 'remote'] as const).map((name) => (
        <button key={name} id={id + name} type="button" role="tab" aria-selected={name === tab} aria-controls={id} tabIndex={name === tab ? 0 : -1} data-autofocus={name === tab || undefined} onClick={() => (choose(name), setWantsLocal(true))}>
          {t(`flow.${name}`)}
        </button>
      ))}
    </div>
  )
  return (
    <Dialog title={t('flow.title')} size="large" beside={tabs} onClose={() => flow.busy || flow.onCancel()}>
      <div id={id} role="tabpanel" aria-labelledby={id + tab}>
        {tab === 'local' ? <LocalTab flow={flow} asked={wantsLocal} /> : <RemoteTab flow={flow} />}
      </div>
    </Dialog>
  )
}
