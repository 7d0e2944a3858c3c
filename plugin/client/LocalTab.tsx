// DSH has no slot for a tab, so its own two ways of choosing a folder are drawn here, on its own calls.

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useEffect, useRef, useState } from 'react'
import { call, problemOf } from './api.js'
import { Placeholder } from './controls.js'
import type { Flow } from './DirectoryFlow.js'
import { FolderBrowser } from './FolderBrowser.js'
import { localFolders } from './host.js'
import { t } from './text.js'
import type { Source } from './useListing.js'

const thisComputer: Source = {
  list: (path, signal) => localFolders().listDirectory(path, signal),
  create: (path, name) => localFolders().createDirectory(path, name),
  workspace: async (path) => path,
}

export function LocalTab({ flow }: { flow: Flow }) {
  const [picker, setPicker] = useState<string>()
  useEffect(() => {
    // A page that may not ask is on another computer, where DSH serves no native chooser.
    call('local-picker', {}).then((kind) => setPicker(kind ?? 'browse'), () => setPicker('browse'))
  }, [])
  if (picker === undefined) return <Placeholder icon="spinner" title={t('loading')} />
  return picker === 'native' ? <NativeChooser flow={flow} /> : <FolderBrowser source={thisComputer} flow={flow} />
}

/** It waits for a click, since a chooser that opened at once would cover the Remote tab. */
function NativeChooser({ flow }: { flow: Flow }) {
  const [waiting, setWaiting] = useState(false)
  // The chooser outlives this tab, and its answer then goes nowhere.
  const owner = useRef<Flow>()
  useEffect(() => {
    owner.current = flow
    return () => (owner.current = undefined)
  })
  const choose = (): void => {
    setWaiting(true)
    localFolders().pickDirectory().then(
      (path) => (path === null ? owner.current?.onCancel() : owner.current?.onPicked(path)),
      (error: unknown) => owner.current?.onError(problemOf(error).message),
    )
  }
  return (
    <Placeholder icon={waiting ? 'spinner' : 'folder'} title={t(waiting ? 'flow.native.waiting' : 'flow.native')}>
      <Button variant="primary" autoFocus disabled={waiting} onClick={choose}>
        {t('flow.native.open')}
      </Button>
    </Placeholder>
  )
}
