// DSH has no slot for a tab, so its own two ways of choosing a folder are drawn here, on its own calls.

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useEffect, useRef, useState } from 'react'
import { call, problemOf, type Problem } from './api.js'
import { Placeholder, ProblemNotice } from './controls.js'
import type { Flow } from './DirectoryFlow.js'
import { FolderBrowser } from './FolderBrowser.js'
import { localFolders } from './host.js'
import { keep } from './preferences.js'
import { t } from './text.js'
import type { Source } from './useListing.js'

const thisComputer: Source = {
  list: (path, signal) => localFolders().listDirectory(path, signal),
  create: (path, name) => localFolders().createDirectory(path, name),
  workspace: async (path) => path,
}

interface Props {
  flow: Flow
  asked: boolean
}

export function LocalTab({ flow, asked }: Props) {
  const [picker, setPicker] = useState<string>()
  useEffect(() => {
    // A page that may not ask is on another computer, where DSH serves no native chooser.
    call('local-picker', {}).then((kind) => setPicker(kind ?? 'browse'), () => setPicker('browse'))
  }, [])
  if (picker === undefined) return <Placeholder icon="spinner" title={t('loading')} />
  return picker === 'native' ? <NativeChooser flow={flow} asked={asked} /> : <FolderBrowser source={thisComputer} flow={flow} />
}

/** The system's chooser cannot be closed from here, so a tab that comes back waits for the same one. */
let showing: Promise<string | null> | undefined

/** It opens at once if `asked`, as DSH's own does. Cancelling it leaves the dialog, and so the way to the Remote tab. */
function NativeChooser({ flow, asked }: Props) {
  const [waiting, setWaiting] = useState(false)
  // Reported to DSH, a failure would close the dialog each time, before the Remote tab could be reached.
  const [problem, setProblem] = useState<Problem>()
  // The chooser outlives this tab, and its answer then goes nowhere.
  const owner = useRef<Flow>()
  useEffect(() => {
    owner.current = flow
    return () => (owner.current = undefined)
  })
  const choose = (): void => {
    if (waiting) return
    keep('tab', 'local')
    setWaiting(true)
    setProblem(undefined)
    showing ??= localFolders().pickDirectory().finally(() => (showing = undefined))
    showing.then(
      (path) => (path === null ? setWaiting(false) : owner.current?.onPicked(path)),
      (error: unknown) => (setWaiting(false), setProblem(problemOf(error))),
    )
  }
  useEffect(() => void (asked && choose()), [asked])
  return (
    <Placeholder icon={waiting ? 'spinner' : 'folder'} title={t(waiting ? 'flow.native.waiting' : 'flow.native')}>
      <ProblemNotice problem={problem} />
      {!waiting && (
        <Button variant="primary" autoFocus={!document.activeElement?.matches('[role=tab]:focus-visible')} onClick={choose}>
          {t('flow.native.open')}
        </Button>
      )}
    </Placeholder>
  )
}
