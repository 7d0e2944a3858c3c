import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import type { ReactNode } from 'react'
import { call, connect, type Machine } from './api.js'
import { Cause, Notice } from './controls.js'
import { t } from './text.js'
import { useAction } from './useAction.js'

/** Says that a machine is offline or removed, if so, and offers the fix. `children` are further fixes for the first. */
export function Trouble({ machine, stranded, children }: { machine: Machine; stranded: string; children?: ReactNode }) {
  const { id, name } = machine.form
  const restore = useAction()
  if (machine.status === 'removed') {
    const recorded = machine.destination !== ''
    const fix = (
      <Button size="sm" variant="primary" onClick={() => restore.run(() => call('restore', { machine: id }).then(connect))}>
        {t('machine.restore')}
      </Button>
    )
    return (
      <Notice tone="warning" title={stranded} actions={recorded && fix}>
        {!recorded && <p className="dr-hint">{t('machine.unrecorded')}</p>}
        {restore.problem && <Cause problem={restore.problem} />}
      </Notice>
    )
  }
  if (machine.status !== 'offline') return null
  const fixes = (
    <>
      {children}
      <Button size="sm" variant="primary" onClick={() => connect(id)}>
        {t('machine.reconnect')}
      </Button>
    </>
  )
  return (
    <Notice tone="error" title={t('machine.offline', { name })} actions={fixes}>
      {machine.reason && <Cause problem={machine.reason} />}
    </Notice>
  )
}
