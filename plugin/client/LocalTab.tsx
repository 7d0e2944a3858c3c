// DSH has no slot for a tab, so its own two ways of choosing a folder are drawn here, on its own calls.

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useEffect, useRef, useState } from 'react'
import { call, problemOf, type Problem } from './api.js'
import { Placeholder, ProblemNotice } from './controls.js'
import type { Flow } from './DirectoryFlow.js'
import { RunIn } from './Distros.js'
import { FolderBrowser } from './FolderBrowser.js'
import { localFolders } from './host.js'
import { keep } from './preferences.js'
import { t } from './text.js'
import type { Source } from './useListing.js'

const WSL_SHARE = /^[\\/]{2}(\?[\\/]UNC[\\/])?wsl(\.localhost|\$)[\\/]/i

/** A folder that is to run in a distribution, or lies in one, is opened through an anchor. */
async function workspaceFor(path: string, distro: string): Promise<string> {
  return distro || WSL_SHARE.test(path) ? call('pick-local', { path, distro }) : path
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
  const [distro, setDistro] = useState('')
  // A new source would take the browser back to the home folder.
  const runIn = useRef(distro)
  const [source] = useState<Source>({
    list: (path, signal) => localFolders().listDirectory(path, signal),
    create: (path, name) => localFolders().createDirectory(path, name),
    workspace: (path) => workspaceFor(path, runIn.current),
  })
  if (picker === undefined) return <Placeholder icon="spinner" title={t('loading')} />
  return (
    <>
      <RunIn value={distro} onChoose={(chosen) => setDistro((runIn.current = chosen))} />
      {picker === 'native' ? <NativeChooser source={source} flow={flow} asked={asked} /> : <FolderBrowser source={source} flow={flow} />}
    </>
  )
}

/** The system's chooser cannot be closed from here, so a tab that comes back waits for the same one. */
let showing: Promise<string | null> | undefined

/** It opens at once if `asked`, as DSH's own does. Cancelling it leaves the dialog, and so the way to the Remote tab. */
function NativeChooser({ source, flow, asked }: Props & { source: Source }) {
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
    showing.then((path) => (path === null || !owner.current ? null : source.workspace(path))).then(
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
